"""Linux's own means of confining a process."""

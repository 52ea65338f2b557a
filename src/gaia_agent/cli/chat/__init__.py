"""`gaia chat`: reads lines, and runs each as a question or a command."""

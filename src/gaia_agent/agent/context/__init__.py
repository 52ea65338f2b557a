"""What goes into the solver's prompt, and how it is kept within the window."""

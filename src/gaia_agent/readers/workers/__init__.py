"""The worker processes in which files are parsed."""

"""The web page, and the Space that serves it."""

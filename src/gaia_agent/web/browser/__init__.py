"""Live pages in the system's Chromium."""

"""Reads a position from a picture with the bundled networks."""

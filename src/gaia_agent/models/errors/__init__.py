"""Reads a provider's error replies."""

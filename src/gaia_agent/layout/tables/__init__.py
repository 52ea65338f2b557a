"""Finds a page's tables."""

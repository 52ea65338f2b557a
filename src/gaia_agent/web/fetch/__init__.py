"""Fetches an address over HTTP: safely, politely and through a cache."""

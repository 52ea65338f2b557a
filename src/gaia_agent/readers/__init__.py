"""Turns a file into a `Document`. `opener.Readers` is the entry point."""

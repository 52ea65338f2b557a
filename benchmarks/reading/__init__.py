"""Benchmarks of reading files and pages."""

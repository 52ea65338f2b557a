"""Benchmarks of answering a question."""

"""Finds the passages of documents that answer a question, and puts them together."""

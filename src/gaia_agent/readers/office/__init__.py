"""Readers for Word, PowerPoint, OpenDocument and RTF files."""

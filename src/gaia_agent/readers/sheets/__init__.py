"""Readers for Excel, OpenDocument and CSV spreadsheets."""

"""A run shown to a person: its failures, its audit and its HTML report."""

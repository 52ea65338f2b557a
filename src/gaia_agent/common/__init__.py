"""The types and rules that several layers share."""

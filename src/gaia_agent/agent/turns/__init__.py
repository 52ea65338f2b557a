"""Saves a question as a turn of its conversation, and delivers its answer."""

"""A visitor's conversations, their turns, and the question that is running."""

"""A run written for other programs, or submitted to the course."""

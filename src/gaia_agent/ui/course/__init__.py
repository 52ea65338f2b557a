"""The server's side of the Course tab."""

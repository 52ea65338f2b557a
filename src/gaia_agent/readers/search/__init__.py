"""The text that `find` and `about` search: quick to get, and kept across questions."""

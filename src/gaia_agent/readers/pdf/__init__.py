"""Reading order and tables, from where the words and rules lie on a page."""

"""The order in which a page's texts are read."""

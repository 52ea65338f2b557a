"""Shows a document to the model: a page, the hits of a search, or a preview."""

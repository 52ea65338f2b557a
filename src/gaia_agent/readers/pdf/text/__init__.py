"""From a page's letters to its words: their order, raised marks, hyphens and ligatures."""

examples: {}
retrieval: {}

embedded: {}
weights: {}

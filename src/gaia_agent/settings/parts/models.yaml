models: {}

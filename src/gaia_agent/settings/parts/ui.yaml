ui: {}

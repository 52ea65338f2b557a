media: {}

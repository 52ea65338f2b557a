readers: {}

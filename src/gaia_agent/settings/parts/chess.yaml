chess: {}

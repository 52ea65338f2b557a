sandbox: {}

mcp:
  # The only folders whose files `gaia mcp` reads; `--folder` adds to them.
  folders: []
  # Servers whose tools the agent gets, by name. Each has `command`, `args` and `env`, or `url` and `headers`.
  servers: {}
  # How long a server may take to start.
  start_seconds: 30

mcp: {}

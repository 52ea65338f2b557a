"""`gaia mcp`: the agent and its tools, served over standard input and output."""

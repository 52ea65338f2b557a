"""`Agent.as_tool`: an agent as the helper of another."""

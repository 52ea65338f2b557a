"""The graph, its nodes and its prompts. Start at `graph.py`."""

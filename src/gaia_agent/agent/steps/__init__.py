"""What the graph's nodes do."""

"""What the readers of sheets share: the grid, colours, and values with their formats."""

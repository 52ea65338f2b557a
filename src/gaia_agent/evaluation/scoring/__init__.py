"""Whether answers are right, and the scores and comparisons that follow."""

"""From a picture of a chess board to its position, and from a position to the best move."""

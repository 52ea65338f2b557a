"""Writes exponents, indices, fractions, roots, limits and matrices on their line."""

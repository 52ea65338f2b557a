"""Prices, spending caps and free allowances."""

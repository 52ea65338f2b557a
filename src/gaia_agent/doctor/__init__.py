"""The checks of `gaia doctor`."""

"""Converts between PDF coordinates and those of a page that is turned to have upright text."""

from gaia_agent.layout.geometry import Box


def turn_box(x0: float, y0: float, x1: float, y1: float, quarters: int) -> Box:
    """From PDF coordinates (lower left, upper right), for text that is turned clockwise."""
    if quarters == 0:
        return Box(x0, -y1, x1, -y0)
    if quarters == 1:
        return Box(-y1, -x1, -y0, -x0)
    return Box(-x1, y0, -x0, y1) if quarters == 2 else Box(y0, x0, y1, x1)


def unturn_point(x: float, y: float, quarters: int) -> tuple[float, float]:
    """A point of a box in PDF coordinates."""
    return [(x, -y), (-y, -x), (-x, y), (y, x)][quarters]

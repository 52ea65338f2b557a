"""Keeps a table's rows from being read as two columns of the page."""

from itertools import groupby, islice

from gaia_agent.layout.geometry import Box, around
from gaia_agent.layout.stacks import is_in_column

_MOST_PHRASES = 20  # on the smaller side of a few rows; more are rather a column of the page


def cuts_rows(left: list[Box], right: list[Box], boxes: list[Box]) -> bool:
    """Whether two sides are only part of a table, since the row drawn before or after is alike."""
    orders = [box.order for box in left + right]
    if min(orders) < 0 or min(len(left), len(right)) > _MOST_PHRASES:
        return False
    area, x = around(left + right), min(box.left for box in right) - 1
    drawn = sorted((box for box in boxes if box.order >= 0), key=lambda box: box.order)
    before = [box for box in reversed(drawn) if box.order < min(orders)]
    after = [box for box in drawn if box.order > max(orders)]
    for neighbours in (before, after):
        sides = [list(side) for _, side in islice(groupby(neighbours, lambda box: box.x < x), 2)]
        if len(sides) < 2 or len(sides[0]) > _MOST_PHRASES:
            continue
        row = [*sides[0], sides[1][0]]
        span, height = around(row), row[0].height
        is_row = around(sides[0]).padded(0, height).level_with(row[-1])
        is_near = 0 < max(span.top - area.bottom, area.top - span.bottom) < 4 * height
        is_alike = all(is_in_column(box, left if box.x < x else right) for box in row[-2:])
        if is_row and is_near and is_alike:
            return True
    return False

"""Puts turned words into the table with few rules that they stand in, or on."""

from dataclasses import replace

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box, Line
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.aligned import aligned_table


def place_turned(
    blocks: list[Block], turned: list[Box], rules: Rules
) -> tuple[list[Block], list[Box]]:
    """The blocks, and the turned phrases that are in no table."""
    blocks = blocks.copy()
    for index, table in enumerate(blocks):
        if not (turned and table.rows and table.lines):
            continue
        first = table.lines[0][0]
        near = table.area.padded(2.5 * first.height, 2 * first.height)
        own = [box for box in turned if near.holds(replace(box, top=box.bottom))]
        names = [box for box in own if box.bottom < first.bottom + first.height / 2]
        labels = [box for box in own if box not in names and table.area.top < box.top]
        if not labels and len(names) < 2:
            continue
        lines = [_with_labels(line, labels) for line in table.lines]
        if names and names[0].bottom > first.top:
            lines[0] = _sorted(lines[0] + _upright(names, first.top, first.height))
        elif names:
            lines.insert(0, _sorted(_upright(names, first.top - 1.3 * first.height, first.height)))
        if whole := aligned_table(lines, rules):
            # A label may be meant for more rows than it stands beside.
            blocks[index] = replace(whole, is_unclear=whole.is_unclear or bool(labels))
            turned = [box for box in turned if box not in names + labels]
    return blocks, turned


def _with_labels(line: Line, labels: list[Box]) -> Line:
    first = line[0]
    beside = [label for label in labels if label.top < first.bottom and first.top < label.bottom]
    return _sorted(line + _upright(beside, first.top, first.height))


def _upright(turned: list[Box], top: float, height: float) -> Line:
    return [Box(box.left, top, box.right, top + height, box.text, order=-1) for box in turned]


def _sorted(line: Line) -> Line:
    return sorted(line, key=lambda box: box.left)

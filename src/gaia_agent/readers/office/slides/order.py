"""The reading order of a slide's shapes: column by column, where they stand in columns."""

from collections.abc import Iterator
from typing import NamedTuple

from gaia_agent.readers.tables import DocumentTables

_SLACK = 0.1  # the share of its size by which a shape may overlap a neighbour, at each side


class Shape(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    text: str


def in_reading_order(shapes: list[Shape], tables: DocumentTables) -> Iterator[str]:
    for section in _sections([shape for shape in shapes if shape.text]):
        columns = _columns(section)
        if len(columns) == 1:
            yield from (shape.text for shape in sorted(section, key=lambda s: (s.top, s.left)))
        elif grid := _grid(section, columns):
            yield f"\n{tables.add(grid)}\n"
        else:
            for column in columns:
                yield from in_reading_order(column, tables)


def _sections(shapes: list[Shape]) -> list[list[Shape]]:
    """Rows of shapes, joined for as long as they keep to the same columns."""
    sections: list[list[Shape]] = []
    for row in _rows(shapes):
        above = len(_columns(sections[-1])) if sections else 0
        if above > 1 and len(_columns(sections[-1] + row)) >= max(above, len(_columns(row))):
            sections[-1] += row
        else:
            sections.append(row)
    return sections


def _grid(shapes: list[Shape], columns: list[list[Shape]]) -> list[list[str]]:
    """The shapes as table rows if they fill a grid, which may be read by row or by column."""
    rows = _rows(shapes)
    is_full = all(len(column) == len(_rows(column)) == len(rows) for column in columns)
    if len(rows) < 3 or not is_full or any("\n" in shape.text for shape in shapes):
        return []
    return [[shape.text for shape in sorted(row)] for row in rows]


def _rows(shapes: list[Shape]) -> list[list[Shape]]:
    return _groups([(shape.top, shape.height, shape) for shape in shapes])


def _columns(shapes: list[Shape]) -> list[list[Shape]]:
    return _groups([(shape.left, shape.width, shape) for shape in shapes])


def _groups(spans: list[tuple[float, float, Shape]]) -> list[list[Shape]]:
    """The shapes whose spans, each a start and a length, overlap along one axis."""
    groups: list[list[Shape]] = []
    end = float("-inf")
    for start, length, shape in sorted(spans, key=lambda span: span[0]):
        if start + length * _SLACK > end:
            groups.append([])
        groups[-1].append(shape)
        end = max(end, start + length * (1 - _SLACK))
    return groups

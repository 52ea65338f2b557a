"""Finds tables whose cells have ruled borders."""

import itertools
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from gaia_agent.readers.pdf.blocks import NUMBER, YEAR, Block, Span
from gaia_agent.readers.pdf.geometry import Box, around, phrases, rows_of
from gaia_agent.readers.pdf.prose import join_words
from gaia_agent.readers.pdf.tables.aligned import columns_of, fill, split_at_columns

_NEAR = 3  # points within which two rules meet
_MOST_RULES = 600

Place = tuple[int, int]  # row, column


def take_tables(words: list[Box], rules: list[Box]) -> tuple[list[Block], list[Box]]:
    """The tables, and the words outside them."""
    horizontal = _joined(Box(r.left, r.y, r.right, r.y) for r in rules if r.height < _NEAR)
    # Vertical rules are transposed, so that the same code joins both kinds.
    vertical = _joined(Box(r.top, r.x, r.bottom, r.x) for r in rules if r.height >= _NEAR)
    found: list[Block] = []
    if len(horizontal) + len(vertical) > _MOST_RULES:
        return found, words
    for grid in _grids(horizontal, vertical):
        inside = [word for word in words if grid.area.holds(word)]
        if table := grid.table(inside):
            grid.area.order = inside[0].order
            found.append(table)
            taken = set(inside)
            words = [word for word in words if word not in taken]
    return found, words


def _joined(rules: Iterable[Box]) -> list[Box]:
    """Joins level rules that continue one another."""
    level = -float("inf")
    levels: dict[float, list[Box]] = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: rule.top):
        level = rule.top if rule.top - level > _NEAR else level
        levels[level].append(rule)
    joined: list[Box] = []
    for level, pieces in levels.items():
        for piece in sorted(pieces, key=lambda rule: rule.left):
            if joined and joined[-1].top == level and piece.left - joined[-1].right <= _NEAR:
                joined[-1].right = max(joined[-1].right, piece.right)
            else:
                joined.append(Box(piece.left, level, piece.right, level))
    return joined


def _reaches(rule: Box, at: float) -> bool:
    return rule.left - _NEAR <= at <= rule.right + _NEAR


def _grids(horizontal: list[Box], vertical: list[Box]) -> list["_Grid"]:
    groups: list[tuple[set[Box], list[Box]]] = []
    for edge in vertical:
        crossed = {
            rule for rule in horizontal if _reaches(rule, edge.top) and _reaches(edge, rule.top)
        }
        verticals = [edge]
        for group in [group for group in groups if group[0] & crossed]:
            groups.remove(group)
            crossed, verticals = crossed | group[0], verticals + group[1]
        groups.append((crossed, verticals))
    grids = [_Grid(list(rules), verticals) for rules, verticals in groups if len(rules) > 1]
    return sorted(grids, key=lambda grid: grid.area.height)  # an inner table before its frame


class _Grid:
    def __init__(self, horizontal: list[Box], vertical: list[Box]) -> None:
        self.area = around([*horizontal, *(Box(p.top, p.left, p.top, p.right) for p in vertical)])
        self._horizontal, self._vertical = horizontal, vertical
        self._xs = _stops(self.area.left, self.area.right, vertical)
        self._ys = _stops(
            self.area.top, self.area.bottom, [*horizontal, *_unruled_levels(horizontal, vertical)]
        )

    def table(self, words: list[Box]) -> Block | None:
        """None if the rules are rather a frame or a chart's grid."""
        if len(self._xs) < 2:
            return None
        origins = {
            (row, column): self._merge_origin(row, column)
            for row in range(len(self._ys))
            for column in range(len(self._xs))
        }
        cells: dict[Place, list[Box]] = defaultdict(list)
        for word in words:
            cells[origins[bisect(self._ys, word.y) - 1, bisect(self._xs, word.x) - 1]].append(word)
        self._divide_open_rows(cells, origins)
        used = sorted({column for _, column in cells})
        if len(used) < 2 or len(cells) < 3 or len(cells) * 8 < len(set(origins.values())):
            return None
        rows = []
        for row in range(len(self._ys)):
            own = [origins[row, column] for column in used]
            if any(origin[0] == row and origin in cells for origin in own):
                rows += _records(_row(own, cells))
        if len(rows) < 2:
            return None
        texts, columns = _split_columns(rows, [self._columns[column] for column in used])
        return Block(self.area, rows=texts, columns=columns)

    @cached_property
    def _columns(self) -> list[Span]:
        return list(itertools.pairwise([*self._xs, self.area.right]))

    def _divide_open_rows(self, cells: dict[Place, list[Box]], origins: dict[Place, Place]) -> None:
        """Where only the header has rules between its columns, the rows below still have them."""
        for origin, width in Counter(o for place, o in origins.items() if place[0] == o[0]).items():
            row, first = origin
            if width < 2 or origin not in cells or not self._is_divided_above(row, first, width):
                continue
            columns = self._columns[first : first + width]
            lines = [split_at_columns(line, columns) for line in rows_of(phrases(cells[origin]))]
            if all(len({bisect(self._xs, box.x) for box in line}) < 2 for line in lines):
                continue
            del cells[origin]
            for box in itertools.chain(*lines):
                start = box.left + min(box.width / 2, 2 * box.height)  # a long text may overflow
                cells[row, min(max(bisect(self._xs, start) - 1, first), first + width - 1)].append(
                    box
                )
            origins |= {place: (row, place[1]) for place, o in origins.items() if o == origin}

    def _is_divided_above(self, row: int, first: int, width: int) -> bool:
        return any(first < n < first + width for starts in self._cell_starts[:row] for n in starts)

    def _merge_origin(self, row: int, column: int) -> Place:
        """The top left place of the merged cell that covers this place."""
        first, end = self._span(row, column)
        x = (self._xs[first] + [*self._xs, self.area.right][first + 1]) / 2
        while (
            row
            and not _drawn(self._horizontal, self._ys[row], x)
            and self._span(row - 1, first) == (first, end)
        ):
            row -= 1
        return row, first

    def _span(self, row: int, column: int) -> tuple[int, int]:
        verticals = self._cell_starts[row]
        index = bisect(verticals, column)
        return verticals[index - 1], verticals[index]

    @cached_property
    def _cell_starts(self) -> list[list[int]]:
        """For each row, the columns at which a cell starts, and then their count."""
        middles = [(a + b) / 2 for a, b in itertools.pairwise([*self._ys, self.area.bottom])]
        starts = list(enumerate(self._xs))
        return [
            [*(n for n, x in starts if not n or _drawn(self._vertical, x, y)), len(starts)]
            for y in middles
        ]


def _stops(start: float, end: float, rules: list[Box]) -> list[float]:
    return [start, *sorted({r.top for r in rules if start + _NEAR < r.top < end - _NEAR})]


def _unruled_levels(horizontal: list[Box], vertical: list[Box]) -> list[Box]:
    """Levels with no rule at which columns begin, as below a heading that spans them."""
    starts = _joined(Box(0, edge.left, 0, edge.left) for edge in vertical)
    return [start for start in starts if all(abs(start.top - r.top) > _NEAR for r in horizontal)]


def _row(origins: list[Place], cells: dict[Place, list[Box]]) -> list[list[Box]]:
    """Each cell's phrases. A label merged across is repeated, but no banner or amount."""
    row: list[list[Box]] = []
    for before, origin in zip([None, *origins], origins, strict=False):
        lines = rows_of(phrases(cells.get(origin, [])))
        text = join_words(box.text for line in lines for box in line)
        amount = NUMBER.fullmatch(text) and not YEAR.fullmatch(text)
        label = len(text) <= 40 and not amount and all(len(line) == 1 for line in lines)
        shown = origin != before or (label and len(set(origins)) > 1)
        row.append(list(itertools.chain(*lines)) if shown else [])
    return row


def _drawn(rules: list[Box], level: float, at: float) -> bool:
    return any(rule.top == level and rule.left <= at <= rule.right for rule in rules)


def _records(pieces: list[list[Box]]) -> list[list[list[Box]]]:
    """One row with wrapped cells, or several rows that have no rule between them."""
    lines = rows_of(itertools.chain(*pieces))
    numeric = [line for line in lines if any(NUMBER.fullmatch(box.text) for box in line)]
    full = [line for line in lines if len(line) > 1 and len(line) * 2 > sum(map(bool, pieces))]
    capitals = not any(box.text[0].islower() for line in lines for box in line)
    if len(full) < 2 or (len(numeric) < 2 and not (len(full) == len(lines) > 3 and capitals)):
        return [pieces]
    records: list[set[Box]] = []
    for line in lines:
        if not records or line in full or line in numeric:
            records.append(set())
        records[-1].update(line)
    return [[[box for box in cell if box in record] for cell in pieces] for record in records]


def _split_columns(
    rows: list[list[list[Box]]], spans: list[Span]
) -> tuple[list[list[str]], list[Span]]:
    """Where rules only group the columns, the white space inside them divides further."""
    texts: list[list[str]] = [[] for _ in rows]
    columns: list[Span] = []
    for span, column in zip(spans, zip(*rows, strict=True), strict=True):
        side_by_side = [cell for cell in column if len(cell) > 1 and len(rows_of(cell)) == 1]
        several = len(side_by_side) > 2 and len(side_by_side) * 2 > len(column)
        inner = columns_of(side_by_side) if several else []
        columns += inner if len(inner) > 1 else [span]
        for row, cell in zip(texts, column, strict=True):
            row += _divided(cell, inner) if len(inner) > 1 else [_cell_text(cell)]
    return texts, columns


def _cell_text(cell: list[Box]) -> str:
    """Wrapped words run on; two numbers keep their lines, or they would read as one."""
    if len(cell) == 1:
        return cell[0].text
    text = "\n".join(join_words(box.text for box in line) for line in rows_of(cell))
    return re.sub(r"(?<!\d)\n|\n(?![-−(]?\d)", " ", text)


def _divided(cell: list[Box], columns: list[Span]) -> list[str]:
    *above, last = rows_of(cell) or [[]]
    if len(last) != len(columns) or any(len(line) > 1 for line in above):
        return fill(cell, columns)
    group = join_words(line[0].text for line in above)  # a heading over all of them
    return [join_words([group, text]) for text in fill(last, columns)]

"""Finds tables whose cells have ruled borders."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise, takewhile

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box, Line, Span, around, lines_of, phrases, rows_of
from gaia_agent.layout.rules import NEAR, Rules, join_rules
from gaia_agent.layout.tables.aligned import aligned_table
from gaia_agent.layout.tables.columns import split_at_columns
from gaia_agent.layout.tables.ruled_cells import (
    Place,
    can_stand_alone,
    count_header_rows,
    count_records,
    has_two_cells,
    join_cell_lines,
    row_texts,
)
from gaia_agent.layout.tables.unruled_rows import Band, find_row_ends
from gaia_agent.layout.tables.wrapped import join_wrapped_rows
from gaia_agent.layout.text import CAPTION, NOTE, YEAR, holds_data

_MOST_RULES = 600


def take_tables(
    words: list[Box], rules: Rules, charts: Sequence[Box]
) -> tuple[list[Block], list[Box]]:
    """The tables, and the words outside them."""
    found: list[Block] = []
    if len(rules.horizontal) + len(rules.vertical) > _MOST_RULES:
        return found, words
    for horizontal, vertical in _find_grids(rules):
        grid = _Grid(horizontal, vertical)
        held = grid.without_captions([word for word in words if grid.area.holds(word)])
        in_chart = any(chart.holds(grid.area) for chart in charts)
        for band in _between_nested(grid.area, found):
            inside = list(filter(band.holds, held))
            table = grid.table(inside, rules, in_chart=in_chart) if inside else None
            if table and not _has_header_above(table, words):
                table.area = Box(*band.edges, order=inside[0].order)
                found.append(table)
                taken = set(inside)
                words = [word for word in words if word not in taken]
    return found, words


def _between_nested(area: Box, tables: list[Block]) -> list[Box]:
    """A table that fills a row of another keeps its place, so the outer one is parted there."""
    nested = [t.area for t in tables if area.holds(t.area) and t.area.width > 0.8 * area.width]
    levels = [area.top, *sorted(y for box in nested for y in (box.top, box.bottom)), area.bottom]
    spans = zip(levels[::2], levels[1::2], strict=True)
    return [Box(area.left, top, area.right, bottom) for top, bottom in spans]


def _has_header_above(table: Block, words: list[Box]) -> bool:
    """If the rules leave the header out, the table is better found by its alignment."""
    if table.header_rows or not holds_data(table.rows[0]):
        return False
    above = Box(table.columns[1][0] - 20, table.area.top - 45, table.area.right, table.area.top)
    upwards = reversed(rows_of(phrases(word for word in words if above.holds(word))))
    lines = takewhile(lambda line: line[0].width < 0.8 * above.width, upwards)  # up to a caption
    return any(
        len(line) >= max(len(table.columns) - 1, 2) or YEAR.fullmatch(line[-1].text)
        for line in lines
    )


def _reaches(rule: Box, at: float) -> bool:
    return rule.left - NEAR <= at <= rule.right + NEAR


def _find_grids(rules: Rules) -> list[tuple[list[Box], list[Box]]]:
    """The horizontal and vertical rules of each grid; an inner one comes before its frame."""
    groups: list[tuple[set[Box], list[Box]]] = []
    for edge in rules.vertical:
        level = rules.between(edge.left - NEAR - 0.01, edge.right + NEAR)
        crossed, verticals = {rule for rule in level if _reaches(rule, edge.top)}, [edge]
        for group in [group for group in groups if group[0] & crossed]:
            groups.remove(group)
            crossed, verticals = crossed | group[0], verticals + group[1]
        groups.append((crossed, verticals))
    grids = [(list(crossed), verticals) for crossed, verticals in groups if len(crossed) > 1]
    return sorted(grids, key=lambda grid: around(grid[0]).height)


class _Grid:
    def __init__(self, horizontal: list[Box], vertical: list[Box]) -> None:
        self.area = around([*horizontal, *(Box(p.top, p.left, p.top, p.right) for p in vertical)])
        self._horizontal, self._vertical = _by_level(horizontal), _by_level(vertical)
        self._walls = vertical
        self._is_divided = False  # whether it has been given the rules that were not drawn
        self._xs = _stops(self.area.left, self.area.right, vertical)
        self._ys = _stops(
            self.area.top, self.area.bottom, [*horizontal, *_unruled_levels(horizontal, vertical)]
        )
        self._columns: list[Span] = list(pairwise([*self._xs, self.area.right]))

    def without_captions(self, words: list[Box]) -> list[Box]:
        """A table's frame may take in its caption and its notes, which are no rows."""
        if len(self._xs) < 2 or len(self._ys) < 3:
            return words
        for row in (0, len(self._ys) - 1):
            own = [word for word in words if self._place(word)[0] == row]
            text = " ".join(word.text for word in own)
            is_whole = len(self._cell_starts[row]) == 2
            if is_whole and (CAPTION.match(text) or NOTE.match(text) or len(text) > 150):
                words = [word for word in words if self._place(word)[0] != row]
                if row:
                    self.area.bottom = self._ys[row]
                else:
                    self.area.top = self._ys[1]
        return words

    def table(self, words: list[Box], rules: Rules, *, in_chart: bool) -> Block | None:
        """None if the rules are rather a frame, a diagram or a chart's grid."""
        if len(self._xs) < 2:
            return None
        origins = {
            (row, column): self._merge_origin(row, column)
            for row in range(len(self._ys))
            for column in range(len(self._xs))
        }
        inside: dict[Place, list[Box]] = defaultdict(list)
        for word in words:
            inside[origins[self._place(word)]].append(word)
        cells = {place: lines_of(phrases(own)) for place, own in inside.items()}
        self._share_out_labels(cells, origins)
        self._divide_open_rows(cells, origins)
        filled = len(cells) / len(set(origins.values()))
        used = sorted({column for _, column in cells})
        if len(used) < 2 or len(cells) < min(3, 2 * len(self._ys)):
            return None
        is_form = all((0, column) in cells for column in range(len(self._xs)))  # its rows are blank
        is_sparse = filled < 0.45 if in_chart else filled < 0.125 and not is_form
        crossed = sum(map(self._is_crossed, words))
        if is_sparse or crossed * 2 > len(words) or self._is_drawing(cells, origins):
            return None
        rows = [[origins[row, column] for column in used] for row in range(len(self._ys))]
        rows = [own for n, own in enumerate(rows) if any(o[0] == n and o in cells for o in own)]
        if self._rules_only_group(cells, rows):
            if in_chart:
                return None
            pieces = [piece for phrase in phrases(words) for piece in rules.cut_at_walls(phrase)]
            if table := aligned_table(join_wrapped_rows(lines_of(pieces), rules), rules):
                table.area, table.lines = self.area, []
                return table
        if not self._is_divided and (unruled := find_row_ends(self._bands(words), rules)):
            divided = _Grid([*chain(*self._horizontal.values()), *unruled], self._walls)
            divided.area, divided._is_divided = self.area, True
            return divided.table(words, rules, in_chart=in_chart)
        if len(rows) < 2 and (in_chart or crossed > 1 or not can_stand_alone(list(cells.values()))):
            return None
        texts = {
            place: join_cell_lines(lines, self._span_of(place), place in rows[0] and len(rows) > 1)
            for place, lines in cells.items()
        }
        shown = [row_texts(own, texts) for own in rows]
        columns = [self._columns[column] for column in used]
        table = Block(
            self.area, rows=shown, columns=columns, header_rows=count_header_rows(rows, shown)
        )
        table.is_unclear = crossed > 2
        return table

    def _bands(self, words: list[Box]) -> list[Band]:
        bands: list[Band] = [{} for _ in self._ys]
        for word in words:
            row, column = self._place(word)
            bands[row][word] = self._span_of((row, column))
        return bands

    def _is_crossed(self, word: Box) -> bool:
        """Whether a rule runs through it, as a timetable's hours run behind its entries."""
        below = bisect(self._ys, word.y - word.height / 5)
        levels = self._ys[below : bisect(self._ys, word.y + word.height / 5)]
        if any(_is_drawn(self._horizontal, level, word.x) for level in levels):
            return True
        walls = self._xs[bisect(self._xs, word.left + NEAR) : bisect(self._xs, word.right - NEAR)]
        return any(_is_drawn(self._vertical, wall, word.y) for wall in walls)

    def _place(self, box: Box) -> Place:
        return max(bisect(self._ys, box.y) - 1, 0), max(bisect(self._xs, box.x) - 1, 0)

    def _span_of(self, origin: Place) -> Span:
        first, end = self._span(*origin)
        return self._columns[first][0], self._columns[end - 1][1]

    def _share_out_labels(
        self, cells: dict[Place, list[Line]], origins: dict[Place, Place]
    ) -> None:
        """Where the rules between rows stop short of a column, its lines still belong to them."""
        covered: dict[Place, list[Place]] = defaultdict(list)
        for place, origin in origins.items():
            covered[origin].append(place)
        for origin, lines in list(cells.items()):
            rows = {row for row, _ in covered[origin]}
            if len(rows) < 2 or len(lines) < 2:
                continue
            own = [self._place(line[0])[0] for line in lines]
            starts = dict(zip(own[::-1], lines[::-1], strict=True))  # each row's first line
            beside = [
                line[0]
                for place, others in cells.items()
                if place[0] in rows and {row for row, _ in covered[place]} == {place[0]}
                for line in others
            ]
            level = [
                line for line in starts.values() if any(abs(line[0].y - b.y) < 2 for b in beside)
            ]
            capitals = not any(line[0].text[0].islower() for line in starts.values())
            is_lined_up = len(level) >= max(3, 0.7 * len(rows)) and (capitals or len(level) > 4)
            first, last = lines[0][0].order, lines[-1][0].order
            is_drawn_by_rows = any(first < box.order < last for box in beside)
            if not (is_lined_up or (is_drawn_by_rows and capitals and len(level) == len(rows))):
                continue
            del cells[origin]
            for row, line in zip(own, lines, strict=True):
                cells.setdefault((row, origin[1]), []).append(line)
            for place in covered[origin]:
                origins[place] = place[0], origin[1]

    def _divide_open_rows(
        self, cells: dict[Place, list[Line]], origins: dict[Place, Place]
    ) -> None:
        """A row may lack the rules between columns, and still have its text under them."""
        for (row, first), lines in list(cells.items()):
            end = self._span(row, first)[1]
            if end - first < 2:
                continue
            lines = [split_at_columns(line, self._columns[first:end]) for line in lines]
            spread = [line for line in lines if len({self._place(box)[1] for box in line}) > 1]
            if not any(has_two_cells(line) or len(line) == end - first for line in spread):
                continue
            del cells[row, first]
            own: dict[int, list[Box]] = defaultdict(list)
            for box in chain(*lines):
                start = box.left + min(box.width / 2, 2 * box.height)  # a long text may overflow
                own[min(max(bisect(self._xs, start) - 1, first), end - 1)].append(box)
            cells |= {(row, column): rows_of(boxes) for column, boxes in own.items()}
            origins |= {place: (row, place[1]) for place, o in origins.items() if o == (row, first)}

    def _is_drawing(self, cells: dict[Place, list[Line]], origins: dict[Place, Place]) -> bool:
        """Whether most rules bound one box only, as a diagram's and a bar chart's do."""
        if len(self._xs) < 6:
            return False
        lefts = [column for _, column in cells]
        own_columns = sum(lefts.count(column) < 3 for column in range(len(self._xs)))
        short = sum(
            sum(n in starts for starts in self._cell_starts) * 2 < len(self._ys)
            for n in range(len(self._xs))
        )
        return min(own_columns, short) * 2 > len(self._xs) and len(cells) * 2 < len(
            set(origins.values())
        )

    def _rules_only_group(self, cells: dict[Place, list[Line]], rows: list[list[Place]]) -> bool:
        """Whether white space divides the ruled cells into further rows or columns."""
        split: dict[int, int] = defaultdict(int)
        total: dict[int, int] = defaultdict(int)
        for (_, first), lines in cells.items():
            total[first] += len(lines)
            split[first] += sum(map(has_two_cells, lines))
        if any(count > 2 and count * 2 > total[column] for column, count in split.items()):
            return True
        counts = [count_records([cells.get(o, []) for o in dict.fromkeys(row)]) for row in rows]
        return sum(count for count in counts if count > 1) > max(2, counts.count(1))

    def _merge_origin(self, row: int, column: int) -> Place:
        """The top left place of the merged cell that covers this place."""
        first, end = self._span(row, column)
        x = sum(self._columns[first]) / 2
        while (
            row
            and not _is_drawn(self._horizontal, self._ys[row], x)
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
        middles = [(a + b) / 2 for a, b in pairwise([*self._ys, self.area.bottom])]
        starts = list(enumerate(self._xs))
        return [
            [*(n for n, x in starts if not n or _is_drawn(self._vertical, x, y)), len(starts)]
            for y in middles
        ]


def _by_level(rules: list[Box]) -> dict[float, list[Box]]:
    levels: dict[float, list[Box]] = defaultdict(list)
    for rule in rules:
        levels[rule.top].append(rule)
    return levels


def _is_drawn(rules: dict[float, list[Box]], level: float, at: float) -> bool:
    return any(rule.left <= at <= rule.right for rule in rules.get(level, ()))


def _stops(start: float, end: float, rules: list[Box]) -> list[float]:
    return [start, *sorted({r.top for r in rules if start + NEAR < r.top < end - NEAR})]


def _unruled_levels(horizontal: list[Box], vertical: list[Box]) -> list[Box]:
    """Levels with no rule at which columns begin, as below a heading that spans them."""
    starts = join_rules(Box(0, edge.left, 0, edge.left) for edge in vertical)
    return [start for start in starts if all(abs(start.top - r.top) > NEAR for r in horizontal)]

"""Joins the lines of a table that has few rules into rows, since cells may wrap."""

from dataclasses import dataclass
from itertools import pairwise

from gaia_agent.layout.geometry import Box, Line, Span, gap_between
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.columns import cell_text, count_crossed, place_in_columns
from gaia_agent.layout.tables.ruled_cells import join_cell_lines
from gaia_agent.layout.tables.spanning import Spanning, spread_labels
from gaia_agent.layout.tables.wrapped import Cell
from gaia_agent.layout.text import HYPHEN, NUMBER, is_unfinished, is_wordy, join_words

CLOSER = 0.2  # of a line's height: a line that much nearer than the rows are continues its row


@dataclass
class _TableLine:
    boxes: Line
    cells: list[Line]
    texts: list[str]
    ruled: bool  # whether a rule runs above it
    has_numbers: bool = False  # in a column of numbers

    @property
    def looks_like_a_row(self) -> bool:
        starts = self.texts[0][:1]
        return self.has_numbers or (bool(starts) and not starts.islower() and any(self.texts[1:]))


def body_rows(lines: list[Line], columns: list[Span], rules: Rules) -> list[list[str]]:
    table = columns[0][0], columns[-1][1]
    placed = []
    for above, line in zip([None, *lines], lines, strict=False):
        cells = place_in_columns(line, columns)
        ruled = not above or rules.divide(above, line, table)
        placed.append(_TableLine(line, cells, list(map(_text_in, cells, columns)), ruled))
    numeric = [n for n in range(1, len(columns)) if _is_numeric([line.texts[n] for line in placed])]
    for own in placed:
        own.has_numbers = any(NUMBER.fullmatch(own.texts[n]) for n in numeric)
    spacing, row_by_row = row_spacing(lines), _is_ruled_row_by_row(placed)
    banners = [len(numeric) * 2 > len(columns) and _is_banner(own, columns) for own in placed]
    by_cells = any(_shows_whole_cells(box) for line in lines for box in line[:-1])
    rows: list[list[str]] = []
    groups: list[list[list[str]]] = []  # the same rows, as the rules part them
    spanning: dict[int, Spanning] = {}  # by column
    for index, own in enumerate(placed):
        before = placed[index - 1]
        is_apart = own.ruled or banners[index - 1] or banners[index]
        if not is_apart and _may_join(rows[-1], before, own, columns, by_cells):
            between_rules = row_by_row and not _is_section_label(rows[-1], before, own)
            if between_rules or _continues(rows[-1], before, own, columns, spacing):
                rows[-1][:] = map(join_words, zip(rows[-1], own.texts, strict=True))
                continue
        banner = ["", *[own.boxes[0].text] * (len(columns) - 1)]
        rows.append(banner if banners[index] else own.texts.copy())
        if own.ruled:
            groups.append([])
        groups[-1].append(rows[-1])
        for column, cell in enumerate(own.cells):
            if cell and isinstance(cell[0], Spanning):
                spanning[column] = cell[0]
            elif column in spanning and own.boxes[-1].y < spanning[column].reach:
                rows[-1][column] = rows[-1][column] or spanning[column].text
    spread_labels(groups)
    return rows


def _text_in(cell: Line, column: Span) -> str:
    wrapped = [box.lines for box in cell if isinstance(box, Cell)]
    if len(wrapped) == len(cell) and (len(cell) == 1 or any(map(_shows_whole_cells, cell))):
        return "\n".join(join_cell_lines(lines, column, in_header=False) for lines in wrapped)
    return cell_text(cell)


def _shows_whole_cells(box: Box) -> bool:
    return isinstance(box, Spanning) or (isinstance(box, Cell) and len(box.lines) > 1)


def _is_numeric(column: list[str]) -> bool:
    return sum(bool(NUMBER.fullmatch(text)) for text in column) > sum(map(is_wordy, column)) / 2


def _is_section_label(row: list[str], above: _TableLine, line: _TableLine) -> bool:
    """Whether one of the two is a label for the rows below it, which has no rule of its own."""
    if row[0].endswith(":"):
        return True
    is_bare = not any(row[1:]) or not any(line.texts[1:])
    return is_bare and line.texts[0][:1].isupper() and gap_between(above.boxes, line.boxes) > 0.4


def _is_ruled_row_by_row(lines: list[_TableLine]) -> bool:
    """Whether most stretches between rules hold one row, so that their lines belong together."""
    counts: list[int] = []
    has_numbers = sum(line.has_numbers for line in lines) > 2
    for line in lines:
        if line.ruled:
            counts.append(0)
        counts[-1] += line.has_numbers if has_numbers else line.looks_like_a_row
    return len(counts) > 2 and counts.count(1) > 0.7 * sum(counts)


def _is_banner(line: _TableLine, columns: list[Span]) -> bool:
    """Whether it is a heading that is centred over all the columns of numbers."""
    box = line.boxes[0]
    if len(line.boxes) > 1 or len(columns) < 4 or line.texts[0] or not is_wordy(box.text):
        return False
    left, right = columns[1][0], columns[-1][1]
    return abs(box.x - (left + right) / 2) < (right - left) / 8 and not box.text[0].islower()


def _may_join(
    row: list[str], above: _TableLine, line: _TableLine, columns: list[Span], by_cells: bool
) -> bool:
    """False if a line is surely a new row. `by_cells` says that the table is drawn cell by cell."""
    if (
        by_cells
        and len(line.boxes) > 1
        and any(row[1:])
        and _is_drawn_after(line.boxes, above.boxes)
    ):
        return False
    is_across = len(above.boxes) == 1 and count_crossed(above.boxes[0], columns[:2]) > 1
    if is_across and line.texts[0] and not (is_unfinished(row[0]) or line.texts[0][0].islower()):
        return False
    # A line with a label, under values of one word each, is not what was left over of them.
    pairs = [(a, b) for a, b in zip(above.texts[1:], line.texts[1:], strict=True) if a and b]
    if line.texts[0] and pairs and not any(" " in a or a[-1] in f"-/,{HYPHEN}" for a, _ in pairs):
        return False
    # No number would join another.
    return not any(a and b and not is_wordy(a + b) for a, b in zip(row, line.texts, strict=True))


def _is_drawn_after(line: Line, above: Line) -> bool:
    """And not as the rest of the last cell there."""
    return line[0].order > above[-1].order and line[0].right < above[-1].left


def _continues(
    row: list[str], above: _TableLine, line: _TableLine, columns: list[Span], spacing: float
) -> bool:
    """Whether a line is the rest of the row above it."""
    gap = gap_between(above.boxes, line.boxes)
    if gap >= 0.5:
        return False
    if interlocks(above.boxes, line.boxes):
        return True
    if row[0].endswith(":") and line.texts[0]:
        return False
    is_indented = line.boxes[0].left > above.boxes[0].left + 2
    is_section = is_indented and line.texts[0][:1].isupper() and not any(row[1:])
    if is_section and above.cells[0] and not _is_full(above, line, 0, columns[0][1]):
        return False
    if gap < spacing - CLOSER:
        return True
    label = line.texts[0]
    runs_on = (label[:1].islower() and not row[0][:1].islower()) or is_unfinished(row[0])
    if line.has_numbers:
        if above.has_numbers or any(map(NUMBER.fullmatch, row[1:])) or not row[0]:
            return False
        texts = zip(row[1:], line.texts[1:], strict=True)
        return runs_on or not (label or any(above and own[:1].isupper() for above, own in texts))
    if label:
        others_run_on = not any(text[:1].isupper() for text in line.texts[1:])
        return bool(runs_on or (label[0] == "(" and label[-1] == ")")) and others_run_on
    filled = [n for n, text in enumerate(line.texts) if text]
    if not all(is_wordy(line.texts[n]) or is_wordy(row[n]) for n in filled):
        return False
    if any(line.texts[n][0].islower() or line.texts[n][0] == "(" for n in filled):
        return True
    sparse = len(filled) * 2 <= len(columns)
    return sparse and all(_is_full(above, line, n, columns[n][1]) for n in filled)


def _is_full(above: _TableLine, line: _TableLine, column: int, limit: float) -> bool:
    """Whether the cell's next word had no room on the line above, before `limit`."""
    if not above.cells[column]:
        return False
    start = line.cells[column][0]
    word = start.width * (len(start.text.split()[0]) + 1) / len(start.text)
    full = above.cells[column][-1].right + word > limit
    return (full and " " in above.texts[column]) or above.texts[column].count(" ") > 7


def interlocks(above: Line, line: Line) -> bool:
    """Whether two lines are half a line apart, as where a row's cells are centred in its height."""
    spans = [(box.left, box.right) for box in above]
    return gap_between(above, line) < -0.2 and not any(count_crossed(box, spans) for box in line)


def row_spacing(lines: list[Line]) -> float:
    """The least gap between two rows, judged by the lines that fill every column."""
    most = max(map(len, lines), default=0)
    full = [index for index, line in enumerate(lines) if len(line) == most]
    # Between two such lines may lie wrapped ones. The widest gap there parts the rows.
    gaps = (max(map(gap_between, lines[a:b], lines[a + 1 : b + 1])) for a, b in pairwise(full))
    return min(gaps) if len(full) > 2 else -1

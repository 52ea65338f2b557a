"""Makes one line of a row whose cells wrap.

Most programs draw a table cell by cell. So where the drawing steps up and to the right, it has
gone from the last line of one cell to the first line of the next cell in the same row.
"""

from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, pairwise

from gaia_agent.layout.geometry import Box, Line, around, cut, gap_between, phrase_of, rows_of
from gaia_agent.layout.prose import is_label
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.stacks import is_in_column
from gaia_agent.layout.tables.spanning import Spanning
from gaia_agent.layout.text import CAPTION, is_amount, is_wordy


@dataclass(slots=True, eq=False)
class Cell(Box):
    """It reaches from the top to the bottom of its row."""

    lines: list[Line] = field(default_factory=list)
    row: list[Line] = field(default_factory=list)  # the lines as they were

    @property
    def height(self) -> float:
        """That of a line, since gaps are measured in it."""
        return self.lines[0][0].height


def join_wrapped_rows(lines: list[Line], rules: Rules) -> list[Line]:
    drawing = _Drawing(lines, rules)
    joined: list[Line] = []
    done = 0
    for start, end in drawing.tied_lines():
        if start >= done and (found := drawing.row(start, end, done)):
            start, end, row = found
            joined += [*lines[done:start], row]
            done = end
    return _join_centred(joined + lines[done:])


def _join_centred(lines: list[Line]) -> list[Line]:
    """Whatever the order, as after OCR, a text of two lines is one with cells centred on it."""
    joined: list[Line] = []
    for line in lines:
        joined.append(line)
        if len(joined) > 2 and len(joined[-3]) == len(line) == 1 and not _is_joined(joined[-2]):
            above, middle, below = joined[-3:]
            if max(gap_between(above, middle), gap_between(middle, below)) >= -0.2:
                continue
            text = phrase_of(above + below)
            is_text = above[0].overlap(below[0].left, below[0].right) > 0 and is_wordy(text.text)
            beside = (b.overlap(text.left, text.right) < -b.height for b in middle)
            if is_text and all(beside) and all(b.text.count(" ") < 4 for b in middle):
                text.top, text.bottom, text.words = middle[0].top, middle[0].bottom, ()
                joined[-3:] = [sorted([text, *middle], key=lambda box: box.left)]
    return joined


def _is_joined(line: Line) -> bool:
    return any(isinstance(box, Cell) for box in line)


def unjoin(lines: list[Line]) -> list[Line]:
    """The lines as they were before `join_wrapped_rows`."""
    rows = (next((box.row for box in line if isinstance(box, Cell)), [line]) for line in lines)
    return list(chain(*rows))


class _Drawing:
    """The phrases of some lines, in the order in which they are drawn."""

    def __init__(self, lines: list[Line], rules: Rules) -> None:
        self._lines, self._rules = lines, rules
        self._line_of = {box: n for n, line in enumerate(lines) for box in line if box.order >= 0}
        self._drawn = sorted(self._line_of, key=lambda box: box.order)
        self._turn = {box: n for n, box in enumerate(self._drawn)}

    def tied_lines(self) -> list[tuple[int, int]]:
        """The start and end of each run of lines that surely are in one row, and has cells."""
        ties = [(n, n + 1) for n, line in enumerate(self._lines) if len(line) > 1]
        for box, following in pairwise(self._drawn):
            first, last = sorted((self._line_of[box], self._line_of[following]))
            # The next cell starts higher, or half a line lower where the cells are centred.
            starts_beside = following.top < box.bottom - box.height / 4
            if first < last and following.left > box.right and starts_beside:
                ties.append((first, last + 1))
        runs: list[tuple[int, int]] = []
        for start, end in sorted(ties):
            if runs and start < runs[-1][1]:
                runs[-1] = runs[-1][0], max(end, runs[-1][1])
            else:
                runs.append((start, end))
        return runs

    def row(self, start: int, end: int, free: int) -> tuple[int, int, Line] | None:
        """The run with the rest of its first and last cell. The lines before `free` are taken."""
        first, following = self._lines[start][0], self._lines[end : end + 1]
        may_wrap = following and following[0][0].left > first.left + first.height
        if end - start == 1 and not may_wrap:
            return None  # as most rows are, it is whole
        if len(cells := _split_into_cells(self._in_order(start, end))) < 2:
            return None
        while below := self._in_order(end, end + 1):
            longer = _take_next_line(cells, below)
            if not longer or not self._runs_on(longer[-1][: -len(below)], below):
                break
            cells, end = longer, end + 1
        second = around(cells[1])
        while start > free and (above := self._in_order(start - 1, start)):
            is_centred = 2 * second.y - above[0].y < cells[0][-1].y + above[0].height / 4
            is_beside = above[-1].right < second.left
            if not (is_centred and is_beside and self._runs_on(above, cells[0])):
                break
            cells[0][:0] = above
            start -= 1
        if end - start == 1:
            return None
        texts = list(map(rows_of, cells))
        if not all(map(self._is_one_text, texts)) or _are_whole_columns(texts):
            return None
        return start, end, _line_of_cells(texts, self._lines[start:end])

    def _in_order(self, start: int, end: int) -> list[Box]:
        """The phrases of those lines, if nothing else is drawn between them."""
        turns = sorted(self._turn.get(box, -1) for line in self._lines[start:end] for box in line)
        if not turns or turns[0] < 0 or turns[-1] - turns[0] >= len(turns):
            return []
        return self._drawn[turns[0] : turns[-1] + 1]

    def _runs_on(self, text: list[Box], following: list[Box]) -> bool:
        """Whether these phrases are the next line of the text."""
        last, first = text[-1], following[0]
        is_next = 0 < first.order - last.order < len(last.text) + 12
        is_near = first.top - last.bottom < 0.9 * first.height
        is_under = around(text).overlap(first.left, following[-1].right) > 0
        return is_next and is_near and is_under and not self._is_ruled_off(last, first)

    def _is_ruled_off(self, above: Box, box: Box) -> bool:
        return any(r.left < box.x < r.right for r in self._rules.between(above.y, box.y))

    def _is_one_text(self, lines: list[Line]) -> bool:
        """Whether no rule or gap divides it, but for a bullet's and a justified line's gaps."""
        right = max(line[-1].right for line in lines)
        for line in lines:
            is_justified = line is not lines[-1] and right - line[-1].right < 1
            if len(line) > 1 + is_label(line[0].text) and not is_justified:
                return False
        return not any(self._is_ruled_off(a[0], b[0]) for a, b in pairwise(lines))


def _split_into_cells(pieces: list[Box]) -> list[list[Box]]:
    """A cell ends where all that is drawn so far lies to the left of all that is to come."""
    words = [word for piece in pieces for word in piece.words or [piece]]
    rights = accumulate((word.right for word in words), max)
    lefts = list(accumulate((word.left for word in reversed(words)), min))[::-1]
    starts = set(words[:1])
    for (before, word), right, left in zip(pairwise(words), rights, lefts[1:], strict=False):
        least = 0.0
        if word.level_with(before):
            is_bullet = before in starts and len(before.text) == 1 and not before.text.isalnum()
            least = 1.5 if is_bullet else 0.42
        if left - right > least * word.height:
            starts.add(word)
    cells: list[list[Box]] = []
    for piece in chain(*(cut(piece, starts) for piece in pieces)):
        if (piece.words or [piece])[0] in starts:
            cells.append([])
        cells[-1].append(piece)
    return cells


def _take_next_line(cells: list[list[Box]], line: list[Box]) -> list[list[Box]] | None:
    """The cells with a line that is the last one's; None if it rather is a row of its own."""
    start = line[0]
    for index, cell in enumerate(cells[1:-1], start=1):
        rest = list(chain(*cells[index:]))
        if abs(cell[0].left - start.left) < 1 and _is_stretched(rest):
            cells = [*cells[:index], rest]
            break
    *others, last = cells
    indent = 1 if CAPTION.match(start.text) else 3 * start.height
    is_indented = abs(start.left - last[0].left) < indent
    if start.left < max(box.right for box in others[-1]):
        return None
    if not (is_indented or is_in_column(around(line), [around(last)])):
        return None
    if len(line) > 1 + is_label(start.text) and abs(line[-1].right - last[-1].right) > 1:
        return None
    return [*others, last + line] if any(is_wordy(box.text) for box in last + line) else None


def _is_stretched(pieces: list[Box]) -> bool:
    """Whether what looks like several cells is one justified line."""
    gaps = ((b.left - a.right) / max(a.height, 1) for a, b in pairwise(pieces))
    running = sum(box.text[0].islower() for box in pieces[1:])
    return all(0 < gap < 3 for gap in gaps) and running * 2 >= len(pieces) - 1


def _are_whole_columns(cells: list[list[Line]]) -> bool:
    """Some programs draw a table column by column. Its lines are then rows after all."""
    tall = [lines for lines in cells if len(lines) > 1]
    for above, line in chain(*map(pairwise, tall)):
        if is_amount(above[-1].text) and is_amount(line[0].text) and above[-1].text[-1] not in "-–":
            return True
    if len(tall) < 2:
        return False
    if tall[0] is cells[0] and any(gap_between(a, b) > 2 for a, b in pairwise(cells[0])):
        return True
    if sum(line[-1].text.endswith(":") for line in tall[0]) * 2 > len(tall[0]):
        return True
    levels = [line[0].y for line in tall[0]]
    in_step = all(
        len(lines) == len(levels) and abs(lines[-1][0].y - levels[-1]) < 2 for lines in tall
    )
    runs_on = any(
        lines[0][0].text[0].isupper() and line[0].text[0].islower()
        for lines in tall
        for line in lines
    )
    return in_step and len(tall) == len(cells) and len(levels) > 2 and not runs_on


def _line_of_cells(cells: list[list[Line]], row: list[Line]) -> Line:
    _, top, _, bottom = around(list(chain(*row))).edges
    line: Line = []
    for lines in cells:
        if isinstance(spanning := lines[0][0], Spanning) and lines == [[spanning]]:
            line.append(replace(spanning, top=top, bottom=top + spanning.height))
            continue
        whole = phrase_of(list(chain(*lines)))
        cell = Cell(whole.left, top, whole.right, bottom, whole.text, whole.order)
        cell.lines, cell.row = lines, row
        if len(lines) == 1:  # it may yet be several cells
            cell.words = [word for box in lines[0] for word in box.words]
        line.append(cell)
    return line

"""Finds the first and the last line of a table that has few rules."""

from itertools import pairwise, takewhile
from statistics import median

from gaia_agent.layout.geometry import Box, Line, around, gap_between
from gaia_agent.layout.prose import is_label, is_stretched
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.columns import count_crossed, split_at_columns
from gaia_agent.layout.tables.rows import CLOSER, interlocks, row_spacing
from gaia_agent.layout.text import CAPTION, NOTE, YEAR, count_words, holds_data, is_amount, is_wordy

# In heights of a line.
WIDE_GAP, _WIDEST_GAP = 2.2, 4
_MOST_LABELS = 5  # lines without cells, one after the other, inside a table
_MOST_HEADING_LINES = 4
_TICK_BOXES = set("☐☑☒○◉")


def has_cells(line: Line) -> bool:
    if len(line) < 2 or (CAPTION.match(line[0].text) and len(line) < 4 and _is_title(line)):
        return False
    if len(line) == 2:
        is_item = is_label(line[0].text) and is_wordy(line[1].text)
        return not is_item and line[0].text not in _TICK_BOXES
    return not is_stretched(line)


def _is_title(line: Line) -> bool:
    """Whether it is a caption, and not an entry in a list of tables, which ends in a page."""
    if not CAPTION.match(line[0].text) or is_amount(line[-1].text):
        return False
    return not "".join(line[0].text.split()[2:3])[:1].islower()  # Table 2 shows


def has_data(line: Line) -> bool:
    return holds_data([box.text for box in line[1:]])


def table_end(lines: list[Line], start: int) -> int:
    end = start + 1
    celled, fullest = [lines[start]], lines[start]
    after_data = has_data(lines[start])
    gaps: list[float] = []  # above each line with cells
    for index in range(start + 1, len(lines)):
        line = lines[index]
        gap = gap_between(lines[index - 1], line)
        if len(line) == 1:  # a heading's large letters must not make its gap seem small
            gap *= max(line[0].height / max(celled[-1][-1].height, 1), 1)
        if gap > _WIDEST_GAP or index - end > _MOST_LABELS:
            break
        if _is_numbered_heading(line, celled[-1]):
            break
        if len(line) <= len(fullest) > 2 or len(line) == 1:
            line = split_at_columns(line, [(box.left, box.right) for box in fullest])
        if not (has_cells(line) or (len(celled) > 1 and _has_same_columns(line, celled[-1]))):
            is_inside = index == end and _is_section(lines[index : index + 2], celled, gap, gaps)
            has_body = after_data or len(celled) > 5
            if not is_inside and _ends_table(line, celled[-1], has_body=has_body):
                break
            if index == end and _is_wrapped(lines[start:end], line, celled[-1]):
                end = index + 1
            continue
        is_new_block = not after_data and gap > max(1.2, 2 * max(gaps, default=gap))
        after_break = index > end or gap > WIDE_GAP or is_new_block
        # A header's names may be centred over numbers that are not.
        under_header = not after_data and has_data(line) and _is_under_names(line, celled[-3:])
        # At the top of a page, two lines with the same cells are rather running heads.
        if index == start + 1 and start > 1:
            under_header = under_header or _has_same_columns(line, celled[0])
        is_running_head = index == start + 1 and len(celled[0]) == 2 and gap > 1
        must_align = (after_break and (after_data or len(celled) > 2)) or gap > WIDE_GAP
        if (must_align or is_running_head) and not (under_header or _is_aligned(line, celled[-8:])):
            break
        is_set_off = index > end or gap > max(0.8, median(gaps or [0]) + 0.3)
        if after_data and is_set_off and _starts_table(line, celled[-3:]):
            break
        gaps.append(gap)
        lines[index] = line
        celled.append(line)
        fullest = max(fullest, line, key=len)
        after_data = after_data or has_data(line)
        end = index + 1
    return end


def _is_numbered_heading(line: Line, last: Line) -> bool:
    is_numbered = len(line) == 2 and line[0].text.replace(".", "").isdecimal()
    return is_numbered and line[1].height > 1.15 * max(box.height for box in last)


def _ends_table(line: Line, last: Line, *, has_body: bool) -> bool:
    """Whether a line without cells is a caption, a note, a heading or prose."""
    text = around(line)
    if _is_title(line) or NOTE.match(line[0].text):
        return True
    if has_body and text.height > 1.3 * max(box.height for box in last):
        return True
    is_numbered = len(last) > 2 and last[0].width < 2 * last[0].height and is_wordy(last[1].text)
    values = last[2] if is_numbered else last[1]
    return text.left < last[0].right and text.right > values.left


def _is_section(lines: list[Line], celled: list[Line], gap: float, gaps: list[float]) -> bool:
    """Whether the first line is a row across the table, which goes on with the second."""
    if len(lines) < 2 or not gaps or _is_title(lines[0]) or len(lines[1]) < 2:
        return False
    label, row = lines
    if is_label(label[0].text.split()[0]):  # a numbered heading
        return False
    is_spaced = max(gap, gap_between(label, row)) < max(gaps) + 0.5
    repeats_header = [box.text for box in row] == [box.text for box in celled[0]]
    earlier = celled[-4:]
    fits = _is_aligned(row, earlier) or any(_has_same_columns(row, line) for line in earlier)
    return is_spaced and fits and not repeats_header


def _is_under_names(line: Line, header: list[Line]) -> bool:
    names = [(box.left - box.height, box.right + 2 * box.height) for own in header for box in own]
    return sum(count_crossed(box, names) > 0 for box in line[1:]) > 0.6 * (len(line) - 1)


def _has_same_columns(line: Line, other: Line) -> bool:
    """Whether the same strips of white space part the cells of both."""
    if len(line) != len(other):
        return False
    columns = [around(pair) for pair in zip(line, other, strict=True)]
    return all(a.right < b.left for a, b in pairwise(columns))


def _is_wrapped(table: list[Line], line: Line, last: Line) -> bool:
    """Whether a line without cells is the rest of a cell above it."""
    gap = gap_between(table[-1], line)
    if interlocks(table[-1], line):
        return True
    if gap >= 0.4 or len(line) > 1:
        return False
    runs_on = line[0].text[0].islower() and not last[0].text[0].islower()
    return line[0].left > last[0].right or runs_on or gap < row_spacing(table[-12:]) - CLOSER


def _is_aligned(line: Line, earlier: list[Line]) -> bool:
    """Whether most of its cells have an edge or their middle under that of an earlier cell."""
    cells = [box for other in earlier for box in other]

    def is_under(box: Box, cell: Box) -> bool:
        shifts = (box.left - cell.left, box.right - cell.right, box.x - cell.x)
        return min(map(abs, shifts)) < 0.7 * box.height

    aligned = sum(any(is_under(box, cell) for cell in cells) for box in line[1:])
    return aligned > 0.6 * (len(line) - 1)


def _starts_table(line: Line, earlier: list[Line]) -> bool:
    """Whether it has words or years where the rows before have amounts, as a new header has."""
    amounts = [(box.left, box.right) for row in earlier for box in row[1:] if is_amount(box.text)]
    if len(earlier) > 2 and len(amounts) < 2:  # a lone number in a column of words
        return False
    over = [box.text for box in line if count_crossed(box, amounts)]
    if amounts and not over and line[0].left > earlier[-1][0].right:
        # Names may be centred in columns that are much wider than the amounts.
        return any(YEAR.fullmatch(box.text) for box in line) and not has_data(line)
    named = [text for text in over if YEAR.match(text) or sum(map(str.isalpha, text)) > 3]
    return len(named) * 2 > len(over) and not has_data(line)


def table_top(lines: list[Line], first: int, start: int, end: int, rules: Rules) -> int:
    """Takes in the headings above the first line with cells, or leaves out a title's line."""
    celled = [line for line in lines[start:end] if len(line) > 1]
    area = around([box for line in celled for box in line])
    labelled = [line for line in celled if line[0].left < area.left + 3 * line[0].height] or celled
    labels_end = median(line[0].right for line in labelled)
    span = area.left, area.right
    body = next((n for n in range(start, end) if has_data(lines[n])), start)
    ruled = [n for n in range(start + 1, body + 1) if rules.divide(lines[n - 1], lines[n], span)]
    if len(ruled) > 1:  # what stands above the top rule is a title, if it has few cells
        title = lines[start : ruled[-2]]
        is_sparse = max(map(len, title)) < min(3, max(map(len, celled)))
        if is_sparse and title[0][0].left < labels_end:
            return ruled[-2]
    top, is_wordy_table = start, not any(map(has_data, celled))
    for index in range(start - 1, max(first, start - _MOST_HEADING_LINES) - 1, -1):
        line, text = lines[index], around(lines[index])
        is_underlined = bool(rules.between(text.y, lines[index + 1][0].y))
        widest = WIDE_GAP if is_underlined else 1.2
        if gap_between(line, lines[index + 1]) > widest or _is_title(line):
            break
        # Headings stand over names of amounts, or have a rule that shows their columns.
        is_unrelated = is_wordy_table or _is_centred(text, area)
        is_named = len(lines[start]) == max(map(len, celled)) and not is_underlined
        if _is_centred_title(lines[first : index + 1], area) or (is_named and is_unrelated):
            break
        is_title = text.left < labels_end or not has_data(lines[start])
        if is_title and rules.divide(line, lines[index + 1], span):
            break
        if text.left > labels_end and text.right < area.right + 2 * text.height:
            if text.height > 1.3 * lines[start][0].height or count_words(line[0].text) > 10:
                break
            if text.left < min(cells[1].left for cells in labelled) - 3 * text.height:
                break  # a title that is centred on the page
            top = index
        elif index == start - 1 and _is_first_line_of(line, lines[start], lines[first:index]):
            top = index
        elif body > start or text.right > min(cells[1].left for cells in labelled):
            break
    return top


def _is_centred(text: Box, table: Box) -> bool:
    return abs(text.x - table.x) < text.height / 2


def _is_centred_title(lines: list[Line], table: Box) -> bool:
    """Whether the last lines are centred on the whole table, and not over its columns of values."""
    upwards = reversed(lines[-_MOST_HEADING_LINES:])
    centred = list(takewhile(lambda line: len(line) == 1 and _is_centred(line[0], table), upwards))
    is_stack = len(centred) > 1 and gap_between(centred[1], centred[0]) < 0.7
    return is_stack and any(line[0].width > table.width / 4 for line in centred)


def _is_first_line_of(line: Line, header: Line, earlier: list[Line]) -> bool:
    """Whether it begins the name of the labels' column, and is not the end of a title."""
    text, name = line[0], header[0]
    is_apart = not earlier or gap_between(earlier[-1], line) > 0.5
    is_close = gap_between(line, header) < 0.2 and abs(text.left - name.left) < 1
    return is_apart and is_close and count_words(text.text) < 3 and not has_data(header)

"""Reads the cells of a ruled table: their text, their rows and the header."""

import re
from itertools import pairwise

from gaia_agent.layout.geometry import Line, Span, around, gap_between, rows_of
from gaia_agent.layout.prose import line_text
from gaia_agent.layout.tables.columns import cell_text
from gaia_agent.layout.text import (
    NUMBER,
    YEAR,
    could_be_names,
    count_words,
    holds_data,
    is_amount,
    is_unfinished,
)

_MOST_HEADER_ROWS = 4
_MOST_LINES_ALONE = 6
_MOST_NAME_WORDS = 25
_WHOLE_NUMBER = re.compile(r"\W{0,2}(\d+|\d{1,3}(,\d{3})+)(\.\d+)?\W{0,2}")
# A bullet, a number, a time or a label.
_ITEM = re.compile(r"[^\w\s] |\(?\w\d?[.)] |\d\d?[-:.h]\d|\S{1,25}: ")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff]{2}")
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d]+")

Place = tuple[int, int]  # row, column


def has_two_cells(line: Line) -> bool:
    """A bullet and its text are one cell, and so are the words of a justified line."""
    return len(line) > 1 and (" | " in line_text(line) or all(is_amount(b.text) for b in line))


def can_stand_alone(row: list[list[Line]]) -> bool:
    """Whether a single ruled row is a table, and not framed columns, a scale or a boxed total."""
    texts = [box.text for cell in row for line in cell for box in line]
    depth = max(map(len, row))
    return depth <= _MOST_LINES_ALONE and (depth > 1 or not any(map(is_amount, texts)))


def count_records(row: list[list[Line]]) -> int:
    """How many rows of data lie between two rules. The lines of wrapped cells are one."""
    filled = [cell for cell in row if cell]
    if sum(len(cell) > 1 for cell in filled) < 2:
        return 1
    lines = rows_of(line[0] for cell in filled for line in cell)
    labels = {line[0] for line in filled[0] if not line[0].text[0].islower()}
    labelled = [line for line in lines if line[0] in labels and len(line) * 2 > len(filled)]
    numeric = [line for line in labelled if any(NUMBER.fullmatch(b.text) for b in line[1:])]
    capitals = not any(box.text[0].islower() for line in lines for box in line)
    if len(labelled) == len(lines) > 3 and capitals and min(map(len, lines)) > 1:
        return len(lines)
    amounts = [
        line for line in lines if len(line) > 1 and any(is_amount(box.text) for box in line[1:])
    ]
    if len(amounts) > 2:
        return len(amounts)
    is_wrapped = any(len(cell) == 2 and _is_broken_number(*cell) for cell in filled)
    return 1 if is_wrapped else max(len(numeric), 1)


def _is_broken_number(first: Line, second: Line) -> bool:
    """Whether two lines can only be one number, as `99.99999999` and `9%`."""
    head, tail = cell_text(first), cell_text(second)
    if not _WHOLE_NUMBER.fullmatch(head + tail) or len(tail) >= len(head) or len(head) < 6:
        return False
    return "." in head or not _WHOLE_NUMBER.fullmatch(head) or not _WHOLE_NUMBER.fullmatch(tail)


def _is_broken_word(first: Line, second: Line) -> bool:
    """Whether a full line ends inside a word, as it does in an address or in Chinese."""
    head, tail = cell_text(first), cell_text(second)
    if "://" in head.split()[-1]:
        return not tail[0].isupper() and (" " not in tail or head[-1] in "-_")
    is_last_letter = len(tail) == 1 and (head[-1] + tail).islower() and " " not in head
    is_unspaced = bool(_UNSPACED.fullmatch(head[-1] + tail[0]))
    return is_unspaced or (is_last_letter and len(head) > 6) or _is_broken_number(first, second)


def join_cell_lines(lines: list[Line], cell: Span, in_header: bool) -> str:
    """Wrapped words run on. Paragraphs and a list's items keep their lines, as do two numbers."""
    texts = list(map(cell_text, lines))
    has_items = sum(bool(_ITEM.match(text)) for text in texts) > 1
    is_name = in_header and count_words(" ".join(texts)) < 7
    joined = texts[0]
    for (above, line), text in zip(pairwise(lines), texts[1:], strict=True):
        word = (line[0].words or line)[0]
        room = cell[1] - cell[0] - around(above).width - min(2 * (above[0].left - cell[0]), 12)
        ends_early = room > word.width + word.height or gap_between(above, line) > 0.7
        is_item = (has_items and _ITEM.match(text)) or (ends_early and not text[0].islower())
        are_numbers = joined[-1].isdigit() and re.match(r"[-−(]?\d", text)
        if room < word.height and _is_broken_word(above, line):
            joined += text
        elif are_numbers or (is_item and not (is_name or is_unfinished(joined))):
            joined += f"\n{text}"
        else:
            joined += f" {text}"
    return joined


def row_texts(origins: list[Place], texts: dict[Place, str]) -> list[str]:
    """A label that is merged across is repeated, but no banner, amount or long text."""
    row = []
    for before, origin in zip([None, *origins], origins, strict=False):
        text = texts.get(origin, "")
        is_label = len(text) <= 80 and not is_amount(text) and len(set(origins)) > 1
        row.append(text if origin != before or is_label else "")
    return row


def are_entries(first: list[str], second: list[str]) -> bool:
    """Whether both are fields or definitions, or have like dates or codes and name no number."""
    if _is_field(first) and _is_field(second):
        return True
    if len(first) != len(second):
        return False
    if _is_definition(first) and _is_definition(second):
        return True
    numbered = [(a, b) for a, b in zip(first, second, strict=True) if _DIGITS.search(b[:4])]
    if any(not _DIGITS.search(a) or YEAR.fullmatch(a) for a, _ in numbered):
        return False
    return any(_pattern(a) == _pattern(b) and not is_amount(a) for a, b in numbered if a != b)


def _is_field(row: list[str]) -> bool:
    return len(row) > 1 and (row[0].endswith(":") or row[1].startswith(": ")) and bool(row[1])


def _is_definition(row: list[str]) -> bool:
    """Whether it is a letter or a name from code, and a few words that explain it."""
    is_term = row[0].isidentifier() and (len(row[0]) == 1 or row[0][0].islower())
    return len(row) == 2 and is_term and count_words(row[1]) > 2 and "=" not in row[1]


def _pattern(text: str) -> str:
    return _LETTERS.sub("a", _DIGITS.sub("0", text))


def count_header_rows(origins: list[list[Place]], rows: list[list[str]]) -> int:
    """The first row, and those that name the columns under a heading; 0 if it holds data."""
    if len(rows) == 1:
        return int(could_be_names(rows[0]) and not _is_definition(rows[0]))
    labelled = next((row for row in rows[1:] if row[0]), rows[1])
    if are_entries(rows[0], rows[1]) or (rows[0][0] and are_entries(rows[0], labelled)):
        return 0
    if any(count_words(cell) > _MOST_NAME_WORDS for cell in rows[0]) and not holds_data(
        rows[1][1:]
    ):
        return 0
    if rows[0][0] and (
        holds_data(rows[0][1:]) or (is_amount(rows[0][0]) and is_amount(rows[1][0]))
    ):
        words_over_amounts = any(
            any(map(str.isalpha, name)) and is_amount(cell)
            for name, cell in zip(rows[0][1:], rows[1][1:], strict=True)
        )
        return 1 if words_over_amounts else 0
    depth = 1
    while depth < min(len(rows) - 1, _MOST_HEADER_ROWS):
        above, own = origins[depth - 1 : depth + 1]
        divides = any(
            a == b and c != d for (a, b), (c, d) in zip(pairwise(above), pairwise(own), strict=True)
        )
        shares_label = above[0] == own[0] or not rows[depth][0]
        is_entry = holds_data(rows[depth]) or rows[depth][0][:1].isdigit()
        if not divides or (is_entry and not shares_label):
            break
        depth += 1
    return depth

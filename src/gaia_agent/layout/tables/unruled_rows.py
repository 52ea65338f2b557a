"""Finds the rows of a ruled table that no rule parts."""

from bisect import bisect
from collections import defaultdict
from itertools import dropwhile, groupby, pairwise

from gaia_agent.layout.geometry import Box, Span, around, phrase_of
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.text import is_amount

Band = dict[Box, Span]  # the words between two rules, as they are drawn, each with its column
_Texts = list[tuple[Span, Box]]  # what is drawn in one column before the drawing moves on


def find_row_ends(bands: list[Band], rules: Rules) -> list[Box]:
    """A row ends where the drawing goes back to the left, and down.

    Some programs draw a wrapped row line by line. So it must also be that this one draws whole
    cells, that shading ends there, or that amounts stand above amounts.
    """
    texts = [
        [(column, phrase_of(list(words))) for column, words in groupby(band, key=band.__getitem__)]
        for band in bands
    ]
    draws_cells = any(map(_has_whole_cell, texts))
    found = []
    in_body = False
    for band, own in zip(bands, texts, strict=True):
        starts = [n for n in range(1, len(own)) if own[n][0] < own[n - 1][0]]
        rows = [own[start:end] for start, end in pairwise([0, *starts, len(own)])]
        if len(rows) > (1 if in_body else 3) and (seams := _rules_at_seams(band, rules)):
            found += seams
            continue
        for above, row in pairwise(rows):
            if not (rule := _rule_between(above, row)):
                continue
            upper, lower = ([around([text for _, text in side])] for side in (above, row))
            is_shaded = rules.divide(upper, lower, (rule.left, rule.right))
            is_entry = (draws_cells or is_shaded) and (in_body or len(rows) > 3)
            if is_entry or _repeats_amounts(above, row):
                found.append(rule)
        in_body = in_body or (len(own) > 1 and len(rows) == 1)
    return found


def _rules_at_seams(band: Band, rules: Rules) -> list[Box]:
    """TeX and word processors draw the rules between columns in one piece for each row."""
    columns = sorted(set(band.values()))
    seams = rules.seams(columns[-1][0], min(w.y for w in band), max(w.y for w in band))
    starts: dict[int, dict[Span, str]] = defaultdict(dict)  # the first word of each row's cells
    for word, column in band.items():
        starts[bisect(seams, word.y)].setdefault(column, word.text)
    # An author may wrap a cell by hand, with a row for each line.
    new = [n for n, row in starts.items() if not any(text[0].islower() for text in row.values())]
    if sum(len(starts[n]) > 1 for n in new) < 2:
        return []

    def is_label(column: Span) -> bool:  # of all the rows
        own = [n for n, row in starts.items() if column in row]
        return len(own) == 1 or 0 < min(own) == max(own) - 1 < len(seams) - 1

    left = next(dropwhile(is_label, columns), columns[0])[0]
    return [Box(left, seams[n - 1], columns[-1][1], seams[n - 1]) for n in new if n]


def _has_whole_cell(texts: _Texts) -> bool:
    """Whether the drawing steps up from a cell's last line to the cell on its right."""
    return any(
        column < following and text.top < other.words[0].y < text.words[-1].top
        for (column, text), (following, other) in pairwise(texts)
    )


def _repeats_amounts(above: _Texts, row: _Texts) -> bool:
    first, second = ({at for at, text in side if is_amount(text.text)} for side in (above, row))
    return len(first & second) > 1


def _rule_between(above: _Texts, row: _Texts) -> Box | None:
    """It leaves out the first columns if their text spans both rows."""
    top = min(text.top for _, text in row)
    left = row[0][0][0]
    ended = [text for column, text in above if column[0] >= left]
    shared = {column for column, _ in above} & {column for column, _ in row}
    if len(shared) < max(2, 0.7 * len(ended)) or any(text.words[-1].y > top for text in ended):
        return None
    level = (top + max(text.bottom for text in ended)) / 2
    return Box(left, level, max(column[1] for column, _ in above + row), level)

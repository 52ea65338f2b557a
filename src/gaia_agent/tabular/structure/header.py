"""Finds a table's header among its first rows: below any titles, and on one row or several."""

import itertools
from collections.abc import Sequence

from ..areas import Area
from ..delimited import NumberedRow
from .cells import (
    filled_positions,
    heads_values,
)
from .merged_header import is_merged_above, is_merged_below, is_merged_header, spread_merges
from .plain_header import MAX_HEADER_ROWS, Header, header_by_content, join_names

SAMPLE_ROWS = 200


def given_header(rows: Sequence[NumberedRow], numbers: range, merges: Sequence[Area]) -> Header:
    """The header on the rows with these numbers, which may be none."""
    if not numbers:
        return Header(0, 0, [])
    start = sum(number < numbers[0] for number, _ in rows)
    end = sum(number <= numbers[-1] for number, _ in rows)
    if start == end:
        raise ValueError(f"Row {numbers[0]} is empty, or too far down to be the header.")
    return _merged_header(rows, start, end, merges)


def find_header(
    rows: Sequence[NumberedRow], merges: Sequence[Area] = (), filters: Sequence[Area] = ()
) -> Header:
    """`rows` are the first that hold something. `filters` are also those of Excel tables."""
    start, end, names = header_by_content(rows)
    stated = _filtered_row(rows[: end + MAX_HEADER_ROWS], filters)
    if stated is not None and not start <= stated < end:
        start, end, names = stated, stated + 1, rows[stated][1]
    merges = [merge for merge in merges if merge.top <= rows[min(end, len(rows) - 1)][0]]
    if start == end and start and is_merged_header(rows, start - 1, merges):
        start -= 1
    if start == end or not merges:
        return Header(start, end, names)
    while start and end - start < MAX_HEADER_ROWS and is_merged_above(rows, start, merges):
        start -= 1
    while end + 1 < len(rows) and end - start < MAX_HEADER_ROWS:
        if not is_merged_below(rows, start, end, merges):
            break
        end += 1
    if not any(rows[start][0] <= merge.top <= rows[end - 1][0] for merge in merges):
        return Header(start, end, names)
    return _merged_header(rows, start, end, merges)


def _filtered_row(rows: Sequence[NumberedRow], filters: Sequence[Area]) -> int | None:
    """The index of the row with a filter's buttons. They may be on a title or on data."""
    most = max(sum(map(bool, cells)) for _, cells in rows)
    for index, (number, cells) in enumerate(rows):
        for area in filters:
            if area.top == number and sum(map(bool, cells[area.left - 1 : area.right])) * 2 > most:
                is_data = index and heads_values(rows[index - 1][1], [cells])
                return None if is_data else index
    return None


def _merged_header(
    rows: Sequence[NumberedRow], start: int, end: int, merges: Sequence[Area]
) -> Header:
    """A heading that is merged only for width does not name the empty columns below it."""
    names = join_names(spread_merges(rows[start:end], merges))
    used = {position for _, cells in rows[end:] for position in filled_positions(cells)}
    for top, left, bottom, right in merges:
        span = range(left - 1, min(right, len(names)))
        if rows[start][0] <= top <= rows[end - 1][0] <= bottom:
            for position in set(span) - (used.intersection(span) or {span.start}):
                names[position] = ""
    return Header(start, end, names)


def unique_names(names: Sequence[str]) -> list[str]:
    found: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        base = " ".join(name.split()) or f"column {position}"
        choices = itertools.chain([base], (f"{base} ({n})" for n in itertools.count(2)))
        found[next(choice for choice in choices if choice not in found)] = None
    return list(found)

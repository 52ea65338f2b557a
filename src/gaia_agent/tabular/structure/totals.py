"""Finds the rows that sum up other rows, which a sum over the column would count twice."""

import math
import re

from ..delimited import NumberedRow

_TOTAL = re.compile(
    r"(?i)((grand|sub)[ -]?)?totals?|sum|average|mean"
    r"|summe|gesamt|totale|totaal|итого|всего|[合总總小][计計]|합계"
)
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,20})?")


def labelled_totals(rows: list[NumberedRow]) -> list[int]:
    """The numbers of the rows with a label such as `Total`."""
    totals = []
    for index, (number, cells) in enumerate(rows[1:], 1):
        label = next(filter(None, cells)).rstrip(":")
        is_last = index >= len(rows) - 3  # further up, "Total Recall" is more often a name
        if _TOTAL.fullmatch(label) or (is_last and _TOTAL.fullmatch(label.partition(" ")[0])):
            totals.append(number)
    return totals


def is_total_label(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell.rstrip(":")))


def ends_with_sums(rows: list[NumberedRow]) -> bool:
    """Whether the last row has the sums of two columns, or of one beside an empty label."""
    *above, (_, last) = rows
    sums = 0
    for position, cell in enumerate(last):
        if _PLAIN_NUMBER.fullmatch(cell):
            column = (cells[position] for _, cells in above if position < len(cells))
            terms = [float(term) for term in column if _PLAIN_NUMBER.fullmatch(term)]
            if sum(map(bool, terms)) > 2 and math.isclose(sum(terms), float(cell)):
                sums += 1
    return sums > 1 or (sums == 1 and not last[0])


def rows_set_apart(rows: list[NumberedRow]) -> list[int]:
    """The numbers of the last few rows, if the table's only empty row is above them."""
    gaps = [n for n in range(1, len(rows)) if rows[n][0] > rows[n - 1][0] + 1]
    if len(gaps) == 1 and len(rows) - gaps[0] <= min(5, gaps[0] // 2):
        return [number for number, _ in rows[gaps[0] :]]
    return []

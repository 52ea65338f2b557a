"""Notes the rows that were loaded as data but are unlike it: headings, totals and other tables."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..areas import Area
from ..delimited import NumberedRow
from ..numbers import is_value, shorten
from .cells import are_values, is_word
from .header import SAMPLE_ROWS

TOTAL = re.compile(
    r"(?i)(((grand|sub)[ -]?)?totals?|sum|average|mean|summe|gesamt|totale|totaal|razem|celkem"
    r"|toplam|jumlah|tổng( cộng)?|итого|всего|всього|[合总總小] *[计計]|[합총소] *계) ?[:：]?"
)
_MAY_BE_A_NAME = re.compile(r"(?i)sum|average|mean")
_WORD = re.compile(r"[合总總小][计計]|[^\W合总總小]+")  # Chinese and Japanese have no spaces
_AMOUNT = re.compile(r"-?\d{1,15}(\.\d{1,20})?")
_MOST_SUMMARY_ROWS, _MOST_CHECKED = 5, 40


class Look(NamedTuple):
    bold: bool = False
    fill: str = ""


Looks = Mapping[int, Mapping[int, Look]]  # of the bold or filled cells, by row and column
_PLAIN = Look()


class Body:
    """Rows of data, and what is usual in each of their columns."""

    def __init__(self, rows: Sequence[NumberedRow], looks: Looks) -> None:
        self.rows = rows
        self._looks = looks
        self._sample = rows[:SAMPLE_ROWS]
        self._kinds = _usual_kinds(self._sample)
        columns: dict[int, Counter[Look]] = {}
        for row in self._sample if looks else ():
            for position, look in self._looks_of(row).items():
                columns.setdefault(position, Counter({_PLAIN: 0}))[look] += 1
        self._usual_looks = {n: counts.most_common(1)[0][0] for n, counts in columns.items()}
        fills = Counter(fill for row in self._sample if looks for fill in self._fills(row))
        self._stripes = {fill for fill, count in fills.items() if count * 3 > len(self._sample)}

    def _looks_of(self, row: NumberedRow) -> dict[int, Look]:
        number, cells = row
        own = self._looks.get(number, {})
        return {n: own.get(n + 1, _PLAIN) for n, cell in enumerate(cells) if cell}

    def stands_out(self, row: NumberedRow, header: NumberedRow) -> bool:
        """Whether it is bold, or filled like the header, and the usual row is not."""
        if row[0] not in self._looks:
            return False
        own = self._looks_of(row)
        usual = {position: self._usual_looks.get(position, _PLAIN) for position in own}
        bolder = sum(own[position].bold - usual[position].bold for position in own)
        if bolder > 2 * sum(not look.bold for look in own.values()):
            return True
        fills = self._fills(row)
        if bolder < 0 or "" in fills or fills <= {look.fill for look in usual.values()}:
            return False
        return fills <= self._fills(header) and not fills <= self._stripes

    def is_headed_by(self, row: NumberedRow) -> bool:
        """Whether the row above has a word and no fraction, and it alone is bold throughout."""
        bold = (all(look.bold for look in self._looks_of(r).values()) for r in [row, *self._sample])
        cells = list(filter(None, row[1]))
        are_names = any(map(is_word, cells)) and not any("." in c for c in filter(is_value, cells))
        return are_names and len(self.rows) > 1 and next(bold) and not any(bold)

    def _fills(self, row: NumberedRow) -> set[str]:
        return {look.fill for look in self._looks_of(row).values()}

    def _has_names(self, cells: list[str]) -> bool:
        """Whether it has different words, which no record has, in the columns of values."""
        words = []
        for position, has_values in self._kinds.items():
            if has_values and position < len(cells) and cells[position]:
                if not is_word(cells[position]):
                    return False
                words.append(cells[position])
        others = (other for _, other in self._sample if any(map(is_value, other)))
        return len(set(words)) > 1 and all(map(set(words).isdisjoint, others))

    def headings(self, header: NumberedRow, merges: Sequence[Area]) -> Iterator[NumberedRow]:
        """The rows that have names or one label alone, or stand out and are no complete record."""
        width = max(self._kinds, default=0) + 1
        across = {m.top for m in merges if (m.right - m.left + 1) * 2 > max(width, 2)}
        lone = {number for number, cells in self.rows if len(cells) - cells.count("") == 1}
        are_rare = len(self._kinds) > 2 and len(lone) * 3 <= len(self.rows)
        for row in self.rows:
            number, cells = row
            is_banner = number in across and len(across) < len(self.rows)
            is_heading = number in lone and (is_banner or (are_rare and is_word("".join(cells))))
            if is_heading or self._has_names(cells):
                yield row
            elif self.stands_out(row, header):
                kinds = {n: is_value(cell) for n, cell in enumerate(cells) if cell}
                is_record = any(kinds.values()) and self._kinds.items() <= kinds.items()
                fills_gaps = row is self.rows[0] and len(kinds) > len(set(header[1]) - {""}) + 1
                if fills_gaps or not is_record:
                    yield row


def _usual_kinds(rows: Sequence[NumberedRow]) -> dict[int, bool]:
    """For each column that most rows fill, whether it holds values and not words."""
    columns = itertools.zip_longest(*(cells for _, cells in rows), fillvalue="")
    filled = (list(filter(None, cells)) for cells in columns)
    return {n: are_values(cells) for n, cells in enumerate(filled) if len(cells) * 2 > len(rows)}


def find_totals(rows: Sequence[NumberedRow], by_formula: Collection[int]) -> set[int]:
    """The rows that sum up others.

    `Total Recall`, or one `Mean` amid the rows, must add up or lack a record's words.
    """
    labels = [next(filter(None, cells)) for _, cells in rows]
    found = [n for n, label in enumerate(labels) if n and _mentions_total(label)]
    totals, counts = set(by_formula), Counter(labels)
    texts = [n for n, has_values in _usual_kinds(rows[:SAMPLE_ROWS]).items() if not has_values]
    for index in found:
        number, cells = rows[index]
        lacking = sum(not any(cells[n : n + 1]) for n in texts)
        if lacking >= max(len(texts) - 1, 2) and any(map(is_value, cells)):
            totals.add(number)
    for index, label in enumerate(labels[1:], 1):
        is_lone = counts[label] == 1 and index < len(rows) - _MOST_SUMMARY_ROWS
        if TOTAL.fullmatch(label) and not (is_lone and _MAY_BE_A_NAME.fullmatch(label)):
            totals.add(rows[index][0])
    if len(found) > _MOST_CHECKED:  # so many are names, and some would add up by chance
        return totals
    for index in found:
        above = [row for row in rows[:index] if row[0] not in totals]
        amounts = sorted(_with_terms(rows[index][1], above), key=lambda pair: -abs(pair[0]))
        adding = [_adds_up(amount, terms) for amount, terms in amounts]
        if any(adding[:1]) or sum(adding) > 1:  # one small count often adds up by chance
            totals.add(rows[index][0])
    return totals


def _mentions_total(label: str) -> bool:
    """Whether it is like `Total for May` or `North Total`."""
    words = _WORD.findall(label[:100])
    return any(map(TOTAL.fullmatch, words[:1] + words[-1:]))


def _adds_up(amount: float, terms: list[float]) -> bool:
    """Whether it is, but for rounding, the mean of the terms or the sum of the last few."""
    results = [*list(itertools.accumulate(reversed(terms)))[1:], sum(terms) / len(terms)]
    return any(math.isclose(amount, result, rel_tol=0.005) for result in results)


def ends_with_sums(rows: Sequence[NumberedRow]) -> bool:
    """Whether the last row has the sums of two columns, or of one beside an empty label."""
    *above, (_, last) = rows
    sums = sum(
        sum(map(bool, terms)) > 2 and math.isclose(sum(terms), amount)
        for amount, terms in _with_terms(last, above)
    )
    return sums > 1 or (sums == 1 and not last[0])


def _with_terms(cells: list[str], above: list[NumberedRow]) -> Iterator[tuple[float, list[float]]]:
    """Each amount of a row, with the amounts above it."""
    for position, cell in enumerate(cells):
        if _AMOUNT.fullmatch(_digits(cell)):
            column = (_digits(other[position]) for _, other in above if position < len(other))
            if terms := [float(term) for term in column if _AMOUNT.fullmatch(term)]:
                yield float(_digits(cell)), terms


def _digits(cell: str) -> str:
    return cell.strip("$€£¥₹% ").replace(",", "")


def rows_set_apart(rows: Sequence[NumberedRow], totals: Collection[int]) -> list[int]:
    """The last rows, if they are few and below an empty row, or lack a label and most cells."""
    gaps = _gaps(rows)
    few = min(_MOST_SUMMARY_ROWS, len(rows) // 3)
    if gaps and rows[gaps[-1]][0] in totals and len(rows) - gaps[-1] <= _MOST_SUMMARY_ROWS:
        return [number for number, _ in rows[gaps[-1] :]]
    if len(gaps) == 1 and len(rows) - gaps[0] <= few:
        return [number for number, _ in rows[gaps[0] :]]
    legend = _find_legend(rows, gaps) if gaps else []
    if legend and not other_table(rows):
        return [number for number, _ in legend]
    filled = [position for position, cell in enumerate(rows[0][1]) if cell]
    last = list(itertools.dropwhile(lambda row: any(row[1][: filled[0] + 1]), rows))
    are_sparse = all(sum(map(bool, cells)) * 2 < len(filled) for _, cells in last)
    return [number for number, _ in last] if len(last) <= len(rows) // 2 and are_sparse else []


def _find_legend(rows: Sequence[NumberedRow], gaps: list[int]) -> Sequence[NumberedRow]:
    """The last blocks of rows that each have at most two cells, and fewer than is usual."""
    full = min(len(_usual_kinds(rows[:SAMPLE_ROWS])), 3)
    records = (n for n, (_, cells) in enumerate(rows) if len(cells) - cells.count("") >= full)
    last_record = max(records, default=len(rows))
    starts = (gap for gap in gaps if gap > last_record and gap * 2 >= len(rows))
    return rows[next(starts, len(rows)) :]


def other_table(rows: Sequence[NumberedRow]) -> Sequence[NumberedRow]:
    """The first block after an empty row that fills other columns, or has words for values."""
    bounds = itertools.pairwise([0, *_gaps(rows), len(rows)])
    blocks = [rows[start:end] for start, end in bounds if end - start > 2]
    usual = _usual_kinds(blocks[0][:SAMPLE_ROWS]) if blocks[1:] else {}
    for block in blocks[1:]:
        kinds = _usual_kinds(block[:SAMPLE_ROWS])
        same = usual.items() & kinds.items()
        if len(same) * 2 <= len(usual | kinds) and any([*usual.values(), *kinds.values()]):
            return block
    return []


def short_columns(filled: Sequence[Collection[int]]) -> list[int]:
    """The columns on one side that hold a block of the first rows only, while the rest go on.

    `filled` are the filled columns of each row.
    """
    lengths = {column: length for length, row in enumerate(filled, 1) for column in row}
    runs = itertools.groupby(sorted(lengths), lambda column: lengths[column] * 3 <= len(filled))
    sides = [list(run) for _, run in runs]
    if len(sides) != 2 or min(map(len, sides)) < 2:
        return []
    short = min(sides, key=lambda side: lengths[side[0]])
    block = filled[: max(lengths[column] for column in short)]
    full_rows = sum(len(set(row).intersection(short)) > 1 for row in block)
    return short if full_rows > max(2, len(block) * 0.7) else []


def _gaps(rows: Sequence[NumberedRow]) -> list[int]:
    return [n for n in range(1, len(rows)) if rows[n][0] > rows[n - 1][0] + 1]


def first_cell(row: NumberedRow) -> str:
    """Quoted, so that the row can be found in a frame, whose rows have other numbers."""
    return repr(shorten(" ".join(next(filter(None, row[1])).split()), 30))

"""Works out the numbers that are printed on a PDF's pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from string import digits
from typing import NamedTuple

from gaia_agent.common.document import Part

_NUMBER = r"(?P<prefix>[A-Z]-)?(?P<number>\d{1,4})"
_ALONE = re.compile(
    rf"(?P<head>)[-–—( ]{{0,3}}(?i:page |p\. ?)?{_NUMBER}(?: ?(?:of|/) ?\d{{1,4}})?[-–—) ]{{0,3}}"
)
_STARTS_LINE = re.compile(rf"{_NUMBER} (?P<head>.{{12,100}})")
_ENDS_LINE = re.compile(rf"(?P<head>.{{12,100}}) {_NUMBER}")
_EDGE_LINES = 3
_NEAR = 4  # pages
_SURE = 2  # the weight of a number that stands alone or in a running head
_LEAST_RUN = 3 * _SURE


class _EdgeNumber(NamedTuple):
    prefix: str
    number: int
    head: str  # the rest of its line


class _Numbering(NamedTuple):
    """Page `n` bears `first + step * n`. A step of 2 is for facing pages that are saved as one."""

    prefix: str
    step: int
    first: int

    def label(self, page: int) -> str:
        number = self.first + self.step * page
        if self.step == 2:
            return f"{self.prefix}{number} and {self.prefix}{number + 1}"
        return f"{self.prefix}{number}"


def with_printed_numbers(parts: Sequence[Part]) -> list[Part]:
    """Finds printed page numbers. One is accepted if nearby pages continue its sequence."""
    edges = [list(_edge_numbers(part.text)) for part in parts]
    heads = Counter(head for own in edges for head in {number.head for number in own})
    options = {page: _numberings(own, page, heads) for page, own in enumerate(edges, 1)}
    totals: Counter[_Numbering] = Counter()
    for numberings in options.values():
        totals.update(numberings)
    chosen = {}
    for page, numberings in options.items():
        near = [options.get(other, {}) for other in range(page - _NEAR, page + _NEAR + 1)]
        running = [n for n in numberings if sum(some.get(n, 0) for some in near) >= _LEAST_RUN]
        if running:
            chosen[page] = max(running, key=lambda each: (totals[each], -each.step, each))
    for before, after in pairwise(list(chosen)):
        if chosen[before] == chosen[after]:
            chosen |= dict.fromkeys(range(before, after), chosen[before])
    return _with_labels(parts, {page: each.label(page) for page, each in chosen.items()})


def _with_labels(parts: Sequence[Part], found: dict[int, str]) -> list[Part]:
    """The file's own labels stand unless most of the numbers that were found contradict them."""
    stated = {page: part.printed or str(page) for page, part in enumerate(parts, 1)}
    agreed = sum(stated[page].endswith(label) for page, label in found.items())
    if any(part.printed for part in parts) and agreed * 2 >= len(found):
        return list(parts)
    return [
        replace(part, printed="" if found.get(page) == str(page) else found.get(page, ""))
        for page, part in enumerate(parts, 1)
    ]


def pages_printed_as(parts: Sequence[Part], label: str) -> list[int]:
    """The pages printed with this number, or else that page of the file if it is unnumbered."""
    wanted = label.casefold()
    pages = [p.page for p in parts if p.page and wanted in p.printed.casefold().split(" and ")]
    return pages or [p.page for p in parts if p.page and str(p.page) == label and not p.printed]


def describe_numbering(parts: Sequence[Part]) -> str:
    """Such as `Pages 3-80 are printed as 1 to 78.`; empty where the two numbers are the same."""

    def numbering(part: Part) -> tuple[str, int]:
        prefix, _, number = part.printed.rpartition("-")
        return (prefix, int(number) - (part.page or 0)) if number.isdecimal() else ("other", 0)

    runs = [list(run) for _, run in groupby((p for p in parts if p.printed), numbering)]
    if not runs:
        return ""
    longest = max(runs, key=len)
    first, last = longest[0], longest[-1]
    return f"Pages {first.page}-{last.page} are printed as {first.printed} to {last.printed}."


def _numberings(
    numbers: list[_EdgeNumber], page: int, heads: Counter[str]
) -> dict[_Numbering, int]:
    """Each with its weight. Any line may end with a number, but a running head recurs."""
    weights: dict[_Numbering, int] = {}
    for prefix, number, head in numbers:
        weight = _SURE if not head or heads[head] > 1 else 1
        single = _Numbering(prefix, 1, number - page)
        facing = _Numbering(prefix, 2, number - number % 2 - 2 * page)
        for numbering in (single, facing):
            weights[numbering] = max(weight, weights.get(numbering, 0))
    return weights


def _edge_numbers(text: str) -> Iterator[_EdgeNumber]:
    lines = _lines(text)
    # Accept a number inside a header or footer line, unless the page has very few lines.
    forms = (_ALONE, _STARTS_LINE, _ENDS_LINE) if len(lines) > 2 * _EDGE_LINES else (_ALONE,)
    for line in _at_edges(lines):
        for form in forms:
            if found := form.fullmatch(line):
                number = int(found["number"])
                if form is _ALONE or number < 1000:
                    yield _EdgeNumber(found["prefix"] or "", number, found["head"].strip(digits))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip() and line[:6] != "Link: "]


def _at_edges(lines: list[str]) -> list[str]:
    return [*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:]]

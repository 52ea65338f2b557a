"""Works out the numbers that are printed on a PDF's pages, where the file does not state them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from gaia_agent.common.document import Part

_NUMBER = r"(?P<prefix>[A-Z]-)?(?P<number>\d{1,4})"
_ALONE = re.compile(
    rf"[-–—( ]{{0,3}}(?i:page |p\. ?)?{_NUMBER}(?: ?(?:of|/) ?\d{{1,4}})?[-–—) ]{{0,3}}"
)
_STARTS_LINE = re.compile(rf"{_NUMBER} .{{12,100}}")
_ENDS_LINE = re.compile(rf".{{12,100}} {_NUMBER}")
_EDGE_LINES = 3
_NEAR = 4  # pages
_LEAST_RUN = 3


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
    options = {page: set(_numberings(part.text, page)) for page, part in enumerate(parts, 1)}
    totals: defaultdict[_Numbering, int] = defaultdict(int)
    for numberings in options.values():
        for numbering in numberings:
            totals[numbering] += 1
    chosen = {}
    for page, numberings in options.items():
        near = [options.get(other, set()) for other in range(page - _NEAR, page + _NEAR + 1)]
        running = [each for each in numberings if sum(each in some for some in near) >= _LEAST_RUN]
        if running:
            chosen[page] = max(running, key=lambda each: (totals[each], each))
    for before, after in pairwise(list(chosen)):
        if chosen[before] == chosen[after]:
            chosen |= dict.fromkeys(range(before, after), chosen[before])
    labels = {page: numbering.label(page) for page, numbering in chosen.items()}
    return [
        part if labels.get(page, str(page)) == str(page) else replace(part, printed=labels[page])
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


def _numberings(text: str, page: int) -> Iterator[_Numbering]:
    lines = [line.strip() for line in text.split("\n") if line.strip() and line[:6] != "Link: "]
    # Accept a number inside a header or footer line, unless the page has very few lines.
    forms = (_ALONE, _STARTS_LINE, _ENDS_LINE) if len(lines) > 2 * _EDGE_LINES else (_ALONE,)
    for line in [*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:]]:
        for form in forms:
            if found := form.fullmatch(line):
                prefix, number = found["prefix"] or "", int(found["number"])
                if form is _ALONE or number < 1000:
                    yield _Numbering(prefix, 1, number - page)
                    yield _Numbering(prefix, 2, number - number % 2 - 2 * page)

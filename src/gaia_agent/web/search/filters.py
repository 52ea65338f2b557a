"""Filters written into a query for papers, such as `au:"Ada Byron" date:2019..2020`."""

import re
from dataclasses import dataclass

from gaia_agent.web.dates import DateRange, span

_TERM = re.compile(r'submittedDate:\[[^][]*\]|[()]|(?:[A-Za-z]+:)?"[^"]*"|[^\s()"]+')
_FIELDS = {"author": "au", "category": "cat", "title": "ti", "abstract": "abs"}
_FIELDS |= {name: name for name in ("au", "cat", "ti", "abs", "all", "co", "jr", "rn")}
_RANGES = {"date": "{}", "year": "{}", "from": "{}..", "to": "..{}"}


@dataclass(frozen=True)
class Term:
    """`field` is arXiv's name for it, or empty. `text` keeps its quotation marks."""

    field: str
    text: str


def split(query: str) -> tuple[list[Term], DateRange]:
    terms, dates = [], DateRange()
    for token in _TERM.findall(re.sub("[“”]", '"', query)):
        name, _, value = token.partition(":")
        if value and name.lower() in _RANGES:
            given = span(_RANGES[name.lower()].format(value.strip('"')))
            dates = DateRange(given.first or dates.first, given.last or dates.last)
        elif value and name.lower() in _FIELDS:
            terms.append(Term(_FIELDS[name.lower()], value))
        else:
            terms.append(Term("", token))
    return terms, dates

"""The numbers of Word's lists and headings, which the file does not store but implies."""

import re
from collections import defaultdict

from gaia_agent.readers.office.package import Element, attribute
from gaia_agent.readers.office.paragraph import numeral

_SERIES = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
}


class Numbering:
    def __init__(self, root: Element | None) -> None:
        def index_by(tag: str, key: str) -> dict[str | None, Element]:
            return {} if root is None else {item.get(key): item for item in root.iterfind(tag)}

        self._lists = index_by("num", "numId")
        self._schemes = index_by("abstractNum", "abstractNumId")
        self._counts: dict[Element | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next(self, identifier: str, depth: int) -> str:
        """The marker of the next item, such as `2.1` or `-`; empty if there is none."""
        if (own := self._lists.get(identifier)) is None:
            return ""
        scheme = self._scheme(own)
        counts = self._counts[scheme]  # lists of one scheme count on, unless told to restart
        level = self._level(own, scheme, depth)
        restart = attribute(own, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (identifier, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((identifier, depth))
        start = int(restart or attribute(level, "start", default="1"))
        counts[depth] = counts[depth] + 1 if depth in counts else start
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]
        if level is None or attribute(level, "numFmt") == "bullet":
            return "-"

        def number(found: re.Match[str]) -> str:
            outer = self._level(own, scheme, index := int(found[1]) - 1)
            count = counts.setdefault(index, int(attribute(outer, "start", default="1")))
            series = "1" if level.find("isLgl") is not None else attribute(outer, "numFmt")
            return "" if series == "none" else numeral(count, _SERIES.get(series, "1"))

        return re.sub(r"%(\d)", number, attribute(level, "lvlText"))

    def _scheme(self, own: Element) -> Element | None:
        scheme = self._schemes.get(attribute(own, "abstractNumId"))
        if style := attribute(scheme, "numStyleLink"):
            linked = (s for s in self._schemes.values() if attribute(s, "styleLink") == style)
            return next(linked, scheme)
        return scheme

    def _level(self, own: Element, scheme: Element | None, depth: int) -> Element | None:
        level = own.find(f"lvlOverride[@ilvl='{depth}']/lvl")
        return (
            scheme.find(f"lvl[@ilvl='{depth}']") if level is None and scheme is not None else level
        )

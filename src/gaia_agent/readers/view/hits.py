"""Shows each hit in a part with its place, its table's header and the lines beside it."""

import math
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gaia_agent.common.document import Part
from gaia_agent.common.tables import Span, Tables, cells, line_end, line_start
from gaia_agent.readers.view.links import LINK_TARGET
from gaia_agent.readers.view.pages import clip
from gaia_agent.readers.view.patterns import Phrase, is_whole_word

_LONGEST_ROW, _LONGEST_HEADER = 3000, 600


@dataclass
class Hit:
    """A line with one or more matches. `header` is its table's, and is given once for all."""

    part: Part
    text: str
    stretch: Span  # of the part's text, with the lines beside it
    header: Sequence[Span]
    is_whole_word: bool
    count: int = 1

    @property
    def header_lines(self) -> list[str]:
        lines = (self.part.text[start:end] for start, end in self.header)
        return [clip(line, _LONGEST_HEADER, " …") for line in lines]

    def cut_to(self, chars: int) -> "Hit":
        """For a hit that is too long for a whole reply."""
        text = clip(self.text, chars, " …")
        end = max(self.stretch[0], self.stretch[1] - (len(self.text) - len(text)) - 2)
        return replace(self, text=text, stretch=(self.stretch[0], end), header=())

    def shares_header(self, other: "Hit | None") -> bool:
        return other is not None and other.part is self.part and other.header == self.header


@dataclass(frozen=True)
class HitFinder:
    """`around` is how much text a hit gets. `with_rows` adds the rows beside one in a table."""

    phrase: Phrase
    around: int
    with_rows: bool

    def hits(self, part: Part, starts: Sequence[tuple[int, int]] = ()) -> list[Hit]:
        """`starts` says where in the text each view starts, and that view's number."""
        text, tables = part.text, Tables(part)
        hits: list[Hit] = []
        shown_to = 0
        for match, line, start in _with_lines(self.phrase.matches(text), text):
            if hits and match.end() <= shown_to:
                hits[-1].count += 1
                hits[-1].is_whole_word |= is_whole_word(match)
                continue
            first, shown_to = self._excerpt(start, match)
            header = [s for s in tables.header(start) if text[s[0] : s[0] + 4] != "|---"]
            header = [span for span in header if span[0] < start]
            spot = _spot_in_table(part, header, line, start, match) if header else f"line {line}"
            place = [part.label, spot]
            if starts:
                place.append(f"page={starts[bisect(starts, (match.start(), math.inf)) - 1][1]}")
            before = "…" if first > start else ""
            after = "…" if text[shown_to : shown_to + 1] not in ("", "\n") else ""
            excerpt = text[first:shown_to].strip().replace("\n", " ")
            shown = f"[{', '.join(filter(None, place))}] {before}{excerpt}{after}"
            hit = Hit(part, shown, (first, shown_to), header, is_whole_word(match))
            if not before and not after:
                self._add_neighbours(hit, tables, hits[-1].stretch[1] if hits else -1)
            hits.append(hit)
        return hits

    def _excerpt(self, start: int, match: re.Match[str]) -> Span:
        """The hit's line, or as much of it as fits. A row is worth more room than prose."""
        text = match.string
        is_row = text.startswith("| ", start)
        reach = min(self.around * 5, _LONGEST_ROW) if is_row else self.around // 2
        end = text.find("\n", match.end(), match.end() + reach)
        if end < 0:
            end = min(match.end() + reach, len(text))
        return max(start, match.start() - reach), end

    def _add_neighbours(self, hit: Hit, tables: Tables, shown_to: int) -> None:
        """The line on either side, indented, unless it is a hit itself or has been shown."""
        text, (start, end) = hit.part.text, hit.stretch
        is_row = text.startswith("|", start)
        if is_row and not self.with_rows:
            return
        reach = self.around if is_row else self.around // 3
        header_starts = {first for first, _ in tables.header(start)}

        def is_wanted(first: int, last: int) -> bool:
            line = text[first:last]
            if not line.strip() or line.startswith("|") != is_row or first in header_starts:
                return False
            return first > shown_to and not self.phrase.occurs_in(line)

        above = line_start(text, start - 1) if start else 0
        if start and is_wanted(above, start - 1) and (not is_row or start - above <= reach):
            hit.stretch = max(above, start - 1 - reach), end
            cut = "…" if hit.stretch[0] > above else ""
            hit.text = f"    {cut}{text[hit.stretch[0] : start - 1].strip()}\n{hit.text}"
        below = line_end(text, end + 1)
        if is_wanted(end + 1, below) and (not is_row or below - end <= reach):
            hit.stretch = hit.stretch[0], min(below, end + 1 + reach)
            cut = "…" if hit.stretch[1] < below else ""
            hit.text += f"\n    {text[end + 1 : hit.stretch[1]].strip()}{cut}"


def hit_size(hit: Hit, previous: Hit | None) -> int:
    header = [] if hit.shares_header(previous) else hit.header_lines
    return sum(len(line) + 1 for line in [*header, hit.text]) + 1


def list_hits(hits: Sequence[Hit]) -> tuple[str, list[Part]]:
    """Their text, and the stretches of the documents that it shows."""
    lines: list[str] = []
    shown: list[Part] = []
    previous = None
    for hit in hits:
        if previous and previous.part is not hit.part:
            lines.append("")
        header = [] if hit.shares_header(previous) else hit.header_lines
        lines += [*header, hit.text]
        stretches = [*header, _whole_words(hit.part.text, *hit.stretch)]
        shown += (replace(hit.part, text=text) for text in stretches)
        previous = hit
    return "\n".join(lines), shown


def _whole_words(text: str, start: int, end: int) -> str:
    """Without a word or number that is cut in two, since `12` of `12,500` must not be quotable."""
    stretch = text[start:end]
    if text[end : end + 1].strip():
        stretch = re.sub(r"(?<=\s)\S{1,40}\Z", "", stretch)
    if start and text[start - 1].strip():
        stretch = re.sub(r"\A\S{1,40}(?=\s)", "", stretch)
    return stretch


def _with_lines(
    matches: Iterator[re.Match[str]], text: str
) -> Iterator[tuple[re.Match[str], int, int]]:
    """Each match with its line's number and start."""
    line, start, counted_to = 1, 0, 0
    for match in matches:
        line += text.count("\n", counted_to, match.start())
        start = max(start, text.rfind("\n", counted_to, match.start()) + 1)
        counted_to = match.start()
        yield match, line, start


def _spot_in_table(
    part: Part, header: Sequence[Span], line: int, row_start: int, match: re.Match[str]
) -> str:
    """A sheet's cell, or any other table's line and column."""
    before_hit = part.text[row_start : match.start()]
    rows = [cells(part.text[start:end]) for start, end in header]
    row = cells(f"{before_hit}|")
    index = max(len(row) - 1, 0)
    if part.header:
        header_line = part.text.count("\n", 0, header[0][0]) + 1
        return _cell(rows[0], row, line - header_line)
    names = dict.fromkeys(names[index] for names in rows if index < len(names))
    column = clip(re.sub(LINK_TARGET, "]", " ".join(names)).strip(), 60, "…")
    return f"line {line}, column {column}" if column else f"line {line}"


def _cell(names: list[str], row: list[str], below_header: int) -> str:
    column = names[min(len(row), len(names)) - 1]
    if names[0] != "row" or not row or not row[0].isdigit():
        return f"row {below_header}, column {column}"
    if len(row) == 1:
        return "row number"
    is_lettered = all(re.fullmatch("[A-Z]{1,3}", name) for name in names[1:])
    return f"cell {column}{row[0]}" if is_lettered else f"row {row[0]}, column {column}"

"""Searches a document for a text, and lists each hit with its place."""

import html
import math
import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gaia_agent.common.document import Document, Part
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import counted
from gaia_agent.readers.view.links import LINK_TARGET, full_offsets
from gaia_agent.readers.view.pages import clipped, page_starts, show

_ALIKE = ("'’‘ʼ", '"“”„', "-‐‑–—−")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_LONGEST_ROW = 3000
# What may lie between two words of a phrase: a line's end, a cell's edge, a link's address.
_BETWEEN = rf"(?:{LINK_TARGET}|<br>|[\s\[\]*|>])"


def find(
    document: Document,
    text: str,
    chars: int | None,
    page: int | None = None,
    around: int = 400,
    paged: Document | None = None,
) -> str:
    """`paged` is the document as its pages show it, if that is with short links."""
    if not text.strip():
        raise ToolError("find needs some text to look for.")
    around = min(around, chars // 3) if chars else around
    starts = _starts(document, paged or document, chars) if chars and not document.unit else {}
    exact, loose = _pattern(text), _pattern(text, loose=True)
    count, parts = _TextSearch(exact, around, "/" in text, starts).run(document.parts)
    if not count:
        count, parts = _TextSearch(loose, around, True, starts).run(document.parts)
    quoted = f'"{clipped(text, 100, "…")}"'
    summary = f"{counted(count, 'hit')} for {quoted} in {document.name}."
    sources = [] if count else [Part(p.place, _unescaped(p.text)) for p in document.sources]
    for pattern in (exact, loose):
        if not count:
            count, parts = _TextSearch(pattern, around, True, {}).run(sources)
            where = f"in the source of {document.name} (scripts or markup), and none in its text"
            summary = f"{counted(count, 'hit')} for {quoted} {where}." if count else summary
    advice = "" if count else " Try one word, or another spelling."
    if not count and any("[picture " in part.text for part in document.parts):
        advice += " Its pictures are not searched."
    return show(
        Document("this search", "hits", parts, [summary + advice, *document.notes]), chars, page
    )


def _starts(document: Document, paged: Document, chars: int) -> dict[int, list[tuple[int, int]]]:
    """For the `id` of each part: where in its text each page starts, and that page's number."""
    found = {}
    for part, shown, starts in zip(
        document.parts, paged.parts, page_starts(paged, chars), strict=True
    ):
        offsets = full_offsets(part.text, shown.text, [offset for offset, _ in starts])
        found[id(part)] = [(new, page) for new, (_, page) in zip(offsets, starts, strict=True)]
    return found


def _pattern(text: str, *, loose: bool = False) -> re.Pattern[str]:
    """Ignores case and the kind of quote or dash; `loose` also ignores accents and digit groups."""
    words = unicodedata.normalize("NFC", text).split()
    alike = {sign: group for group in _ALIKE for sign in group}
    if loose:
        families: dict[str, str] = {}
        for letter in map(chr, [*range(0x61, 0x7B), *range(0xC0, 0x250)]):
            base = unicodedata.normalize("NFD", letter)[0].lower()
            families[base] = families.get(base, "") + letter
        alike |= {letter: family for family in families.values() for letter in family}
        alike |= {".": ".,", ",": ".,"}

    def spelled(word: str) -> str:
        signs = [
            f"[{re.escape(alike[c.lower()])}]" if c.lower() in alike else re.escape(c) for c in word
        ]
        joint = (
            rf"(?:{LINK_TARGET}|[\[*^\xad]|(?<=[^\W\d])-\n?(?=[^\W\d])|(?<=\d)[, ](?=\d\d\d))*+"
            if loose
            else ""
        )
        return joint.join(signs).replace(r"\|", r"\\?\|")  # as a table's cell spells it

    return re.compile(f"{_BETWEEN}+?".join(map(spelled, words)), re.I)


@dataclass(frozen=True)
class _TextSearch:
    pattern: re.Pattern[str]
    around: int
    in_links: bool
    starts: dict[int, list[tuple[int, int]]]

    def run(self, searched: Sequence[Part]) -> tuple[int, list[Part]]:
        count, parts = 0, []
        for part in searched:
            hits = list(self._hits(part))
            count += len(hits)
            if hits:
                header = clipped(part.header, 600, " …")
                parts.append(Part("", "\n".join(filter(None, [header, *hits]))))
        return count, parts

    def _hits(self, part: Part) -> Iterator[str]:
        """One item a hit; empty for one that the previous excerpt shows already."""
        text, starts = part.text, self.starts.get(id(part), [])
        line, line_start, counted_to, shown_to = 1, 0, 0, 0
        header_line = text.count("\n", 0, text.find(part.header.partition("\n")[0])) + 1
        tables = _TableHeaders("" if part.header else text)
        for hit in self.pattern.finditer(text):
            at = hit.start()
            if not self.in_links and _in_link_target(text, at):
                continue
            if hit.end() <= shown_to:
                yield ""
                continue
            line += text.count("\n", counted_to, at)
            line_start = max(line_start, text.rfind("\n", counted_to, at) + 1)
            counted_to = at
            start, shown_to = _excerpt(text, line_start, hit, self.around)
            excerpt = text[start:shown_to].strip().replace("\n", " ")
            before = "…" if start > line_start else ""
            after = "…" if text[shown_to : shown_to + 1] not in ("", "\n") else ""
            spot = f"line {line}"
            if part.header and line > header_line and text.startswith("| ", line_start):
                spot = _cell(part.header, text[line_start:at], line - header_line)
            header, column = tables.at(line_start, text[line_start:at])
            spot += f", column {column}" if column else ""
            page = f"page={starts[bisect(starts, (at, math.inf)) - 1][1]}" if starts else ""
            place = ", ".join(filter(None, (part.place, spot, page)))
            shown = f"{header}[{place}] {before}{excerpt}{after}"
            yield (
                shown if before or after else self._between_neighbours(shown, text, start, shown_to)
            )

    def _between_neighbours(self, shown: str, text: str, start: int, end: int) -> str:
        """With the line on either side, indented, unless that is a row or a hit itself."""
        reach = self.around // 3
        above = text[max(0, start - reach) : max(0, start - 1)]
        above = above.rpartition("\n")[2] if "\n" in above or start <= reach else f"…{above}"
        below = clipped(text[end + 1 : end + 2 + reach].partition("\n")[0], reach, "…")
        lead, tail = (
            f"    {line.strip()}"
            * bool(line.strip() and line[0] != "|" and not self.pattern.search(line))
            for line in (above, below)
        )
        return (
            shown if text.startswith("|", start) else "\n".join(filter(None, (lead, shown, tail)))
        )


class _TableHeaders:
    """The headers of the Markdown tables in a text. Each is given once, with its first hit."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._given = -1

    @cached_property
    def _rules(self) -> list[int]:
        return [rule.start() for rule in re.finditer(r"\n\|---", self._text)]

    def at(self, line_start: int, before_hit: str) -> tuple[str, str]:
        """For a hit in a row: the header's lines, if they are still due, and its column's name."""
        text = self._text
        if not text.startswith("| ", line_start) or not (count := bisect(self._rules, line_start)):
            return "", ""
        rule = self._rules[count - 1]
        if text.startswith("|---", text.find("\n", line_start) + 1):  # the next table's header
            return "", ""
        rows = [text[text.rfind("\n", 0, rule) + 1 : rule]]
        second = text.find("\n", rule + 1) + 1
        names = rows[0][2:-2].split(" | ")
        # A heading that spans columns has their own names below it.
        if second < line_start and (len(set(names)) < len(names) or not all(names[1:])):
            rows.append(text[second : text.find("\n", second)])
        index = before_hit.count(" | ")
        cells = ("".join(row[2:-2].split(" | ")[index : index + 1]) for row in rows)
        column = clipped(re.sub(LINK_TARGET, "]", " ".join(dict.fromkeys(cells))).strip(), 60, "…")
        due, self._given = rule != self._given, rule
        return "".join(f"{clipped(row, 600, ' …')}\n" for row in rows) * due, column


def _excerpt(text: str, line_start: int, hit: re.Match[str], around: int) -> tuple[int, int]:
    """The hit's line, or as much of it as fits. A row is worth more room than prose."""
    reach = min(around * 5, _LONGEST_ROW) if text.startswith("| ", line_start) else around // 2
    line_end = text.find("\n", hit.end(), hit.end() + reach)
    end = line_end if line_end >= 0 else min(hit.end() + reach, len(text))
    return max(line_start, hit.start() - reach), end


def _in_link_target(text: str, at: int) -> bool:
    opened = text.rfind("](", max(0, at - 500), at)
    target = re.compile(LINK_TARGET).match(text, opened) if opened >= 0 else None
    return bool(target and target.end() > at)


def _cell(header: str, before_hit: str, below_header: int) -> str:
    names, cells = header.partition("\n")[0][2:-2].split(" | "), before_hit[2:].split(" | ")
    column = names[min(len(cells), len(names)) - 1]
    if names[0] != "row" or not cells[0].isdigit():
        return f"row {below_header}, column {column}"
    if len(cells) == 1:
        return "row number"
    lettered = all(re.fullmatch("[A-Z]{1,3}", name) for name in names[1:])
    return f"cell {column}{cells[0]}" if lettered else f"row {cells[0]}, column {column}"


def _unescaped(markup: str) -> str:
    """With the escapes of HTML and JSON spelled out, so that a search matches."""

    def spelled(found: re.Match[str]) -> str:
        return bytes.fromhex(found[0].replace("\\u", "")).decode("utf-16-be", "replace")

    return html.unescape(_ESCAPES.sub(spelled, markup)).replace("\\/", "/")

"""Word documents."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed
from gaia_agent.readers.office import drawing, symbols
from gaia_agent.readers.office.equations import from_omml
from gaia_agent.readers.office.numbering import Numbering
from gaia_agent.readers.office.package import (
    Element,
    Package,
    attribute,
    parse_xml,
    plain_names,
    text_in,
)
from gaia_agent.readers.office.paragraph import Paragraph, add_fills, colour_note

_CHANGES = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
_LOOKS = {
    "b": "bold",
    "i": "italic",
    "u": "underlined",
    "strike": "struck through",
    "dstrike": "struck through",
    "vanish": "hidden",
}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnote": "^", "endnote": "^e", "comment": "comment "}
_MOST_COLUMNS = 63  # in Word
_PAGES = {"first": "first-page ", "even": "even-page "}


def read(source: InputFile) -> Parsed:
    with Package(source) as package:
        main = package.main_part("word/document.xml")
        root = package.xml(main)
        word = _Word(package, main)
        body = word.text(main, root) or "(The document's body has no text.)"
        parts = [Part("", body), *word.notes(main), *word.margins(main, root)]
    return Parsed([part for part in parts if part.text], word.remarks)


class _Word:
    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        self._tables = package.source.tables
        self._part = main
        # Most of a file's styles are never used, so they keep their namespaces until they are.
        self._styles = {
            next((value for key, value in style.items() if key[-7:] == "styleId"), ""): style
            for name in package.linked_parts(main, "styles")
            for style in parse_xml(package.read(name)).iterfind("{*}style")
        }
        self._inherited = cache(self._style_chain)
        self._numbering = Numbering(
            next(map(package.xml, package.linked_parts(main, "numbering")), None)
        )
        self._numbers: dict[str, dict[str | None, int]] = {kind: {} for kind in _NOTES}
        self._commented: dict[str | None, list[str]] = {}
        self._open_comments: set[str | None] = set()
        self._field = ""  # the code of the field being read, which may span runs
        self.remarks: list[str] = []

    def text(self, part: str, root: Element, joint: str = "\n\n") -> str:
        self._part = part
        return joint.join(filter(None, self._blocks(root)))

    def notes(self, main: str) -> Iterator[Part]:
        for kind in _NOTES:
            for name in self._package.linked_parts(main, f"{kind}s"):
                lines = []
                for note in self._package.xml(name).iterfind(kind):
                    if note.get("type", "normal") == "normal":
                        by = f" by {note.get('author')}" if note.get("author") else ""
                        on = (
                            "".join(self._commented.get(note.get("id"), []))
                            if kind == "comment"
                            else ""
                        )
                        on = f' on "{on[:200]}"' if on else ""
                        lines.append(
                            f"{self._mark(kind, note)}{by}{on}: {self.text(name, note, ' ')}"
                        )
                yield Part(f"{kind}s", "\n".join(lines))

    def margins(self, main: str, root: Element) -> list[Part]:
        found = []
        for reference in root.iter("headerReference", "footerReference"):
            place = _PAGES.get(reference.get("type", ""), "") + str(reference.tag)[:6]
            if (name := self._package.target(main, reference.get("r_id"))) in self._package:
                found.append(Part(place, self.text(name, self._package.xml(name), "\n")))
        return list(dict.fromkeys(found))

    def _blocks(self, parent: Element) -> Iterator[str]:
        for element in parent:
            if element.tag == "p":
                paragraph = Paragraph(plain=self._tables.plain)
                self._inline(element, paragraph, "")
                yield paragraph.text(self._prefix(element.find("pPr")))
            elif element.tag == "tbl":
                yield self._tables.add(self._rows(element))
            elif element.tag == "altChunk":
                yield self._read_included(self._package.target(self._part, element.get("r_id")))
            elif element.tag != "Fallback":
                yield from self._blocks(element)

    def _read_included(self, name: str) -> str:
        """A file, often HTML, that Word shows as part of the document."""
        if name not in self._package:
            return self._package.read_embedded(name)
        return self._package.source.read_included(name, self._package.read(name))

    def _rows(self, table: Element) -> Iterator[list[str]]:
        above: list[str] = []
        for row in _own(table, "tr"):
            cells = [""] * min(int(attribute(row, "trPr/gridBefore", default="0")), _MOST_COLUMNS)
            fills = cells.copy()
            for cell in _own(row, "tc"):
                text = "\n".join(filter(None, self._blocks(cell)))
                merged = cell.find("tcPr/vMerge")
                if merged is not None and merged.get("val") != "restart" and not text:
                    text = "".join(above[len(cells) : len(cells) + 1])
                across = min(int(attribute(cell, "tcPr/gridSpan", default="1")), _MOST_COLUMNS)
                cells += [text, *["" if len(text) > 80 else text] * (across - 1)]
                fills += [attribute(cell, "tcPr/shd", "fill")] * (len(cells) - len(fills))
            above = cells
            yield cells if self._tables.plain else add_fills(cells, fills)

    def _style_chain(self, name: str) -> list[Element]:
        chain: list[Element] = []
        while (style := self._styles.get(name)) is not None and style not in chain:
            chain.append(plain_names(style))
            name = attribute(style, "basedOn")
        return chain

    def _prefix(self, own: Element | None) -> str:
        if own is None:
            return ""
        styles = self._inherited(attribute(own, "pStyle"))

        def setting(path: str) -> str:
            inherited = (attribute(style, f"pPr/{path}") for style in styles)
            return attribute(own, path) or next(filter(None, inherited), "")

        depth = int(setting("numPr/ilvl") or 0)
        marker = self._numbering.next(setting("numPr/numId"), depth)
        name = attribute(styles[0], "name").lower() if styles else ""
        named = re.fullmatch(r"heading ?(\d)|title", name)
        level = int(named[1] or 1) if named else int(setting("outlineLvl") or 9) + 1
        lead = f"{'#' * level} " if level < 10 else ""
        if marker and not lead:
            lead = "  " * min(depth, 9)
        return f"{lead}{marker} " if marker else lead

    def _inline(self, parent: Element, paragraph: Paragraph, change: str) -> None:
        for element in parent:
            tag = str(element.tag)
            if tag == "r":
                self._run(element, paragraph, self._run_look(element.find("rPr")), change)
            elif tag in _CHANGES:
                self.remarks[:] = ["Tracked changes are applied, and listed in {braces}."]
                by = element.get("author") or "someone"
                self._inline(element, paragraph, f"{_CHANGES[tag]} by {by}")
            elif tag == "oMath":
                paragraph.add_equation(from_omml(element), change)
            elif tag == "commentRangeStart":
                self._open_comments.add(element.get("id"))
            elif tag == "commentRangeEnd":
                self._open_comments.discard(element.get("id"))
            elif tag not in ("pPr", "sdtPr", "Fallback"):
                paragraph.add_field(element.get("instr", ""))
                self._inline(element, paragraph, change)
                if address := self._package.target(self._part, element.get("r_id")):
                    paragraph.add_link(f"[{_letters(element).strip()}]({address})")

    def _run_look(self, own: Element | None) -> list[str]:
        """A run's formatting, its character style included, but not a link's blue."""
        if own is None:
            return []
        styles = self._inherited(attribute(own, "rStyle"))
        styles = [style for style in styles if "link" not in attribute(style, "name").lower()]
        layers = [*(style.iterfind("rPr/*") for style in reversed(styles)), own]
        return _look({item.tag: item for layer in layers for item in layer}.values())

    def _run(self, run: Element, paragraph: Paragraph, look: list[str], change: str) -> None:
        for element in run:
            tag = str(element.tag)
            if tag in ("t", "delText"):
                text = element.text or ""
                for comment in self._open_comments:
                    self._commented.setdefault(comment, []).append(text)
                paragraph.add(text, look, change)
            elif tag in _SIGNS:
                paragraph.add(_SIGNS[tag], look, change)
            elif (kind := tag.removesuffix("Reference")) in _NOTES:
                paragraph.add_note_mark(self._mark(kind, element), change)
            elif tag == "AlternateContent" and element.find("Choice/symEx") is not None:
                paragraph.add(element.findtext("Fallback/t", ""), look, change)  # an emoji
            elif tag in ("drawing", "pict", "object", "AlternateContent"):
                paragraph.after += self._drawn(element)
            elif tag == "ruby":
                self._ruby(element, paragraph, change)
            elif tag == "instrText":
                self._field += element.text or ""
            elif tag != "rPr":
                if tag == "fldChar":
                    paragraph.add_field(self._field)
                    self._field = ""
                paragraph.add(_sign(element), (), change)

    def _ruby(self, ruby: Element, paragraph: Paragraph, change: str) -> None:
        for base in ruby.iterfind("rubyBase"):
            self._inline(base, paragraph, change)
            paragraph.add_reading(_letters(base), _letters(ruby.find("rt")))

    def _mark(self, kind: str, element: Element) -> str:
        numbers = self._numbers[kind]
        return f"[{_NOTES[kind]}{numbers.setdefault(element.get('id'), len(numbers) + 1)}]"

    def _drawn(self, element: Element) -> list[str]:
        for fallback in element.findall("Fallback"):  # the same again, for older programs
            fallback.clear()
        found = []
        for box in _own(element, "txbxContent"):
            if text := "\n".join(filter(None, self._blocks(box))):
                found.append(f"[text box: {text}]")
            box.clear()
        found += (
            f"[text art: {art.get('string')}]" for art in element.iterfind(".//textpath[@string]")
        )
        return found + drawing.graphics(self._package, self._part, element)


def _letters(element: Element | None) -> str:
    return "" if element is None else "".join(map(text_in, element.iter("t")))


def _own(parent: Element, tag: str) -> Iterator[Element]:
    """The descendants with this tag, except those nested inside another with the same tag."""
    for child in parent:
        yield from [child] if child.tag == tag else _own(child, tag)


def _look(properties: Iterable[Element]) -> list[str]:
    look = []
    for item in properties:
        value = item.get("val", "")
        if item.tag in _LOOKS and value not in ("0", "false", "none"):
            look.append(_LOOKS[str(item.tag)])
        elif item.tag == "color":
            look += colour_note(value)
        elif item.tag == "highlight" and value not in ("none", "white"):
            look.append(f"highlighted {value}")
        elif item.tag == "vertAlign" and value in symbols.SCRIPTS:
            look.append(symbols.SCRIPTS[value])
        elif item.tag == "rFonts" and item.get("ascii") in symbols.SIGN_FONTS:
            look.append(item.get("ascii", ""))
    return look


def _sign(element: Element) -> str:
    """A symbol, or the state of a form field."""
    if element.tag == "sym":
        return symbols.symbol(element.get("font", ""), element.get("char") or "FFFD")
    if (box := element.find("ffData/checkBox")) is not None:
        state = attribute(box, "default", default="0")
        if box.find("checked") is not None:
            state = attribute(box, "checked", default="1")
        return "☒" if state in ("1", "true") else "☐"
    entries = [entry.get("val", "") for entry in element.iterfind("ffData/ddList/listEntry")]
    chosen = int(attribute(element, "ffData/ddList/result", default="0"))
    return "".join(entries[chosen : chosen + 1])

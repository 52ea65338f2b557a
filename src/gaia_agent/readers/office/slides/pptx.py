"""PowerPoint slides."""

import re
from collections.abc import Iterator

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable
from gaia_agent.readers.office import drawing, symbols
from gaia_agent.readers.office.equations import from_omml
from gaia_agent.readers.office.package import (
    Element,
    Package,
    attribute,
    parse_xml,
    plain_names,
    text_in,
)
from gaia_agent.readers.office.paragraph import Paragraph, add_fills, colour_note, numeral
from gaia_agent.readers.office.slides.order import Shape, in_reading_order

_LOOKS = {"b": "bold", "i": "italic", "u": "underlined", "strike": "struck through"}
_SERIES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}

# By the name of a layout or master: the text that it shows, and whether its own master shows.
Templates = dict[str, tuple[list[str], bool]]


def read(source: InputFile) -> Parsed:
    with Package(source) as package:
        main = package.main_part("ppt/presentation.xml")
        authors = {
            author.get("id"): author.get("name", "")
            for kind in ("commentAuthors", "authors")
            for name in package.linked_parts(main, kind)
            for author in package.xml(name)
        }
        entries = package.xml(main).iterfind("sldIdLst/sldId")
        names = [package.target(main, entry.get("r_id")) for entry in entries]
        templates: Templates = {}
        parts = [
            _Slide(package, name).part(n, authors, templates) for n, name in enumerate(names, 1)
        ]
    if not parts:
        raise Unreadable("is empty: it has no slides")
    return Parsed(parts, unit="slide")


class _Slide:
    def __init__(self, package: Package, name: str) -> None:
        self._package = package
        self._tables = package.source.tables
        self._name = name

    def part(self, number: int, authors: dict[str | None, str], templates: Templates) -> Part:
        package = self._package
        if self._name not in package:
            return Part(f"slide {number}", "(This slide is missing from the file.)")
        root = package.xml(self._name)
        self._tables.place = f"slide {number}"
        texts = [text for tree in root.iterfind("cSld/spTree") for text in self._shapes(tree)]
        texts += self._template_text(root, templates)
        for background in root.iterfind("cSld/bg"):
            texts += drawing.graphics(package, self._name, background)
        for name in package.linked_parts(self._name, "notesSlide"):
            shapes = (s for s in package.xml(name).iter("sp") if _role(s) in ("body", ""))
            if notes := "\n".join(line for shape in shapes for line in drawing.paragraphs(shape)):
                texts.append(f"Speaker notes: {notes}")
        for name in package.linked_parts(self._name, "comments"):
            for comment in package.xml(name).iter("cm", "reply"):
                said = comment.findtext("text") or " ".join(
                    drawing.paragraphs(comment.find("txBody"))
                )
                texts.append(
                    f"Comment by {authors.get(comment.get('authorId'), 'someone')}: {said}"
                )
        hidden = " (hidden)" if root.get("show") in ("0", "false") else ""
        return Part(
            f"slide {number}{hidden}", "\n".join(filter(None, texts)).strip() or "(No text.)"
        )

    def _template_text(self, root: Element, templates: Templates) -> Iterator[str]:
        """The text that the slide's layout and master put on it."""
        name, shown = self._name, _shows_template(root)
        for kind in ("Layout", "Master"):
            if not shown or not (
                name := next(self._package.linked_parts(name, f"slide{kind}"), "")
            ):
                return
            if name not in templates:
                templates[name] = _Slide(self._package, name)._fixed_text()
            texts, shown = templates[name]
            yield from (f"On the {kind.lower()}: {text}" for text in texts)

    def _fixed_text(self) -> tuple[list[str], bool]:
        root = parse_xml(self._package.read(self._name))
        shapes = (s for s in root.iter("{*}sp", "{*}tbl") if s.find("*/*/{*}ph") is None)
        own = (plain_names(shape) for shape in list(shapes))
        texts = (self._table(s) if s.tag == "tbl" else self._text(s.find("txBody")) for s in own)
        return [text for text in texts if text], _shows_template(root)

    def _shapes(self, group: Element) -> Iterator[str]:
        """The title, the placeholders without a position, the other shapes, and the footer."""
        titles, unplaced, footers, placed = [], [], [], []
        for shape in group:
            role, text = _role(shape), "\n".join(filter(None, self._shape(shape)))
            if role in ("title", "ctrTitle"):
                titles.append(text)
            elif role in ("ftr", "dt"):
                footers.append(text)
            elif shape.find(".//off") is None:
                unplaced.append(text)
            else:
                placed.append(Shape(*_box(shape), text))
        yield from (*titles, *unplaced, *in_reading_order(placed, self._tables), *footers)

    def _shape(self, shape: Element) -> Iterator[str]:
        if shape.tag == "grpSp":
            yield from self._shapes(shape)
        elif shape.tag == "AlternateContent":
            yield from (text for choice in list(shape)[:1] for text in self._shapes(choice))
        elif (table := shape.find(".//tbl")) is not None:
            yield f"\n{self._table(table)}\n"
        elif _role(shape) != "sldNum":
            text = self._text(shape.find("txBody"))
            yield f"# {text}" if text and _role(shape) in ("title", "ctrTitle") else text
            yield from drawing.graphics(self._package, self._name, shape)
            yield from self._links_and_media(shape)

    def _links_and_media(self, shape: Element) -> Iterator[str]:
        for item in shape.iter("hlinkClick", "videoFile", "audioFile"):
            link = self._package.links(self._name).get(item.get("r_id") or item.get("r_link", ""))
            if link and link.external:
                yield f"Link: {link.target}"
            elif link and item.tag != "hlinkClick":
                yield self._package.read_embedded(link.target)

    def _table(self, table: Element) -> str:
        rows: list[list[str]] = []
        above: list[str] = []
        for row in table.iterfind("tr"):
            cells: list[str] = []
            for cell in row.iterfind("tc"):
                text = self._text(cell.find("txBody"))
                if not text and cell.get("hMerge") in ("1", "true") and cells:
                    text = cells[-1]
                elif not text and cell.get("vMerge") in ("1", "true"):
                    text = "".join(above[len(cells) : len(cells) + 1])
                cells.append(text)
            fills = [attribute(cell, "tcPr/solidFill/srgbClr") for cell in row.iterfind("tc")]
            above = cells
            rows.append(cells if self._tables.plain else add_fills(cells, fills))
        return "\n".join([self._tables.add(rows), *self._links_and_media(table)])

    def _text(self, body: Element | None) -> str:
        lines = []
        counts: dict[int, int] = {}
        for element in () if body is None else body.iterfind("p"):
            paragraph = Paragraph(plain=self._tables.plain)
            for run in element:
                if run.tag in ("r", "fld"):
                    paragraph.add(_letters(run), _look(run.find("rPr")))
                else:
                    paragraph.add_equation("\n" if run.tag == "br" else from_omml(run))
            if paragraph.text():
                lines.append(paragraph.text(_marker(element, counts)))
        return "\n".join(lines)


def _shows_template(root: Element) -> bool:
    return root.get("showMasterSp") not in ("0", "false")


def _role(shape: Element) -> str:
    return attribute(shape, "*/nvPr/ph", "type")


def _box(shape: Element) -> tuple[float, float, float, float]:
    """Its left, top, width and height."""
    left, top = (float(attribute(shape, ".//xfrm/off", axis, "0")) for axis in ("x", "y"))
    width, height = (float(attribute(shape, ".//xfrm/ext", axis, "0")) for axis in ("cx", "cy"))
    return left, top, width, height


def _marker(paragraph: Element, counts: dict[int, int]) -> str:
    depth = min(int(attribute(paragraph, "pPr", "lvl", "0")), 9)
    scheme = attribute(paragraph, "pPr/buAutoNum", "type")
    for ended in [level for level in counts if level > depth or (level == depth and not scheme)]:
        del counts[ended]
    if not scheme:
        has_bullet = depth > 0 or paragraph.find("pPr/buChar") is not None
        return "  " * depth + "- " if has_bullet else ""
    counts[depth] = (
        counts.get(depth, int(attribute(paragraph, "pPr/buAutoNum", "startAt", "1")) - 1) + 1
    )
    return f"{'  ' * depth}{numeral(counts[depth], _SERIES.get(scheme[:7], '1'))}. "


def _letters(run: Element) -> str:
    """A run names a font of its own for the symbols in it."""
    font, text = attribute(run, "rPr/sym", "typeface"), text_in(run.find("t"))
    return re.sub("[\uf020-\uf0ff]", lambda code: symbols.symbol(font, f"{ord(code[0]):X}"), text)


def _look(properties: Element | None) -> list[str]:
    if properties is None:
        return []
    off = ("0", "false", "none", "noStrike")
    marks = [word for key, word in _LOOKS.items() if properties.get(key, "0") not in off]
    if (rise := properties.get("baseline", "0")).strip("0%"):
        marks.append(symbols.LOWERED if rise.startswith("-") else symbols.RAISED)
    if (font := attribute(properties, "latin", "typeface")) in symbols.SIGN_FONTS:
        marks.append(font)
    return marks + colour_note(attribute(properties, "solidFill/srgbClr"))

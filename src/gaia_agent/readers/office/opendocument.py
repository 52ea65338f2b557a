"""What OpenDocument text, slides and sheets share: styles, paragraphs, lists and tables."""

import base64
import itertools
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import IO

from gaia_agent.readers import tables
from gaia_agent.readers.input_file import InputFile, Unreadable
from gaia_agent.readers.office import symbols
from gaia_agent.readers.office.equations import from_mathml
from gaia_agent.readers.office.package import Element, Package, attribute, plain_names, text_in
from gaia_agent.readers.office.paragraph import Paragraph, add_fills, colour_note, numeral
from gaia_agent.tabular.sheet_details import ods_script

_LOOKS = {
    "font-weight": "bold",
    "font-style": "italic",
    "text-underline-style": "underlined",
    "text-line-through-style": "struck through",
}
_OFF = ("", "normal", "none")
_DRAWN = {"frame", "custom-shape", "g", "rect", "ellipse", "connector", "line", "polygon"}
_SKIPPED = {"tracked-changes", "forms", "notes", "annotation", "table-of-content-source", "number"}


@contextmanager
def content_of(source: InputFile) -> Iterator[tuple[IO[bytes], Package | None]]:
    """The XML of the document's content, and the package around it if it has one."""
    if not zipfile.is_zipfile(source.path):
        with source.path.open("rb") as file:
            yield file, None
        return
    with Package(source) as package:
        manifest = "META-INF/manifest.xml"
        if manifest in package and b"encryption-data" in package.read(manifest):
            raise Unreadable("is encrypted; save a copy without the password")
        with package.open("content.xml") as content:
            yield content, package


class OpenDocument:
    def __init__(self, source: InputFile, package: Package | None, root: Element) -> None:
        """Of `root`, only the styles need have been parsed so far."""
        shared = [package.xml("styles.xml")] if package and "styles.xml" in package else []
        sections = [
            plain_names(section)
            for part in [*shared, root]
            for section in part.iterchildren("{*}styles", "{*}automatic-styles", "{*}master-styles")
        ]
        entries = [entry for section in sections for entry in section]
        self.masters = [entry for entry in entries if entry.tag == "master-page"]
        self.styles = {
            e.get("name", ""): e for e in entries if e.get("name") and e not in self.masters
        }
        automatic = (e for s in sections if s.tag == "automatic-styles" for e in s)
        self._automatic = {e.get("name") for e in automatic if e.get("name")}
        self.notes: dict[str, list[str]] = defaultdict(list)
        self._source, self._package = source, package
        self._changes = {
            region.get("id"): region for region in root.iterfind("body/*/*/changed-region")
        }
        self._look = cache(self._text_look)
        self._change = ""
        self._counts: dict[str, list[int]] = {}
        self._outline: list[int] = []

    def style_property(self, style: str | None, path: str, name: str) -> str:
        for _ in range(20):  # styles may form a loop
            if (element := self.styles.get(style or "")) is None:
                break
            if value := attribute(element, path, name):
                return value
            style = element.get("parent-style-name")
        return ""

    def look(self, style: str | None) -> list[str]:
        own = {key: self.style_property(style, "text-properties", key) for key in _LOOKS}
        return [word for key, word in _LOOKS.items() if own[key] not in _OFF]

    def _text_look(self, styles: Sequence[str]) -> list[str]:
        """The formatting of text inside all of these, the innermost first."""

        def setting(name: str) -> str:
            found = (self.style_property(style, "text-properties", name) for style in styles)
            return next(filter(None, found), "")

        look = [word for key, word in _LOOKS.items() if setting(key) not in _OFF]
        look += colour_note(setting("color")) + colour_note(
            setting("background-color"), "highlighted"
        )
        if setting("display") == "none":
            look.append("hidden")
        if script := ods_script(setting("text-position")):
            look.append(script)
        # A font that is declared twice gets a digit after its name.
        font = re.sub(r"(?<! )\d$", "", setting("font-name"))
        return [*look, font] if font in symbols.SIGN_FONTS else look

    def blocks(self, parent: Element) -> Iterator[str]:
        return filter(None, (text for element in parent for text in self.block(element)))

    def block(self, element: Element) -> Iterator[str]:
        if element.tag == "p":
            yield self._paragraph(element)
        elif element.tag == "h":
            yield self._heading(element)
        elif element.tag == "list":
            style = element.get("style-name", "")
            if not (element.get("continue-numbering") == "true" or element.get("continue-list")):
                self._counts[style] = []
            yield "\n".join(self._list(element, style, 0))
        elif element.tag == "table":
            yield self._source.tables.add(tables.spread(self._rows(element)))
        elif element.tag == "frame":
            yield from self._frame(element)
        elif element.tag not in _SKIPPED:
            yield from self.blocks(element)

    def _paragraph(self, element: Element, prefix: str = "") -> str:
        paragraph = Paragraph(plain=self._source.tables.plain)
        # Emphasis on a whole paragraph is stored as a style that was made for it alone.
        own = (name := element.get("style-name", "")) in self._automatic
        self._inline(element, paragraph, (name,) if own else ())
        named = self.styles[name].get("parent-style-name") if own else name
        return paragraph.text(prefix or ("# " if named == "Title" else ""))

    def _heading(self, element: Element, marker: str = "") -> str:
        level = min(int(element.get("outline-level", 1)), 10)
        if not marker and element.get("is-list-header") != "true":
            marker = self._marker("Outline", self._outline, level - 1, None)
        return self._paragraph(element, f"{'#' * level} {marker.lstrip('- ')}")

    def _list(self, element: Element, style: str, depth: int) -> Iterator[str]:
        for item in element:
            marked = item.tag != "list-item"
            for child in item:
                if child.tag == "list":
                    yield from self._list(child, child.get("style-name", style), depth + 1)
                elif child.tag in ("p", "h") and not marked:
                    counts = self._counts.setdefault(style, [])
                    marker = self._marker(style, counts, depth, item.get("start-value"))
                    heading = child.tag == "h"
                    yield (
                        self._heading(child, marker)
                        if heading
                        else self._paragraph(child, "  " * depth + marker)
                    )
                    marked = True
                else:
                    yield from filter(None, self.block(child))

    def _marker(self, style: str, counts: list[int], depth: int, restart: str | None) -> str:
        def setting(level: int, name: str, default: str = "") -> str:
            return attribute(self.styles.get(style), f"*[@level='{level + 1}']", name, default)

        starts = [int(setting(level, "start-value", "1")) for level in range(depth + 1)]
        number = (
            int(restart) if restart else counts[depth] + 1 if depth < len(counts) else starts[-1]
        )
        counts[:] = [*counts[:depth], *starts[len(counts) : depth], number]
        if not setting(depth, "num-format"):
            return "- "
        levels = range(max(0, depth + 1 - int(setting(depth, "display-levels", "1"))), depth + 1)
        digits = ".".join(
            numeral(counts[level], setting(level, "num-format")[:1]) for level in levels
        )
        return f"{setting(depth, 'num-prefix')}{digits}{setting(depth, 'num-suffix')} "

    def _rows(self, parent: Element) -> Iterator[list[tables.Cell]]:
        for row in parent:
            if row.tag != "table-row":
                yield from self._rows(row)
                continue
            cells, fills = [], []
            for cell in row.iterfind("table-cell"):
                across, down, times = (
                    min(int(cell.get(f"number-{key}", 1)), 1000)
                    for key in ("columns-spanned", "rows-spanned", "columns-repeated")
                )
                cells += [tables.Cell("\n".join(self.blocks(cell)), across, down)] * times
                style = cell.get("style-name")
                fills += [
                    self.style_property(style, "table-cell-properties", "background-color")
                ] * times
            texts = [cell.text for cell in cells]
            if not self._source.tables.plain:
                texts = add_fills(texts, fills)
            yield [cell._replace(text=text) for cell, text in zip(cells, texts, strict=True)]

    def _inline(self, parent: Element, paragraph: Paragraph, styles: tuple[str, ...]) -> None:
        if parent.tag == "span":
            styles = (parent.get("style-name", ""), *styles)
        look = self._look(styles)
        paragraph.add((parent.text or "").replace("\n", " "), look, self._change)
        for element in parent:
            tag = str(element.tag)
            if tag in ("s", "tab", "line-break"):
                paragraph.add({"s": " ", "tab": "\t"}.get(tag, "\n"), look, self._change)
            elif tag in ("note", "annotation"):
                paragraph.add_note_mark(self._note(element))
            elif tag in ("change", "change-start", "change-end"):
                self._track_change(element, paragraph)
            elif tag == "ruby-text":
                paragraph.add_reading(text_in(parent.find("ruby-base")), text_in(element))
            elif tag in _DRAWN:
                boxed = element.find("text-box") is not None or tag != "frame"
                paragraph.after += (f"[text box: {t}]" if boxed else t for t in self.block(element))
            else:
                self._inline(element, paragraph, styles)
                if tag == "a" and not element.get("href", "#").startswith("#"):
                    paragraph.add_link(f"[{text_in(element)}]({element.get('href')})")
            paragraph.add((element.tail or "").replace("\n", " "), look, self._change)

    def comment(self, element: Element) -> tuple[str, str]:
        """Its author and text."""
        return element.findtext("creator", ""), " ".join(self.blocks(element))

    def _note(self, element: Element) -> str:
        author, text = self.comment(element)
        kind = element.get("note-class", "comment")
        number = element.findtext("note-citation") or len(self.notes[kind]) + 1
        mark = f"[comment {number}]" if kind == "comment" else f"[^{number}]"
        self.notes[kind].append(f"{mark}{f' by {author}' if author else ''}: {text}")
        return mark

    def _track_change(self, element: Element, paragraph: Paragraph) -> None:
        region = self._changes.get(element.get("change-id"))
        self._change = ""
        for change in () if region is None or element.tag == "change-end" else region:
            verb = {"insertion": "inserted", "deletion": "deleted"}.get(str(change.tag))
            said = f"{verb} by {change.findtext('.//creator') or 'someone'}" if verb else ""
            if element.tag == "change-start":
                self._change = said
            else:
                paragraph.add(
                    " ".join(map(text_in, change.findall("p") + change.findall("h"))), (), said
                )

    def _frame(self, frame: Element) -> Iterator[str]:
        described = " ".join(filter(None, (frame.findtext("title"), frame.findtext("desc"))))
        # Its children are alternatives, the best first.
        for child in itertools.islice(
            frame.iterchildren("text-box", "table", "object", "object-ole", "image"), 1
        ):
            name = child.get("href", "").removeprefix("./").rstrip("/")
            if child.tag == "object" and self._package and f"{name}/content.xml" in self._package:
                inner = self._package.xml(f"{name}/content.xml")
                body = inner.find("body")
                yield "\n".join(
                    [
                        "[equation]" if body is None else "[chart or object]",
                        *(self.blocks(body) if body is not None else [from_mathml(inner)]),
                    ]
                )
            elif child.tag != "image" and self._package and name in self._package:
                yield self._package.read_embedded(name)
            elif (formula := child.find("math")) is not None:
                yield from_mathml(formula)
            elif child.tag == "image" and (inline := child.findtext("binary-data")):
                yield self._source.picture("image.png", base64.b64decode(inline), described)
            elif child.tag == "image" and self._package:
                yield self._package.picture(name, described)
            else:
                yield "\n".join(self.block(child))

"""Finds whatever a zipped XML document holds that its reader did not show.

A reader handles the usual parts of its format. This module lists only the parts to ignore, so an
unusual part is shown and not lost.
"""

import re
import zipfile
from collections.abc import Iterator
from typing import Any, cast

from lxml import etree

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.office.package import SAFE, Element, Package, text_in
from gaia_agent.readers.office.symbols import SIGN_FONTS

_NO_CONTENT = re.compile(
    r"(^|/)(mimetype|\[content_types].xml|meta-inf/.*|configurations2/.*|thumbnails?[/.].*"
    r"|printersettings.*|theme/.*|itemprops\d*.xml|\w*settings.xml|layout-cache|objectreplacements/.*"
    r"|(styles\w+|numbering|fonttable|tablestyles|viewprops|presprops|app|core|custom|meta).xml"
    r"|word/styles.xml|diagrams/(layout|colors|quickstyle)\d*.xml)$"
    r"|/$|\.(rels|rdf|css|odttf|fntdata|[ot]tf|woff2?)$",
    re.S,
)
# Elements whose text is a measure, a formula's source, or an instruction to the program.
_NO_TEXT = {"posOffset", "align", "pctWidth", "pctHeight", "pctPosHOffset", "pctPosVOffset", "f"}
_NO_TEXT |= {"formatCode", "instrText", "delInstrText", "fldData", "attrName", "tableStyleId"}
_NO_TEXT |= {"style", "script", "annotation", "binary-data", "date", "meta", "rp", "separator"}
_NO_TEXT |= {"creator-initials", "sender-initials", "config-item", "page-number", "desc"}
_NO_TEXT_INSIDE = re.compile(
    r"numCache|numLit|fld|\w+-style|[\w-]+-source|head|meta|extLst|Fallback"
)
_PROPERTIES = ["title", "subject", "creator", "initial-creator", "lastModifiedBy", "description"]
_PROPERTIES += ["keywords", "keyword", "category", "created", "creation-date", "modified", "date"]
_SLIDES = "urn:oasis:names:tc:opendocument:xmlns:presentation:1.0"
_NOT_A_LETTER = re.compile(r"[\W_]+")


def leftovers(source: InputFile, shown: str) -> list[Part]:
    unshown = _Unshown(shown)
    if not zipfile.is_zipfile(source.path):
        return [Part("other text", "\n".join(unshown.lines(source.path.read_bytes(), "")))]
    parts, files = [], []
    with Package(source) as package:
        for name in package.names():
            if _NO_CONTENT.search(name.lower()):
                continue
            with package.open(name) as file:
                content = file.read()
            if re.search(r"\.(x?html?|xml|vml|opf|ncx)$", name, re.I) and not source.has(content):
                parts.append(Part(f"other text in {name}", "\n".join(unshown.lines(content, name))))
            elif content and not source.has(content):
                files.append(source.save_embedded(name, content) if source.takes_pictures else name)
        about = "; ".join(_properties(package))
    return [*parts, Part("other files inside", "\n".join(files)), Part("file properties", about)]


def _properties(package: Package) -> Iterator[str]:
    for name in filter(
        package.__contains__, ("docProps/core.xml", "docProps/custom.xml", "meta.xml")
    ):
        for item in package.xml(name).iter(*_PROPERTIES, "user-defined", "property"):
            if (text := text_in(item).strip()) and not item.get("name", "").startswith("MSIP_"):
                yield f"{item.get('name', item.tag)}: {text}"


class _Unshown:
    def __init__(self, shown: str) -> None:
        self._shown = _NOT_A_LETTER.sub("", shown.replace("<br>", ""))
        self._position = 0
        self._given: set[str] = set()

    def lines(self, xml: bytes, name: str) -> Iterator[str]:
        """The paragraphs of which some text is not shown."""
        parser = etree.XMLParser(recover=True, remove_comments=True, remove_pis=True, **SAFE)
        if not xml.strip() or (root := etree.fromstring(xml, parser)) is None:
            return
        if re.search("layout|master|styles", name, re.I):  # whose placeholders prompt the author
            slots = root.findall(".//{*}ph/../../..") + root.findall(f".//*[@{{{_SLIDES}}}class]")
            for placeholder in slots:
                placeholder.clear()
        for node in cast(list[Any], root.xpath("//text()[normalize-space()]")):
            holder = node.getparent().getparent() if node.is_tail else node.getparent()
            if _tag(holder) in _NO_TEXT or self._is_shown(node):
                continue
            path = [holder, *holder.iterancestors()]
            if not any(map(_is_no_content, path)):
                paragraph = next((e for e in path if _tag(e) in ("p", "h")), holder)
                if (line := " ".join(text_in(paragraph).split())) not in self._given:
                    self._given.add(line)
                    yield line

    def _is_shown(self, text: str) -> bool:
        letters = _NOT_A_LETTER.sub("", text)
        # Most text is shown in the file's order, so the search goes on from the last find.
        at = self._shown.find(letters, self._position)
        at = self._shown.find(letters) if at < 0 else at
        self._position = self._position if at < 0 else at
        return at >= 0


def _tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _is_no_content(element: Element) -> bool:
    if _tag(element) == "r":  # shown as the signs that its font draws
        fonts = element.iterfind("{*}rPr/{*}rFonts")
        return any(name in SIGN_FONTS for font in fonts for name in font.values())
    return bool(_NO_TEXT_INSIDE.fullmatch(_tag(element)))

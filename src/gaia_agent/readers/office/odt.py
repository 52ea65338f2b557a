"""OpenDocument text and slides."""

import re

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import MB, InputFile, Parsed
from gaia_agent.readers.office.opendocument import OpenDocument, content_of
from gaia_agent.readers.office.package import Element, parse_xml, plain_names
from gaia_agent.readers.office.slides.order import Shape, in_reading_order
from gaia_agent.readers.tables import DocumentTables

_SIDES = ("x", "y", "width", "height")
_MILLIMETRES = {"cm": 10, "in": 25.4, "pt": 25.4 / 72}


def read(source: InputFile) -> Parsed:
    with content_of(source) as (content, package):
        xml = content.read(int(source.settings.text_mb * MB) + 1)
        source.check_text_size(len(xml))
        root = plain_names(parse_xml(xml))
        document = OpenDocument(source, package, root)
        if pages := root.findall("body/*/page"):
            slides = [_slide(document, source.tables, n, p) for n, p in enumerate(pages, 1)]
            return Parsed(slides, unit="slide")
        texts = (text for body in root.iterfind("body") for text in document.blocks(body))
        body = "\n\n".join(texts) or "(The document's body has no text.)"
        margins = [
            Part(str(margin.tag).replace("-", ", "), "\n".join(document.blocks(margin)))
            for page in document.masters
            for margin in page
            if str(margin.tag).startswith(("header", "footer"))
        ]
        notes = [Part(f"{kind}s", "\n".join(lines)) for kind, lines in document.notes.items()]
    return Parsed([part for part in [Part("", body), *notes, *dict.fromkeys(margins)] if part.text])


def _millimetres(length: str) -> float:
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?)(\w\w)", length)
    return float(found[1]) * _MILLIMETRES.get(found[2], 1) if found else 0


def _slide(document: OpenDocument, tables: DocumentTables, number: int, page: Element) -> Part:
    tables.place = f"slide {number}"
    texts, placed = [], []
    for shape in page:
        text = "\n".join(filter(None, document.block(shape)))
        if shape.get("y") and shape.get("class") != "title":
            left, top, width, height = (_millimetres(shape.get(side, "")) for side in _SIDES)
            placed.append(Shape(left, top, width, height, text))
        elif text:
            texts.append(text)
    texts += in_reading_order(placed, tables)
    for master in document.masters:
        if master.get("name") == page.get("master-page-name"):
            fixed = (shape for shape in master if not shape.get("class"))  # no placeholders
            texts += (
                f"On the master: {t}"
                for s in fixed
                for t in document.block(s)
                if t[:8] not in "[picture"
            )
    for notes in page.iterfind("notes"):
        texts += (f"Speaker notes: {text}" for text in document.blocks(notes))
    for author, text in map(document.comment, page.iterfind("annotation")):
        texts.append(f"Comment by {author or 'someone'}: {text}")
    return Part(f"slide {number}", "\n".join(texts) or "(No text.)")

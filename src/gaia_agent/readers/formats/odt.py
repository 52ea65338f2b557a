"""OpenDocument text and slides."""

from gaia_agent.document import Part
from gaia_agent.readers.office.opendocument import OpenDocument, opened
from gaia_agent.readers.office.package import Element
from gaia_agent.readers.source import Parsed, Source


def read(source: Source) -> Parsed:
    with opened(source) as document:
        if pages := document.root.findall("body/*/page"):
            return Parsed([_slide(document, n, p) for n, p in enumerate(pages, 1)], unit="slide")
        texts = (text for body in document.root.iterfind("body") for text in document.blocks(body))
        body = "\n\n".join(texts) or "(The document's body has no text.)"
        margins = [
            Part(str(margin.tag).replace("-", ", "), "\n".join(document.blocks(margin)))
            for page in document.masters
            for margin in page
            if str(margin.tag).startswith(("header", "footer"))
        ]
        notes = [Part(f"{kind}s", "\n".join(lines)) for kind, lines in document.notes.items()]
    return Parsed([part for part in [Part("", body), *notes, *dict.fromkeys(margins)] if part.text])


def _slide(document: OpenDocument, number: int, page: Element) -> Part:
    texts = list(document.blocks(page))
    for notes in page.iterfind("notes"):
        texts += (f"Speaker notes: {text}" for text in document.blocks(notes))
    for author, text in map(document.comment, page.iterfind("annotation")):
        texts.append(f"Comment by {author or 'someone'}: {text}")
    return Part(f"slide {number}", "\n".join(texts) or "(No text.)")

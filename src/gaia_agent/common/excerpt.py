"""What a tool result shows of a document. Quotes are looked up here, and get their place here."""

from dataclasses import dataclass

from gaia_agent.answer import EvidenceKind


@dataclass(frozen=True)
class Excerpt:
    """One unbroken stretch of one part of a document, in the document's own words.

    `text` holds no label, note or advice of ours. By `kind` it is:
    `quoted`: the document's text;
    `observed`: OCR, speech or a model's description, or empty for a picture that was shown;
    `absent`: the words that a complete search did not find.
    """

    text: str
    file: str = ""  # its name in the workspace
    url: str = ""  # where it came from, if from the web
    place: str = ""  # such as `page 54`, `slide 2`, `sheet Plan` or `12:40`
    page: int | None = None  # the file's own page or slide, from 1
    printed_page: str = ""  # the number that is printed on that page
    header: str = ""  # a sheet's `Part.header`, by which a quote of whole rows gets its cell
    kind: EvidenceKind = "quoted"
    digest: str = ""  # the SHA-256 of `file` when it was read, which the toolbox fills in

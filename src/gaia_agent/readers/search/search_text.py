"""One file's text for searching, and the form in which it is cached."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gaia_agent.common.document import Document, Heading, Part


@dataclass(frozen=True)
class SearchText:
    """A PDF's pages are plain text here. Any other file's parts are as `read` shows them."""

    document: Document
    pending: Sequence[int] = ()  # pages with words that only their layout or OCR can give
    names_files: bool = False  # it names pictures, which are saved only when the file is opened
    is_complete: bool = True  # False if some of the file could not be read
    may_be_cached: bool = False

    def to_bytes(self) -> bytes:
        document = vars(self.document) | {
            "parts": [vars(part) for part in self.document.parts],
            "sources": [vars(part) for part in self.document.sources],
        }
        return json.dumps(vars(self) | {"document": document}).encode()

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> Self:
        fields = json.loads(content)
        saved = fields.pop("document")
        saved["parts"] = [Part(**part) for part in saved["parts"]]
        saved["sources"] = [Part(**part) for part in saved["sources"]]
        saved["outline"] = [Heading(*heading) for heading in saved["outline"]]
        return cls(Document(**saved | {"name": name}), **fields)

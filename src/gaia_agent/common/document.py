"""Text in addressable parts: what every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """`place` is how a person would cite it, such as `page 3` or `slide 2`; empty for the whole.

    `header` is the line of the text that names a sheet's columns, shown again with later rows.
    An `aside`, such as a page's menus, follows the main text; a first view only lists it.
    `summary` is the first view of a big sheet when it is read alone.
    """

    place: str
    text: str
    header: str = ""
    aside: bool = False
    summary: str = ""

    @property
    def labelled(self) -> str:
        return f"[{self.place}]\n{self.text}" if self.place else self.text


@dataclass(frozen=True)
class Document:
    """`notes` are remarks about the text, such as which archive capture it is.

    `overview` is the better first view of a long text, such as a big sheet's first and last rows.
    `unit` is `page` or `slide` when the parts are the document's own, numbered from 1.
    `sources` hold the markup behind the text, for a search that the text does not answer.
    """

    name: str
    kind: str
    parts: Sequence[Part]
    notes: Sequence[str] = ()
    overview: str = ""
    unit: str = ""
    sources: Sequence[Part] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(part.labelled for part in self.parts)

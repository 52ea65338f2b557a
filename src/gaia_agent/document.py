"""Text in addressable parts: what every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """`place` is how a person would cite it, such as `page 3` or `slide 2`; empty for the whole."""

    place: str
    text: str


@dataclass(frozen=True)
class Document:
    """`notes` are remarks about the text, such as which archive capture it is."""

    name: str
    kind: str
    parts: Sequence[Part]
    notes: Sequence[str] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(
            f"[{part.place}]\n{part.text}" if part.place else part.text for part in self.parts
        )

"""Text in addressable parts: what every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gaia_agent.common.excerpt import Excerpt


class PageFigure(NamedTuple):
    """A picture or chart on a page that is read by OCR."""

    mark: str  # which stands for it in the text
    region: Sequence[float]  # left, top, right and bottom, as shares of the page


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
    file: str = ""  # its own file, where several are shown together
    page: int | None = None  # the file's own page or slide, from 1
    printed: str = ""  # the number that is printed on that page, if it is another
    observed: bool = False  # the text was read from a picture or heard
    table_from: int | None = None  # if this page continues a table, the page where it began
    columns: Sequence[str] = ()  # the column names, if the part is one table

    @property
    def label(self) -> str:
        """Such as `report.pdf, page 7, printed as 5, OCR`."""
        printed = f"printed as {self.printed}" if self.printed else ""
        ocr = "OCR" if self.observed and self.page else ""
        return ", ".join(filter(None, (self.file, self.place, printed, ocr)))

    @property
    def labelled(self) -> str:
        return f"[{self.label}]\n{self.text}" if self.label else self.text

    def excerpt(self, file: str, url: str = "") -> "Excerpt":
        """Its text as evidence. `file` is used unless the part names its own."""
        from gaia_agent.common.excerpt import Excerpt  # it needs pydantic, and workers do not

        return Excerpt(
            self.text,
            file=self.file or file,
            url=url,
            place=self.place,
            page=self.page,
            printed_page=self.printed,
            header=self.header,
            kind="observed" if self.observed else "quoted",
        )


class Heading(NamedTuple):
    """An entry of a document's outline. The top level is 0."""

    level: int
    title: str
    page: int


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
    outline: Sequence[Heading] = ()

    @property
    def text(self) -> str:
        return "\n\n".join(part.labelled for part in self.parts)


class View(NamedTuple):
    """A text for the model. `shown` has each unbroken stretch of a document that is in it."""

    text: str
    shown: Sequence[Part] = ()

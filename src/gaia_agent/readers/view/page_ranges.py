"""Reads the `page` argument: one page, ranges, or the numbers that are printed on pages."""

import re

from gaia_agent.common.document import Document
from gaia_agent.errors import ToolError
from gaia_agent.readers.search.page_numbers import describe_numbering, pages_printed_as
from gaia_agent.readers.view.pages import check_page, count_pages

_RANGE = re.compile(r"(\d{1,9})(-(\d{0,9}))?")
_FORMS = 'Give page as 7, 7-9, 7,12 or "printed 5".'
_LONGEST = 400


def view_number(page: str | None, name: str) -> int | None:
    """For a source with no pages of its own, where `page` counts the views of a long text."""
    if page is None:
        return None
    if not re.fullmatch(r"-?\d{1,9}", page):
        raise ToolError(f"{name} has no pages of its own, so page takes one number, such as 2.")
    if int(page) < 1:
        raise ToolError("Pages are numbered from 1.")
    return int(page)


def page_numbers(page: str, document: Document) -> list[int]:
    """The file's own pages, in order. A range may end past the last page, or be open, as `7-`."""
    words = re.sub(r" ?(?:[-–—]|\.\.|\bto\b) ?", "-", " ".join(page[:_LONGEST].split()))
    is_printed = words.lower().startswith("printed")
    words = re.sub(r"(?i)^(printed(?: as)?)? ?((?:pages?|slides?|pp?\.) ?)?", "", words)
    numbers: set[int] = set()
    for item in (item.strip() for item in words.split(",")):
        own = None if is_printed else _RANGE.fullmatch(item)
        numbers.update(_own_pages(own, document) if own else _printed_pages(item, document))
    return sorted(numbers)


def _own_pages(found: re.Match[str], document: Document) -> range:
    first, count = int(found[1]), count_pages(document)
    if first < 1:
        raise ToolError("Pages are numbered from 1.")
    if first > len(document.parts):
        check_page(document.name, first, count, document.unit)
    if not found[2]:
        return range(first, first + 1)
    last = int(found[3] or len(document.parts))
    if last < first:
        raise ToolError(f"The range {found[0]} runs backwards. {_FORMS}")
    return range(first, max(min(last, count), first) + 1)


def _printed_pages(item: str, document: Document) -> list[int]:
    if item and (pages := pages_printed_as(document.parts, item)):
        return pages
    for dash in re.finditer("-", item):
        start, end = item[: dash.start()], item[dash.end() :]
        firsts = pages_printed_as(document.parts, start) if start else []
        lasts = pages_printed_as(document.parts, end) if end else []
        if firsts and (later := [last for last in lasts if last >= firsts[0]]):
            return list(range(firsts[0], later[0] + 1))
    missing = f"No {document.unit} of {document.name} is printed as {item!r}."
    raise ToolError(" ".join(filter(None, [missing, describe_numbering(document.parts), _FORMS])))

"""Where a quote lies in its excerpt: the page, a sheet's cells, or a recording's time."""

import re
from typing import Any

from gaia_agent.common.excerpt import Excerpt

_COLUMNS = re.compile(r"^\| row((?: \| [A-Z]{1,3})+) \|$", re.MULTILINE)
_ROW = re.compile(r"\| (\d+) (?=\|)")
_COMMENT = re.compile(r"Comment on ([A-Z]+\d+)")
_EDGE = re.compile(r"(?<!\\)\|")
_CLOCK = r"\d{1,4}(?::\d\d){1,2}"
_TIME_STAMP = re.compile(rf"^\[({_CLOCK})[\] ,]", re.MULTILINE)


def place_of(excerpt: Excerpt, text: str, start: int, end: int) -> dict[str, Any]:
    """The fields of `Evidence` that place `text[start:end]`. `text` is the excerpt's."""
    place = excerpt.place
    if place.startswith("sheet "):
        return _in_sheet(excerpt, text, start, end)
    if text.startswith("(File properties.", text.rfind("\n", 0, start) + 1):
        return {"place": "file properties"}  # which a PDF's reader gives with its first page
    if excerpt.page is not None:
        is_renumbered = excerpt.printed_page not in ("", str(excerpt.page))
        printed = f" (printed {excerpt.printed_page})" if is_renumbered else ""
        return {"place": place + printed, "page": excerpt.page}
    line_end = text.find("\n", start)
    stamps = _TIME_STAMP.findall(text, 0, line_end if line_end >= 0 else len(text))
    time = stamps[-1] if stamps else place
    if re.fullmatch(_CLOCK, time):
        return {"place": time, "seconds": _seconds(time)}
    return {"place": place or None}


def _seconds(clock: str) -> int:
    return sum(int(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))


def _in_sheet(excerpt: Excerpt, text: str, start: int, end: int) -> dict[str, Any]:
    sheet = excerpt.place.removeprefix("sheet ").removesuffix(" (hidden)")
    first, last = (_cell(excerpt.header, text, at) for at in (start, end - 1))
    if not first:
        return {"place": f"sheet {sheet}", "sheet": sheet}
    cells = first if last in (first, None) else f"{first}:{last}"
    name = sheet if re.fullmatch(r"\w+", sheet) else "'{}'".format(sheet.replace("'", "''"))
    return {"place": f"{name}!{cells}", "sheet": sheet, "cells": cells}


def _cell(header: str, text: str, at: int) -> str | None:
    line = text.rfind("\n", 0, at) + 1
    if comment := _COMMENT.match(text, line):
        return comment[1]
    row = _ROW.match(text, line)
    headers = _COLUMNS.findall(text, 0, line) or _COLUMNS.findall(header)
    if not row or not headers:
        return None
    letters: list[str] = headers[-1].split(" | ")[1:]
    index = len(_EDGE.findall(text, row.end(), max(at, row.end() + 1))) - 1
    return letters[min(index, len(letters) - 1)] + row[1]

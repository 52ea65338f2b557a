"""Writes CSV in which no spreadsheet finds a formula, whichever separator it splits on."""

import csv
import io
import re
from collections.abc import Iterable

_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_NUMBER = r"-[0-9]+(?:\.[0-9]+)?"
# A spreadsheet that splits on another separator ignores our quotes, so a cell can begin inside
# one of ours: after that separator, or after a line break. It may trim spaces and quotes.
_FORMULA_START = re.compile(rf'(?:^|[;|\t\r\n])(?:[^\S\t\r\n]|")*(?={_SIGN})')
# These separators are common in prose, so what can do no harm stays as it is: a plain negative
# number, as in `3, -5`, and a sign that stands alone, as in `x = 5`.
_FORMULA_START_IN_PROSE = re.compile(
    rf'([ ,:])(?:(?!\1)[\s"])*(?={_SIGN})(?!{_NUMBER}[.,?!)]?(?:\1|\Z)|{_SIGN}\1)'
)


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """With a byte-order mark, by which Excel knows UTF-8."""
    csv.writer(text := io.StringIO()).writerows(map(escape_cell, cells) for cells in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def escape_cell(value: object) -> str:
    """Puts an apostrophe wherever a formula could start, which makes it text."""
    text = "" if value is None else str(value).replace("\0", "")
    if re.fullmatch(_NUMBER, text):
        return text
    text = _FORMULA_START.sub(r"\g<0>'", text)
    return _FORMULA_START_IN_PROSE.sub(r"\g<0>'", text)

"""Decides, column by column, whether cells are numbers and which sign is the decimal one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

GAP = "\0"  # between the cells of a chunk
_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
MISSING = frozenset(["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "\\N", *_ERRORS])
CURRENCIES = "$€£¥₹₩₽₺₪₫₱₦฿￥"
PLACEHOLDERS = frozenset(["-", "–", "—", "--", ".", "..", "...", "…"])  # printed for "no value"

_SPACES = " '’\xa0\u202f\u2009"
_PLAIN = {"−": "-", **{chr(ord(sign) + 0xFEE0): sign for sign in "0123456789.,-+"}}  # full width
# Cells that differ only in their nonzero digits have one shape, so a long column has few.
_SHAPE = str.maketrans({**_PLAIN, **dict.fromkeys("123456789１２３４５６７８９", "9")})
_TO_PLAIN = {
    ".": str.maketrans(_PLAIN | dict.fromkeys(f"{_SPACES},，", "")),
    ",": str.maketrans(_PLAIN | dict.fromkeys(f"{_SPACES}.．", "") | dict.fromkeys(",，", ".")),
}


def _number(point: str, group: str) -> re.Pattern[str]:
    whole = rf"0|9\d*|9\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+"
    if point == ".":
        whole += r"|9\d?(?:,\d\d)+,\d{3}"  # Indian grouping
        fraction, bare_point = rf"(?:{whole})?\.\d+", r"\."  # as in `.5` and `5.`
    else:
        fraction, bare_point = rf"(?:{whole}),\d+", ""
    # `2310009E13` is a code: an exponent needs a sign, or a fraction before it.
    forms = (
        rf"(?:{whole})(?:[eE][-+]\d+|{bare_point})?|{fraction}(?:[eE][-+]?\d+)?|[iI]nf(?:inity)?"
    )
    return re.compile(f"[-+]?(?:{forms})", re.A)


_WITH_POINT, _WITH_COMMA = _number(".", ","), _number(",", ".")
# Leading zeros, a telephone number, an IP address, or more digits than an integer holds.
_CODE = re.compile(r"-?0\d+|\+\d[\d ]{7,}|\d{1,3}(\.\d{1,3}){3}|-?\d{19,}")
_INTEGER = re.compile(r"[-+]?\d{1,18}")
_LONG = re.compile(r"[-+]?(\d{16,308})(?:\.\d*)?")  # a float holds every integer of 15 digits
_VERSION = re.compile(r"\d{1,9}\.\d{1,2}")
_DATE_OR_AMOUNT = re.compile(rf"[(<>~{CURRENCIES} -]*\d[\d.,:/ T-]*[%{CURRENCIES})]*")
_PAIR = re.compile(r"(?<![^\0])([1-9]\d?),([1-9]\d?)(?![^\0])")


def is_number(cell: str) -> bool:
    shape = cell.translate(_SHAPE)
    return bool(_WITH_POINT.fullmatch(shape) or _WITH_COMMA.fullmatch(shape))


def is_value(cell: str) -> bool:
    """Whether it is a number, amount, date, time or truth value, and so unlikely to be a name."""
    return is_number(cell) or bool(_DATE_OR_AMOUNT.fullmatch(cell)) or cell in ("TRUE", "FALSE")


def currencies_in(chunks: list[str]) -> list[str]:
    return [sign for sign in CURRENCIES if any(sign in chunk for chunk in chunks)]


def shorten(text: str, length: int) -> str:
    """The start of a text for a note, cut after a word if it has several."""
    if len(text) <= length:
        return text
    return f"{text[: length + 1].rpartition(' ')[0] or text[:length]} …"


def _is_sorted(values: list[Any]) -> bool:
    return values in (sorted(values), sorted(values, reverse=True))


@dataclass
class Column:
    """Cells as written, joined into a string for each batch of rows, which keeps them small."""

    chunks: list[str] = field(default_factory=list)
    name: str = ""
    decimal: str = ""  # empty unless its numbers can be read
    numeric: bool = False  # whether every cell is a number or missing
    note: str = ""  # `{}` stands for the names of the columns that share it
    first_word: str = ""  # the first of the few cells that keep it from being numeric
    has_points: bool = False  # known from a workbook, which stores its numbers as numbers
    written: list[str] = field(default_factory=list)  # the chunks before amounts were made bare

    @property
    def is_empty(self) -> bool:
        return not any(chunk.strip(GAP) for chunk in self.chunks)

    def note_words(self, words: Iterable[str]) -> None:
        """Notes the cells that keep a column of numbers from loading as such."""
        if found := list(dict.fromkeys(words))[:3]:
            examples = ", ".join(repr(shorten(cell, 30)) for cell in found)
            self.note = f"Loaded as text, since not all are numbers ({examples}): {{}}."
            self.first_word = found[0]

    def cells(self) -> Iterator[str]:
        return (cell for chunk in self.chunks for cell in chunk.split(GAP))

    def shown(self, batch: int) -> list[str]:
        """The cells as written, except that decimal commas become points."""
        cells = (self.written or self.chunks)[batch].split(GAP)
        if self.decimal != ",":
            return cells
        if self.numeric and not self.written:
            return self.plain(batch)
        return [cell.translate(_TO_PLAIN[","]) if is_number(cell) else cell for cell in cells]

    def plain(self, batch: int) -> list[str]:
        """A numeric column's cells, as `float` reads them."""
        return self.chunks[batch].translate(_TO_PLAIN[self.decimal]).split(GAP)


def decide_forms(columns: Sequence[Column], separator: str, decimal: str | None = None) -> None:
    """Sets each column's decimal sign from its cells, or else from `decimal` or other columns."""
    for column in columns:
        column.decimal, column.numeric = (".", True) if column.is_empty else ("", False)
        column.note = column.first_word = ""
    profiles = [p for p in map(_Shapes, columns) if p.numbers]
    signs = [profile.own_decimal(separator) for profile in profiles]
    marked = {sign for sign, p in zip(signs, profiles, strict=True) if sign and p.marks}
    for profile, sign in zip(profiles, signs, strict=True):
        if not decimal and profile.may_be_versions():
            profile.keep_as_versions()
            continue
        given = decimal if decimal in profile.fits else None
        profile.settle(sign or given or profile.likely_decimal(separator, marked))


class _Shapes:
    """The digit patterns of a column.

    `numbers` is empty if most cells are words or any is a code.
    """

    def __init__(self, column: Column) -> None:
        self._column = column
        self.numbers: set[str] = set()
        self._words: set[str] = set()
        self._count(column.chunks)
        forms = {".": _WITH_POINT} if column.has_points else {".": _WITH_POINT, ",": _WITH_COMMA}
        self.fits = [sign for sign, form in forms.items() if all(map(form.fullmatch, self.numbers))]
        self.marks = set("".join(self.numbers)) & {".", ","}

    def _count(self, chunks: Iterable[str]) -> None:
        lead = 0  # count of numbers minus count of words
        for chunk in chunks:
            shapes = Counter(chunk.translate(_SHAPE).split(GAP))
            for shape, count in shapes.items():
                if shape in self.numbers:
                    lead += count
                elif _CODE.fullmatch(shape):
                    self.numbers.clear()
                    return
                elif _WITH_POINT.fullmatch(shape) or _WITH_COMMA.fullmatch(shape):
                    self.numbers.add(shape)
                    lead += count
                elif shape:
                    self._words.add(shape)
                    if shape not in MISSING:
                        lead -= count
            if lead < 0:
                self.numbers.clear()
                return

    def own_decimal(self, separator: str) -> str:
        if not self.marks:
            return "."
        if self.fits == [","] and self._may_be_lists(separator):
            return ""
        return self.fits[0] if len(self.fits) == 1 else ""

    def _may_be_lists(self, separator: str) -> bool:
        """`1,3` may be the answers 1 and 3."""
        if any(re.fullmatch(r"\d+(, ?\d+)+", word) for word in self._words):
            return True
        if not all(re.fullmatch(r"9\d?(,9\d?)?", shape) for shape in self.numbers):
            return False
        places = {len(shape.partition(",")[2]) for shape in self.numbers}
        if places == {2} or (separator == ";" and places == {1}):
            return False
        pairs = {pair for chunk in self._column.chunks for pair in _PAIR.findall(chunk)}
        if separator == ";" and {b for _, b in pairs} <= {"5", "25", "50", "75"}:
            return False
        return separator == "," or all(int(a) < int(b) for a, b in pairs)

    def may_be_versions(self) -> bool:
        """Whether `1.10` is not `1.1`: by the column's name, its order, or having both."""
        if not all(re.fullmatch(r"\d+(\.(0|9\d?))?", shape) for shape in self.numbers):
            return False
        if self._column.has_points or currencies_in(self._column.written):
            return False
        if not any(shape.endswith(".90") for shape in self.numbers):
            return False
        if re.search(r"(?i)\b(version|release)s?\b", self._column.name.replace("_", " ")):
            return True
        if not any(shape.endswith(".9") for shape in self.numbers):
            return False
        cells = list(dict.fromkeys(c for c in self._column.cells() if _VERSION.fullmatch(c)))
        present = set(cells)
        if any(cell.endswith((".10", ".20")) and cell[:-1] in present for cell in cells):
            return True
        as_versions = [tuple(map(int, cell.split("."))) for cell in cells]
        is_early = all(minor < 25 for _, minor in as_versions)
        return is_early and _is_sorted(as_versions) and not _is_sorted(list(map(float, cells)))

    def keep_as_versions(self) -> None:
        self._column.note = (
            'Loaded as text, since 1.10 may not be 1.1 in: {}. For numbers, pass decimal=".".'
        )

    def likely_decimal(self, separator: str, in_file: set[str]) -> str:
        """For cells such as `1.234` or `1,234`, where the mark could be either."""
        if len(self.fits) != 2 or len(self.marks) != 1:
            return ""
        (mark,) = self.marks
        # Few prices have three decimals, so `€1.200` is as likely to be 1200.
        is_doubtful_price = mark == "." and not in_file and currencies_in(self._column.written)
        may_group = is_doubtful_price or "," in in_file or (separator == ";" and not in_file)
        if mark == "." and not may_group:
            return "."
        # Beside integers, `.000` marks thousands.
        bare = any(mark not in shape for shape in self.numbers)
        if bare and any(mark in shape and shape.endswith("0") for shape in self.numbers):
            return "," if mark == "." else "."
        return "." if separator == "," and not may_group else ""

    def settle(self, sign: str) -> None:
        column, words = self._column, self._words - MISSING
        column.decimal, column.numeric = sign, bool(sign) and not words
        if not sign:
            column.note = (
                "Kept as written, and loaded as text: {}. The commas or points could be decimal "
                'signs, group thousands or separate values; pass decimal="." or "," if you know.'
            )
        elif words:
            column.note_words(c for c in column.cells() if c.translate(_SHAPE) in words)
        elif self._would_be_rounded(sign):
            column.numeric = False
            column.note = "Loaded as text, since a float would round their longest numbers: {}."
        elif self._words:
            column.note = f"{', '.join(sorted(self._words))} is loaded as missing in: {{}}."
        elif sign == "." and re.search(f"[,{_SPACES}]", "".join(self.numbers)):
            column.note = "Loaded as numbers, without the thousands separators: {}."

    def _would_be_rounded(self, sign: str) -> bool:
        """Whether it would load as floats, although they cannot hold one of its whole parts."""
        shapes = [shape.translate(_TO_PLAIN[sign]) for shape in self.numbers]
        if all(map(_INTEGER.fullmatch, shapes)) or not any(map(_LONG.fullmatch, shapes)):
            return False
        plain = (cell.translate(_TO_PLAIN[sign]) for cell in self._column.cells())
        return any(int(long[1]) != float(long[1]) for long in map(_LONG.fullmatch, plain) if long)

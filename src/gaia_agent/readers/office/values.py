"""A cell's number as text: dates in ISO form, and what a format adds in brackets."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from gaia_agent.tabular.workbooks import duration_text, number_text

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^][]*]'
_DATE_PART = re.compile(rf"{_LITERAL}|(y+|m+|d+)", re.I)
_STRFTIME = {
    "d": "%d",
    "dd": "%d",
    "ddd": "%a",
    "dddd": "%A",
    "m": "%m",
    "mm": "%m",
    "mmm": "%b",
    "mmmm": "%B",
    "y": "%y",
    "yy": "%y",
}
_DIGITS = re.compile(r"[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+")


@lru_cache(maxsize=1024)
def formatter(
    code: str, *, from_1904: bool = False, bare_dates: bool = False
) -> Callable[[float], str]:
    """With `bare_dates`, a date never has its displayed text added."""
    bare = re.sub(_LITERAL, "", code).lower()
    if re.search(r"\[(h+|m+|s+)]", code, re.I):
        return duration_text
    if "general" in bare or bare in ("", "@"):
        return number_text
    if re.search("[ymdhs]", bare):
        partial = "" if bare_dates else _partial_date_format(code)
        return lambda number: _date_or_time(number, bare, from_1904, partial)
    sections = re.findall(rf"(?:^|;)((?:{_LITERAL}|[^;])*)", code)
    if re.search(r"e[+-]|/", bare) or re.search(r"\[[<>=]", code):
        return number_text  # the format itself is listed below the sheet
    return lambda number: _with_format(number, sections)


def iso(moment: datetime) -> str:
    text = moment.isoformat(" ", "milliseconds" if moment.microsecond else "seconds")
    return text.removesuffix(" 00:00:00")


def _partial_date_format(code: str) -> str:
    """The format, if it leaves out the year, month or day, so that it reads unlike the date."""
    section = code.partition(";")[0]
    parts = {part.lower() for part in _DATE_PART.findall(section) if part}
    is_whole = parts & {"d", "dd"} and {"y", "m"} <= {part[0] for part in parts}
    has_names = any(part.startswith(("mmm", "ddd")) for part in parts)
    # The names of months and days are known in English only, whose locale codes end in 09.
    is_foreign = re.search(r"\[\$-(?!en|[0-9A-F]{1,6}09])", section)
    has_other_parts = re.search("[a-z]", re.sub(f"{_LITERAL}|[ymd]", "", section.lower()))
    return "" if is_whole or has_other_parts or (has_names and is_foreign) else section


def _shown_date(moment: datetime, section: str) -> str:
    def write(found: re.Match[str]) -> str:
        if not found[1]:
            return _literal(found[0])
        part = found[1].lower()
        text = moment.strftime(_STRFTIME.get(part[:4], "%Y"))
        if part == "mmmmm":
            return text[0]
        return text.lstrip("0") if part in ("d", "m") else text

    return _DATE_PART.sub(write, section).strip()


def _date_or_time(number: float, bare: str, from_1904: bool, partial: str) -> str:
    if not 0 <= number < 2_957_000:
        return number_text(number)
    has_no_day = number < 1 and not from_1904  # the 1900 date system starts at 1
    if has_no_day or (not re.search("[yd]|mmm", bare) and number < 366):  # a time, or a sum of them
        return ("0" if number < 10 / 24 else "") + duration_text(number)
    # Excel's 1900 date system wrongly counts 29 February 1900.
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if number < 60 else 30)
    moment = epoch + timedelta(milliseconds=round(number * 86_400_000))
    return f"{iso(moment)} ({_shown_date(moment, partial)})" if partial else iso(moment)


def _with_format(number: float, sections: list[str]) -> str:
    value = number_text(number)
    own = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    if not abs(number) < 1e15:
        return value
    sign = "-" if number < 0 and not own else ""
    shown = sign + _shown(Decimal(value).copy_abs(), sections[own])
    return add_displayed_text(value, shown or "shown blank")


def add_displayed_text(value: str, shown: str) -> str:
    """Adds the displayed text in brackets, unless it differs only in digit groups and zeros."""
    bare = re.sub(r"^\((.*)\)$", r"-\1", shown.replace(",", ""))
    same = (bare.rstrip("0").rstrip(".") if "." in bare else bare) == value
    return value if same or not shown else f"{value} ({shown})"


@lru_cache(maxsize=1024)
def _layout(section: str) -> tuple[str, str, str, int]:
    """The text before the digits, their pattern, the text after them, and the power of ten."""
    masked = re.sub(_LITERAL, lambda found: "\0" * len(found[0]), section)
    digits = list(_DIGITS.finditer(masked))
    if len(digits) != 1:
        return "" if digits else _literal(section), "", "", 0
    pattern = digits[0][0]
    power = 2 * masked.count("%") - 3 * (len(pattern) - len(pattern.rstrip(",")))
    before, after = section[: digits[0].start()], section[digits[0].end() :]
    return _literal(before), pattern.rstrip(","), _literal(after), power


def _shown(number: Decimal, section: str) -> str:
    before, pattern, after, power = _layout(section)
    if not pattern:
        return before.strip()
    whole, _, fraction = pattern.partition(".")
    step = Decimal(1).scaleb(-len(fraction))
    digits = Context(prec=len(fraction) + abs(power) + 20)
    rounded = number.scaleb(power).quantize(step, ROUND_HALF_UP, digits)
    left, _, right = format(rounded, ",f" if "," in whole else "f").partition(".")
    right = right.rstrip("0").ljust(fraction.count("0"), "0")
    if not rounded and "0" not in pattern:  # as in `"-"??`, with which accounts show a zero
        return f"{before}{after}".strip()
    return f"{before}{left.zfill(whole.count('0'))}{'.' if right else ''}{right}{after}".strip()


def _literal(text: str) -> str:
    def unquote(found: re.Match[str]) -> str:
        token = found[0]
        if token.startswith("[$"):
            return token[2:-1].partition("-")[0]
        return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")

    return re.sub(_LITERAL, unquote, text)

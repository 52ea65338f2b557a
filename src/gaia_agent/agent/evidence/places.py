"""Where in its source a quote lies, going by the labels that the readers put in the text."""

import re

_LABEL = re.compile(
    r"^\[(?=[^\]\n]*\](?!\())"
    r"(?:(?P<place>(?:page|slide) \d+|\d+(?::\d\d)+)(?:[ ,][^\]\n]*)?"
    r"|sheet (?P<sheet>[^\]\n]+?)(?: \(hidden\))?"
    r"(?:(?:, (?:continued|cell |row |line )| > )[^\]\n]*)?)\]",
    re.MULTILINE,
)
_COLUMNS = re.compile(r"^\| row((?: \| [A-Z]{1,3})+) \|$", re.MULTILINE)
_ROW = re.compile(r"(?:\[[^\]\n]*\] )?\| (\d+) (?=\|)")
_COMMENT = re.compile(r"(?:\[[^\]\n]*\] )?Comment on ([A-Z]+\d+)")
_EDGE = re.compile(r"(?<!\\)\|")


def place_of(text: str, start: int, end: int) -> str | None:
    """Such as `page 3`, `12:40`, `Plan!B2` or `Plan!A2:C2`."""
    if not (label := _label(text, start)):
        return None
    if not (sheet := label["sheet"]):
        return label["place"]
    quote = text[start:end]
    first = _cell(text, end - len(quote.lstrip("| ")))
    last = _cell(text, start + len(quote.rstrip("| ")) - 1)
    if not first:
        return f"sheet {sheet}"
    name = sheet if re.fullmatch(r"\w+", sheet) else "'{}'".format(sheet.replace("'", "''"))
    return f"{name}!{first}" if last in (first, None) else f"{name}!{first}:{last}"


def is_scanned(text: str, start: int) -> bool:
    label = _label(text, start)
    return bool(label and label["place"] and ", OCR" in label[0])


def _label(text: str, at: int) -> re.Match[str] | None:
    line_end = text.find("\n", at)
    return _last(_LABEL, text, len(text) if line_end < 0 else line_end)


def _cell(text: str, at: int) -> str | None:
    line = text.rfind("\n", 0, at) + 1
    if comment := _COMMENT.match(text, line):
        return comment[1]
    if not (row := _ROW.match(text, line)) or not (header := _last(_COLUMNS, text, line)):
        return None
    letters = header[1].split(" | ")[1:]
    index = len(_EDGE.findall(text, row.end(), max(at, row.end() + 1))) - 1
    return letters[min(index, len(letters) - 1)] + row[1]


def _last(pattern: re.Pattern[str], text: str, end: int) -> re.Match[str] | None:
    return max(pattern.finditer(text, 0, end), key=re.Match.start, default=None)

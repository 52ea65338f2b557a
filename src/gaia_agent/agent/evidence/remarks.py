"""Takes the readers' own remarks out of a document's text, since they are not its words."""

import re

from gaia_agent.readers.tables import LOAD_LINE_START

_REMARK = re.compile(
    rf"{re.escape(LOAD_LINE_START)}.*"
    r"|^\((?:This (?:page|table's|is an XFA)|Plain text only|Unread|Not read:).*\)$"
    r"|^\((?:OCR found.*|.*; use look\.)\)$"
    r"|\[(?:picture|vector drawing|icon |table continued from page )[^\[\]\n]{0,300}\]"
    r"|\[(?:words drawn as shapes|line numbers \d{1,9} to \d{1,9} in the margin)\]"
    r"|\[\d{1,9} more line\(s\) could not be made out\]"
    r"|\{[^{}\n]{0,500}look page=\d+, region=[^{}\n]{0,60}\}",
    re.MULTILINE,
)


def without_remarks(text: str) -> str:
    return _REMARK.sub("", text)

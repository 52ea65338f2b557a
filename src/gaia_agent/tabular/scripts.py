"""Marks raised and lowered text, so that 10⁶ is not 106."""

import re
from collections.abc import Iterable

RAISED, LOWERED = "^", "_"
SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}


def script_mark(before: str, text: str, script: str) -> str:
    """`^` or `_` where raised or lowered text would be misread; `4th` and `H2O` need none."""
    after_digit = before[-1:].isdigit() and not re.match(r"\W*$|(st|nd|rd|th)\b", text, re.I)
    return script if after_digit or (script == RAISED and re.match(r"[-−–+]?\d", text)) else ""


def join_runs(runs: Iterable[tuple[str, str]]) -> str:
    """Joins runs of text, each given with `RAISED`, `LOWERED` or neither."""
    text = current = ""
    for words, script in runs:
        if not words:
            continue
        if script != current:
            text += script_mark(text, words, script)
        text, current = text + words, script
    return text

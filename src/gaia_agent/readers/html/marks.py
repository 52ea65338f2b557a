"""Raised, lowered and hidden text, which is marked first and placed once its line is whole."""

import re

from gaia_agent.readers.office.symbols import LOWERED, RAISED, script_mark

# Unicode's non-characters, which no text holds.
_REMARK, _REMARK_END, _SUP, _SUB, _SCRIPT_END = map(chr, range(0xFDD2, 0xFDD7))
_REMARKS = re.compile(f"{_REMARK}([^{_REMARK}{_REMARK_END}]*){_REMARK_END}")
_SCRIPT = re.compile(f"([{_SUP}{_SUB}])([^{_SUP}{_SUB}{_SCRIPT_END}]*){_SCRIPT_END}")
_FRACTION = re.compile(rf"{_SUP}(\d+){_SCRIPT_END}[/⁄]{_SUB}(\d+){_SCRIPT_END}")


def mark_raised(text: str) -> str:
    return f"{_SUP}{text}{_SCRIPT_END}"


def mark_lowered(text: str) -> str:
    return f"{_SUB}{text}{_SCRIPT_END}"


def remark(kind: str, text: str) -> str:
    """Text that would garble its neighbours, and so is moved to the end of the line."""
    text = " ".join(resolve(text).split())
    return f'{_REMARK}{kind}: "{text}"{_REMARK_END}' if text else ""


def resolve(text: str) -> str:
    """Marks raised and lowered text where it would be misread, and moves remarks."""
    if _REMARK in text:
        text = "\n".join(map(_remarks_last, text.split("\n")))
    if _SCRIPT_END in text:
        text, count = _FRACTION.sub(r" \1/\2", text), 1
        while count:
            text, count = _SCRIPT.subn(_script, text)
    return text


def _remarks_last(line: str) -> str:
    remarks = _REMARKS.findall(line)
    return f"{_REMARKS.sub('', line)} {{{'; '.join(remarks)}}}" if remarks else line


def _script(found: re.Match[str]) -> str:
    text, before = found[2], found.string[found.start() - 1 : found.start()]
    script = RAISED if found[1] == _SUP else LOWERED
    letter = script == RAISED and re.fullmatch("[-−–+]?[a-z]", text.strip())
    if text.lstrip().startswith("[") or not (letter or script_mark(before, text.strip(), script)):
        return text
    return script + (text if re.fullmatch(r"\s*[-−–+]?[\w./]+\s*", text) else f"({text})")

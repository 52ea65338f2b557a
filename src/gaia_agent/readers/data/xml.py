"""XML as it is written. No parser sees it, so no entity is expanded and nothing is fetched."""

import re
from collections import Counter

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed
from gaia_agent.readers.text import text_of
from gaia_agent.readers.view.pages import clip

_CHARACTER = re.compile(
    r"<!\[CDATA\[.*?(?:]]>|\Z)|&(?:#(\d{1,7})|#x([\da-fA-F]{1,6})|(amp|quot|apos));", re.S
)
_NAMED = {"amp": "&", "quot": '"', "apos": "'"}


def read(source: InputFile) -> Parsed:
    decoded = text_of(source, markup=True)
    text, notes = decoded.text.strip(), decoded.notes
    # One element per line, so that a hit has a line number.
    if len(text) > 500 * (text.count("\n") + 1):
        text = re.sub(r"(</[^<>]+>|/>)(?=<[^/])", "\\1\n", text)
    if "<!ENTITY" in text:
        notes.append("Entities are shown as written, not expanded.")
    text = _CHARACTER.sub(_decode_reference, text)
    tags = Counter(re.findall(r"<([^\W\d][\w:.-]*)", text))
    counts = ", ".join(f"{tag} ({count:,})" for tag, count in tags.items())
    overview = f"Elements: {clip(counts, 2000, ' …')}\n{clip(text, 8000)}"
    return Parsed([Part("", text)], notes, overview)


def _decode_reference(reference: re.Match[str]) -> str:
    decimal, hexadecimal, name = reference.groups()
    code = int(decimal) if decimal else int(hexadecimal or "0", 16)
    printable = 0 < code < 0x110000 and chr(code).isprintable() and chr(code) not in "<>"
    return _NAMED.get(name) or (chr(code) if printable else reference[0])

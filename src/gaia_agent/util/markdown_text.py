"""Puts text from a model or a web page into Markdown, where it must load and link nothing."""

import re
from urllib.parse import quote

# Only what would take effect is escaped, so that the text still reads well in a terminal.
_ACTIVE = re.compile(r"\\(?=[^\w\s]|_|$)|<(?=\S)|(?<=\])[(:]", re.MULTILINE)
_STYLING = re.compile(r"[`~]|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|\$(?=.*?\$)")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[#>]|[-+](?: |$)|[-=]+ *[-=]))")


def inert(text: str) -> str:
    """Keeps the text's own lists, emphasis and code, but no link, picture or HTML."""
    return _ACTIVE.sub(r"\\\g<0>", text)


def literal(text: str) -> str:
    """One line that displays exactly as it is written."""
    escaped = _STYLING.sub(r"\\\g<0>", inert(" ".join(text.split())))
    return _BLOCK_START.sub(r"\1\\", escaped)


def block_quote(text: str) -> str:
    """The text as a Markdown quote, which also closes any code fence left open in it."""
    return "\n".join(f"> {line}".rstrip() for line in inert(text.strip()).splitlines())


def link_target(address: str | None) -> str | None:
    """An http(s) address in a form that is safe as a link; None for any other."""
    if not address or not re.match(r"https?://", address, re.IGNORECASE):
        return None
    return quote(address, safe="%/:?#@!$&'()*+,;=[]", errors="replace")

"""Replaces the addresses in Markdown links by short references, such as `~k3f9`."""

import base64
import hashlib
import re
from bisect import bisect

# A reference depends on its address alone, so it is the same on every page and after a resume.
REFERENCE = re.compile(r"~[a-z2-7]{4,52}(?:\.[a-z]{3,4})?")
LINK_TARGET = r"\]\(((?:[^()\s]|\([^()\s]*\))*+)\)"

_FILE = re.compile(r"\.(pdf|csv|tsv|xlsx?|docx?|pptx?|zip|json|xml|txt)$", re.I)
# Code is quoted as it is written, and the tools know a video by its address.
_LINK = re.compile(rf"^```\n.*?\n```$|{LINK_TARGET}", re.M | re.S)
_KEPT = re.compile(
    r".{,12}$|(?:mailto|tel):.{,80}$|https?://(?:[\w.]*youtube\.com/watch|youtu\.be/)"
)


def shorten_links(text: str, addresses: dict[str, str]) -> str:
    """`addresses` holds those of the references given so far, and gets the new ones."""

    def short(link: re.Match[str]) -> str:
        if not (address := link[1]) or _KEPT.match(address):
            return link[0]
        digest = base64.b32encode(hashlib.sha256(address.encode(errors="replace")).digest())
        suffix = found[0].lower() if (found := _FILE.search(address)) else ""
        references = (f"~{digest[:length].decode().lower()}{suffix}" for length in range(4, 53))
        return f"]({next(r for r in references if addresses.setdefault(r, address) == address)})"

    return _LINK.sub(short, text)


def full_offsets(full: str, short: str, offsets: list[int]) -> list[int]:
    """Where places in a shortened text lie in the full one."""
    if len(full) == len(short):
        return offsets
    ends = [[0, *(link.end() for link in _LINK.finditer(text))] for text in (full, short)]
    before = (bisect(ends[1], offset) - 1 for offset in offsets)
    return [offset + ends[0][n] - ends[1][n] for offset, n in zip(offsets, before, strict=True)]

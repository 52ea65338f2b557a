"""Parses HTML into a tree that holds all of its text, however badly it is nested."""

import re
from contextlib import suppress
from typing import Any, TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {"p", "div", "section", "article", "main", "header", "footer", "nav", "aside", "figure"}
BLOCKS |= {"figcaption", "form", "fieldset", "legend", "address", "details", "summary", "center"}
BLOCKS |= {"dl", "dt", "dd", "body", "html", "caption", "hr", "li", "tr", "noscript", "hgroup"}
BLOCKS |= {"dialog", "template"}
# Not `head` itself: where a page leaves out `<body>`, libxml2 puts its content there.
NOT_TEXT = {"script", "style", "link", "meta", "title", "rp", "annotation"}

# The code that walks the tree is recursive, and libxml2 stops at a depth of 2,048.
_FLATTEN_FROM, _MAX_DEPTH = 80, 140
_STRUCTURE = {"table", "tr", "td", "th", "ul", "ol", "li", "a", "sup", "sub", "pre", *HEADINGS}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse_html(html: str) -> Element:
    # Browsers show what follows a stray end tag; libxml2 would drop it.
    data = re.sub(r"(?i)</(?:body|html)\s*>", "", html).encode(errors="replace") or b" "
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    root = etree.fromstring(data, parser)
    if root is None:
        return etree.Element("html")
    if root.xpath("/*" * _MAX_DEPTH):
        target: Any = _ShallowTree()
        return etree.fromstring(
            data, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=target)
        )
    return root


def text_of(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


class _ShallowTree:
    """A parser target that closes an element at once if it would lie too deep."""

    def __init__(self) -> None:
        self._builder: Any = etree.TreeBuilder()
        self._open: list[str] = []  # each open element's tag; empty if it was closed at once
        self._depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag if tag.isascii() and tag.isalnum() else "span"
        element = self._builder.start(tag, {})
        for name, value in attributes.items():
            with suppress(ValueError):  # a name that XML forbids
                element.set(name, value)
        limit = _MAX_DEPTH if tag in _STRUCTURE or "hidden" in attributes else _FLATTEN_FROM
        kept = self._depth < limit or tag in NOT_TEXT
        self._open.append(tag if kept else "")
        self._depth += kept
        if not kept:
            self._builder.end(tag)

    def end(self, tag: str) -> None:
        if opened := self._open.pop():
            self._builder.end(opened)
            self._depth -= 1
        elif tag in BLOCKS or tag in _STRUCTURE:
            self.start("br", {})
            self.end("br")

    def data(self, text: str) -> None:
        self._builder.data(NOT_XML.sub(" ", text))

    def close(self) -> Element:
        root: Element = self._builder.close()
        return root

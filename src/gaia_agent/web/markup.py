"""Small readings of HTML. Turning a page into a document is the readers' job."""

from typing import Any

import lxml.html
from lxml import etree

_UNSEEN = ("script", "style", "noscript", "template")
_BLOCKS = "p div br li td th tr h1 h2 h3 h4 h5 h6 title section article pre dd dt option".split()


def tree(markup: str) -> Any:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    try:
        return lxml.html.document_fromstring(markup.encode(errors="replace"), parser)
    except etree.LxmlError:
        return lxml.html.document_fromstring("<html></html>")


def text_of(element: Any) -> str:
    """The words that a reader would see, on one line. It strips the element's scripts."""
    etree.strip_elements(element, *_UNSEEN, with_tail=False)
    pieces = []
    for event, node in etree.iterwalk(element, events=("start", "end")):
        if node.tag in _BLOCKS:
            pieces.append(" ")
        if event == "start" or node is not element:
            pieces.append((node.text if event == "start" else node.tail) or "")
    return " ".join("".join(pieces).split())


def plain(markup: str) -> str:
    return text_of(tree(markup)) if "<" in markup or "&" in markup else " ".join(markup.split())

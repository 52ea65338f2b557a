"""HTML helpers. The conversion of a page to a document is in `readers`."""

import html
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

import lxml.html
from lxml import etree

_UNSEEN = ("script", "style", "noscript", "template")
_BLOCKS = {"p", "div", "br", "li", "td", "th", "title", "section", "pre", "dd", "dt", "option"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}


def tree(markup: str) -> Any:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    try:
        return lxml.html.document_fromstring(markup.encode(errors="replace"), parser)
    except etree.LxmlError:
        return lxml.html.document_fromstring("<html></html>")


def text_of(element: Any) -> str:
    """The visible text, on one line. Removes scripts and styles from the element."""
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


def with_base(source: bytes, url: str) -> bytes:
    """Adds a `<base>` element, so that relative links resolve against `url`."""
    if own := re.search(rb"""<base\s[^<>]*href\s*=\s*["']?([^"'\s>]+)""", source, re.I):
        with suppress(ValueError):
            url = urljoin(url, own[1].decode(errors="replace"))
    start = re.search(rb"<head\b[^<>]*>", source, re.I) or re.search(
        rb"(?=<[a-z])(<html[^<>]*>)?", source, re.I
    )
    if not start or b"\0" in source[:100]:
        return source
    base = f'<base href="{html.escape(url)}">'.encode("ascii", "xmlcharrefreplace")
    return source[: start.end()] + base + source[start.end() :]


def join_frames(frames: list[tuple[str, str]]) -> str:
    """Appends each child frame's content to the main one. Frames are (address, HTML) pairs."""
    root = tree(frames[0][1])
    etree.strip_elements(root, "noscript", with_tail=False)
    for url, source in frames[1:]:
        if (body := tree(source).find("body")) is not None:
            body.make_links_absolute(url, handle_failures="ignore")
            body.tag = "div"
            root[-1].append(body)
    return str(lxml.html.tostring(root, encoding="unicode", doctype="<!doctype html>"))

"""Turns strike-through, raised and lowered text that CSS sets into `<s>`, `<sup>` and `<sub>`."""

import re
from collections.abc import Iterator
from typing import cast

from lxml import etree

from gaia_agent.readers.html.tree import BLOCKS, HEADINGS, NOT_TEXT, NOT_XML, Element
from gaia_agent.readers.html.visibility import AT_RULE

# By about half a line. Smaller steps only line text up.
_MOVED_UP = r"(?<![\w-])(?:top\s*:\s*-|(?:bottom|vertical-align)\s*:\s*)0?\.[3-9]\d?em"
_STYLES = {
    "s": re.compile(r"(?i)text-decoration(?:-line)?\s*:[^;:]*line-through"),
    "sup": re.compile(rf"(?i)vertical-align\s*:\s*super|{_MOVED_UP}"),
    "sub": re.compile(r"(?i)vertical-align\s*:\s*sub"),
}
_HINT = re.compile(rf"(?i)line-through|vertical-align\s*:\s*su|{_MOVED_UP}")
_SIMPLE_SELECTOR = re.compile(r"([a-z][a-z\d]*)?((?:[.#][\w-]+)*)")
_CONTAINERS = {*BLOCKS, *HEADINGS, "table", "thead", "tbody", "tfoot", "td", "th", "ul", "ol"}
_HAVE_A_MARK = {"s", "del", "strike", "sup", "sub"}


def apply_styles(root: Element) -> None:
    """From `style` attributes, and from rules in `<style>` that go by tags, classes and ids."""
    styled = [(element, element.get("style", "")) for element in root.iterfind(".//*[@style]")]
    done: set[tuple[Element, str]] = set()
    for element, style in [*styled, *_by_rule(root)]:
        if element.tag in _HAVE_A_MARK or not _HINT.search(style):
            continue
        if re.search(_MOVED_UP, style) and re.search(r"absolute|fixed", style):
            continue  # placed on the page, and not on its line
        for tag, pattern in _STYLES.items():
            # Strike-through also applies to blocks. Superscript and subscript apply only to inline
            # text.
            if pattern.search(style) and (tag == "s" or element.tag not in _CONTAINERS):
                _wrap_text(element, tag, done)


def _by_rule(root: Element) -> Iterator[tuple[Element, str]]:
    sheets = (s.text or "" for s in root.iter("style") if s.get("media", "all") != "print")
    css = "".join(AT_RULE.sub("", sheet) for sheet in sheets if _HINT.search(sheet))
    if not css:
        return
    names = set(" ".join(cast(list[str], root.xpath("//@class | //@id"))).split())
    for rule in filter(_HINT.search, css.split("}")):
        selectors, _, style = rule.partition("{")
        for selector in selectors.rpartition("*/")[2].split(","):
            if path := _xpath(selector, names):
                yield from ((found, style) for found in cast(list[Element], root.xpath(path)))


def _xpath(selector: str, names: set[str]) -> str:
    """Empty for a selector that is not simple, or that needs a class or id the page lacks."""
    path, axis = "", "//"
    for step in selector.replace(">", " > ").split():
        if step == ">":
            axis = "/"
            continue
        simple = _SIMPLE_SELECTOR.fullmatch(step)
        if not simple:
            return ""
        path, axis = f"{path}{axis}{simple[1] or '*'}", "//"
        for sign, name in re.findall(r"([.#])([\w-]+)", simple[2]):
            if name not in names:
                return ""
            attribute = "class" if sign == "." else "id"
            path += f"[contains(concat(' ', normalize-space(@{attribute}), ' '), ' {name} ')]"
    return path


def _wrap_text(element: Element, tag: str, done: set[tuple[Element, str]]) -> None:
    """Wraps the element's content in `tag`, or that of each block inside it."""
    if (element, tag) in done or element.tag in NOT_TEXT or element.tag == tag:
        return
    done.add((element, tag))
    if any(child.tag in _CONTAINERS for child in element):
        for child in element:
            _wrap_text(child, tag, done)
    elif next(element.iterancestors(tag), None) is None:
        wrapper = etree.Element(tag)
        # lxml accepts control characters when it parses, but not when text is assigned.
        wrapper.text, element.text = NOT_XML.sub(" ", element.text or ""), None
        wrapper.extend(list(element))
        element.append(wrapper)

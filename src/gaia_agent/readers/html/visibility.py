"""Finds what a browser would hide, and the labels of what it shows without text."""

import re
from typing import cast
from urllib.parse import unquote

from gaia_agent.readers.html.tree import Element

_HIDING = re.compile(
    r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.I
)
_HIDING_CLASSES = {"sortkey", "hidden", "d-none"}
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-]")
AT_RULE = re.compile(r"@[^{};@]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_CLASS_RULE = re.compile(
    r"(?:^|(?<=[},/]))\s*+(?:span)?\.([\w-]++)\s*+(?=(?:,[^{}]{0,300}+)?\{([^{}]*))"
)
_ICON_CLASS = re.compile(r"(?:^|\s)((?:fa|bi|mdi|glyphicon|octicon|[\w-]*icon|flag)[-_][\w-]+)")


def hidden_elements(root: Element) -> set[Element]:
    """By an attribute, an inline style, a usual class, or a rule for one class in `<style>`."""
    sheets = (style.text or "" for style in root.iter("style") if not style.get("media"))
    rules = "".join(AT_RULE.sub("", sheet) for sheet in sheets if "none" in sheet)
    classes = _HIDING_CLASSES | {
        name for name, style in _CLASS_RULE.findall(rules) if _HIDING.search(style)
    }
    found = set(cast(list[Element], root.xpath("//*[@hidden] | //template")))
    found.update(e for e in root.iterfind(".//*[@style]") if _HIDING.search(e.get("style", "")))
    # Only inline elements: a block hidden by a class is often shown again by another rule.
    for element in root.iter("span", "font", "small", "i", "b"):
        names = element.get("class", "")
        if not classes.isdisjoint(names.split()) and not _SHOWN_WHEN_WIDE.search(names):
            found.add(element)
    # A formula's MathML is hidden only because a picture of it is shown.
    formulas = {parent for math in root.iter("math") for parent in math.iterancestors("span")}
    return {e for e in found - formulas if e.get("shadowrootmode") is None}


def label(element: Element) -> str:
    """What a screen reader or a tooltip says."""
    names = ("alt", "aria-label", "title", "data-original-title", "data-tooltip")
    text = next(filter(None, map(element.get, names)), "") or element.findtext("title", "")
    return " ".join(text.split())


def file_name(address: str) -> str:
    if address.startswith("data:"):
        return ""
    return unquote(re.split("[?#]", address)[0].rpartition("/")[2])[-80:]


def icon_name(element: Element) -> str:
    """An unlabelled icon's sprite, background picture or class."""
    for use in element.iter("use"):
        if sprite := use.get("href") or use.get("xlink:href"):
            return sprite.rpartition("#")[2]
    if background := re.search(r"""url\(["']?([^"')]+)""", element.get("style", "")):
        return file_name(background[1])
    classes = element.get("class", "")
    return " ".join(_ICON_CLASS.findall(classes) or classes.split())[:60]

"""Replaces the navboxes of an old revision, which MediaWiki renders as they are today."""

import asyncio
import re
from datetime import datetime
from typing import Any

from gaia_agent.errors import ToolError
from gaia_agent.web import markup
from gaia_agent.web.json_fields import at, words
from gaia_agent.web.wikipedia import revisions
from gaia_agent.web.wikipedia.api import Wiki

# Each costs a request, and a client with no contact has ten a minute.
_MOST_WITH_CONTACT = 25
_MOST_WITHOUT = 5

_IS_NAVBOX = "contains(concat(' ', @class, ' '), ' navbox ')"
_VIEW_ITEM = "//*[contains(@class, 'nv-view')]"
_VIEW_LINKS = f".{_VIEW_ITEM}//a[@title]"
_ONLY_INCLUDED = re.compile(r"<onlyinclude>((?:(?!<onlyinclude>).)*?)</onlyinclude>", re.I | re.S)
_NOT_INCLUDED = re.compile(r"<noinclude>.*?(</noinclude>|\Z)|</?includeonly>", re.I | re.S)


def templates_in(content: Any, title: str) -> list[str]:
    """The templates that show a "view" link, other than the page itself."""
    names = (link.get("title") for link in content.xpath(_VIEW_LINKS))
    return [name for name in dict.fromkeys(names) if name != title]


async def backdate(wiki: Wiki, content: Any, title: str, moment: datetime | None) -> str:
    """Changes `content` in place. Returns a note on which navboxes are old and which today's."""
    boxes = _boxes(content, title) if moment else {}
    names = list(boxes)[: _MOST_WITH_CONTACT if wiki.fetcher.settings.contact else _MOST_WITHOUT]
    replaced = {}
    if moment and names:
        found = await asyncio.gather(*(_source(wiki, name, moment) for name in names))
        sources = {name: source for name, source in zip(names, found, strict=True) if source}
        rendered = await _render(wiki, title, [text for _, text in sources.values()])
        for name, old in zip(sources, rendered, strict=True):
            if old is not None:
                old.tail = boxes[name].tail
                boxes[name].getparent().replace(boxes[name], old)
                replaced[name] = sources[name][0]
    dated = "; ".join(f"{name} ({revision})" for name, revision in replaced.items())
    note = "Warning: any templates used in it are today's."
    if dated:
        note = (
            f"These navboxes are shown as they were then: {dated}. "
            "Warning: any other templates used in it are today's."
        )
    if current := [name for name in templates_in(content, title) if name not in replaced]:
        return (
            f"{note} So are these navboxes or tables: {'; '.join(current)}. For their "
            "old content, ask wikipedia for that title with the same as_of."
        )
    unnamed = content.xpath(f".//*[{_IS_NAVBOX}][not(.{_VIEW_ITEM})]")
    return f"{note} So is a navbox that names no template." if unnamed else note


def _boxes(content: Any, title: str) -> dict[str, Any]:
    """Each template's navbox, without those inside another template's."""
    boxes: dict[str, Any] = {}
    for link in content.xpath(_VIEW_LINKS):
        around = link.xpath(f"ancestor::*[{_IS_NAVBOX}]")
        if around and link.get("title") != title and not set(around) & set(boxes.values()):
            boxes.setdefault(link.get("title"), around[-1])
    return boxes


async def _source(wiki: Wiki, name: str, moment: datetime) -> tuple[str, str] | None:
    """The template's revision at that moment, and the part of it that an article includes."""
    try:
        row = await revisions.source_at(wiki, name, moment, follow=True)
    except ToolError:
        return None
    text = str(at(row, "slots", "main", "content") or "")
    text = _NOT_INCLUDED.sub("", "".join(_ONLY_INCLUDED.findall(text)) or text).strip()
    if not text or text.startswith("#"):  # a redirect, in any language
        return None
    return f"revision {words(row, 'revid')} of {words(row, 'timestamp')[:10]}", text


async def _render(wiki: Wiki, title: str, sources: list[str]) -> list[Any]:
    """Each source as an element, or None where it gives no navbox. It takes one request."""
    if not sources:
        return []
    text = "\n".join(f'<div id="dated-{n}">\n{source}\n</div>' for n, source in enumerate(sources))
    try:
        reply = await wiki.call(
            "parse", text=text, title=title, contentmodel="wikitext", prop="text"
        )
    except ToolError:
        return [None] * len(sources)
    root = markup.tree(str(at(reply, "parse", "text") or ""))
    parts = [root.get_element_by_id(f"dated-{n}", None) for n in range(len(sources))]
    whole = f"self::*[.//*[{_IS_NAVBOX}]][not(.//*[starts-with(@id, 'dated-')])]"
    return [part if part is not None and part.xpath(whole) else None for part in parts]

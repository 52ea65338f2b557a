"""The `wikipedia` tool: an article now or at a past date, one section, or its history."""

import asyncio
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator

from gaia_agent.common.excerpt import Excerpt
from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import refuse_withheld, screen_page
from gaia_agent.tools.tool import ToolResult, tool
from gaia_agent.web import FetchError, dates
from gaia_agent.web.dates import DateRange

if TYPE_CHECKING:
    from gaia_agent.web.resolve import Found
    from gaia_agent.web.wikipedia.api import ArticleLink, Wiki


def _as_range(history: object) -> object:
    """Models also write `true`, `false`, or the two ends as a list."""
    if isinstance(history, list | dict) and len(history) == 2:
        ends = history.values() if isinstance(history, dict) else history
        return "..".join(str(end or "") for end in ends)
    word = str(history).strip().lower()
    return {"true": "..", "all": "..", "yes": "..", "false": "", "no": ""}.get(word, history)


@tool(
    signature="wikipedia(title, as_of, section, history)",
    offered=lambda services: bool(services.settings.web.wikipedia_url),
)
async def wikipedia(
    context: ToolContext,
    title: Annotated[str, "The exact title, or the address"],
    as_of: Annotated[str | None, "YYYY or YYYY-MM-DD: the last revision up to then"] = None,
    section: Annotated[str | None, "Only this heading, or lead"] = None,
    history: Annotated[
        str | None,
        BeforeValidator(_as_range),
        "List and count its edits instead: all, or dates as 2019..2020-06",
    ] = None,
    language: Annotated[str | None, "Edition, such as de; default en"] = None,
) -> ToolResult:
    """Read a Wikipedia page with its tables, infobox and references, now or at a past date."""
    from gaia_agent.web.wikipedia.api import Wiki

    link = _link(context, title)
    wiki = Wiki(context.web.fetcher, language or link.language)
    until = dates.end_of(as_of) if as_of and as_of.strip() else None
    refuse_withheld(context, wiki.address(link.title))
    try:
        if history or link.history:
            span = dates.span(history or "..")
            return await _history(context, wiki, link.title, replace(span, last=span.last or until))
        return await _article(context, wiki, link, until, section)
    except FetchError as error:
        if error.kind != "missing" or error.status:
            raise
        raise ToolError(f"{error} {await _near_titles(context, wiki, link.title)}") from None
    finally:
        context.web.advise(context.meter)


def _link(context: ToolContext, title: str) -> "ArticleLink":
    from gaia_agent.web.fetch.guard import parse
    from gaia_agent.web.wikipedia.api import ArticleLink, link_of

    title = title.encode(errors="replace").decode().strip()
    if title.lower().startswith(("http://", "https://")):
        if link := link_of(str(parse(title)), context.settings.web.wikipedia_url):
            return link
        raise ToolError("That is not the address of a Wikipedia article; use read for it.")
    name = " ".join(title.partition("#")[0].replace("_", " ").split())
    if not name or "|" in name:
        raise ToolError("Give one page's title, without the | sign.")
    return ArticleLink(name)


async def _article(
    context: ToolContext,
    wiki: "Wiki",
    link: "ArticleLink",
    until: datetime | None,
    section: str | None,
) -> ToolResult:
    from gaia_agent.web import resolve
    from gaia_agent.web.wikipedia import articles
    from gaia_agent.web.wikipedia.api import is_refusal

    section = (section or "").strip()
    try:
        article = await articles.article(wiki, link, until, backdate=not section)
        # A section may hold the answer alone, so it is the whole article that is screened.
        await screen_page(context, article.page)
        if section:
            article = await articles.section(wiki, article, section)
        found = resolve.Found(article.page, article.page.url, article.notes)
    except FetchError as error:
        if not is_refusal(error):
            raise
        screen = partial(refuse_withheld, context)
        found = await resolve.without_api(context.web, wiki, link, until, error, screen)
        await screen_page(context, found.page, found.url)
        if section:
            found = replace(found, notes=[*found.notes, "This is the whole article."])
    return await _shown(context, found)


async def _shown(context: ToolContext, found: "Found") -> ToolResult:
    from gaia_agent.readers.html.markdown import html_to_markdown

    text = await asyncio.to_thread(html_to_markdown, found.page.text, found.page.url)
    await asyncio.to_thread(refuse_withheld, context, found.url, text)
    await asyncio.to_thread(context.note_given, text)
    lines = [*found.notes, found.url, "", text]
    excerpts = [Excerpt(text, url=found.url)]
    return ToolResult(
        "\n".join(lines), source=found.url, material=True, is_article=True, excerpts=excerpts
    )


async def _history(context: ToolContext, wiki: "Wiki", title: str, span: DateRange) -> ToolResult:
    from gaia_agent.web.wikipedia import revisions

    found = await revisions.history(wiki, title, span)
    text = "\n".join([*wiki.notes, found.text])
    await asyncio.to_thread(refuse_withheld, context, found.url, text)
    rows = [asdict(revision) for revision in found.revisions]
    value = {"title": found.title, "complete": found.complete, "revisions": rows}
    excerpts = [Excerpt(found.text, url=found.url)]
    return ToolResult(text, source=found.url, value=value, material=True, excerpts=excerpts)


async def _near_titles(context: ToolContext, wiki: "Wiki", title: str) -> str:
    from gaia_agent.web.search.engines import find_articles

    with suppress(ToolError):
        hits = (await find_articles(wiki, title)).hits
        if titles := [hit.title for hit in hits if not context.withholds(hit.url, str(hit))]:
            return f"Near titles: {'; '.join(titles)}."
    return "Look for its title with `search`."

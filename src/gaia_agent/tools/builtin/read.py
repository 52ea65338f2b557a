"""The `read` tool: any file, page or earlier result, a page at a time."""

import asyncio
import re
from dataclasses import replace
from typing import Annotated

from gaia_agent.common.document import Document
from gaia_agent.errors import ToolError
from gaia_agent.readers.view.find import find
from gaia_agent.readers.view.pages import one_page, show
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.documents import OpenSource, open_source
from gaia_agent.tools.sources.links import with_short_links
from gaia_agent.tools.sources.passages import passages_about
from gaia_agent.tools.tool import ToolResult, tool


@tool()
async def read(
    context: ToolContext,
    source: Annotated[str, "File name, URL, or an earlier result's handle"],
    page: Annotated[int | None, "Page number, from 1; a PDF's own page or a slide"] = None,
    find: Annotated[str | None, "Exact words to find: lists every hit and its place"] = None,
    about: Annotated[str | None, "A question: gives only the passages that answer it"] = None,
    as_of: Annotated[str | None, "YYYY-MM-DD: the URL as archived on that date"] = None,
    password: Annotated[str | None, "Of a locked file"] = None,
    sheet: Annotated[str | None, "Only this sheet of a workbook"] = None,
) -> ToolResult:
    """Read any file or web page as text: sheets, PDF, Office, archives, pictures, sound."""
    if page is not None and page < 1:
        raise ToolError("Pages are numbered from 1.")
    single = re.fullmatch(r"(.+)#page=(\d{1,9})", source)
    opened = await open_source(
        context, single[1] if single else source, as_of=as_of or None, password=password or None
    )
    if sheet:
        opened = await _only_sheet(opened, sheet)
    if find:
        text = await _hits(context, await opened.whole(), find, page)
    elif about:
        passages = await passages_about(context, await opened.whole(), about)
        text = await _shown(context, passages, page)
    elif single:
        text = await _shown(context, await _only_page(opened, int(single[2])), page)
    elif page and opened.has_more_than_view:
        text = await _shown(context, await opened.whole(), page)
    elif context.page_chars:
        text = await _shown(context, await opened.view(page or 1, context.page_chars), page)
    elif page and (document := await opened.view(page, 1)).unit:  # code wants that page alone
        text = await _shown(context, await _only_page(opened, page), None)
    else:
        text = await _shown(context, document if page else await opened.whole(), page)
    # A handle may hold what came from the web.
    material = bool(opened.url) or not opened.name
    cited = opened.url or opened.name or source
    return ToolResult(text, cited, material=material, observed=opened.is_media, paged=True)


def _chars(context: ToolContext, page: int | None) -> int | None:
    """A caller that can take everything still gets one page when it asks for one."""
    return context.page_chars or (context.settings.context.result_chars if page else None)


async def _shown(context: ToolContext, document: Document, page: int | None) -> str:
    document = with_short_links(context, document)
    return await asyncio.to_thread(show, document, _chars(context, page), page)


async def _hits(context: ToolContext, document: Document, text: str, page: int | None) -> str:
    around, paged = context.settings.readers.hit_chars, with_short_links(context, document)
    return await asyncio.to_thread(find, document, text, _chars(context, page), page, around, paged)


async def _only_sheet(opened: OpenSource, name: str) -> OpenSource:
    from gaia_agent.readers.sheets.workbook import one_sheet

    return replace(opened, content=one_sheet(await opened.view(1, 1), name))


async def _only_page(opened: OpenSource, number: int) -> Document:
    document = await opened.view(number, 1)
    return one_page(document, number) if document.unit else document

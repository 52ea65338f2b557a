"""The `read` tool: a page of any file, address or earlier result, or a search in it."""

import asyncio
import math
import re
from dataclasses import replace
from typing import Annotated

from gaia_agent.common.document import Document, View
from gaia_agent.common.excerpt import Excerpt
from gaia_agent.errors import ToolError
from gaia_agent.readers.open_file import MEDIA_KINDS
from gaia_agent.readers.search.page_numbers import pages_printed_as
from gaia_agent.readers.view import find as finding
from gaia_agent.readers.view.page_ranges import page_numbers, view_number
from gaia_agent.readers.view.pages import count_pages, one_page, show, show_pages
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.documents import OpenSource, open_source
from gaia_agent.tools.sources.first_view import view_for_question
from gaia_agent.tools.sources.folders import list_files, select_files
from gaia_agent.tools.sources.links import with_short_links
from gaia_agent.tools.sources.passages import passages_about
from gaia_agent.tools.sources.searched import Searched, of_document, open_for_search
from gaia_agent.tools.tool import ToolResult, tool

_RUN_ON_PAGES = 3  # the most extra pages shown to complete a table


@tool()
async def read(
    context: ToolContext,
    source: Annotated[str, "File, folder, glob, URL or result handle"],
    page: Annotated[int | str | None, "7, 7-9 or 'printed 5'"] = None,
    find: Annotated[str | None, "Exact words: lists every hit"] = None,
    about: Annotated[str | None, "A question: gives the best passages"] = None,
    as_of: Annotated[str | None, "URL's archive date, YYYY-MM-DD"] = None,
    password: Annotated[str | None, "Of a locked file"] = None,
    sheet: Annotated[str | None, "Only this sheet"] = None,
) -> ToolResult:
    """Read or search any file, folder or web page as text."""
    wanted = None if page is None else str(page).strip() or None
    as_of, password = as_of or None, password or None
    if single := re.fullmatch(r"(.+)#page=(\d{1,9})", source):
        source = single[1]
    if (find or about) and not sheet:
        searched = await open_for_search(context, source, as_of=as_of, password=password)
        return await _search(context, searched, source, find, about, wanted)
    if selection := select_files(context, source):
        if sheet:
            raise ToolError(f"sheet is for one workbook, and {source} is a folder or a glob.")
        listed = list_files(context, source, selection)
        view = await _show(context, listed, view_number(wanted, source))
        return ToolResult(view.text, source, paged=True, may_change=True)
    first_pages = () if wanted or single else (1,)
    opened = await open_source(context, source, as_of=as_of, password=password, pages=first_pages)
    if sheet:
        opened = await _only_sheet(opened, sheet)
    if find or about:
        searched = of_document(context, await opened.whole(), opened.name, opened.url)
        return await _search(context, searched, source, find, about, wanted)
    view = await _view(context, opened, wanted, int(single[2]) if single else None)
    # A handle may hold what came from the web, and is cited as the result that it stands for.
    is_handle = not opened.url and not opened.name
    return ToolResult(
        view.text,
        opened.url or opened.name or source,
        material=bool(opened.url) or is_handle,
        observed=opened.is_media,
        paged=True,
        excerpts=None if is_handle else [p.excerpt(opened.name, opened.url) for p in view.shown],
    )


async def _search(
    context: ToolContext,
    searched: Searched,
    source: str,
    find: str | None,
    about: str | None,
    page: str | None,
) -> ToolResult:
    chars, absent = _chars(context, page), []
    if page and not searched.is_folder and searched.files[0].document.unit:
        searched = replace(searched, files=searched.files[:1])  # its attachments have no such page
    if find:
        around = context.settings.readers.hit_chars
        found = await finding.find(searched.files, find, chars, page, around, searched.notes)
        view = found.view
        if not found.count and searched.is_complete:
            absent = [Excerpt(find, searched.name, searched.url, found.place, kind="absent")]
    else:
        view = await passages_about(context, searched, about or "", chars, page)
    is_handle = not searched.url and not searched.name
    return ToolResult(
        view.text,
        searched.url or searched.name or source,
        material=searched.is_from_the_web or is_handle,
        observed=all(file.document.kind in MEDIA_KINDS for file in searched.files),
        paged=True,
        may_change=searched.is_folder or not searched.is_complete,
        excerpts=None if is_handle else [*searched.excerpts(view.shown), *absent],
    )


async def _view(
    context: ToolContext, opened: OpenSource, page: str | None, only_page: int | None
) -> View:
    name = opened.name or "This text"
    if only_page is not None:
        document = await opened.view(only_page, 1)
        document = one_page(document, only_page) if document.unit else document
        return await _show(context, document, view_number(page, name))
    if page and (numbered := await opened.read_numbered_pages()):
        return await _own_pages(context, opened, numbered, page)
    number = view_number(page, name)
    if (number and opened.has_more_than_view) or not (number or context.page_chars):
        return await _show(context, await opened.whole(), number)
    document = await opened.view(1, context.page_chars or 1)
    is_article = bool(opened.url) and document.kind == "html"
    if is_article and not number and (view := await view_for_question(context, document)):
        return view
    return await _show(context, document, number)


async def _own_pages(
    context: ToolContext, opened: OpenSource, numbered: Document, page: str
) -> View:
    """The requested pages. For a single PDF page, adds those on which its table continues."""
    numbers, remark = page_numbers(page, numbered), ""
    if page.isdecimal() and (others := pages_printed_as(numbered.parts, page)) not in ([], numbers):
        remark = f" The one printed as {page} is page={others[0]}."
    if context.page_chars and len(numbers) == 1 and numbered.kind == "pdf":
        run_on = await _run_on_pages(opened, numbers[0], count_pages(numbered))
        numbers += run_on[:_RUN_ON_PAGES]
        if len(run_on) > _RUN_ON_PAGES:
            remark += f" Its table goes on: page={run_on[-1]}."
    document = await opened.view_pages(numbers, context.page_chars or math.inf)
    parts = [
        replace(part, printed=plain.printed)
        for part, plain in zip(document.parts, numbered.parts, strict=True)
    ]
    return show_pages(replace(document, parts=parts), numbers, context.page_chars, remark)


async def _run_on_pages(opened: OpenSource, number: int, count: int) -> list[int]:
    """The later pages that continue this page's last table, up to one more than are shown."""
    pages = []
    for later in range(number + 1, min(number + _RUN_ON_PAGES + 1, count) + 1):
        if not await opened.continues_table(later, number):
            break
        pages.append(later)
    return pages


def _chars(context: ToolContext, page: object) -> int | None:
    """The page size. A caller with no limit still gets a single page when it asks for one."""
    return context.page_chars or (context.settings.context.result_chars if page else None)


async def _show(context: ToolContext, document: Document, page: int | None) -> View:
    document = with_short_links(context, document)
    return await asyncio.to_thread(show, document, _chars(context, page), page)


async def _only_sheet(opened: OpenSource, name: str) -> OpenSource:
    from gaia_agent.readers.sheets.workbook import one_sheet

    return replace(opened, content=one_sheet(await opened.view(1, 1), name))

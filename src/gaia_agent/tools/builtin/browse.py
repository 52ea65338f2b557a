"""The `browse` tool: one action on a live page in Chromium."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from gaia_agent.common.excerpt import Excerpt
from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.downloads import (
    PageWithheld,
    refuse_withheld,
    save_download,
    screen_page,
)
from gaia_agent.tools.sources.files import note_origin
from gaia_agent.tools.sources.links import resolve_link
from gaia_agent.tools.sources.permission import permit_address, permit_typing
from gaia_agent.tools.tool import ToolResult, tool
from gaia_agent.web import Page
from gaia_agent.web.browser.program import why_unavailable

if TYPE_CHECKING:
    from gaia_agent.web.browser.session import Session
    from gaia_agent.web.browser.view import View

Action = Literal["open", "click", "type", "select", "scroll", "back", "download", "screenshot"]


def _new_session(context: ToolContext) -> "Session":
    return context.web.session()


@tool(
    signature="browse(action=open|click|type|select, url, control, text, enter) for forms",
    stateful=True,
    offered=lambda services: not why_unavailable(services.settings.web),
)
async def browse(
    context: ToolContext,
    action: Annotated[Action, "Start with open"],
    url: Annotated[str | None, "To open or download"] = None,
    control: Annotated[int | None, "The [number] to act on, from the last view"] = None,
    text: Annotated[str | None, "What to type or select; to scroll: down, up, bottom"] = None,
    enter: Annotated[bool, "Press Enter after typing"] = False,
) -> ToolResult:
    """Use a live page that needs forms or clicks. Shows its text with numbered controls."""
    from gaia_agent.web.resolve import screening

    session = context.resource(_new_session)
    if url:
        url = resolve_link(context, url)
        refuse_withheld(context, url)
        if action in ("open", "download", "screenshot"):
            url = await permit_address(context, url)
    if action == "type" and text:
        await permit_typing(context, text, session.url)
    try:
        with screening(partial(refuse_withheld, context)):
            view = await _act(session, action, url, control, text, enter)
        return await _shown(context, view)
    except PageWithheld:
        await session.close_tab()
        raise


async def _act(
    session: "Session",
    action: Action,
    url: str | None,
    control: int | None,
    text: str | None,
    enter: bool,
) -> "View":
    match action, url, text:
        case "open", str(address), _:
            return await session.open(address)
        case "click", _, _:
            return await session.click(control)
        case "type", _, str(words):
            return await session.type(control, words, enter=enter)
        case "select", _, str(option):
            return await session.select(control, option)
        case "scroll", _, _:
            return await session.scroll(control, text or "down")
        case "back", _, _:
            return await session.back()
        case "download", _, _:
            return await session.download(control, url)
        case "screenshot", _, _:
            return await session.screenshot(url)
    raise ToolError(f"The action {action} needs {'url' if action == 'open' else 'text'}.")


def _with_links(view: "View") -> str:
    from gaia_agent.readers.html.markdown import html_to_markdown

    frames = (html_to_markdown(frame.text, frame.url) for frame in view.sources)
    return "\n".join([view.url, view.text, *frames])


async def _shown(context: ToolContext, view: "View") -> ToolResult:
    for address in view.addresses:
        refuse_withheld(context, address)
    for frame in view.sources:
        await screen_page(context, frame)
    said = "\n".join([view.title, *view.notes, view.text])
    await asyncio.to_thread(refuse_withheld, context, view.url, said)
    if context.addresses:
        await asyncio.to_thread(lambda: context.note_given(_with_links(view)))

    lines, pictures = list(view.notes), []
    if view.picture:
        shot = Page(view.url, view.picture, "image/png", filename="screenshot.png")
        pictures.append(await save_download(context, shot))
        advice = "" if "look" in context.absent else "; `look` shows it"
        lines.append(f"The screenshot is saved as {pictures[0]}{advice}.")
        note_origin(context, pictures[0], view.url)
    for page in view.downloads:
        name = await save_download(context, page)
        lines.append(f"Downloaded {name} ({len(page.body):,} bytes); open it with read.")
        note_origin(context, name, page.url)
    if view.change:
        lines.append(f"{view.change}\nThe rest of the page is unchanged; scroll shows it again.")
    elif view.sources and view.url != "about:blank":
        lines.append(f"Page: {view.title}\n{view.url}")
        if not view.picture:
            lines.append(f"\n{view.text or '(The page shows no text.)'}")
    source = view.downloads[0].url if view.downloads else view.url
    text = "\n".join(lines) or "The page is blank."
    excerpts = [Excerpt(f"{view.title}\n{view.text or view.change}", url=view.url)]
    return ToolResult(text, source=source, pictures=pictures, material=True, excerpts=excerpts)

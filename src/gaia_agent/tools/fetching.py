"""From an address to a file in the workspace."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gaia_agent.errors import ToolError
from gaia_agent.tools.context import ToolContext


@dataclass(frozen=True)
class Fetched:
    name: str
    url: str
    notes: Sequence[str] = ()
    base: str = ""


def is_address(source: str) -> bool:
    return bool(re.match(r"\s*([a-z][a-z\d+.-]+://|www\.[\w-]+\.\w)", source, re.I))


def refuse_withheld(context: ToolContext, url: str, text: str = "") -> None:
    if context.withholds(url, text):
        raise ToolError("This page is withheld: it may hold the answer key. Use another source.")


async def fetch_to_workspace(context: ToolContext, url: str, as_of: str | None = None) -> Fetched:
    from gaia_agent.web.files import file_bytes, file_name

    refuse_withheld(context, url)
    page = await context.services.web.get(url)
    refuse_withheld(context, page.url, page.text)
    name = context.workspace.save(file_name(page), file_bytes(page))
    return Fetched(name, page.url, (), page.url)

"""Applies the question's `AddressRule` before an address is opened or a page is typed into."""

import asyncio
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from gaia_agent.common.workspace import Workspace, digest_of
from gaia_agent.errors import ToolError
from gaia_agent.settings.sections.web import WebSettings
from gaia_agent.tools.addresses import Addresses, AddressRule, GivenFile, address_key, addresses_in
from gaia_agent.tools.context import ToolContext

_SEARCH_SECONDS = 20  # for the links of all files; past it, the user is asked
_REASON = "since this conversation holds the user's private files or data"
_ADVICE = "Use `search`, `wikipedia`, or an address exactly as the user, a hit or a link gave it."
_WAYBACK = re.compile(r"/web/\d{1,14}(?:id_)?/")


async def permit_address(context: ToolContext, url: str) -> str:
    """The address to open. It is spelt as it was given, since a spelling can carry data too."""
    rule, url = context.addresses, url.strip()
    if not rule or not rule.holds_private_material:
        return url
    if given := await _as_given(context, rule, url):
        has_scheme = given.lower().startswith(("http://", "https://"))
        return given if has_scheme else f"{url.partition(':')[0]}://{given}"
    await _ask(context, rule, f"open {url!r}", "This address was not given to you")
    rule.note_addresses(context.workspace, url.replace(" ", "%20"))
    return url


async def permit_typing(context: ToolContext, text: str, url: str) -> None:
    rule = context.addresses
    if rule and rule.holds_private_material:
        await _ask(context, rule, f"type {text!r} into {url!r}", "Typing needs the user's yes")


def is_service_address(url: str, settings: WebSettings) -> bool:
    """Whether `read` sends it to a configured service alone, which passes it on to nobody."""
    from gaia_agent.web.fetch.guard import parse
    from gaia_agent.web.wikipedia.api import link_of

    plain = str(parse(url))
    archive = settings.wayback_url
    is_capture = archive and plain.startswith(archive) and _WAYBACK.match(plain, len(archive))
    return bool(is_capture or link_of(plain, settings.wikipedia_url) or is_api(plain, settings))


def is_api(url: str, settings: WebSettings) -> bool:
    """These repeat a query in their reply, so an address there may be the model's own."""
    apis = settings.wikipedia_url, settings.arxiv_url, settings.openalex_url, settings.crossref_url
    return any(url.startswith((f"{api}/", f"{api}?")) for api in apis if api)


async def _ask(context: ToolContext, rule: AddressRule, action: str, cause: str) -> None:
    if not rule.confirm:
        context.meter.notice(
            f"The model may not {action[:200]}, as that could send your files away and nobody can "
            "be asked. Give the address in the question, or set web.addresses to any.",
            warning=True,
        )
        raise ToolError(f"Refused. {cause}, {_REASON} (web.addresses). {_ADVICE}")
    question = (
        f"The model wants to {action}\nThat can send what it has read of your files. Allow it?"
    )
    with context.meter.waiting():
        async with rule.asking:
            if action in rule.refused or not await rule.confirm(question):
                rule.refused.add(action)
                raise ToolError(f"The user said no. {_ADVICE}")


async def _as_given(context: ToolContext, rule: AddressRule, url: str) -> str | None:
    """The address as it was given, if it was. A fragment that was not given is dropped."""

    def look_up(addresses: Addresses) -> str | None:
        return addresses.get(address_key(url)) or addresses.get(address_key(url.partition("#")[0]))

    if found := look_up(await asyncio.to_thread(rule.given)):
        return found
    with suppress(TimeoutError):
        async with asyncio.timeout(_SEARCH_SECONDS):
            for file in rule.unsearched_files():
                if file.digest not in rule.links:
                    rule.links[file.digest] = await _links_of(context, file)
                if found := look_up(rule.links[file.digest]):
                    return found
    return None


async def _links_of(context: ToolContext, file: GivenFile) -> Addresses:
    """It is read where code cannot change it, or what is unpacked from it."""
    with tempfile.TemporaryDirectory(dir=context.workspace.private) as folder, suppress(ToolError):
        private = Workspace(Path(folder))
        content = file.workspace.open_original(file.name)
        name = await asyncio.to_thread(private.save, file.name, content)
        if await asyncio.to_thread(digest_of, private.root / name) == file.digest:
            opened = await context.services.readers.open(private, name, url=file.url)
            document = await opened.whole(None)
            text = "\n".join([document.text, *(part.text for part in document.sources)])
            return await asyncio.to_thread(addresses_in, text, is_users=not file.url)
    return {}

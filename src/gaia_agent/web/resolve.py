"""Gets an address's content: live, from Wikipedia's API, from the archive or by a fallback."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from gaia_agent.errors import ToolError
from gaia_agent.models.errors.delays import in_words
from gaia_agent.web import dates, markup, refusals, tavily
from gaia_agent.web.browser.program import why_unavailable
from gaia_agent.web.client import Web
from gaia_agent.web.fetch.guard import host_of, parse, port_of
from gaia_agent.web.page import FetchError, Page
from gaia_agent.web.wayback import Capture, Wayback, parse_capture_url
from gaia_agent.web.wikipedia import articles, revisions
from gaia_agent.web.wikipedia.api import ArticleLink, Wiki, is_refusal, is_wikipedia, link_of

# Called with every address, redirects included. It raises for one that must not be read.
Screen = Callable[[str], None]


@dataclass(frozen=True)
class Found:
    """`url` is the address to cite."""

    page: Page
    url: str
    notes: Sequence[str] = ()


async def obtain(web: Web, url: str, as_of: str | None, screen: Screen) -> Found:
    plain = str(parse(url))
    until = dates.end_of(as_of) if as_of and as_of.strip() else None
    screen(url)
    archive = Wayback(web.fetcher)
    with screening(screen):
        if link := link_of(plain, web.fetcher.settings.wikipedia_url):
            found = await _from_wiki(web, plain, link, until, screen)
        elif archive.is_capture_url(plain) and (capture := parse_capture_url(plain)):
            await _check_own_host(web, plain, public=".archive.org" in f".{parse(plain).host}")
            screen(capture[1])
            replay = archive.last_capture(capture[1], until) if until else archive.replay(*capture)
            found = await _from_capture(await replay)
        elif until:
            found = await _from_capture(await archive.last_capture(plain, until))
        else:
            found = await _live(web, url, screen)
    for address in dict.fromkeys([*found.page.addresses, found.url]):
        screen(address)
    if found.page.age is not None:
        note = f"This copy is from the cache, and was fetched {in_words(found.page.age)} ago."
        return replace(found, notes=[*found.notes, note])
    return found


@contextmanager
def screening(screen: Screen) -> Iterator[None]:
    """Screens the redirects of a failed fetch too, since its message may name them."""
    try:
        yield
    except FetchError as error:
        for address in error.hops:
            screen(address)
        raise


async def _check_own_host(web: Web, url: str, *, public: bool) -> None:
    """`read` may open a privately hosted wiki or archive only if `web.allow_hosts` lists it."""
    if not public:
        address = parse(url)
        await web.fetcher.guard.check(host_of(address), port_of(address))


async def _from_wiki(
    web: Web, url: str, link: ArticleLink, until: datetime | None, screen: Screen
) -> Found:
    await _check_own_host(web, url, public=is_wikipedia(url))
    wiki = Wiki(web.fetcher, link.language)
    if link.history:
        history = await revisions.history(wiki, link.title, dates.DateRange(last=until))
        page = Page(history.url, history.text.encode(), "text/plain", filename="history.txt")
        return Found(page, page.url, wiki.notes)
    try:
        article = await articles.article(wiki, link, until)
    except FetchError as error:
        if is_refusal(error):
            return await without_api(web, wiki, link, until, error, screen)
        if until or error.kind == "missing" or is_wikipedia(url):
            raise
        return await _live(web, url, screen)
    return Found(article.page, article.page.url, article.notes)


async def without_api(
    web: Web,
    wiki: Wiki,
    link: ArticleLink,
    until: datetime | None,
    refusal: FetchError,
    screen: Screen,
) -> Found:
    """An article from the browser or the archive, after Wikipedia's API refused it."""
    settings, url = web.fetcher.settings, wiki.address(link.title, link.revision)
    # The browser cannot find an old revision, and must not be used to evade throttling.
    if not until and refusal.kind == "blocked" and "browser" in settings.fallbacks:
        with suppress(FetchError), screening(screen):
            page = await _render(web, url)
            return Found(page, page.url, [f"{refusal} It was read in the browser instead."])
    with suppress(FetchError), screening(screen):
        capture = await Wayback(web.fetcher).last_capture(url, until or datetime.now(UTC))
        found = await _from_capture(capture)
        note = f"{refusal} This is the archive's copy instead, which may lack later edits."
        return replace(found, notes=[note, *found.notes])
    raise FetchError(refusal.kind, f"{refusal} No fallback gave the page.", status=refusal.status)


async def _from_capture(capture: Capture) -> Found:
    notes = list(capture.notes)
    if await asyncio.to_thread(refusals.is_shell, capture.page):
        notes.append(f"Its text is made by scripts; `browse` may show it at {capture.url}")
    elif capture.page.is_html:
        notes.append("Its links lead to the live web; read them with the same as_of.")
    page = replace(capture.page, url=capture.original, hops=capture.page.addresses)
    if page.is_html:
        page = replace(page, body=markup.with_base(page.body, capture.original))
    return Found(page, capture.url, notes)


async def _live(web: Web, url: str, screen: Screen) -> Found:
    try:
        with screening(screen):
            page = await web.get(url)
    except FetchError as error:
        if error.kind == "blocked" and (found := await _fall_back(web, url, str(error), screen)):
            return found
        raise _with_advice(error, web) from None
    if not await asyncio.to_thread(refusals.is_shell, page):
        return Found(page, page.url)
    for address in page.addresses:
        screen(address)
    cause = "The page looks like an empty script shell."
    if found := await _fall_back(web, url, cause, screen):
        return found
    return Found(page, page.url, [f"{cause} No fallback could render it; this is its bare HTML."])


async def _fall_back(web: Web, url: str, cause: str, screen: Screen) -> Found | None:
    settings = web.fetcher.settings
    for name in settings.fallbacks:
        try:
            with screening(screen):
                if name == "browser" and not why_unavailable(settings):
                    page = await _render(web, url)
                    return Found(page, page.url, [f"{cause} It was read in the browser instead."])
                if name == "tavily" and tavily.is_set_up(settings):
                    page = await tavily.extract(web.fetcher, url)
                    note = f"{cause} This text is from Tavily's extract instead."
                    return Found(replace(page, filename=_as_markdown(url)), page.url, [note])
        except FetchError as error:
            cause = f"{cause} Then the {name} fallback failed." if name == "browser" else cause
            if error.kind == "forbidden":
                raise
    return None


def _as_markdown(url: str) -> str:
    address = parse(url)
    return f"{address.path.rstrip('/').rpartition('/')[2] or address.host}.md"


async def _render(web: Web, url: str) -> Page:
    async def render() -> Page:
        async with aclosing(web.session()) as session:
            try:
                view = await session.open(url)
            except FetchError:
                raise
            except ToolError as error:
                raise FetchError("unavailable", str(error)) from None
        page = view.downloads[0] if view.downloads else await asyncio.to_thread(view.as_page)
        return replace(page, hops=tuple(view.addresses), fresh_seconds=0.0)

    return await web.fetcher.cache.load(web.fetcher.key("rendered", url), render)


def _with_advice(error: FetchError, web: Web) -> FetchError:
    if error.kind in ("forbidden", "invalid"):
        return error
    year = datetime.now(UTC).year
    archive = f"Try the archive (read with as_of={year} or earlier) or"
    advice = archive if web.fetcher.settings.wayback_url else "Try"
    return FetchError(error.kind, f"{error} {advice} another source.", status=error.status)

"""One question's browser: its own cookies, tabs and proxy."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import httpx
from playwright.async_api import BrowserContext, Download, Error
from playwright.async_api import Page as Tab
from playwright.async_api import TimeoutError as BrowserTimeout

from gaia_agent.errors import ToolError
from gaia_agent.web import refusals
from gaia_agent.web.browser import controls
from gaia_agent.web.browser.chromium import Chromium
from gaia_agent.web.browser.traffic import Traffic
from gaia_agent.web.browser.view import TabReader, View
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest
from gaia_agent.web.fetch.guard import host_of, parse, port_of
from gaia_agent.web.fetch.proxy import GuardedProxy
from gaia_agent.web.page import MB, FetchError, Page, too_large

TabAction = Callable[[Tab], Awaitable[object]]


class Session:
    """Each action returns the resulting view of the page."""

    def __init__(self, fetcher: Fetcher, chromium: Chromium) -> None:
        self._fetcher = fetcher
        self._settings = fetcher.settings
        self._chromium = chromium
        self._open = AsyncExitStack()
        self._context: BrowserContext | None = None
        self._traffic = Traffic()
        self._reader = TabReader(self._traffic, self._settings.browser_options)
        self._seen = View()

    @property
    def url(self) -> str:
        return self._seen.url or "the page"

    async def open(self, url: str) -> View:
        address = parse(url)
        await self._fetcher.guard.check(host_of(address), port_of(address))
        context = await self._ensure_context()
        if not self._traffic.tab:
            await context.new_page()

        async def go(tab: Tab) -> None:
            await self._pace(url)
            try:
                await tab.goto(url.strip(), wait_until="commit")
            except BrowserTimeout:
                await self.close_tab()
                raise FetchError("unreachable", f"{address.host} did not answer in time.") from None
            except Error as error:
                if "ERR_ABORTED" in error.message and not self._traffic.downloads:
                    raise self._reader.load_error(url, error.message) from None
                # Otherwise a download began, or the view that follows names the failure.

        return await self._act(go)

    async def click(self, control: int | None) -> View:
        async def click(tab: Tab) -> None:
            element = await self._reader.control(control)
            await self._pace(tab.url)
            await controls.click(element)

        return await self._act(click)

    async def type(self, control: int | None, text: str, *, enter: bool = False) -> View:
        async def fill(tab: Tab) -> None:
            element = await self._reader.control(control)
            await controls.fill(element, text)
            if enter:
                await self._pace(tab.url)
                await element.press("Enter", no_wait_after=True)

        earlier = self._seen
        return (await self._act(fill)).since(earlier, control)

    async def select(self, control: int | None, option: str) -> View:
        async def choose(tab: Tab) -> None:
            await controls.choose(await self._reader.control(control), option)

        earlier = self._seen
        return (await self._act(choose)).since(earlier, control)

    async def scroll(self, control: int | None, direction: str) -> View:
        async def move(tab: Tab) -> None:
            if control is None:
                return await controls.scroll(tab, direction)
            return await (await self._reader.control(control)).scroll_into_view_if_needed()

        return await self._act(move)

    async def back(self) -> View:
        async def go_back(tab: Tab) -> None:
            before = tab.url
            await self._pace(before)
            with suppress(BrowserTimeout):
                moved = await tab.go_back(wait_until="commit") or tab.url != before
                if moved and tab.url != "about:blank":
                    return None
                if len(self._traffic.tabs) > 1:
                    return await tab.close()
                if moved:
                    await tab.wait_for_load_state()  # a move can fail while the last one loads
                    await tab.go_forward(wait_until="commit")
                raise ToolError("There is no earlier page.")

        return await self._act(go_back)

    async def screenshot(self, url: str | None) -> View:
        earlier = self._seen
        moves = url and not (self._traffic.tab and self._traffic.tab.url == url)
        view = await (self.open(url) if url and moves else self._act(lambda tab: asyncio.sleep(0)))
        self._seen = earlier  # a screenshot comes without the text
        try:
            picture = await self._tab().screenshot(timeout=self._settings.timeout_seconds * 1000)
        except Error:
            raise ToolError("The page could not be drawn; try again.") from None
        return replace(view, picture=picture)

    async def download(self, control: int | None, url: str | None) -> View:
        """Downloads the file behind a control, or the one at an address."""
        if control is None:
            return View(downloads=[await self._with_cookies(url or self._tab().url)])
        element = await self._reader.control(control)
        if target := await element.evaluate(controls.FILE_LINK):
            return View(downloads=[await self._with_cookies(target)])
        view = await self.click(control)
        if not view.downloads and await self._traffic.await_download(
            self._settings.browser_settle_seconds
        ):
            view = await self._act(lambda tab: asyncio.sleep(0))
        if view.downloads:
            return view
        return replace(view, notes=[*view.notes, "The click started no download."])

    async def version(self) -> str:
        browser = (await self._ensure_context()).browser
        return browser.version if browser else ""

    async def close_tab(self) -> None:
        """Closes the current tab, so that no later action can show it."""
        if tab := self._traffic.tab:
            with suppress(Error):
                await tab.close()
        self._traffic.addresses.clear()
        self._traffic.dialogs.clear()
        self._traffic.downloads.clear()

    async def _act(self, action: TabAction) -> View:
        traffic = self._traffic
        traffic.begin()
        try:
            await traffic.attach(self._tab())
            await action(self._tab())
            settled = await traffic.settle(self._settings.browser_settle_seconds)
            downloads = [
                await self._read_download(traffic.downloads.pop(0)) for _ in traffic.downloads[:]
            ]
            view = await self._view()
        except FetchError as error:
            error.hops = tuple(traffic.addresses)
            if error.retry_after and error.hops:
                self._fetcher.limiter(parse(error.hops[-1])).pause(error.retry_after)
            traffic.addresses.clear()
            raise
        except Error as error:
            cause = error.message.splitlines()[0].rpartition(": ")[2]
            raise ToolError(f"The browser could not do that: {cause}") from None
        notes = [*view.notes, *(f"A dialog was accepted: {text}" for text in traffic.dialogs)]
        if not settled:
            notes.append("The page was still loading or changing; scroll to see it again.")
        addresses = [*traffic.addresses, *(source.url for source in view.sources)]
        traffic.addresses.clear()
        traffic.dialogs.clear()
        self._seen = View(view.url, text=view.text)
        return replace(view, addresses=addresses, downloads=view.downloads + downloads, notes=notes)

    async def _view(self) -> View:
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                try:
                    tab, view = await self._look()
                except Error:  # a slow navigation ended while the page was read
                    await self._traffic.settle(self._settings.browser_settle_seconds)
                    tab, view = await self._look()
        except TimeoutError:
            await self.close_tab()
            raise ToolError("The page hung and was closed; try read on its address.") from None
        return view or View(tab.url, downloads=[await self._with_cookies(tab.url)])

    async def _look(self) -> tuple[Tab, View | None]:
        """The current tab and its view. A PDF has none: its viewer's text cannot be read."""
        # A tab that was opened only to start a download stays blank.
        while (tab := self._tab()).url in ("", ":", "about:blank") and len(self._traffic.tabs) > 1:
            if await tab.evaluate("!!document.body?.childNodes.length"):
                break
            await tab.close()
        if await tab.evaluate("document.contentType") == "application/pdf":
            return tab, None
        return tab, await self._reader.look(tab)

    async def _read_download(self, download: Download) -> Page:
        try:
            async with asyncio.timeout(self._settings.total_seconds):
                path = await download.path()
            if path.stat().st_size > self._settings.max_mb * MB:
                raise too_large(self._settings.max_mb)
            body = await asyncio.to_thread(path.read_bytes)
        except (Error, TimeoutError):
            failed = FetchError("unavailable", "The download failed or took too long.")
            raise self._traffic.refusals.get(
                urlsplit(download.url).hostname or "", failed
            ) from None
        finally:
            with suppress(Error):
                await download.cancel()
                await download.delete()
        page = Page(download.url[:2000], body, filename=download.suggested_filename)
        await asyncio.to_thread(refusals.expect_content, page)
        return page

    async def _with_cookies(self, url: str) -> Page:
        jar = httpx.Cookies()
        for cookie in await self._context.cookies(str(parse(url))) if self._context else []:
            domain = cookie["domain"] if "." in cookie["domain"] else f"{cookie['domain']}.local"
            jar.set(cookie["name"], cookie["value"], domain, cookie["path"])
        return await self._fetcher.fetch(FetchRequest(url, cookies=jar))

    async def _pace(self, url: str) -> None:
        if url.lower().startswith("http"):
            async with self._fetcher.limiter(parse(url)).slot():
                pass

    def _tab(self) -> Tab:
        if not (tab := self._traffic.tab):
            raise ToolError("No page is open; first use the action open with a url.")
        return tab

    async def _ensure_context(self) -> BrowserContext:
        context, settings = self._context, self._settings
        if context and context.browser and context.browser.is_connected():
            return context
        await self.aclose()
        proxy = GuardedProxy(
            self._fetcher.guard,
            settings.timeout_seconds,
            self._traffic.record_refusal,
            settings.max_mb,
        )
        await self._open.enter_async_context(proxy)
        self._context = context = await self._chromium.new_context(proxy)
        self._traffic.watch(context)
        return context

    async def aclose(self) -> None:
        context, self._context = self._context, None
        try:
            if context:
                with suppress(Exception):  # a dead driver raises a bare Exception
                    await context.close()
        finally:
            await self._open.aclose()

"""One Chromium process for all questions, started on first use."""

import asyncio
import os
import re
from contextlib import AsyncExitStack, suppress

from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

from gaia_agent.web.browser.program import find_chromium
from gaia_agent.web.fetch.fetcher import Fetcher
from gaia_agent.web.fetch.proxy import GuardedProxy
from gaia_agent.web.page import FetchError

_FEATURES_OFF = [
    "AutofillServerCommunication",  # it would describe every form that it meets to Google
    "WebUIOmniboxPopup",  # each costs a renderer process for every context
    "WebUIOmniboxAimPopup",
    # Only the last such list counts, so this one repeats what matters in Playwright's.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "ThirdPartyStoragePartitioning",
    "Translate",
]
_FLAGS = [
    # It contacts nothing by itself.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-domain-reliability",
    "--no-pings",
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # Nothing goes around the proxy: no UDP, and no name look-ups of its own.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Chromium would otherwise reach loopback and link-local addresses without the proxy.
_NO_BYPASS = "<-loopback>"
_SECRET = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|PROXY|^GAIA_", re.I)


class Chromium:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._open = AsyncExitStack()
        self._starting: asyncio.Task[Browser] | None = None

    async def new_context(self, proxy: GuardedProxy) -> BrowserContext:
        browser = await self._ensure_browser()
        product = f"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{browser.version}"
        context = await browser.new_context(
            proxy={"server": proxy.url, "bypass": _NO_BYPASS},
            user_agent=f"{product} Safari/537.36 {self._fetcher.user_agent.rpartition(' ')[0]}",
            viewport={"width": 1280, "height": 900},
            service_workers="block",
        )
        context.set_default_timeout(self._fetcher.settings.browser_action_seconds * 1000)
        context.set_default_navigation_timeout(self._fetcher.settings.timeout_seconds * 1000)
        return context

    async def _ensure_browser(self) -> Browser:
        task = self._starting
        if not task or (task.done() and (task.exception() or not task.result().is_connected())):
            task = self._starting = asyncio.create_task(self._start())
        # The start finishes even if the caller is cancelled, so that the browser can be closed.
        return await asyncio.shield(task)

    async def _start(self) -> Browser:
        await self._open.aclose()
        # Traffic outside any question's context goes to a proxy that refuses everything.
        deny_all = await self._open.enter_async_context(GuardedProxy(None, 1))
        driver = await self._open.enter_async_context(async_playwright())
        try:
            browser = await self._launch(driver, deny_all)
        except Error as error:
            cause = error.message.splitlines()[0]
            raise FetchError("invalid", f"Chromium did not start ({cause}).") from None
        self._open.push_async_callback(_close, browser)
        return browser

    async def _launch(self, driver: Playwright, deny_all: GuardedProxy) -> Browser:
        async def launch(*, sandbox: bool) -> Browser:
            return await driver.chromium.launch(
                executable_path=find_chromium(self._fetcher.settings),
                args=_FLAGS,
                proxy={"server": deny_all.url, "bypass": _NO_BYPASS},
                env={name: value for name, value in os.environ.items() if not _SECRET.search(name)},
                chromium_sandbox=sandbox,
                handle_sigint=False,
            )

        # Its own sandbox is unavailable as root or in many containers.
        with suppress(Error):
            return await launch(sandbox=True)
        return await launch(sandbox=False)

    async def aclose(self) -> None:
        if self._starting:
            await asyncio.gather(self._starting, return_exceptions=True)
            self._starting = None
        await self._open.aclose()


async def _close(browser: Browser) -> None:
    with suppress(Exception):  # Ctrl-C may have ended the driver, which raises a bare Exception
        await browser.close()

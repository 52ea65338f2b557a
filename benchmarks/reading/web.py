"""What the fetcher costs and saves, beside bare httpx and smolagents' page tool, on loopback."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable

import httpx
from smolagents import VisitWebpageTool

from gaia_agent.settings import Settings
from gaia_agent.web import FetchError
from gaia_agent.web.client import Web
from tests.support.server import Reply, Server
from tests.support.web import OFFLINE

PAGES, WORKERS = 200, 8
PAGE = "<html><title>Herons</title>" + "<p>The grey heron stands <b>still</b> for hours.</p>" * 1000
CAPTCHA = "<html><title>Just a moment...</title><p>Verify you are human.</p></html>"

Fetch = Callable[[str], Awaitable[str]]


async def row(name: str, fetch: Fetch) -> str:
    with Server(lambda request: Reply(CAPTCHA if request.path == "/captcha" else PAGE)) as site:
        await asyncio.gather(*(fetch(f"{site.url}/same") for _ in range(WORKERS)))
        requests = len(site.requests)
        try:
            shown = "Verify you are human" in await fetch(f"{site.url}/captcha")
        except FetchError:
            shown = False
        times = ["", ""]
        if name != "smolagents":  # its tool also converts the page, so times would not compare
            for lap in range(2):
                began = time.process_time()
                for number in range(PAGES):
                    await fetch(f"{site.url}/{number}")
                times[lap] = f"{(time.process_time() - began) / PAGES * 1000:.1f}"
    return f"| {name} | {requests} | {'yes' if shown else 'no'} | {times[0]} | {times[1]} |"


async def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        web = Web(Settings.load(OFFLINE | {"home": home}, environ={}))
        async with httpx.AsyncClient(trust_env=False) as client:

            async def fetcher(url: str) -> str:
                return (await web.get(url)).text

            async def bare(url: str) -> str:
                return (await client.get(url)).text

            async def peer(url: str) -> str:
                return await asyncio.to_thread(VisitWebpageTool().forward, url)

            print(
                f"| Client | Requests by {WORKERS} workers for one page | Captcha given as content "
                "| CPU ms a page, first time | Second time |\n|---|---|---|---|---|"
            )
            for name, fetch in {"gaia-agent": fetcher, "httpx": bare, "smolagents": peer}.items():
                print(await row(name, fetch))
        await web.aclose()


if __name__ == "__main__":
    asyncio.run(main())

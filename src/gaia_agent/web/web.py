"""The door and the clients that stand behind it, shared by all questions."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from gaia_agent.settings import Settings
from gaia_agent.web.door import Ask, Door
from gaia_agent.web.gate import Gate
from gaia_agent.web.guard import host_of, parse, port_of
from gaia_agent.web.page import Page


class Web:
    def __init__(self, settings: Settings) -> None:
        self.door = Door(settings)
        self.user_agent = self.door.user_agent

    async def get(self, url: str, *, max_mb: float | None = None) -> Page:
        return await self.door.fetch(Ask(url, max_mb=max_mb))

    @asynccontextmanager
    async def passage(self, url: str) -> AsyncIterator[str]:
        """A turn at the host for a library with its own transport, and the proxy it must use."""
        address, door = parse(url), self.door
        await door.guard.vet(host_of(address), port_of(address))
        async with (
            door.lane(address).turn(),
            Gate(door.guard, door.settings.timeout_seconds) as gate,
        ):
            yield gate.url

    def rest(self, url: str, seconds: float) -> None:
        """Leaves a host alone, after a refusal that a library met."""
        self.door.lane(parse(url)).rest(seconds)

    async def once(self, key: str, produce: Callable[[], Awaitable[bytes]]) -> bytes:
        """Caches what a library fetches, and shares it among workers that ask at once."""

        async def as_page() -> Page:
            return Page("", await produce())

        return (await self.door.cache.once(self.door.key("library", key), as_page)).body

    async def aclose(self) -> None:
        await self.door.aclose()

"""One real request to a service, checked against a known fact."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gaia_agent.doctor.check import Check
from gaia_agent.errors import GaiaError

_SECONDS = 45
_REPORT = "the service may have changed; please report this table"


@dataclass(frozen=True)
class Probe:
    """`request` returns text that must hold `fact`. It is None for a service that is off."""

    name: str
    request: Callable[[], Awaitable[str]] | None
    subject: str
    fact: str
    fix: str

    async def run(self) -> Check:
        if not self.request:
            return Check(self.name, True, "off, or not set up", skipped=True)
        began = time.monotonic()
        try:
            async with asyncio.timeout(_SECONDS):
                text = await self.request()
        except TimeoutError:
            return Check(self.name, False, f"no reply in {_SECONDS} s", self.fix)
        except GaiaError as error:
            return Check(self.name, False, str(error), self.fix)
        except Exception as error:  # a changed reply must not hide the other rows
            return Check(self.name, False, f"the client raised {type(error).__name__}", _REPORT)
        if self.fact.casefold() not in text.casefold():
            return Check(self.name, False, f"{self.subject} lacks {self.fact!r}", _REPORT)
        seconds = time.monotonic() - began
        return Check(self.name, True, f"{self.subject} has {self.fact!r} ({seconds:.1f} s)")

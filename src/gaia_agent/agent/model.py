"""The graph's view of the models. A replay passes in a subclass that gives recorded replies."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from langchain_core.messages import AIMessage

from gaia_agent.common.meter import Meter
from gaia_agent.events import Recalled
from gaia_agent.models import Models

Purpose = Literal["think", "guess", "format", "summarise"]
Reply = tuple[AIMessage, Purpose]


class Model:
    def __init__(self, models: Models) -> None:
        self._models = models

    def begin_question(self, meter: Meter) -> None:
        """Refuses to start under a spending cap if the solver's price is unknown."""
        self._models.pool.begin_question()
        for cap in meter.caps:
            self._models.check_priced("solver", cap.setting)

    async def reply(
        self, key: str, digest: str, meter: Meter, ask: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        """The reply to one call. `digest` is a hash of its request, and `ask` sends it."""
        return await ask()

    async def recall(self, search: Callable[[], Awaitable[Recalled | None]]) -> Recalled | None:
        """The worked examples for the prompt."""
        return await search()

    def should_call(self, key: str, is_wanted: bool) -> bool:
        """Whether to make an optional call, such as the formatter's or the judge's."""
        return is_wanted

    def window(self, role: str) -> int:
        return self._models.window(role)

    def is_compact(self, role: str) -> bool:
        return self._models.is_compact(role)

    def is_rationed(self, role: str) -> bool:
        return self._models.is_rationed(role)

    def sees(self, role: str) -> bool:
        return self._models.sees(role)

    def author_sees(self, role: str, metadata: dict[str, Any]) -> bool:
        return self._models.author_sees(role, metadata)

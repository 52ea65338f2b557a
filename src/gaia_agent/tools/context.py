"""What a tool is given: the process's shared services, and one agent run's own resources."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from gaia_agent.common.home import make_home
from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.settings import Settings
from gaia_agent.settings.secrets import redactor
from gaia_agent.tools.addresses import AddressRule
from gaia_agent.tools.handles import Handles

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from gaia_agent.media import Media
    from gaia_agent.models import Models
    from gaia_agent.readers.opener import Readers
    from gaia_agent.retrieval.facade import Retrieval
    from gaia_agent.sandbox import Function, Interpreter
    from gaia_agent.web.client import Web


class Closable(Protocol):
    async def aclose(self) -> None: ...


C = TypeVar("C", bound=Closable)

# Given an address and its text (empty before the fetch): whether the model must not see it.
Withholds = Callable[[str, str], bool]


def withhold_nothing(url: str, text: str) -> bool:
    return False


class Services:
    """Shared by all questions on one event loop. Each is imported and made on first use."""

    def __init__(self, settings: Settings, model: "BaseChatModel | None" = None) -> None:
        with suppress(OSError):  # whatever then needs the folder says so
            make_home(settings.home)
        self.settings = settings
        self.redact = redactor(settings)
        self._model = model
        self._open = AsyncExitStack()
        self._shared: dict[object, Closable] = {}

    @cached_property
    def models(self) -> "Models":
        from gaia_agent.models import Models

        return self._closing(Models(self.settings, self._model))

    @cached_property
    def media(self) -> "Media":
        from gaia_agent.media import Media

        return self._closing(Media(self.settings, self.models))

    @cached_property
    def readers(self) -> "Readers":
        from gaia_agent.readers.opener import Readers

        return self._closing(Readers(self.settings, lambda: self.media))

    @cached_property
    def web(self) -> "Web":
        from gaia_agent.web.client import Web

        return self._closing(Web(self.settings))

    @cached_property
    def retrieval(self) -> "Retrieval":
        from gaia_agent.retrieval.facade import Retrieval

        return Retrieval(self.settings)

    def get_or_make(self, key: object, make: Callable[[], C]) -> C:
        """A tool's own service, which is made on first use and closed with the others."""
        if key not in self._shared:
            self._shared[key] = self._closing(make())
        return cast(C, self._shared[key])

    def _closing(self, service: C) -> C:
        self._open.push_async_callback(service.aclose)
        return service

    async def aclose(self) -> None:
        await self._open.aclose()


class RunResources(dict[object, Closable]):
    """Resources that last for one agent run, such as its interpreter, keyed by their factory."""

    async def aclose(self) -> None:
        async with AsyncExitStack() as stack:
            for resource in self.values():
                stack.push_async_callback(resource.aclose)
            self.clear()


@dataclass(frozen=True)
class CodeTools:
    """The tools that sandboxed code may call. `call` gives a whole result or raises `ToolError`."""

    functions: Sequence["Function"]
    call: Callable[[str, dict[str, Any]], Awaitable[Any]]
    gave_material: Callable[[], bool] = lambda: False  # whether any result came from the web


@dataclass(frozen=True)
class ToolContext:
    services: Services
    workspace: Workspace
    meter: Meter
    handles: Handles
    page_chars: int | None = None  # how much the caller can take; None for everything
    aim: str = ""  # the question, set when pages are so short that a first view picks passages
    withholds: Withholds = withhold_nothing
    addresses: AddressRule | None = None  # None where any may be opened
    is_in_a_run: bool = False
    absent: frozenset[str] = frozenset()  # built-in tools that the caller is not offered
    sees: bool = False  # whether the caller can be shown a picture
    deadline: float | None = None  # on the meter's clock; None for `limits.seconds`
    key: str = ""  # of the call in progress
    code_tools: CodeTools | None = None
    interpreter: "Interpreter | None" = None  # one that outlasts the agent run, as in a chat
    resources: RunResources = field(default_factory=RunResources)

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def web(self) -> "Web":
        pages = self.workspace.private / "pages"
        return self.services.web.for_question(self.meter, pages, is_in_a_run=self.is_in_a_run)

    def note_given(self, text: str) -> None:
        """The model may open the addresses in it, so it must hold nothing that the model wrote."""
        if self.addresses:
            self.addresses.note_addresses(self.workspace, text)

    def resource(self, make: Callable[["ToolContext"], C]) -> C:
        """This agent run's one `make(context)`, made on first use and closed when the run ends."""
        if make not in self.resources:
            self.resources[make] = make(self)
        return cast(C, self.resources[make])

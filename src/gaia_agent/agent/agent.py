"""`Agent`, the public API: an engine that any thread or event loop can use."""

import asyncio
import logging
import os
import queue
import weakref
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from gaia_agent.agent.attachments import attachments_of
from gaia_agent.agent.background import BackgroundTask, EnginePerProcess
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.agent.output import OutputSchema
from gaia_agent.answer import Answer
from gaia_agent.errors import UsageError
from gaia_agent.events import Event, Finished, Listener, Notice
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.store import ConversationStore
from gaia_agent.project.loading import without_loading_project
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.agent import Effort

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

log = logging.getLogger(__name__)

_TOOL_DESCRIPTION = "Research a hard question, with any files, and give one answer with evidence."

Attachable = Iterable[Any] | str | os.PathLike[str] | None
OutputType = type[BaseModel] | Mapping[str, Any]


class _Asker(ABC):
    """What `Agent` and `Conversation` share. `files` are paths, folders, http(s) addresses or data
    frames. `output` is a pydantic model or a JSON schema, which `Answer.data` then fits. With
    `files_only`, the model has no web and is told to use the attachments alone.
    """

    settings: Settings

    def ask(
        self,
        question: str,
        files: Attachable = (),
        *,
        effort: Effort | None = None,
        output: OutputType | None = None,
        files_only: bool = False,
    ) -> Answer:
        """Blocks until there is an answer. It works inside a notebook too."""
        running = self._prepare(question, files, effort, output, files_only)(_log_notices)
        try:
            return running.outcome.result()
        finally:
            running.stop()

    async def aask(
        self,
        question: str,
        files: Attachable = (),
        *,
        effort: Effort | None = None,
        output: OutputType | None = None,
        files_only: bool = False,
    ) -> Answer:
        running = self._prepare(question, files, effort, output, files_only)(_log_notices)
        try:
            return await asyncio.wrap_future(running.outcome)
        finally:
            await running.astop()

    def stream(
        self,
        question: str,
        files: Attachable = (),
        *,
        effort: Effort | None = None,
        output: OutputType | None = None,
        files_only: bool = False,
    ) -> "EventStream":
        """The question's events, for `for` or `async for`. The last is `Finished`."""
        return EventStream(self._prepare(question, files, effort, output, files_only))

    def _prepare(
        self,
        question: str,
        files: Attachable,
        effort: Effort | None,
        output: OutputType | None,
        files_only: bool,
    ) -> Callable[[Listener], BackgroundTask[Answer]]:
        attachments = attachments_of(files, self.settings, partial(log.warning, "%s"))
        schema = None if output is None else OutputSchema.of(output)
        job = Job(question, attachments, effort, output=schema, files_only=files_only)
        job.check(self.settings)
        return partial(self._start, job)

    @abstractmethod
    def _start(self, job: Job, emit: Listener) -> BackgroundTask[Answer]: ...


class Agent(_Asker):
    """Answers questions, and saves none. One agent may be asked from many threads or tasks at once.

    `settings` is a `Settings`, or overrides such as `{"limits.steps": 10}`. `model` is any
    LangChain chat model. `tools` are typed functions or LangChain tools, added to the built-in
    ones. `instructions` are added to the playbook.
    """

    def __init__(
        self,
        settings: Settings | Mapping[str, Any] | None = None,
        *,
        model: BaseChatModel | None = None,
        tools: "Iterable[Callable[..., Any] | BaseTool]" = (),
        instructions: str | None = None,
    ) -> None:
        if not isinstance(settings, Settings | Mapping | None):
            raise UsageError("settings takes a dict of overrides, or Settings.load(config=path).")
        settings = settings if isinstance(settings, Settings) else Settings.load(settings)
        self.settings = without_loading_project(settings)
        if model is not None and not hasattr(model, "ainvoke"):
            raise UsageError("model takes a LangChain chat model. Name one by id with MODEL_ID.")
        # `evaluate` builds a run's engines from the same parts.
        self._parts: dict[str, Any] = {
            "model": model,
            "tools": list(tools),
            "instructions": instructions,
        }
        self._background = EnginePerProcess(partial(Engine, self.settings, **self._parts))
        self._stop = weakref.finalize(self, self._background.stop)

    def conversation(self, id: str | None = None) -> "Conversation":
        """A new conversation, or the saved one with this id."""
        history = ConversationStore.of(self.settings)
        return Conversation(self, history.new() if id is None else history.open(id))

    def as_tool(
        self,
        name: str = "ask_agent",
        description: str = _TOOL_DESCRIPTION,
        *,
        folders: Iterable[str | os.PathLike[str]] | None = None,
    ) -> "BaseTool":
        """This agent as a LangChain tool, with the arguments `question` and `files`.

        Another `Agent` can attach its own workspace's files. Any other caller can attach those in
        `folders`: by default, the current folder and the system's temporary one.
        """
        from gaia_agent.agent.helper.langchain_tool import AgentTool
        from gaia_agent.agent.helper.nested import make_helper_tool

        if not all(isinstance(text, str) and text.strip() for text in (name, description)):
            raise UsageError("as_tool takes a name, and a description that says when to use it.")
        if isinstance(folders, str | os.PathLike):
            folders = [folders]
        allowed = None if folders is None else [Path(f).expanduser().absolute() for f in folders]
        make_engine = partial(Engine, **self._parts)
        return AgentTool(
            name=name,
            description=description,
            ask=self.ask,
            aask=self.aask,
            folders=allowed,
            gaia_tool=partial(make_helper_tool, name, description, self.settings, make_engine),
        )

    def close(self) -> None:
        """Frees models, browser and workers. This also happens when the agent is dropped."""
        self._stop()
        self._background.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, job: Job, emit: Listener) -> BackgroundTask[Answer]:
        if not self._stop.alive:
            raise UsageError("This agent is closed. Make a new one.")
        return self._background.start(self._background.engine.answer(job, emit))


class Conversation(_Asker):
    """Saves each question. A later one has the earlier turns and the same workspace."""

    def __init__(self, agent: Agent, folder: ConversationFolder) -> None:
        self.id = folder.id
        self.settings = agent.settings
        self._agent = agent
        self._folder = folder

    def _start(self, job: Job, emit: Listener) -> BackgroundTask[Answer]:
        def listen(event: Event) -> None:
            if isinstance(event, Finished) and event.answer.conversation:
                self._folder = replace(self._folder, was_saved=True)
            emit(event)

        return self._agent._start(replace(job, conversation=self._folder), listen)


def _log_notices(event: Event) -> None:
    """Logs each notice, for callers that do not listen to events."""
    if isinstance(event, Notice):
        log.log(logging.WARNING if event.warning else logging.INFO, "%s", event.text)


class EventStream:
    """The question is asked when iteration starts, and stopped if it ends early."""

    def __init__(self, start: Callable[[Listener], BackgroundTask[Answer]]) -> None:
        self._start = start

    def __iter__(self) -> Iterator[Event]:
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        running = self._start(events.put)
        running.outcome.add_done_callback(lambda _: events.put(None))
        try:
            yield from iter(events.get, None)
            running.outcome.result()
        finally:
            running.stop()

    async def __aiter__(self) -> AsyncIterator[Event]:
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def put(event: Event | None) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(events.put_nowait, event)

        running = self._start(put)
        running.outcome.add_done_callback(lambda _: put(None))
        try:
            while event := await events.get():
                yield event
            running.outcome.result()
        finally:
            await running.astop()

"""A question asked in the web UI."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.answer import Answer
from gaia_agent.common.workspace import remove_folder
from gaia_agent.events import Event, Finished, Progress, Started
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.ui.background import ServerTask


@dataclass(frozen=True)
class Confirmation:
    """A question for the visitor. Its id keeps a click on an old one from answering a new one."""

    id: str
    text: str
    reply: "asyncio.Future[bool]"


class QuestionRun(ServerTask):
    def __init__(
        self, engine: Engine, job: Job, conversation: ConversationFolder, uploads: Path | None
    ) -> None:
        """The folder `uploads` is removed when the question ends."""
        self.job = job
        self.conversation = conversation
        self.events: list[Event] = []
        self.answer: Answer | None = None
        self.turn_index: int | None = None  # None until it starts, and if it cannot be saved
        self.confirmation: Confirmation | None = None
        self._engine = engine
        self._uploads = uploads
        self._started = asyncio.get_running_loop().create_future()
        super().__init__(engine.settings)

    @property
    def has_started(self) -> bool:
        return self._started.done()

    @property
    def is_only_in_memory(self) -> bool:
        return self.has_started and self.turn_index is None

    async def wait_for_start(self) -> None:
        """Also returns if the question is refused, and so never starts."""
        await asyncio.wait([self._started, self._task], return_when=asyncio.FIRST_COMPLETED)

    def reply(self, id: str, is_yes: bool) -> None:
        if self.confirmation and self.confirmation.id == id:
            self.confirmation.reply.set_result(is_yes)
            self.confirmation = None

    async def _run(self) -> None:
        job = replace(self.job, conversation=self.conversation, confirm=self._confirm)
        try:
            await self._engine.answer(job, self._on_event)
        finally:
            if self._uploads:
                await asyncio.to_thread(remove_folder, self._uploads)

    async def _confirm(self, text: str) -> bool:
        reply: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self.confirmation = Confirmation(uuid4().hex, text, reply)
        try:
            return await reply
        finally:
            self.confirmation = None

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._progress[event.label] = event
            return
        if isinstance(event, Started):
            turns = self.conversation.turns()
            self.turn_index = len(turns) - 1 if turns else None
            self._started.set_result(None)
        elif isinstance(event, Finished):
            self.answer = event.answer
        self.events.append(event)

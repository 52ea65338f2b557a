"""A question asked in the web UI."""

import asyncio
from dataclasses import dataclass, replace
from uuid import uuid4

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.answer import Answer
from gaia_agent.events import Event, Finished, Progress, Started
from gaia_agent.ui.background import ServerTask


@dataclass(frozen=True)
class Confirmation:
    """A question for the visitor. Its id keeps a click on an old one from answering a new one."""

    id: str
    text: str
    reply: "asyncio.Future[bool]"


class QuestionRun(ServerTask):
    def __init__(self, engine: Engine, job: Job) -> None:
        self.job = job
        self.events: list[Event] = []
        self.answer: Answer | None = None
        self.has_started = False
        self.confirmation: Confirmation | None = None
        self._engine = engine
        super().__init__(engine.settings)

    @property
    def answered(self) -> bool:
        return bool(self.answer and self.answer.answer is not None)

    async def _run(self) -> None:
        await self._engine.answer(replace(self.job, confirm=self._confirm), self._on_event)

    async def _confirm(self, text: str) -> bool:
        reply: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self.confirmation = Confirmation(uuid4().hex, text, reply)
        try:
            return await reply
        finally:
            self.confirmation = None

    def reply(self, id: str, is_yes: bool) -> None:
        if self.confirmation and self.confirmation.id == id:
            self.confirmation.reply.set_result(is_yes)
            self.confirmation = None

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._progress[event.label] = event
            return
        if isinstance(event, Finished):
            self.answer = event.answer
        self.has_started |= isinstance(event, Started)
        self.events.append(event)

"""Questions that outlast the call which asked them, since many clients give up after a minute."""

import asyncio
import secrets
from dataclasses import dataclass
from typing import Any

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.agent.turns.saved_turn import in_conversation, resumed_job
from gaia_agent.answer import Answer
from gaia_agent.errors import ToolError
from gaia_agent.events import Listener
from gaia_agent.history.store import ConversationStore
from gaia_agent.mcp.progress import Send, StepReporter

_STILL_WORKING = "Still working. Call ask again with this conversation and no question."


@dataclass(frozen=True)
class _Asked:
    question: str
    task: "asyncio.Task[Answer]"
    steps: StepReporter


class OpenQuestions:
    """The questions whose answer the client has not yet received, by conversation."""

    def __init__(self, engine: Engine, emit: Listener) -> None:
        self._engine = engine
        self._emit = emit
        self._history = ConversationStore.of(engine.settings)
        self._asked: dict[str, _Asked] = {}

    async def ask(self, job: Job, conversation: str | None, send: Send) -> dict[str, Any]:
        """The fields of the answer, or the status `running` with the conversation to wait for.

        A job without a question waits for the conversation's last one, or resumes it.
        """
        question = job.question
        if conversation and (asked := self._asked.get(conversation)):
            if question in ("", asked.question):
                return await self._wait(conversation, send)
            if not asked.task.done():
                raise ToolError(f"Its last question has no answer yet. {_STILL_WORKING}")
        earlier = self._history.open(conversation) if conversation else None
        turns = earlier.turns() if earlier else []
        if earlier and not question and turns and not turns[-1].can_resume:
            return _fields(earlier.answer(len(turns) - 1, turns[-1]))
        if earlier and not question:
            job = resumed_job(earlier)
        job = in_conversation(job, earlier, self._history, saves=self._engine.settings.history.save)
        id = job.conversation.id if job.conversation else secrets.token_hex(6)
        steps = StepReporter(self._emit)
        task = asyncio.create_task(self._engine.answer(job, steps))
        self._asked[id] = _Asked(job.question, task, steps)
        return await self._wait(id, send)

    async def _wait(self, id: str, send: Send) -> dict[str, Any]:
        task = self._asked[id].task
        try:
            with self._asked[id].steps.reporting(send):
                await asyncio.wait([task], timeout=self._engine.settings.mcp.ask_seconds)
        except asyncio.CancelledError:  # by the client, whose user no longer wants it
            self._asked.pop(id, None)
            task.cancel()
            await asyncio.wait([task])
            raise
        if not task.done():
            return {"status": "running", "answer": None, "conversation": id, "next": _STILL_WORKING}
        self._asked.pop(id, None)
        if task.cancelled():
            raise ToolError("The question was stopped. Ask it again to go on.")
        return _fields(task.result())

    async def aclose(self) -> None:
        tasks = [asked.task for asked in self._asked.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _fields(answer: Answer) -> dict[str, Any]:
    if answer.answer is None and answer.status != "not_found":
        saved = f" It is saved as {answer.conversation}." if answer.conversation else ""
        raise ToolError(f"{answer.status}: {answer.error}{saved}")
    return answer.model_dump(mode="json")

"""One visitor's conversations. Each request names its conversation, so browser tabs share none."""

import asyncio
import hashlib
import json
from contextlib import suppress
from pathlib import Path

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.common.home import clear_caches
from gaia_agent.common.workspace import digest_of
from gaia_agent.errors import UsageError
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.store import ConversationStore, ConversationSummary
from gaia_agent.settings import Settings
from gaia_agent.ui.conversation.question_run import QuestionRun
from gaia_agent.ui.conversation.turns import ShownTurn, load_turns


class NotOnServer(UsageError):
    """What a request names was deleted, or is another visitor's."""


class VisitorConversations:
    """A visitor runs one question at a time. `run` is the latest."""

    def __init__(self, folder: Path, visitor_key: str, settings: Settings) -> None:
        self.run: QuestionRun | None = None
        self._home = settings.home
        # The key is a browser's cookie, so it is not stored.
        self._visitor = visitor = hashlib.sha256(visitor_key.encode()).hexdigest()[:32]
        self._saved = ConversationStore.of(settings, visitor)
        # With `history.save` off, conversations last only as long as the session's folder.
        self._unsaved = ConversationStore(folder / "conversations", visitor)

    @property
    def running_id(self) -> str | None:
        """The conversation in which a question is running."""
        return self.run.conversation.id if self.run and self.run.running else None

    def search(self, words: str) -> list[ConversationSummary]:
        listed = [*self._saved.listing(words)[0], *self._unsaved.listing(words)[0]]
        return sorted(listed, key=lambda each: -each.updated)

    def find(self, id: str) -> ConversationFolder:
        for history in (self._saved, self._unsaved):
            with suppress(UsageError):
                return history.open(id)
        raise NotOnServer("That conversation is no longer on the server. Start a new one.")

    def turns(self, id: str) -> list[ShownTurn]:
        run = self.run if self.run and self.run.conversation.id == id else None
        return load_turns(run.conversation if run and run.is_only_in_memory else self.find(id), run)

    def turn(self, id: str, number: int) -> ShownTurn:
        turns = self.turns(id)
        if not 1 <= number <= len(turns):
            raise NotOnServer(f"That conversation has no turn {number}.")
        return turns[number - 1]

    def make_request_id(self, key: str, job: Job, id: str) -> str:
        """The same for a draft that is sent again unchanged. `key` is the draft's, and random."""
        files = [(file.name, digest_of(file.content)) for file in job.attachments]
        request = [self._visitor, key, id, job.question, job.effort, job.files_only, files]
        return hashlib.sha256(json.dumps(request).encode()).hexdigest()[:12]

    def find_request(self, request_id: str, id: str) -> ConversationFolder | None:
        """The conversation in which this request has been asked already, if it has."""
        if (run := self.run) and run.job.request_id == request_id and run.is_only_in_memory:
            return run.conversation
        with suppress(NotOnServer):
            conversation = self.find(id or request_id)
            if any(turn.request_id == request_id for turn in conversation.turns()):
                return conversation
        return None

    def _check_idle(self) -> None:
        if self.run and self.run.running:
            question = " ".join(self.run.job.question.split())[:80]
            raise UsageError(f"“{question}” is still running. Wait for it, or stop it.")

    async def ask(
        self, engine: Engine, job: Job, id: str | None, uploads: Path | None = None
    ) -> ConversationFolder:
        """Returns once the question has started and is saved, so the page may drop its draft."""
        self._check_idle()
        history = self._saved if engine.settings.history.save else self._unsaved
        # A new conversation is named after its request, so that `find_request` finds it at once.
        conversation = self.find(id) if id else history.new(job.request_id)
        if id and conversation.is_running():
            raise UsageError("Another program is running a question in this conversation.")
        run = self.run = QuestionRun(engine, job, conversation, uploads)
        await run.wait_for_start()
        if not run.has_started:
            raise UsageError(run.problem or "The question was stopped before it began.")
        return conversation

    async def delete(self, id: str) -> None:
        if not await asyncio.to_thread(self.find(id).delete):
            raise UsageError("A question is running in that conversation. Stop it first.")
        await asyncio.to_thread(clear_caches, self._home)

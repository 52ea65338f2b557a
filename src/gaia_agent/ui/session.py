"""What the server keeps for one visitor between requests, and shows to nobody else."""

import asyncio
import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.answer import Answer
from gaia_agent.common.workspace import remove_folder
from gaia_agent.errors import UsageError
from gaia_agent.events import Event
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.store import ConversationStore, ConversationSummary
from gaia_agent.settings import Settings
from gaia_agent.ui.question_run import QuestionRun
from gaia_agent.ui.uploads import Uploads


@dataclass(frozen=True)
class ShownTurn:
    name: str  # unique among all turns
    question: str
    attachments: Sequence[str]
    answer: Answer | None
    events: Callable[[], list[Event]]
    can_resume: bool = False


class VisitorSession:
    def __init__(self, folder: Path, visitor_key: str, settings: Settings) -> None:
        self.folder = folder
        self.uploads = Uploads(folder / "uploads")
        self.shown_files: dict[str, Path] = {}
        self.conversation: ConversationFolder | None = None  # the one on show
        self.question_run: QuestionRun | None = None  # the last in that conversation
        self.form = ""  # the Ask form as it was last sent, in JSON
        self.seen = time.monotonic()
        # The key is a browser's cookie, so it is not stored.
        visitor = hashlib.sha256(visitor_key.encode()).hexdigest()[:32]
        self._saved = ConversationStore.of(settings, visitor)
        # With `history.save` off, conversations last only as long as the session's folder.
        self._unsaved = ConversationStore(folder / "conversations", visitor)

    @property
    def busy(self) -> bool:
        return bool(self.question_run and self.question_run.running)

    def conversations(self) -> list[ConversationSummary]:
        listed = [*self._saved.listing()[0], *self._unsaved.listing()[0]]
        return sorted(listed, key=lambda each: -each.updated)

    def find(self, id: str) -> ConversationFolder:
        for history in (self._saved, self._unsaved):
            try:
                return history.open(id)
            except UsageError:
                continue
        raise UsageError("That conversation is no longer on the server. Ask a new question.")

    def show(self, conversation: ConversationFolder | None) -> None:
        if self.busy:
            raise UsageError("Your last question is still running. Wait for it, or press Stop.")
        self.conversation, self.question_run = conversation, None

    def ask(self, engine: Engine, job: Job, conversation: ConversationFolder | None = None) -> None:
        """Starts a conversation, unless this is the question on show and it can be resumed."""
        job.check(engine.settings)
        last = self.question_run.job if self.question_run else None
        if last and last == replace(job, conversation=last.conversation):
            conversation = conversation or (
                last.conversation if self.turns()[-1].can_resume else None
            )
        history = self._saved if engine.settings.history.save else self._unsaved
        self.show(conversation or history.new())
        self.question_run = QuestionRun(engine, replace(job, conversation=self.conversation))

    def turns(self) -> list[ShownTurn]:
        """Those of the conversation on show, with a question that is not on disk at their end."""
        if not (folder := self.conversation):
            return []
        run = self.question_run
        is_on_disk = not run or run.has_started
        turns = [
            ShownTurn(
                f"{folder.id}-{index}",
                turn.question,
                [file.name for file in turn.attachments],
                folder.answer(index, turn),
                folder.turn(index).trace().read,
                turn.can_resume,
            )
            for index, turn in enumerate(folder.turns())
        ]
        if run and not (is_on_disk and turns):
            name, files = f"{folder.id}-{len(turns)}", [file.name for file in run.job.attachments]
            turns.append(ShownTurn(name, run.job.question, files, run.answer, run.events.copy))
        return turns

    def show_picture(self, path: str | Path) -> str:
        """Lets this visitor see a picture, and returns its URL."""
        return f"pictures/{self._key(path)}"

    def offer_download(self, path: Path) -> str:
        return f"files/{self._key(path)}"

    def _key(self, path: str | Path) -> str:
        key = hashlib.sha256(str(path).encode(errors="replace")).hexdigest()[:32]
        self.shown_files[key] = Path(path)
        return key


async def remove(folder: Path) -> None:
    await asyncio.to_thread(remove_folder, folder)

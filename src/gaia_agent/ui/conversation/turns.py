"""A conversation's turns as the page shows them, from the disk and the question that is running."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gaia_agent.agent.turns.saved_answer import load_answer
from gaia_agent.answer import Answer
from gaia_agent.events import Event
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.record import SavedAttachment, SavedQuestion
from gaia_agent.ui.conversation.question_run import QuestionRun


@dataclass(frozen=True)
class MadeFile:
    path: Path
    name: str  # with its folders, such as `2023/sales.csv`
    download_name: str  # such as `2023-sales.csv`, if another file is also `sales.csv`


@dataclass(frozen=True)
class ShownTurn:
    """`answer` is None while it runs. `run` is None if another process runs it."""

    conversation: ConversationFolder
    index: int
    question: str
    attachments: Sequence[SavedAttachment]
    answer: Answer | None
    files_only: bool
    can_resume: bool = False
    run: QuestionRun | None = None

    @property
    def url(self) -> str:
        """Relative to the page. It names nothing in memory, so it outlasts a restart."""
        return f"ask/conversations/{self.conversation.id}/{self.index + 1}"

    def events(self) -> list[Event]:
        return self.conversation.turn(self.index).trace().read() or self._unsaved_events()

    def made_files(self) -> list[MadeFile]:
        paths = self.answer.files if self.answer else []
        root, uses = self.conversation.turn(self.index).files, Counter(p.name for p in paths)
        files = []
        for path in paths:
            name = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
            download_name = name.replace("/", "-") if uses[path.name] > 1 else path.name
            files.append(MadeFile(path, name, download_name))
        return files

    def _unsaved_events(self) -> list[Event]:
        return self.run.events.copy() if self.run else []


def load_turns(conversation: ConversationFolder, run: QuestionRun | None) -> list[ShownTurn]:
    """`run` is the last question that this server ran in that conversation."""
    # Noted before the disk is read, so that a question that has ended is seen with its answer.
    is_running = bool(run and run.running)
    saved = conversation.turns()
    if run and not saved:
        files = [SavedAttachment(name=file.name) for file in run.job.attachments]
        answer = None if is_running else _answer_of(run)
        return [
            ShownTurn(conversation, 0, run.job.question, files, answer, run.job.files_only, run=run)
        ]
    turns = []
    for index, turn in enumerate(saved):
        own_run = run if run and run.turn_index == index else None
        answer = (
            None if own_run and is_running else _find_answer(conversation, index, turn, own_run)
        )
        can_resume = turn.can_resume and index == len(saved) - 1
        turns.append(
            ShownTurn(
                conversation,
                index,
                turn.question,
                turn.attachments,
                answer,
                turn.files_only,
                can_resume,
                own_run,
            )
        )
    return turns


def _find_answer(
    conversation: ConversationFolder, index: int, turn: SavedQuestion, run: QuestionRun | None
) -> Answer | None:
    if not turn.answer:
        if conversation.is_running():
            return None
        if run:  # it could not be saved
            return _answer_of(run)
    return load_answer(conversation, index, turn)


def _answer_of(run: QuestionRun) -> Answer:
    return run.answer or Answer(status="failed", error=run.problem or "It was stopped.")

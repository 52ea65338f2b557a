"""Saves a question as a turn of its conversation, and prepares what the next turn starts from."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.effort.attempts import first_run_name
from gaia_agent.agent.job import Job
from gaia_agent.agent.output import OutputSchema
from gaia_agent.agent.turns.carry_over import (
    carry_over,
    check_last_turn,
    earlier_turns,
    end_last_turn,
)
from gaia_agent.agent.turns.history_limit import keep_within_limit
from gaia_agent.answer import Answer
from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace, digest_of, remove_folder
from gaia_agent.errors import ToolError, UsageError
from gaia_agent.events import Event, Listener, ToolFinished
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.record import SavedAttachment, SavedQuestion
from gaia_agent.history.store import ConversationStore
from gaia_agent.project.loading import Project
from gaia_agent.tools.context import Services

_POLL_SECONDS = 0.1


def in_conversation(
    job: Job, earlier: ConversationFolder | None, history: ConversationStore, *, saves: bool
) -> Job:
    """The job as a follow-up on `earlier`, or else as the start of a new conversation."""
    if saves:
        return replace(job, conversation=earlier or history.new())
    if not earlier:
        return job
    check_last_turn(earlier)
    turns = earlier.turns()
    if turns and not earlier.turn(len(turns) - 1).context.is_dir():
        raise UsageError(
            "That conversation has an unfinished question, so it needs history.save on."
        )
    return replace(job, earlier=earlier_turns(earlier, len(turns)))


def resumed_job(conversation: ConversationFolder) -> Job:
    """The job that goes on with the conversation's last question."""
    last = _require_unfinished(conversation.turns())
    output = None if last.output_schema is None else OutputSchema(last.output_schema)
    return Job(last.question, output=output, only_resumes=True)


def _require_unfinished(turns: Sequence[SavedQuestion]) -> SavedQuestion:
    if not turns or not turns[-1].can_resume:
        raise UsageError("The conversation's last question has ended. Give a new question.")
    return turns[-1]


@asynccontextmanager
async def hold_lock(conversation: ConversationFolder, meter: Meter) -> AsyncIterator[None]:
    """Questions of one conversation run one after the other."""
    was_saved = conversation.was_saved or conversation.path.exists()
    with meter.waiting():
        while not (lock := conversation.try_lock()):
            meter.notice("Another question is running in this conversation; waiting for it.")
            await asyncio.sleep(_POLL_SECONDS)
    try:
        if was_saved and not conversation.path.exists():
            raise UsageError(f"The conversation {conversation.id} was deleted. Start a new one.")
        yield
    finally:
        lock.release()


class SavedTurn:
    """One turn being saved. The caller holds the conversation's lock until it is finished.

    It resumes the last question if that is this one and did not end. Otherwise it adds a turn.
    `job` is the job to run, with its folder and the earlier turns.
    """

    def __init__(
        self,
        job: Job,
        conversation: ConversationFolder,
        services: Services,
        project: Project,
        meter: Meter,
    ) -> None:
        self._conversation = conversation
        self._project = project
        self._settings, self._redact = services.settings, services.redact
        check_last_turn(conversation)
        self._turns = conversation.turns()
        self.has_ended = False  # set it when going on would only fail the same way
        if job.only_resumes:
            _require_unfinished(self._turns)  # another process may have finished it meanwhile
        if not self._turns or not self._is_resumed_by(job):
            self._add(job, self._end_last(meter) if self._turns else [])
        self._save(answer=None)
        index, saved = len(self._turns) - 1, self._turns[-1]
        self.folder = conversation.turn(index)
        self._trace = self.folder.trace(self._redact)
        self.job = replace(
            job,
            question=saved.question,
            attachments=self._attachments(index),
            effort=saved.effort,
            files_only=saved.files_only,
            folder=self.folder.work,
            earlier=earlier_turns(conversation, index),
        )

    def record_events(self, emit: Listener) -> Listener:
        """A listener that writes the trace first. A full disk must not end the question."""

        def record(event: Event) -> None:
            with suppress(OSError):
                if isinstance(event, ToolFinished) and event.pictures:
                    pictures = [self._keep_picture(Path(path)) for path in event.pictures]
                    event = event.model_copy(update={"pictures": pictures})
                self._trace.write(event)
            emit(event)

        return record

    def finish(self, answer: Answer, run_name: str, meter: Meter) -> None:
        """Saves the answer, whose files are relative, and keeps the history within its limit."""
        is_settled = answer.answer is not None or answer.status == "not_found"
        can_resume = not is_settled and not self.has_ended
        self._save(answer=answer, run_name=run_name, can_resume=can_resume)
        self._keep_cited_files(answer, Workspace(self.folder.work / run_name))
        if not can_resume:
            carry_over(self._conversation, len(self._turns) - 1, run_name, self._redact)
            self._save()  # with the size that is left
        keep_within_limit(self._conversation, self._settings, self._redact, meter)

    def _keep_cited_files(self, answer: Answer, workspace: Workspace) -> None:
        """So that a citation opens that version later. Attachments are stored already."""
        stored = self._conversation.stored_files()
        for cited in answer.evidence:
            if cited.file and cited.digest and not stored.find(cited.digest):
                with suppress(ToolError, OSError):  # code has removed it, or the disk is full
                    if digest_of(workspace.open_original(cited.file)) == cited.digest:
                        stored.add(workspace.open_original(cited.file))

    def _is_resumed_by(self, job: Job) -> bool:
        """Whether the job repeats the unfinished question. It may omit the files and effort."""
        last, index = self._turns[-1], len(self._turns) - 1
        return (
            last.can_resume
            and self._redact(job.question) == last.question
            and job.effort in (None, last.effort)
            and (last.files_only or not job.files_only)
            and (job.output.schema if job.output else None) == last.output_schema
            and (
                not job.attachments
                or _digests(job.attachments) == _digests(self._attachments(index))
            )
        )

    def _end_last(self, meter: Meter) -> list[Attachment]:
        """Ends the last turn. Returns its attachments if they never reached a workspace."""
        most_mb = self._settings.limits.attachment_mb
        is_carried = end_last_turn(self._conversation, most_mb, self._redact, meter)
        self._turns = self._conversation.turns()
        attachments = [] if is_carried else self._attachments(len(self._turns) - 1)
        return [file for file in attachments if os.path.exists(file.content)]  # noqa: PTH110

    def _add(self, job: Job, unseen: Sequence[Attachment]) -> None:
        index, new = len(self._turns), _digests(job.attachments) if unseen else []
        attachments = [*(file for file in unseen if _digest(file) not in new), *job.attachments]
        folder = self._conversation.turn(index)
        remove_folder(folder.path)  # left by a kill
        self._conversation.path.mkdir(mode=0o700, exist_ok=True)
        folder.path.mkdir()
        stored = self._conversation.stored_files()
        effort = job.effort or self._settings.effort.default
        asked = SavedQuestion(
            question=self._redact(job.question),
            attachments=[
                SavedAttachment(
                    name=file.name,
                    url=file.url,
                    source=file.source,
                    folder=file.folder,
                    digest=stored.add(file.content),
                )
                for file in attachments
            ],
            effort=effort,
            files_only=job.files_only,
            output_schema=job.output.schema if job.output else None,
            project=self._project.digest,
            request_id=job.request_id,
            run_name=first_run_name(effort),
        )
        self._turns.append(asked)

    def _save(self, **changes: object) -> None:
        self._turns[-1] = self._turns[-1].model_copy(update=changes)
        self._conversation.write(self._turns, self._redact)

    def _attachments(self, index: int) -> list[Attachment]:
        attachments = []
        for number, file in enumerate(self._turns[index].attachments):
            path = self._conversation.attachment(index, number, file)
            attachments.append(
                Attachment(path, file.name, file.url, file.source or "", file.folder)
            )
        return attachments

    def _keep_picture(self, snapshot: Path) -> str:
        """A copy that outlasts the workspace."""
        copy = self.folder.pictures.resolve() / snapshot.parent.name / snapshot.name
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(snapshot, copy)
        return str(copy)


def _digests(attachments: Sequence[Attachment]) -> list[tuple[str, str]]:
    return [_digest(file) for file in attachments]


def _digest(file: Attachment) -> tuple[str, str]:
    return file.name, digest_of(file.content)

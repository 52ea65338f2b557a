"""One conversation on disk."""

import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from gaia_agent.answer import Answer
from gaia_agent.common.workspace import remove_folder
from gaia_agent.errors import Damaged
from gaia_agent.history.record import ConversationRecord, SavedAttachment, SavedQuestion
from gaia_agent.history.stored_files import StoredFiles
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.json_lines import json_line

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from gaia_agent.common.trace import Trace

DELETED = ".deleted"  # the ending of a folder that is being removed
LIVE = "live-"  # begins the name of the folder in which an open chat's interpreter works
_FILE, _TRACE = "conversation.json", "trace.jsonl"


class TurnFolder:
    """The files of one question. `work` and `attachments` go when it can no longer resume."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.work = path / "work"
        self.attachments = path / "attachments"  # those that were saved without a digest
        self.context = path / "context"  # what a follow-up starts from
        self.files = path / "files"
        self.pictures = path / "pictures"

    def trace(self, redact: Callable[[str], str] = str) -> "Trace":
        from gaia_agent.common.trace import Trace

        return Trace(self.path / _TRACE, self.path, redact)


@dataclass(frozen=True)
class ConversationFolder:
    """Nothing is on disk before its first question. `visitor` is recorded with that question."""

    root: Path
    id: str
    visitor: str | None = None
    # If true and it is missing, it was deleted.
    was_saved: bool = field(default=False, compare=False)

    @property
    def path(self) -> Path:
        return self.root / self.id

    def stored_files(self) -> StoredFiles:
        return StoredFiles(self.path)

    def attachment(self, index: int, number: int, file: SavedAttachment) -> Path:
        """Where a turn's attachment is, unless it has been dropped. Both numbers count from 0."""
        if file.digest:
            return self.stored_files().path(file.digest)
        return self.turn(index).attachments / str(number)

    def turn(self, index: int) -> TurnFolder:
        return TurnFolder(self.path / str(index + 1))

    def content(self) -> bytes | None:
        try:  # by plain strings, as a listing does this thousands of times
            with open(f"{self.root}/{self.id}/{_FILE}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            if (self.path / "1" / _TRACE).exists():  # the trace is written after the record
                raise self.damage from None
            return None

    @property
    def damage(self) -> Damaged:
        return Damaged(
            f"The conversation {self.id} is damaged, or from a newer gaia-agent. Upgrade, or "
            f"remove it with `gaia history delete {self.id}`."
        )

    def changed_at(self) -> float:
        """The latest modification time on disk. Used when the record cannot be read."""
        with suppress(OSError):
            return max(path.stat().st_mtime for path in (self.path, *self.path.iterdir()))
        return 0.0

    def read(self) -> ConversationRecord | None:
        if (content := self.content()) is None:
            return None
        with suppress(ValidationError):
            return ConversationRecord.model_validate_json(content)
        try:  # unlike pydantic's parser, this one takes half of a surrogate pair
            return ConversationRecord.model_validate(json.loads(content))
        except (ValueError, RecursionError):
            raise self.damage from None

    def turns(self) -> list[SavedQuestion]:
        record = self.read()
        return record.turns if record else []

    def answer(self, index: int, turn: SavedQuestion) -> Answer:
        """A turn's answer, with the paths that its files have now."""
        answer = turn.answer or Answer(status="cancelled", error="It has no answer yet.")
        files = [self.turn(index).files / name for name in answer.files]
        return answer.model_copy(update={"files": files, "conversation": self.id})

    def write(
        self,
        turns: Sequence[SavedQuestion],
        redact: Callable[[str], str],
        *,
        is_new_work: bool = True,
    ) -> None:
        """Saves the record. `is_new_work` also updates its time. The caller holds the lock."""
        earlier, has_ended = self.read(), turns[-1].answer is not None
        record = ConversationRecord(
            visitor=earlier.visitor if earlier else self.visitor,
            updated=earlier.updated if earlier and not is_new_work else time.time(),
            disk_bytes=self.disk_bytes() if has_ended else None,
            turns=list(turns),
        )
        # Sync to disk except on the first write, when a power cut has no earlier record to destroy.
        content = json_line(record.model_dump(), redact)
        write_atomically(self.path / _FILE, content, durable=earlier is not None, mode=0o600)

    def disk_bytes(self) -> int:
        """The folder's size. Hard links to the same file count once."""
        sizes = {}
        for folder, inner, names in os.walk(self.path):
            if folder == str(self.path):
                inner[:] = [name for name in inner if not name.startswith(LIVE)]
            for name in names:
                with suppress(OSError):
                    facts = Path(folder, name).lstat()
                    sizes[facts.st_ino] = facts.st_size
        return sum(sizes.values())

    def try_lock(self) -> "BaseFileLock | None":
        """The held lock, or None if a question has it. The system frees it when a process dies."""
        from filelock import FileLock, Timeout

        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(self._lock_file, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return lock

    def is_running(self) -> bool:
        """Whether a question runs in it, in any process."""
        lock = self.try_lock()
        if lock:
            lock.release()
        return lock is None

    def delete(self, *, only_without_turns: bool = False) -> bool:
        """Deletes it atomically. False if it could not, as while a question is running in it."""
        if not (lock := self.try_lock()):
            return False
        try:
            has_turns = (self.path / _FILE).exists() or (self.path / "1" / _TRACE).exists()
            if only_without_turns and has_turns:
                return False
            with suppress(FileNotFoundError):
                remove_folder(self.path.rename(self.root / f"{self.id}{DELETED}"))
        finally:
            lock.release()
        with suppress(OSError):
            self._lock_file.unlink()
        return True

    @property
    def _lock_file(self) -> Path:
        return self.root / "locks" / self.id

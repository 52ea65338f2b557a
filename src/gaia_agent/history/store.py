"""Finds, lists and removes saved conversations."""

import os
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from gaia_agent.common.workspace import remove_folder
from gaia_agent.errors import UsageError
from gaia_agent.history.folder import DELETED, ConversationFolder
from gaia_agent.history.record import ConversationRecord
from gaia_agent.settings import Settings

_ID = re.compile(r"[0-9a-f]{12}")


class ConversationSummary(NamedTuple):
    """A row of a listing. `question` is the first; `status` and `answer` are those of the last."""

    folder: ConversationFolder
    visitor: str | None
    updated: float
    disk_bytes: int | None
    question: str
    turns: int
    status: str
    answer: str | None
    last_question: str

    @classmethod
    def of(cls, folder: ConversationFolder, record: ConversationRecord) -> Self:
        last = record.turns[-1].answer
        return cls(
            folder,
            record.visitor,
            record.updated,
            record.disk_bytes,
            question=record.turns[0].question,
            turns=len(record.turns),
            status=last.status if last else "unfinished",
            answer=last.answer if last else None,
            last_question=record.turns[-1].question,
        )


class ConversationStore:
    """With a `visitor`, it holds only that visitor's conversations."""

    def __init__(self, root: Path, visitor: str | None = None) -> None:
        self.root = root
        self.visitor = visitor

    @classmethod
    def of(cls, settings: Settings, visitor: str | None = None) -> Self:
        return cls(settings.home / "conversations", visitor)

    def new(self, id: str = "") -> ConversationFolder:
        return ConversationFolder(self.root, id or secrets.token_hex(6), self.visitor)

    def open(self, id: str) -> ConversationFolder:
        folder = self._folder(id)
        if _ID.fullmatch(str(id)) and folder.path.is_dir():
            record = self.visitor and folder.read()
            if not self.visitor or (record and record.visitor == self.visitor):
                return folder
        raise UsageError(f"There is no conversation {id!r}. `gaia history` lists those saved.")

    def find(self, name: str) -> ConversationFolder:
        """By its id, or `last` for the newest that is not another visitor's."""
        if name != "last":
            return self.open(name)
        listed, unreadable = self.listing()
        newest = next((each for each in listed if each.visitor == self.visitor), None)
        for folder in unreadable:
            if not newest or folder.changed_at() > newest.updated:
                raise folder.damage
        if newest:
            return newest.folder
        raise UsageError("No conversation is saved yet. Ask a question with `gaia ask`.")

    def folders(self) -> list[ConversationFolder]:
        """Every conversation on disk, including other visitors'."""
        return [self._folder(name) for name in self._names() if _ID.fullmatch(name)]

    def listing(
        self, words: str = ""
    ) -> tuple[list[ConversationSummary], list[ConversationFolder]]:
        """The conversations with these words, newest first, and the folders that cannot be read."""
        listed, unreadable = [], []
        for folder in self.folders():
            try:
                record = folder.read()
            except (UsageError, OSError):
                unreadable.append(folder)
                continue
            if not record or self.visitor not in (None, record.visitor):
                continue
            if not words or record.mentions(words):
                listed.append(ConversationSummary.of(folder, record))
        return sorted(listed, key=lambda each: -each.updated), unreadable

    def remove_leftovers(self, listed: Sequence[ConversationSummary]) -> None:
        """Removes folders left by an interrupted delete, or by an interrupted first question."""
        for name in set(self._names()) - {each.folder.id for each in listed}:
            if name.endswith(DELETED):
                remove_folder(self.root / name)
            elif _ID.fullmatch(name):
                self._folder(name).delete(only_without_turns=True)

    def _folder(self, id: str) -> ConversationFolder:
        return ConversationFolder(self.root, id, self.visitor, was_saved=True)

    def _names(self) -> list[str]:
        with suppress(FileNotFoundError):
            return os.listdir(self.root)  # noqa: PTH208
        return []

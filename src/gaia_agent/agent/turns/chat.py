"""A conversation whose turns run in one process, and so share Python's variables."""

import shutil
import tempfile
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path

from gaia_agent.agent.job import Job
from gaia_agent.agent.saving.kept_interpreter import KeptInterpreter
from gaia_agent.agent.turns.saved_turn import resumed_job
from gaia_agent.common.workspace import remove_folder
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.store import ConversationStore
from gaia_agent.settings import Settings


class Chat:
    """With `history.save` off, its turns are in a temporary folder until it is closed."""

    def __init__(self, settings: Settings, earlier: ConversationFolder | None = None) -> None:
        self.is_saved = settings.history.save
        self._open = AsyncExitStack()
        self._out: Path | None = None
        if self.is_saved:
            self._conversation = earlier or ConversationStore.of(settings).new()
        else:
            self._conversation = self._make_temporary(earlier)
        self._kept = KeptInterpreter(self._conversation, settings)
        self._open.push_async_callback(self._kept.aclose)

    @property
    def saved_id(self) -> str | None:
        """The id under which the history has it."""
        return self._conversation.id if self.is_saved and self._conversation.path.exists() else None

    def next_turn(self, job: Job) -> Job:
        # If the conversation has been deleted, the engine must report that and not recreate it.
        was_saved = self._conversation.was_saved or self._kept.was_lent
        conversation = replace(self._conversation, was_saved=was_saved)
        return replace(job, conversation=conversation, kept=self._kept, out=job.out or self._out)

    def unfinished_job(self) -> Job:
        """Raises `UsageError` if the last question has ended."""
        return resumed_job(self._conversation)

    async def aclose(self) -> None:
        await self._open.aclose()

    def _make_temporary(self, earlier: ConversationFolder | None) -> ConversationFolder:
        root = Path(tempfile.mkdtemp(prefix="gaia-chat-"))
        self._open.callback(remove_folder, root)
        self._out = Path(tempfile.mkdtemp(prefix="gaia-files-"))  # made files outlast the chat
        self._open.callback(_remove_if_empty, self._out)
        conversation = ConversationStore(root).new()
        if earlier:
            shutil.copytree(earlier.path, conversation.path, symlinks=True)
        return conversation


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()

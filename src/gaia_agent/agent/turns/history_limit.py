"""Keeps the history within its disk limit by dropping copies. Answers and made files all stay."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from gaia_agent.agent.saving.attached_files import AttachedFiles
from gaia_agent.agent.turns.carry_over import check_last_turn, end_last_turn
from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace, remove_folder
from gaia_agent.errors import UsageError
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.store import ConversationStore
from gaia_agent.settings import Settings

_SMALL_BYTES = 100_000  # a conversation this small is not worth opening


def keep_within_limit(
    current: ConversationFolder, settings: Settings, redact: Callable[[str], str], meter: Meter
) -> None:
    """The caller holds the lock of `current`. Other conversations that are running stay whole."""
    store, limit = ConversationStore(current.root), settings.history.disk_mb * 1e6
    listed = store.listing()[0]
    store.remove_leftovers(listed)
    sizes = {each.folder: each.disk_bytes or each.folder.disk_bytes() for each in listed}
    if sum(sizes.values()) <= limit:  # even with shared files counted for each conversation
        return
    use = _DiskUse(sizes)
    small = min(_SMALL_BYTES, limit / 100)
    folders = [folder for folder in reversed(sizes) if sizes[folder] > small]
    trimmer = _Trimmer(current, settings, redact, meter)
    # Trim conversations that exceed the limit on their own first, then the rest, oldest first.
    too_large = [folder for folder in folders if sizes[folder] > limit]
    for group in (too_large, folders):
        for folder in group:
            if use.total > limit and trimmer.apply(trimmer.drop_caches, folder):
                use.measure(folder)
        for index, folder in enumerate(group):
            if use.total <= limit:
                break
            # A shared file is freed only when every conversation drops it, so it is dropped when
            # the newest of them is trimmed.
            kept = use.stored_in(group[index + 1 :])
            due = use.stored_in([folder]) - kept
            for holder in (
                *(each for each in group[:index] if due & use.stored_in([each])),
                folder,
            ):
                if trimmer.apply(partial(trimmer.drop_attachments, kept=kept), holder):
                    use.measure(holder)
    trimmer.report(is_over=use.total > limit)


class _DiskUse:
    """The conversations' bytes, with each stored file counted once."""

    def __init__(self, sizes: dict[ConversationFolder, int]) -> None:
        self._sizes = dict(sizes)
        self._stored = {folder: _stored_sizes(folder) for folder in sizes}
        self.total = self._add_up()

    def measure(self, folder: ConversationFolder) -> None:
        self._sizes[folder], self._stored[folder] = folder.disk_bytes(), _stored_sizes(folder)
        self.total = self._add_up()

    def stored_in(self, folders: Iterable[ConversationFolder]) -> set[int]:
        """The inodes of their stored files."""
        return {inode for folder in folders for inode in self._stored[folder]}

    def _add_up(self) -> int:
        links = [link for stored in self._stored.values() for link in stored.items()]
        repeated = sum(size for _, size in links) - sum(dict(links).values())
        return sum(self._sizes.values()) - repeated


def _stored_sizes(folder: ConversationFolder) -> dict[int, int]:
    """By inode. The conversation may be deleted at any moment."""
    with suppress(OSError):
        files = [path.stat() for path in folder.stored_files().paths()]
        return {file.st_ino: file.st_size for file in files}
    return {}


class _Trimmer:
    def __init__(
        self,
        current: ConversationFolder,
        settings: Settings,
        redact: Callable[[str], str],
        meter: Meter,
    ) -> None:
        self._current = current
        self._settings = settings
        self._redact = redact
        self._meter = meter
        self._lost_attachments: set[str] = set()  # conversations, by id

    def apply(self, drop: Callable[[ConversationFolder], None], folder: ConversationFolder) -> bool:
        """False for a conversation that is running or damaged, which is left as it is."""
        lock = None
        if folder.id != self._current.id and not (lock := folder.try_lock()):
            return False
        try:
            with suppress(UsageError, OSError):
                if folder.turns():  # it may just have been deleted
                    check_last_turn(folder)
                    drop(folder)
                    folder.write(folder.turns(), self._redact, is_new_work=False)
                    return True
            return False
        finally:
            if lock:
                lock.release()

    def drop_caches(self, folder: ConversationFolder) -> None:
        """Downloads and unpacked files, which the model can get again."""
        for workspace, attached, copies in _copies(folder):
            for name in copies - attached.names:
                workspace.remove(name)

    def drop_attachments(self, folder: ConversationFolder, kept: set[int]) -> None:
        """Drops all but the files with these inodes."""
        turns, stored = folder.turns(), folder.stored_files()
        last = folder.turn(len(turns) - 1)
        needed = set()
        if last.work.is_dir() and folder.id == self._current.id:
            needed = {file.digest for file in turns[-1].attachments}  # to go on with
        elif last.work.is_dir() and turns[-1].attachments:
            # An unfinished question holds several copies, and cannot go on without them.
            end_last_turn(folder, self._settings.limits.attachment_mb, self._redact, self._meter)
            remove_folder(last.work)
            remove_folder(last.attachments)
            self.drop_caches(folder)
            self._lost_attachments.add(folder.id)
        for workspace, attached, copies in _copies(folder):
            inodes = {name: (workspace.root / name).lstat().st_ino for name in copies}
            if names := {name for name in copies & attached.names if inodes[name] not in kept}:
                attached.drop(names)
                self._lost_attachments.add(folder.id)
        for path in stored.paths():
            if path.name not in needed and path.stat().st_ino not in kept:
                path.unlink()
                self._lost_attachments.add(folder.id)

    def report(self, *, is_over: bool) -> None:
        limit = f"history.disk_mb ({self._settings.history.disk_mb:,g} MB)"
        texts = []
        if older := len(self._lost_attachments - {self._current.id}):
            count = "1 older conversation" if older == 1 else f"{older} older conversations"
            texts.append(f"Dropped the copies of the attachments of {count}, for {limit}.")
        if self._current.id in self._lost_attachments:
            texts.append(
                f"The attachments are not kept, for {limit}; attach them again to follow up."
            )
        if is_over:
            texts.append(f"The history is over {limit}. Raise it, or use `gaia history delete`.")
        for text in texts:
            self._meter.notice(text, warning=True)


def _copies(folder: ConversationFolder) -> Iterator[tuple[Workspace, AttachedFiles, set[str]]]:
    """The workspace that a follow-up starts from, and its files that the model did not make."""
    turns = folder.turns()
    attachments = [file.name for turn in turns for file in turn.attachments]
    answers = [turn.answer for turn in turns if turn.answer]
    handed_back = {name.as_posix() for answer in answers for name in answer.files}
    for index in range(len(turns)):
        if (context := folder.turn(index).context).is_dir():
            workspace = Workspace(context)
            copies = set(workspace.names()) - workspace.ever_made() - handed_back
            yield workspace, AttachedFiles(workspace, attachments), copies

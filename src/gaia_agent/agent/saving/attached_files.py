"""Which files of a workspace are attachments, so that a later turn can replace or drop them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePosixPath

from gaia_agent.agent.attachments import Attachment
from gaia_agent.common.workspace import Workspace, name_choices
from gaia_agent.readers.archives.withholding import save_without_secrets
from gaia_agent.settings.sections.readers import ReadersSettings
from gaia_agent.util.state_files import read_state, write_state

_FILE = "attachments.json"
_ARCHIVES = (".zip", ".7z", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class _Provenance:
    """`source` is None where it was not recorded. `root` is its folder's name in the workspace."""

    source: str | None = None
    folder: str = ""
    root: str = ""
    is_dropped: bool = False  # to keep the history within its limit


@dataclass(frozen=True)
class Attached:
    """The new files by their workspace names, and the names of earlier ones that have changed."""

    files: dict[str, Attachment] = field(default_factory=dict)
    replaced: Sequence[str] = ()
    removed: Sequence[str] = ()  # they were in a folder that is attached again without them
    dropped: Sequence[str] = ()
    notes: Sequence[str] = ()  # what was left out of archives, or withheld from code


class AttachedFiles:
    def __init__(self, workspace: Workspace, unrecorded: Iterable[str] = ()) -> None:
        """`unrecorded` are the attachments that a conversation saved without their sources."""
        self._workspace = workspace
        saved = read_state(workspace.private / _FILE).get("files")
        if saved is None:
            self._origins = {name: _Provenance() for name in unrecorded}
        else:
            self._origins = {name: _Provenance(**fields) for name, fields in saved.items()}

    @property
    def names(self) -> set[str]:
        return set(self._origins)

    def add(self, attachments: Sequence[Attachment], settings: ReadersSettings) -> Attached:
        roots = self._folder_roots(attachments)
        earlier = {origin.source: name for name, origin in self._origins.items() if origin.source}
        wanted = []
        replaced: dict[str, None] = {}
        for file in attachments:
            name = roots[file.folder] + _inside_folder(file) if file.folder else file.name
            origin = _Provenance(file.source, file.folder, roots.get(file.folder, ""))
            old = earlier.pop(file.source, None)
            if file.source and self._origins.get(name, origin).source is None:
                old = name
            if old:
                replaced[old] = None
            if old and not file.folder:  # it keeps its place, as in a folder attached earlier
                name, origin = old, replace(self._origins[old], source=file.source)
            wanted.append((name, replace(origin, is_dropped=False), file))
        in_folders = (name for name, origin in self._origins.items() if origin.folder in roots)
        removed = [name for name in in_folders if name not in replaced]
        self._remove([*replaced, *removed])
        files, notes = {}, []
        for name, origin, file in wanted:
            saved, said = save_without_secrets(self._workspace, name, file.content, settings)
            notes += said
            files[saved], self._origins[saved] = file, origin
        self._save()
        dropped = [name for name, origin in self._origins.items() if origin.is_dropped]
        return Attached(files, list(replaced), removed, dropped, notes)

    def drop(self, names: Iterable[str]) -> None:
        names = list(names)
        self._origins |= {name: replace(self._origins[name], is_dropped=True) for name in names}
        for name in names:
            self._workspace.remove(name)
        self._save()

    def _folder_roots(self, attachments: Sequence[Attachment]) -> dict[str, str]:
        """A folder keeps the name that it had, and never shares one with another."""
        known = {origin.folder: origin.root for origin in self._origins.values() if origin.folder}
        for file in attachments:
            if file.folder and file.folder not in known:
                own = PurePosixPath(file.name.removesuffix(_inside_folder(file)))
                choices = (str(own.with_name(name)) for name in name_choices(own.name))
                known[file.folder] = next(name for name in choices if name not in known.values())
        return {file.folder: known[file.folder] for file in attachments if file.folder}

    def _remove(self, names: Sequence[str]) -> None:
        """Removes these files, and anything that was unpacked from them."""
        unpacked = set()
        for name in names:
            suffix = PurePosixPath(name).suffix
            stem = name.removesuffix(suffix)
            unpacked.add(f"{stem}_files")
            if suffix.lower() in _ARCHIVES:
                unpacked.add(stem.removesuffix(".tar"))
        for name in self._workspace.names() if names else ():
            path = PurePosixPath(name)
            is_unpacked = not unpacked.isdisjoint(map(str, (path, *path.parents)))
            if is_unpacked and name not in self._origins:
                self._workspace.remove(name)
        for name in names:
            self._workspace.remove(name)
            del self._origins[name]

    def _save(self) -> None:
        files = {name: asdict(origin) for name, origin in self._origins.items()}
        write_state(self._workspace.private / _FILE, files=files)


def _inside_folder(file: Attachment) -> str:
    """Such as `/2024/sales.csv`."""
    inside = file.source[len(file.folder) :].replace(os.sep, "/")
    return "/" + inside.lstrip("/")

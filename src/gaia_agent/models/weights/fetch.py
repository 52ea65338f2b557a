"""Local models' weights: downloads, and converts, the first available of a list."""

import hashlib
import json
import re
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ModelError
from gaia_agent.events import Progress
from gaia_agent.models.weights.hub import HubRefused, Repository, Unavailable
from gaia_agent.settings import Settings
from gaia_agent.util.state_files import read_state, write_state
from gaia_agent.util.threads import in_own_thread

_FORMAT = 1


@dataclass(frozen=True)
class Recipe:
    """How to use one layout of repository.

    The recipe fits when a file matches `needs`; files that match `also` are fetched with it.
    `convert(downloaded, empty_folder)` runs once, in a thread, and raises ValueError for a model
    it cannot take. Raise `version` when its output changes.
    """

    needs: str
    also: Sequence[str] = ()
    convert: Callable[[Path, Path], object] | None = None
    version: int = 1


@dataclass(frozen=True)
class Weights:
    """`files` are those in `folder` that matched `needs`, or all that the conversion made."""

    name: str
    folder: Path
    files: list[Path]


def weights_folder(settings: Settings) -> Path:
    return (settings.weights.folder or settings.home / "weights").expanduser().absolute()


async def fetch(
    settings: Settings, key: str, names: Sequence[str], recipes: Sequence[Recipe], meter: Meter
) -> Weights:
    """Gets the first of `names` that is available; `key` is the setting that lists them.

    A name is `owner/repo`, `owner/repo:file`, or a local folder or file. A model that was fetched
    before costs no request.
    """
    reasons: list[str] = []
    for name in names:
        candidate = _Candidate(settings, name, recipes, meter)
        try:
            weights = await candidate.get(insist=name == names[-1])
        except Unavailable as error:
            reasons.append(f"{name} ({error})")
            continue
        if reasons and candidate.was_fetched:
            meter.notice(f"Using {name}, as {' and '.join(reasons)} could not be had.")
        return weights
    raise ModelError(
        f"No local model could be had: {'; '.join(reasons) or 'none is listed'}. "
        f"Check the connection, or set {key} to another hub model or a local path."
    )


class _Candidate:
    def __init__(
        self, settings: Settings, name: str, recipes: Sequence[Recipe], meter: Meter
    ) -> None:
        self.settings, self.name, self.recipes, self.meter = settings, name, recipes, meter
        self.path = Path(name).expanduser()
        self.was_fetched = False
        self._cancelled = threading.Event()
        identity = [_FORMAT, name, [(one.needs, [*one.also], one.version) for one in recipes]]
        if self.path.exists():  # a local model may be replaced under the same name
            identity.append([(str(f.absolute()), f.stat().st_mtime) for f in _files(self.path)])
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:10]
        label = re.sub(r"[^\w.-]+", "-", name)[-60:].strip("-.")
        self.home = weights_folder(settings) / f"{label}-{digest}"
        self._state = self.home / "state.json"

    async def get(self, *, insist: bool) -> Weights:
        if weights := self._ready():
            return weights
        note = read_state(self._state)
        hours = (time.time() - note.get("refused_at", 0)) / 3600
        if not insist and 0 <= hours < self.settings.weights.refusal_hours:
            raise HubRefused(note["reason"])

        try:
            with self.meter.waiting():
                return await in_own_thread(self._make_once)
        except (OSError, ValueError) as error:
            raise Unavailable(" ".join(str(error).split()).rstrip(".")) from None
        finally:
            self._cancelled.set()

    def _make_once(self) -> Weights:
        from filelock import FileLock

        self.home.mkdir(parents=True, exist_ok=True)
        with FileLock(self.home / "lock"):
            return self._ready() or self._make()

    def _make(self) -> Weights:
        try:
            recipe, folder, needed = self._local() if self.path.exists() else self._download()
        except HubRefused as error:
            write_state(self._state, refused_at=time.time(), reason=str(error))
            raise
        files = [folder / name for name in needed]
        if recipe.convert:
            folder = self._convert(recipe.convert, folder)
            files = _files(folder)
        write_state(self._state, folder=str(folder), files=[str(file) for file in files])
        self.was_fetched = True
        return Weights(self.name, folder, files)

    def _local(self) -> tuple[Recipe, Path, list[str]]:
        folder = self.path if self.path.is_dir() else self.path.parent
        listing = [file.relative_to(folder).as_posix() for file in _files(self.path)]
        recipe, needed = self._choose(listing, "*")
        return recipe, folder.absolute(), needed

    def _download(self) -> tuple[Recipe, Path, list[str]]:
        repo, _, only = self.name.partition(":")
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo):
            raise Unavailable("no such file or folder, and not a hub name like owner/repo")
        repository = Repository(self.settings.weights, repo)
        listing = repository.listing()
        recipe, needed = self._choose(listing, only or "*")
        extra = [name for name in listing if any(fnmatchcase(name, one) for one in recipe.also)]
        folder = repository.download(list(dict.fromkeys(extra + needed)), self._report)
        return recipe, folder, needed

    def _choose(self, listing: list[str], only: str) -> tuple[Recipe, list[str]]:
        listing = sorted(name for name in listing if fnmatchcase(name, only))
        for recipe in self.recipes:
            if needed := [name for name in listing if fnmatchcase(name, recipe.needs)]:
                if recipe.needs.endswith(".gguf"):
                    _refuse_many_models(needed)
                return recipe, needed
        wanted = only if only != "*" else " or ".join(recipe.needs for recipe in self.recipes)
        raise Unavailable(f"it holds no {wanted}")

    def _convert(self, convert: Callable[[Path, Path], object], source: Path) -> Path:
        draft, done = self.home / "draft", self.home / "converted"
        for folder in (draft, done):
            shutil.rmtree(folder, ignore_errors=True)
        draft.mkdir()
        label = f"Converting {self.name} (once)"
        self._report(Progress(label=label, done=0, total=1))
        try:
            convert(source, draft)
            return draft.rename(done)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            self._report(Progress(label=label, done=1, total=1))

    def _report(self, progress: Progress) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.meter.emit(progress)

    def _ready(self) -> Weights | None:
        note = read_state(self._state)
        files = [Path(file) for file in note.get("files", [])]
        if files and all(file.is_file() for file in files):
            return Weights(self.name, Path(note["folder"]), files)
        return None


def _refuse_many_models(names: list[str]) -> None:
    """Refuses to download every size of a GGUF model, which is often 100 GB together."""
    if len({re.sub(r"-\d+-of-\d+", "", name) for name in names}) > 1:
        raise Unavailable(f"it holds {len(names)} GGUF files; name one, such as {names[0]}")


def _files(path: Path) -> list[Path]:
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]

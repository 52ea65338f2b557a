"""A run on disk. `docs/runs.md` describes the format."""

import gzip
import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gaia_agent.common.trace import Trace
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.storage.manifest import FORMAT_VERSION, Manifest
from gaia_agent.evaluation.tasks import Expected, Task
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.json_lines import JsonLines, json_line
from gaia_agent.util.listing import listing

_MANIFEST = "manifest.json"
_QUESTIONS = "questions.jsonl"
_EXPECTED = "expected.json.gz"
_RESULTS = "results.jsonl"
_SUBMISSIONS = "submissions.jsonl"
_COLUMNS = "columns.json.gz"
_GRADES = "grades.jsonl"
_SCORER_VERDICTS = "scorer-verdicts.jsonl"
EXPERIMENT = "experiment.json"
_LOCK = ".lock"
# A starting run waits this long for the lock, since `in_use` holds it briefly.
_LOCK_SECONDS = 1.0
_PROBE_SECONDS = 0.05
# The manifest comes last, so that a folder half set aside is still recognised as a run.
_ENTRIES = (
    "work",
    _RESULTS,
    "traces",
    "attachments",
    _SUBMISSIONS,
    _GRADES,
    _SCORER_VERDICTS,
    _COLUMNS,
    _EXPECTED,
    _QUESTIONS,
    _MANIFEST,
)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.results = JsonLines(path / _RESULTS)
        self.questions = JsonLines(path / _QUESTIONS)
        self.grades = JsonLines(path / _GRADES)
        self.scorer_verdicts = JsonLines(path / _SCORER_VERDICTS)
        self.expected_file = path / _EXPECTED
        self.submissions = JsonLines(path / _SUBMISSIONS)

    @property
    def is_run(self) -> bool:
        """True even if the manifest is damaged, but not for another program's manifest.json."""
        if not (path := self.path / _MANIFEST).is_file():
            return False
        with suppress(ValueError, OSError):
            values = json.loads(path.read_bytes())
            return isinstance(values, dict) and "format_version" in values
        return True

    def trace(self, task_id: str, try_number: int = 1) -> Trace:
        readable = re.sub(r"[^\w-]", "_", task_id, flags=re.ASCII)[:60]
        name = f"{readable}-{_id_hash(task_id)[:8]}{_try_suffix(try_number)}.jsonl"
        return Trace(self.path / "traces" / name, self.path)

    def traces_since_start(self) -> list[Path]:
        """The traces written since the last start or resume, which saved the questions."""
        with suppress(OSError):
            began = self.questions.path.stat().st_mtime_ns
            return sorted(p for p in self.path.glob("traces/*") if p.stat().st_mtime_ns >= began)
        return []

    def work(self, task_id: str, try_number: int = 1) -> Path:
        """Checkpoints and workspace. The model's code can see this path, so it holds no id."""
        return self.path / "work" / f"{_id_hash(task_id)}{_try_suffix(try_number)}"

    def attachment(self, task_id: str, name: str) -> Path:
        return self.path / "attachments" / _id_hash(task_id) / name

    def discard_steps(self, task_id: str, try_number: int) -> None:
        """Drops the steps of an unfinished try."""
        if (work := self.work(task_id, try_number)).exists():
            shutil.rmtree(work)
        self.trace(task_id, try_number).path.unlink(missing_ok=True)

    @property
    def in_use(self) -> bool:
        """Whether a process holds the lock."""
        if not (path := self.path / _LOCK).exists():
            return False
        try:
            with FileLock(path, timeout=_PROBE_SECONDS):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Locks the folder. The system frees the lock when the process dies."""
        if self.path.is_file():
            raise UsageError(f"{self.path} is a file. Give --out a folder.")
        taken = [name for name in _ENTRIES if os.path.lexists(self.path / name)]
        if taken and not self.is_run:
            raise UsageError(f"{self.path} is not a run, yet holds {taken[0]}. Give a new --out.")
        lock = FileLock(self.path / _LOCK, thread_local=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=_LOCK_SECONDS)
        except Timeout:
            raise UsageError(
                f"Another process is already running in {self.path}. Wait, or give another --out."
            ) from None
        except OSError as error:
            raise UsageError(
                f"Cannot write in {self.path}: {error.strerror}. Give another --out."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def set_aside(self) -> Path | None:
        """Moves the run to a folder beside this one. The caller holds the lock."""
        return move_aside(self.path, _ENTRIES) if self.is_run else None

    def save_manifest(self, manifest: Manifest) -> None:
        text = json.dumps(manifest.model_dump(mode="json"), indent=2, ensure_ascii=False)
        write_atomically(self.path / _MANIFEST, f"{text}\n".encode(errors="backslashreplace"))

    def save(
        self,
        manifest: Manifest,
        tasks: Sequence[Task],
        expected: Mapping[str, Expected],
        columns: Mapping[str, Mapping[str, str]],
    ) -> None:
        self.save_manifest(manifest.model_copy(update={"listed_count": len(tasks)}))
        write_atomically(self.questions.path, *(json_line(task.model_dump()) for task in tasks))
        # Compressed, so that no text search or crawler finds the answers, or a column of solutions.
        for name, values in ((_EXPECTED, expected), (_COLUMNS, columns)):
            write_atomically(self.path / name, gzip.compress(json_line(dict(values)), mtime=0))

    def output_path(self, given: Path | None, default_name: str) -> Path:
        """Where a report or an export goes. The run's own names are refused, even while unused."""
        path = given.expanduser() if given else self.path / default_name
        own = [self.path.resolve() / name for name in (*_ENTRIES, EXPERIMENT)]
        if Path(os.path.realpath(path)) in own:
            raise UsageError(f"{path} is part of the run. Give another --out.")
        return path

    def manifest(self) -> Manifest:
        path = self.path / _MANIFEST
        if (self.path / EXPERIMENT).is_file():
            runs = listing(sorted(str(each.parent) for each in self.path.glob(f"*/{_MANIFEST}")))
            raise UsageError(f"{self.path} holds several runs. Name one: {runs}.")
        if not self.is_run:
            raise UsageError(
                f"{self.path} is not a run: it has no run's {_MANIFEST}. Give a run's --out."
            )
        try:
            values = json.loads(path.read_bytes())
            found = values["format_version"]
            if found == FORMAT_VERSION:
                return Manifest.model_validate(values)
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
        except (ValueError, LookupError, TypeError):
            fix = "Restore it, or start over with gaia run --fresh."
            raise UsageError(f"{path} is damaged. {fix}") from None
        raise UsageError(
            f"{self.path} has format version {found}, and this gaia-agent reads version "
            f"{FORMAT_VERSION}. Upgrade gaia-agent."
        )

    def expected(self) -> dict[str, Expected]:
        return self._unpack(_EXPECTED)

    def columns(self) -> dict[str, dict[str, str]]:
        return self._unpack(_COLUMNS)

    def _unpack(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(gzip.decompress((self.path / name).read_bytes())))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, OSError, EOFError, zlib.error):
            raise UsageError(
                f"{self.path / name} is damaged. Delete it, and repeat the gaia run command."
            ) from None


def move_aside(folder: Path, names: Sequence[str]) -> Path:
    """Moves these entries of a folder to a new one beside it."""
    stem = f"{folder.resolve()}.old-{datetime.now():%Y%m%d-%H%M%S}"
    options = chain([stem], (f"{stem}-{number}" for number in count(2)))
    aside = next(path for path in map(Path, options) if not path.exists())
    aside.mkdir()
    for name in names:
        if (folder / name).exists():
            shutil.move(folder / name, aside / name)
    return aside


def set_aside(path: Path) -> Path | None:
    """Clears a folder for a new run, and gives where the old one went. Refused while it runs."""
    folder = RunFolder(path)
    with folder.locked():
        return folder.set_aside()


def _try_suffix(try_number: int) -> str:
    return f".try{try_number}" if try_number > 1 else ""


def _id_hash(task_id: str) -> str:
    return hashlib.sha256(task_id.encode()).hexdigest()[:16]

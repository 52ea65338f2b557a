"""An experiment: one ordinary run for each model and repeat, in folders under one `--out`."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.storage.folder import EXPERIMENT, RunFolder
from gaia_agent.evaluation.storage.run import Run, incomplete_notice, open_run
from gaia_agent.util.atomic import write_atomically

_SEARCH_DEPTH = 4


class Member(BaseModel, frozen=True):
    """One run of an experiment."""

    folder: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    model: str
    repeat: int


class ExperimentIndex(BaseModel, frozen=True):
    """The content of `experiment.json`: every run that was asked for, started or not."""

    # Both are required, or another program's experiment.json would pass for an empty index.
    format_version: Literal[1]
    runs: list[Member]

    def including(self, models: Sequence[str], repeats: int) -> "ExperimentIndex":
        runs = list(self.runs)
        for model in models:
            stem = re.sub(r"[^\w.-]+", "-", model, flags=re.ASCII).strip(".-")[:100].lower()
            if not stem or any(one.folder == f"{stem}-r1" and one.model != model for one in runs):
                stem += hashlib.sha256(model.encode(errors="replace")).hexdigest()[:6]
            known = {one.repeat for one in runs if one.model == model}
            wanted = (repeat for repeat in range(1, repeats + 1) if repeat not in known)
            runs += [Member(folder=f"{stem}-r{n}", model=model, repeat=n) for n in wanted]
        return ExperimentIndex(format_version=1, runs=runs)

    def save(self, path: Path) -> None:
        write_atomically(path / EXPERIMENT, f"{self.model_dump_json(indent=2)}\n".encode())


@dataclass(frozen=True)
class Experiment:
    """`by_model` has the runs that could be opened, and `absent` says why each other could not."""

    folder: RunFolder
    by_model: dict[str, list[Run]]
    absent: dict[str, str]

    @property
    def name(self) -> str:
        return self.folder.path.resolve().name

    @property
    def runs(self) -> list[Run]:
        return [run for runs in self.by_model.values() for run in runs]

    @property
    def problems(self) -> dict[str, list[str]]:
        absent = {name: [why] for name, why in self.absent.items()}
        return {run.name: run.problems for run in self.runs} | absent

    @property
    def warnings(self) -> list[str]:
        return incomplete_notice(self.problems)


def is_experiment(path: Path) -> bool:
    return (path / EXPERIMENT).is_file()


def read_index(path: Path) -> ExperimentIndex:
    if not is_experiment(path):
        return ExperimentIndex(format_version=1, runs=[])
    try:
        return ExperimentIndex.model_validate_json((path / EXPERIMENT).read_bytes())
    except (ValueError, OSError):
        raise UsageError(
            f"{path / EXPERIMENT} is another program's, damaged, or of a newer gaia-agent. Give "
            "another folder, upgrade, or move it away and repeat the gaia run command."
        ) from None


def open_results(path: str | Path) -> Run | Experiment:
    """Opens the `--out` of any `gaia run` command."""
    if not is_experiment(path := Path(path).expanduser()):
        return open_run(path)
    by_model: dict[str, list[Run]] = {}
    absent = {}
    for member in read_index(path).runs:
        try:
            run = open_run(path / member.folder)
        except UsageError as error:
            started = RunFolder(path / member.folder).is_run
            absent[member.folder] = str(error).rstrip(".") if started else "no task has been run"
        else:
            by_model.setdefault(member.model, []).append(run)
    if not by_model:
        raise UsageError(f"No run in {path} can be opened. Repeat the gaia run command.")
    return Experiment(RunFolder(path), by_model, absent)


def runs_of(results: Run | Experiment) -> list[Run]:
    return results.runs if isinstance(results, Experiment) else [results]


def find_runs(root: Path) -> list[Path]:
    """The runs and experiments under a folder, newest first, each experiment before its runs."""
    found = sorted(_dated_runs(root, _SEARCH_DEPTH), reverse=True)
    return [path for _, folder in found for path in _with_members(folder)]


def _dated_runs(parent: Path, depth: int) -> Iterator[tuple[float, Path]]:
    with suppress(OSError):
        for folder in parent.iterdir():
            with suppress(OSError):  # an unreadable folder must not hide the others
                if is_experiment(folder):
                    yield (folder / EXPERIMENT).stat().st_mtime, folder
                elif RunFolder(folder).is_run:
                    yield (folder / "manifest.json").stat().st_mtime, folder
                elif depth > 1 and folder.is_dir() and not folder.name.startswith("."):
                    yield from _dated_runs(folder, depth - 1)


def _with_members(folder: Path) -> Iterator[Path]:
    yield folder
    with suppress(UsageError, OSError):
        paths = (folder / member.folder for member in read_index(folder).runs)
        yield from (path for path in paths if RunFolder(path).is_run)

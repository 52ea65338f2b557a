"""Joins shards into one ordinary run, or sharded experiments into one experiment."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.storage.experiment import (
    ExperimentIndex,
    is_experiment,
    open_results,
    read_index,
    runs_of,
)
from gaia_agent.evaluation.storage.folder import RunFolder, move_aside
from gaia_agent.evaluation.storage.manifest import (
    Manifest,
    combine_setups,
    differences,
    significant,
)
from gaia_agent.evaluation.storage.run import Run, open_run
from gaia_agent.evaluation.tasks import Shard
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.json_lines import json_line
from gaia_agent.util.listing import listing


@dataclass(frozen=True)
class Merged:
    """`missing` says what the merged run lacks, and `set_aside` where an earlier merge went."""

    tasks: int
    finished: int
    missing: list[str]
    set_aside: Path | None


def merge(paths: Sequence[Path], out: Path) -> Merged:
    """The shards are only read. Tasks that they lack can be finished in `out` by `gaia run`."""
    paths, out = [path.expanduser() for path in paths], out.expanduser().resolve()
    _check_out(out, paths)
    index, groups = _groups(paths)
    for shards in groups.values():
        _check_shards(shards)
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".merging-", dir=out.parent) as scratch:
        draft = Path(scratch, "run")
        for name, shards in groups.items():
            _write(shards, RunFolder(draft / name))
        if index:
            index.save(draft)
        out.mkdir(exist_ok=True)
        earlier = [path.name for path in out.iterdir()]
        aside = move_aside(out, earlier) if earlier else None
        out.rmdir()
        draft.rename(out)
    runs = runs_of(open_results(out))
    missing = [
        f"{name}: {text}" if name else text
        for name, shards in groups.items()
        for text in _describe_gaps(shards)
    ]
    missing += (
        [f"{m.folder}: no shard has it" for m in index.runs if m.folder not in groups]
        if index
        else []
    )
    return Merged(
        sum(len(r.tasks) for r in runs), sum(len(r.finished) for r in runs), missing, aside
    )


def _check_out(out: Path, paths: Sequence[Path]) -> None:
    for path in map(Path.resolve, paths):
        if path.is_relative_to(out) or out.is_relative_to(path):
            raise UsageError(f"--out {out} overlaps the shard {path}. Give a folder of its own.")
    if out.is_file() or (out.is_dir() and any(out.iterdir()) and not _is_merged(out)):
        raise UsageError(f"{out} is not empty. Give --out a new folder.")


def _is_merged(path: Path) -> bool:
    folder = RunFolder(path)
    if folder.in_use or not (folder.is_run or is_experiment(path)):
        return False
    return all(run.manifest.merged_from for run in runs_of(open_results(path)))


def _groups(paths: Sequence[Path]) -> tuple[ExperimentIndex | None, dict[str, list[Run]]]:
    """The shards of each run to write, by its folder's name under `out`."""
    if not any(map(is_experiment, paths)):
        return None, {"": list(map(open_run, paths))}
    index = read_index(paths[0])
    if other := [path for path in paths if set(read_index(path).runs) != set(index.runs)]:
        raise UsageError(
            f"{other[0]} and {paths[0]} differ in models or repeats. Merge runs that match."
        )
    groups = {
        name: [open_run(path / name) for path in paths if RunFolder(path / name).is_run]
        for name in (member.folder for member in index.runs)
    }
    return index, {name: shards for name, shards in groups.items() if shards}


def _check_shards(shards: Sequence[Run]) -> None:
    first = next((run for run in shards if run.answered), shards[0])
    owners: dict[str, Run] = {}
    for run in shards:
        if run.running:
            raise UsageError(f"{run.folder.path} is still running. Merge when it has ended.")
        if problem := _mismatch(first, run):
            raise UsageError(
                f"{first.folder.path} and {run.folder.path} {problem}. Merge the shards of one "
                "command."
            )
        for task_id in run.manifest.task_ids:
            if (owner := owners.setdefault(task_id, run)) is not run:
                raise UsageError(
                    f"{owner.folder.path} and {run.folder.path} both hold the task {task_id}. "
                    "Give each shard once."
                )


def _mismatch(first: Run, run: Run) -> str | None:
    a, b = first.manifest, run.manifest
    if (a.source.kind, a.setups()[-1]["revision"]) != (b.source.kind, b.setups()[-1]["revision"]):
        return f"are of different tasks ({a.source.name} and {b.source.name}, or two revisions)"
    if not (first.damage or run.damage) and (first.listed, first.accepted) != (
        run.listed,
        run.accepted,
    ):
        return "have different questions or expected answers"
    if a.shard and b.shard and a.shard.count != b.shard.count:
        return f"are shards {a.shard} and {b.shard}, of different splits"
    if a.shard and b.shard and set(a.sharded_ids) != set(b.sharded_ids):
        return "are shards of different selections of tasks"
    if bool(a.replay_of) != bool(b.replay_of):
        return "are a replay and a real run"
    changes = differences(combine_setups(first.setups_used()), combine_setups(run.setups_used()))
    # Each machine may serve the same model at an address of its own.
    keys = significant(key for key in changes if not key.endswith(".api_base"))
    return f"were made with different setups ({listing(keys)})" if keys and run.answered else None


def _write(shards: Sequence[Run], folder: RunFolder) -> None:
    manifest = _joined_manifest(shards)
    lines: list[dict[str, object]] = []
    for run in shards:
        setups, indexes = run.manifest.setups(), {}
        for index in sorted(set(run.setup_of.values())):
            manifest = manifest.with_setup(setups[index], len(lines))
            indexes[index] = len(manifest.resumes)
        for result in run.history:
            setup = indexes.get(run.setup_of.get((result.task_id, result.try_number), -1))
            lines.append({"task_id": result.task_id} | result.model_dump() | {"setup": setup})
        for name in ("traces", "attachments", "work"):
            if (source := run.folder.path / name).is_dir():
                shutil.copytree(
                    source, folder.path / name, True, _special_files, dirs_exist_ok=True
                )
    # The last setup names the revision that the answers are scored against.
    revision = {"revision": shards[0].manifest.setups()[-1]["revision"]}
    caps = [run.manifest.cap_usd for run in shards]
    cap = {"settings.runs.usd": None if None in caps else sum(filter(None, caps))}
    manifest = manifest.with_setup(manifest.setups()[-1] | revision | cap, len(lines))
    folder.save(
        manifest,
        list({task.task_id: task for run in shards for task in run.listed}.values()),
        {key: value for run in shards for key, value in run.folder.expected().items()},
        {key: value for run in shards for key, value in run.folder.columns().items()},
    )
    write_atomically(folder.results.path, *map(json_line, lines))
    if grades := [grade for run in shards for grade in run.folder.grades.read(dict)[0]]:
        write_atomically(folder.grades.path, *map(json_line, grades))
    if verdicts := [line for run in shards for line in run.folder.scorer_verdicts.read(dict)[0]]:
        write_atomically(folder.scorer_verdicts.path, *map(json_line, verdicts))


def _joined_manifest(shards: Sequence[Run]) -> Manifest:
    manifests = [run.manifest for run in shards]
    task_ids = [key for one in manifests for key in (*one.sharded_ids, *one.task_ids)]
    joined = {
        "created": min(one.created for one in manifests),
        "resumes": [],
        "redos": [redo for one in manifests for redo in one.redos],
        "shard": None,
        "merged_from": [run.name for run in shards],
        "task_ids": list(dict.fromkeys(task_ids)),
        "sharded_ids": [],
    }
    return manifests[0].model_copy(update=joined)


def _special_files(folder: str, names: list[str]) -> list[str]:
    """The model's code may have left pipes and sockets in a workspace."""
    paths = (Path(folder, name) for name in names)
    return [
        path.name for path in paths if not (path.is_symlink() or path.is_file() or path.is_dir())
    ]


def _describe_gaps(shards: Sequence[Run]) -> Iterator[str]:
    if sharded := next((run.manifest for run in shards if run.manifest.shard), None):
        assert sharded.shard
        held = {key for run in shards for key in run.manifest.task_ids}
        lacking, count = [k for k in sharded.sharded_ids if k not in held], sharded.shard.count
        for shard in (Shard(number=number, count=count) for number in range(1, count + 1)):
            if its := list(filter(shard.has, lacking)):
                yield f"shard {shard} is missing, with its tasks {listing(its)}"
    for run in shards:
        if run.problems:
            ids = listing([key for key in run.manifest.task_ids if key not in run.finished])
            problems = f"in {run.folder.path}, {'; '.join(run.problems)}"
            yield f"{problems} ({ids})" if ids else problems

"""Asks one question of each of many files, for `gaia ask --each`.

The runner paces the questions and stops at a cap or a spent quota. Each is saved as a conversation,
as any other is, so the history alone says what is left to do.
"""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from gaia_agent.agent.attachments import Attachment, download
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.answer import Answer
from gaia_agent.common.workspace import digest_of
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.running.runner import Runner
from gaia_agent.evaluation.running.start import check_priced
from gaia_agent.evaluation.running.updates import RunListener, Stop, TaskEvent
from gaia_agent.evaluation.scoring.spending import RunCap
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.storage.manifest import Manifest, Origin, now
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.evaluation.tasks import Task, TaskSource
from gaia_agent.events import Notice
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.record import SavedQuestion
from gaia_agent.history.store import ConversationStore

_SETTLED = ("answered", "guessed", "not_found")
_NOT_ASKED = Answer(status="cancelled", error="It was not asked.")


@dataclass(frozen=True)
class FileAnswers:
    answers: dict[str, Answer]  # by file name, in the order given
    stop: Stop | None

    @property
    def unsettled(self) -> list[str]:
        """The files that asking again would try."""
        return [name for name, answer in self.answers.items() if answer.status not in _SETTLED]


async def ask_each_file(
    engine: Engine, job: Job, listener: RunListener, *, fresh: bool = False
) -> FileAnswers:
    """Asks the job's question of each of its attachments. `fresh` ignores the saved answers."""
    if not job.attachments:
        raise UsageError("--each needs files. Attach them, or their folder, with -f.")
    check_priced(engine.services.models)
    files = _by_name([await download(file, engine.services) for file in job.attachments])
    history = ConversationStore.of(engine.settings)
    saves = engine.settings.history.save
    saved = await asyncio.to_thread(_asked_before, engine, job) if saves and not fresh else {}
    answers, jobs = dict.fromkeys(files, _NOT_ASKED), {}
    for name, file in files.items():
        earlier = saved.get((file.name, await asyncio.to_thread(digest_of, file.content)))
        if earlier and earlier.answer.status in _SETTLED:
            answers[name] = earlier.answer
            continue
        conversation = earlier.folder if earlier else history.new()
        jobs[name] = replace(
            job,
            attachments=[file],
            conversation=conversation if saves else None,
            out=job.out / name if job.out else None,
        )
    if kept := len(files) - len(jobs):
        text = f"Keeping {kept} of {len(files)} answers from the history; --fresh asks again."
        listener(TaskEvent(None, Notice(text=text)))
    spent = sum(answer.usage.cost_usd or 0 for answer in answers.values())
    runner = await _run(engine, jobs, listener, spent)
    for result in runner.results:
        answers[result.task_id] = Answer(
            **{key: getattr(result, key) for key in Answer.model_fields}
        )
    return FileAnswers(answers, runner.stop)


def _by_name(files: Sequence[Attachment]) -> dict[str, Attachment]:
    """The files by name. Downloads that share a name are keyed by their URL."""
    names = Counter(file.name for file in files)
    return {file.url if names[file.name] > 1 else file.name: file for file in files}


@dataclass(frozen=True)
class _Asked:
    folder: ConversationFolder
    answer: Answer


def _asked_before(engine: Engine, job: Job) -> dict[tuple[str, str], _Asked]:
    """The newest conversation that began with this question, by its one file's name and digest."""
    found = {}
    question = engine.services.redact(job.question.strip())
    for summary in reversed(ConversationStore.of(engine.settings).listing()[0]):
        if summary.visitor or summary.question != question:
            continue
        turns = summary.folder.turns()
        if turns and _is_same_question(engine, job, first := turns[0]):
            asked = _Asked(summary.folder, summary.folder.answer(0, first))
            if asked.answer.status in _SETTLED or (first.can_resume and len(turns) == 1):
                found[first.attachments[0].name, first.attachments[0].digest] = asked
    return found


def _is_same_question(engine: Engine, job: Job, saved: SavedQuestion) -> bool:
    """Whether it had one file, the same options and project, and a model that is still a solver."""
    used = saved.answer.models if saved.answer else []
    solvers = {name.partition(":")[2] for name in engine.services.models.names("solver")}
    return (
        len(saved.attachments) == 1
        and saved.effort == (job.effort or engine.settings.effort.default)
        and saved.output_schema == (job.output.schema if job.output else None)
        and saved.project == engine.project.digest
        and saved.files_only == job.files_only
        and (not used or not solvers.isdisjoint(used))
    )


async def _run(engine: Engine, jobs: dict[str, Job], listener: RunListener, spent: float) -> Runner:
    """Runs the jobs in a temporary run folder."""

    async def fetch_nothing(task: Task, path: Path) -> None:
        """Does nothing, since the jobs already have their files."""

    tasks = [Task(task_id=name, question=job.question) for name, job in jobs.items()]
    source = TaskSource("file", "--each", tasks, fetch_nothing, is_private=True)
    origin = Origin(kind=source.kind, name=source.name)
    manifest = Manifest(product_version=version("gaia-agent"), created=now(), source=origin)
    usd = engine.settings.runs.usd
    cap = None if usd is None else RunCap(usd, spent)
    with tempfile.TemporaryDirectory(prefix="gaia-each-") as folder:
        run = Run(
            RunFolder(Path(folder)),
            manifest,
            tasks,
            tasks,
            history=[],
            damaged_results=[],
            damaged_source=[],
        )
        runner = Runner(engine, source, run, None, listener, cap, jobs=jobs)
        await runner.run(tasks)
    return runner

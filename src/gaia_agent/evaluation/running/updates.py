"""A run's progress updates and its outcome."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gaia_agent.answer import Usage
from gaia_agent.errors import OutOfQuota
from gaia_agent.evaluation.storage.run import Run, TaskResult
from gaia_agent.evaluation.tasks import Task
from gaia_agent.events import Event


@dataclass(frozen=True)
class RunProgress:
    """`answered` includes the `kept` from before a resume.

    `usd` and `usage` are of all the run's tries. `usd` leaves out models of unknown price.
    """

    total: int
    kept: int
    answered: int
    failed: int
    usd: float
    usage: Usage
    seconds_left: float | None


@dataclass(frozen=True)
class TaskStarted:
    """`alone` says that the run takes one task at a time."""

    task: Task
    alone: bool


@dataclass(frozen=True)
class TaskEvent:
    """`task_id` is None for a notice about the run as a whole."""

    task_id: str | None
    event: Event


Update = RunProgress | TaskStarted | TaskEvent | TaskResult

# Called from any thread, so it must be quick.
RunListener = Callable[[Update], None]


@dataclass(frozen=True)
class Stop:
    """Why a run ended early, with advice."""

    cause: Literal["quota", "cap", "disk", "models"]
    message: str


@dataclass(frozen=True)
class RunOutcome:
    """`results` are those of this call."""

    run: Run
    progress: RunProgress
    results: list[TaskResult]
    stop: Stop | None = None

    @property
    def next_command(self) -> str:
        """The command to suggest next."""
        if self.run.manifest.shard:
            return "merge --out MERGED OTHER_SHARDS..."
        if self.run.manifest.source.kind == "course":
            return "submit --username YOU"
        if self.run.manifest.source.name == "test":
            return "export"
        return "score" if self.run.accepted else "show"

    @property
    def exit_code(self) -> int:
        if self.stop and self.stop.cause in ("quota", "cap"):
            return OutOfQuota.exit_code
        return int(self.stop is not None or self.progress.answered < self.progress.total)

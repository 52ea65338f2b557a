"""What a run has spent toward its cap: on every try, and on grading."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gaia_agent.common.cap import Cap
from gaia_agent.common.meter import Meter
from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.evaluation.scoring.grades import all_grades
from gaia_agent.evaluation.storage.experiment import read_index
from gaia_agent.evaluation.storage.run import Run


@dataclass(eq=False)
class RunCap(Cap):
    """A run's cost cap. `refused` names the call that it refused.

    A task's status is the same for the cap as for a spent quota, so it cannot tell them apart.
    """

    is_shared: bool = True
    refused: str | None = None

    def refusal(self, model: str, usd: float) -> GaiaError:
        error = super().refusal(model, usd)
        self.refused = str(error)
        return error


def spent_usd(run: Run) -> float:
    """A try that was killed wrote no result, so its journal has the rest of its cost."""
    tries = {(one.task_id, one.try_number): one.known_usd for one in run.history}
    for task_id in set(run.manifest.task_ids) - run.kept:
        key = (task_id, run.current_try(task_id))
        tries[key] = max(tries.get(key, 0.0), journal_meter(run, task_id).known_usd)
    return sum(tries.values()) + sum(grade.usage.cost_usd or 0.0 for grade in all_grades(run))


def journal_meter(run: Run, task_id: str) -> Meter:
    """What the task's current try has spent, by its journal."""
    from gaia_agent.agent.saving.journal import JOURNAL_FILE, Journal

    meter = Meter()
    Journal(run.folder.work(task_id, run.current_try(task_id)) / JOURNAL_FILE, meter)
    return meter


def cap_folder(run_folder: Path) -> Path:
    """The folder whose runs share a cap with this one: its experiment's, or its own."""
    path = run_folder.resolve()
    with suppress(UsageError):
        if any(member.folder == path.name for member in read_index(path.parent).runs):
            return path.parent
    return path

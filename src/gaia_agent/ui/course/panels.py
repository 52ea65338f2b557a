"""Draws the Course tab's status, table and trace from one reading of the run's folder."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gaia_agent import evaluation
from gaia_agent.common.steps import list_steps
from gaia_agent.evaluation import LostResults, Run
from gaia_agent.evaluation.exports.submit import describe_standing
from gaia_agent.evaluation.reports.views import TaskRow
from gaia_agent.evaluation.scoring.score import unfinished_redo_notes
from gaia_agent.evaluation.scoring.verdicts import check_whole, total_usage
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.storage.submissions import (
    PastSubmission,
    best_submission,
    past_submissions,
)
from gaia_agent.models.costs.allowances import rank_free_keys
from gaia_agent.settings import Settings
from gaia_agent.ui.course.run import CourseRun
from gaia_agent.ui.course.state import BrowserTab, CourseState
from gaia_agent.ui.rendering import render


@dataclass(frozen=True)
class CourseView:
    """The course at one moment. `running` is of this server's run, and `steps` of its tasks."""

    course_run: CourseRun | None
    running: bool
    busy: bool
    steps: dict[str, int]
    run: Run | None
    rows: list[TaskRow]
    past: Sequence[PastSubmission]

    @classmethod
    def read(cls, course: CourseState) -> "CourseView":
        """Reads the disk, so call it on a thread."""
        # Noted before the disk is read, so that the last refresh holds every result.
        course_run, running = course.run, course.is_running
        busy = running or course.is_sending
        steps = dict(course_run.steps) if course_run else {}
        run = evaluation.open_run(course.folder) if RunFolder(course.folder).is_run else None
        rows = (
            evaluation.review(run, course_run.finished if course_run else (), steps) if run else []
        )
        return cls(course_run, running, busy, steps, run, rows, past_submissions(course.folder))

    def status(self, tab: BrowserTab, settings: Settings, *, on_space: bool) -> str:
        run, course_run = self.run, self.course_run
        problem = course_run.problem if course_run and not self._problem_in_trace(tab) else None
        names = dict.fromkeys(one.username.casefold() for one in self.past)
        reveal = ""
        if course_run and (problem or (self.running and not (tab.task_id or tab.awaits_task))):
            reveal = f"{id(course_run)}/{bool(problem)}"
        return render(
            "course/status",
            course_run=course_run,
            busy=self.running,
            run=run,
            lines=self.rows,
            counts=Counter(row.state for row in self.rows),
            problem=problem,
            damage=self._damage(),
            standing=describe_standing(run, settings) if run and self._lacks_quota(run) else None,
            free_keys=rank_free_keys(settings),
            redo_notes=list(unfinished_redo_notes(run)) if run else [],
            usage=run and total_usage(run),
            best_scores=[best for name in names if (best := best_submission(self.past, name))],
            pass_percent=settings.course.pass_percent,
            dataset=settings.dataset.repo,
            on_space=on_space,
            reveal=reveal,
        )

    def table(self) -> str:
        return render("course/table", run=self.run, lines=self.rows, steps=self.steps)

    def trace(self, tab: BrowserTab, picture: Callable[[str], str]) -> str:
        if not (self.run and (row := self._open_row(tab))):
            return ""
        run, task_id = self.run, row.task.task_id
        number, state = run.current_try(task_id), row.new_try or row.state
        steps = list_steps(run.events(task_id, number))
        problem = self._problem_in_trace(tab)
        return render(
            "course/trace",
            task=row.task,
            number=number,
            hint=run.hints.get((task_id, number)),
            typed_hint=tab.hint,
            result=None if task_id in run.pending else run.latest.get(task_id),
            counting=row.result,
            tries=run.tries.get(task_id, []),
            running=state == "running",
            can_resume=state == "failed" or (state == "waiting" and bool(steps)),
            course_run=self.course_run,
            problem=problem,
            busy=self.busy,
            rows=steps,
            picture=picture,
            clicks=tab.clicks,
            # A try's start and end change the page's height, so they too bring it into view.
            reveal=f"{tab.clicks}/{number}/{state == 'running'}/{bool(problem)}",
        )

    def _open_row(self, tab: BrowserTab) -> TaskRow | None:
        return next((row for row in self.rows if row.task.task_id == tab.task_id), None)

    def _problem_in_trace(self, tab: BrowserTab) -> str | None:
        """Why the open task's own run ended early. It is shown where the user is looking."""
        course_run = self.course_run
        if course_run and self._open_row(tab) and course_run.only_task == tab.task_id:
            return course_run.problem
        return None

    def _lacks_quota(self, run: Run) -> bool:
        paused = (row.task.task_id for row in self.rows if row.state == "waiting")
        results = (run.latest[key] for key in paused if key in run.latest)
        return not run.running and any(result.status == "out_of_quota" for result in results)

    def _damage(self) -> str | None:
        if not self.run:
            return None
        try:
            check_whole(self.run)
        except LostResults as lost:
            return str(lost)
        if damage := self.run.damage:
            return f"The run is damaged: {'; '.join(damage)}. Running the questions repairs it."
        return None

"""A run of the course's questions, started in the web UI."""

from gaia_agent.evaluation import (
    RunProgress,
    RunRequest,
    TaskEvent,
    TaskResult,
    TaskStarted,
    Update,
    run_tasks,
)
from gaia_agent.events import Notice, Progress, Replied
from gaia_agent.settings import Settings
from gaia_agent.ui.background import ServerTask
from gaia_agent.ui.run_views import revision


class CourseRun(ServerTask):
    """`steps` holds the step that each running task has reached.

    `only_task` is the id of the one task that was asked for, once that is known.
    """

    def __init__(self, settings: Settings, request: RunRequest) -> None:
        self.run_progress: RunProgress | None = None
        self.steps: dict[str, int] = {}
        self.finished: list[str] = []
        self.only_task = request.selection.ids[0] if request.selection.ids else None
        self._notices: list[tuple[str | None, Notice]] = []  # each with its task's id
        self._request = request
        self._last_revision: str | None = None
        super().__init__(settings)

    @property
    def notices(self) -> list[str]:
        """The notices to show now. A task's notices go when it ends, but stay in its trace."""
        current = (
            notice.text
            for task_id, notice in list(self._notices)
            if task_id in self.steps or (task_id is None and (self.running or notice.warning))
        )
        return list(dict.fromkeys(current))

    def drop_messages(self) -> None:
        self.problem = self.run_progress = None
        self._notices.clear()

    def drop_outdated_messages(self, settings: Settings) -> None:
        """Drops them once the settings have been changed, or a command has changed the run."""
        if self.running:
            return
        if settings != self.settings or revision(self._request.out) != self._last_revision:
            self.drop_messages()

    async def _run(self) -> None:
        try:
            outcome = await run_tasks(self.settings, self._request, self._on_event)
        finally:
            self.steps.clear()
            self._last_revision = revision(self._request.out)
        self.run_progress = outcome.progress
        self.problem = outcome.stop.message if outcome.stop else None

    def _on_event(self, update: Update) -> None:
        match update:
            case RunProgress():
                self.run_progress = update
            case TaskStarted(task):
                self.steps[task.task_id] = 1
                if self._request.selection.ids or self._request.selection.at_random:
                    self.only_task = task.task_id
            case TaskResult():
                self.finished.append(update.task_id)
                self.steps.pop(update.task_id, None)
            case TaskEvent(event=Progress() as progress):
                self._progress[progress.label] = progress
            case TaskEvent(task_id, Notice() as notice) if notice.warning or not task_id:
                self._notices.append((task_id, notice))
            case TaskEvent(str(task_id), Replied(lane="main", step=step)):
                self.steps[task_id] = step

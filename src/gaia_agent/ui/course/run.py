"""A run of the course's questions, started in the web UI."""

from gaia_agent.evaluation import RunProgress, RunRequest, TaskEvent, TaskResult, Update, run_tasks
from gaia_agent.events import Notice, Progress, Replied, Started
from gaia_agent.settings import Settings
from gaia_agent.ui.background import ServerTask


class CourseRun(ServerTask):
    """`steps` holds the step that each running task has reached."""

    def __init__(self, settings: Settings, request: RunRequest) -> None:
        self.run_progress: RunProgress | None = None
        self.steps: dict[str, int] = {}
        self.finished: list[str] = []
        self.notices: dict[str, Notice] = {}
        self._request = request
        super().__init__(settings)

    def drop_messages(self) -> None:
        self.problem = self.run_progress = None
        self.notices.clear()

    async def _run(self) -> None:
        try:
            outcome = await run_tasks(self.settings, self._request, self._on_event)
        finally:
            self.steps.clear()
        self.run_progress = outcome.progress
        self.problem = outcome.stop.message if outcome.stop else None

    def _on_event(self, update: Update) -> None:
        match update:
            case RunProgress():
                self.run_progress = update
            case TaskResult():
                self.finished.append(update.task_id)
                self.steps.pop(update.task_id, None)
            case TaskEvent(event=Progress() as progress):
                self._progress[progress.label] = progress
            case TaskEvent(event=Notice() as notice) if notice.warning or not update.task_id:
                self.notices[notice.text] = notice
            case TaskEvent(str(task_id), Started()):
                self.steps[task_id] = 1
            case TaskEvent(str(task_id), Replied(lane="main", step=step)):
                self.steps[task_id] = step

"""What the server knows of one course folder: its run, its submission, and each browser tab."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from gaia_agent import evaluation
from gaia_agent.errors import UsageError
from gaia_agent.evaluation import Run, RunRequest, Selection, Submission
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.settings import Settings
from gaia_agent.ui.access.browser_tabs import BrowserTabs
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.course.run import CourseRun
from gaia_agent.ui.course.submitting import Form, Sending


@dataclass
class BrowserTab:
    """What one browser tab shows. `plan` awaits its Send, and was made from `form`."""

    form: Form | None = None
    plan: Submission | None = None
    task_id: str | None = None
    awaits_task: bool = False  # the run's one task is to be opened once it is known
    hint: str = ""  # as typed for a try that may not start
    trace: str = ""  # the markup that it was last sent
    # A new number scrolls the trace, or the confirmation, into view.
    clicks: int = 0
    submits: int = 0

    def open_task(self, task_id: str | None) -> None:
        if task_id != self.task_id:
            self.hint = ""
        self.task_id, self.awaits_task = task_id, False
        self.clicks += 1


class CourseState:
    """`run` and `sending` are the last ones that this server started."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.run: CourseRun | None = None
        self.sending: Sending | None = None
        self._tabs = BrowserTabs(BrowserTab, lambda last: BrowserTab(task_id=last.task_id))

    @property
    def is_running(self) -> bool:
        return bool(self.run and self.run.running)

    @property
    def is_sending(self) -> bool:
        return bool(self.sending and self.sending.running)

    def tab(self, visitor: Visitor) -> BrowserTab:
        return self._tabs.of(visitor)

    async def saved(self) -> Run | None:
        """The run on disk, if there is one yet."""
        if not RunFolder(self.folder).is_run:
            return None
        return await asyncio.to_thread(evaluation.open_run, self.folder)

    def start(
        self,
        settings: Settings,
        selection: Selection,
        *,
        redo: bool = False,
        hint: str | None = None,
    ) -> None:
        self.begin_action()
        redone = selection.ids if redo else ()
        request = RunRequest("course", self.folder, selection, redo=redone, hint=hint)
        self.run = CourseRun(settings, request)
        self._drop_plans()

    async def restore(self, task_id: str, try_number: int) -> None:
        self.begin_action()
        self._drop_plans()
        await asyncio.to_thread(evaluation.restore_try, self.folder, task_id, try_number)

    async def clear(self) -> Path | None:
        """Returns the folder that the old run was moved to."""
        self.begin_action()
        self.run = None
        self._tabs.clear()
        if not self.folder.exists():
            return None
        return await asyncio.to_thread(evaluation.set_aside, self.folder)

    def send(self, settings: Settings, plan: Submission) -> None:
        self.begin_action()
        self.sending = Sending(settings, plan)

    def begin_action(self) -> None:
        """Refuses while work is in progress, and drops the messages of the last action."""
        if self.is_running:
            raise UsageError("The course is running. Wait for it, or press Stop.")
        if self.is_sending:
            raise UsageError("The answers are being sent. Wait for the receipt.")
        if self.run:
            self.run.drop_messages()
        for tab in self._tabs.all():
            if self.was_sent(tab.plan):
                tab.plan = None
        self.sending = None

    def has_taken(self, plan: Submission | None) -> bool:
        """Whether this plan is on its way, or has been sent."""
        return self.was_sent(plan) or bool(
            self.sending and self.sending.running and self.sending.plan is plan
        )

    def was_sent(self, plan: Submission | None) -> bool:
        return bool(self.sending and self.sending.receipt and self.sending.plan is plan)

    def _drop_plans(self) -> None:
        for tab in self._tabs.all():
            tab.plan = None

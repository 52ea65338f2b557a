"""The Course tab."""

import asyncio
from functools import partial

import gradio as gr

from gaia_agent import evaluation
from gaia_agent.common.steps import list_steps
from gaia_agent.errors import UsageError
from gaia_agent.evaluation import Run, Selection
from gaia_agent.evaluation.scoring.score import unfinished_redo_notes
from gaia_agent.evaluation.scoring.verdicts import total_usage
from gaia_agent.evaluation.tasks import find_task
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.course.state import BrowserTab
from gaia_agent.ui.course.submitting import past_submissions
from gaia_agent.ui.rendering import render
from gaia_agent.ui.state import ServerState
from gaia_agent.ui.tabs.component import Changes, Component, Trigger, panel
from gaia_agent.ui.tabs.submit import SubmitForm

_CLEAR = (
    "Clear the saved progress? Every question will be asked, and paid for, again. The old run "
    "stays on the Runs tab."
)


class CourseTab(Component):
    def __init__(self, server: ServerState, timer: gr.Timer) -> None:
        super().__init__(server)
        self.timer = timer
        with gr.Row():
            with gr.Column(scale=1, min_width=300):
                self._lay_out_running()
                self.form = SubmitForm(server, self.redraw)
            with gr.Column(scale=2, min_width=300):
                self.status = panel("course-status")
                self.table = panel("course-table")
                self.opened = panel("course-trace")
        self.idle_buttons = [self.run_all, self.run_one, self.run_random, self.clear]
        self.outputs = [
            *(self.note, self.status, self.table, self.opened, self.stop_button, self.clearing),
            *(timer, *self.idle_buttons, *self.form.parts),
        ]

    def _lay_out_running(self) -> None:
        panel("running-title", "<h3>1. Answer the questions</h3>")
        with gr.Row():
            self.run_all = gr.Button("Run all questions", variant="primary", scale=2, min_width=170)
            self.stop_button = gr.Button("Stop", interactive=False, min_width=80)
        with gr.Group():
            self.task_id = gr.Textbox(
                label="Task id", placeholder="An id, or its start", max_lines=1
            )
        with gr.Row():
            self.run_one = gr.Button("Run this task", size="md", min_width=120)
            self.run_random = gr.Button("Run a random task", size="md", min_width=150)
        self.clear = gr.Button("Clear saved progress", size="md")
        with gr.Column(visible=False, elem_classes="question-box") as self.clearing:
            panel("clear-question", render("note", text=_CLEAR, tone="plain"))
            with gr.Row():
                self.do_clear = gr.Button("Yes, clear it", variant="stop", size="md", min_width=100)
                self.keep = gr.Button("Keep it", size="md", min_width=100)
        self.note = panel("course-note")

    def connect(self, load: Trigger, selected: Trigger) -> None:
        self.on(self.timer.tick, self.show_course, keeps_note=True)
        for trigger in (load, selected):
            self.on(trigger, self.show_course, api_name="arrive")
        self.on(self.run_all.click, partial(self.start, selection=Selection()))
        self.on(self.run_random.click, partial(self.start, selection=Selection(at_random=True)))
        self.on(self.run_one.click, self.start_one, self.task_id)
        self.on(self.task_id.submit, self.start_one, self.task_id)
        self.on(self.stop_button.click, self.stop_course)
        self.on(self.table.select, self.open_task, takes_event=True)
        self.on(self.opened.select, self.choose_try, takes_event=True)
        self.on(self.clear.click, partial(self.ask_to_clear, asking=True))
        self.on(self.keep.click, partial(self.ask_to_clear, asking=False))
        self.on(self.do_clear.click, self.set_aside)
        self.form.connect(load, self.outputs)

    async def show_course(self, visitor: Visitor) -> Changes:
        course = self.server.course(visitor)
        course_run, tab = course.run, course.tab(visitor)
        # Noted before the disk is read, so that the last refresh holds every result.
        running, busy = course.is_running, course.is_running or course.is_sending
        steps = dict(course_run.steps) if course_run else {}
        run = await course.saved()
        past = await asyncio.to_thread(past_submissions, course.folder)
        lines = evaluation.review(run, course_run.finished if course_run else ()) if run else []
        changes: Changes = {
            self.status: render(
                "course_status",
                course_run=course_run,
                busy=running,
                run=run,
                lines=lines,
                redo_notes=list(unfinished_redo_notes(run)) if run else [],
                usage=run and total_usage(run),
                scored=[each for each in past if each.score is not None],
                dataset=self.server.latest.dataset.repo,
                on_space=bool(self.server.space),
                reveal=running and not tab.task_id,
            ),
            self.table: render("course_table", run=run, lines=lines, steps=steps),
            self.stop_button: gr.update(
                interactive=running, variant="stop" if running else "secondary"
            ),
            self.timer: gr.update(active=busy),
            **{button: gr.update(interactive=not busy) for button in self.idle_buttons},
            **self.form.show(visitor, run, past),
        }
        trace = await self._trace(visitor, tab, run, busy)
        if trace != tab.trace or not busy:  # it can be long to send at every refresh
            changes[self.opened] = tab.trace = trace
        return changes

    async def _trace(self, visitor: Visitor, tab: BrowserTab, run: Run | None, busy: bool) -> str:
        task = run and next((each for each in run.listed if each.task_id == tab.task_id), None)
        if not (run and task):
            return ""
        course_run, number = self.server.course(visitor).run, run.current_try(task.task_id)
        running = bool(busy and course_run and task.task_id in course_run.steps)
        events = await asyncio.to_thread(run.events, task.task_id, number)
        return render(
            "course_trace",
            task=task,
            number=number,
            result=None if running or task.task_id in run.pending else run.latest.get(task.task_id),
            counting=run.results.get(task.task_id),
            tries=run.tries.get(task.task_id, []),
            running=running,
            busy=busy,
            rows=list_steps(events),
            picture=self.server.session(visitor).show_picture,
            # A try's start and end change the page's height, so they too bring it into view.
            reveal=f"{tab.clicks}/{number}/{running}",
        )

    async def redraw(self, visitor: Visitor) -> Changes:
        """Also closes what the action before left open."""
        closed = {self.note: "", self.clearing: gr.update(visible=False)}
        return await self.show_course(visitor) | closed

    async def start(self, visitor: Visitor, selection: Selection, redo: bool = False) -> Changes:
        if not (visitor.owner or visitor.account):
            raise UsageError("Sign in first, so that your progress can be kept.")
        self.server.course(visitor).start(self.server.reload_settings(), selection, redo=redo)
        return await self.redraw(visitor)

    async def start_one(self, visitor: Visitor, task_id: str) -> Changes:
        """An answered task gets a new try. Any other resumes from its last step."""
        if not (task_id := (task_id or "").strip()):
            raise UsageError("Give a task's id, or run a random task.")
        run = await self.server.course(visitor).saved()
        redo = bool(run and run.listed and find_task(run.listed, task_id).task_id in run.kept)
        return await self.start(visitor, Selection(ids=[task_id]), redo)

    async def stop_course(self, visitor: Visitor) -> Changes:
        if course_run := self.server.course(visitor).run:
            course_run.stop()
        return await self.redraw(visitor)

    async def open_task(self, visitor: Visitor, event: gr.EventData) -> Changes:
        tab = self.server.course(visitor).tab(visitor)
        tab.task_id, tab.clicks = event.task, tab.clicks + 1
        return await self.show_course(visitor)

    async def choose_try(self, visitor: Visitor, event: gr.EventData) -> Changes:
        """A button of the trace: `choice` is `again`, or the number of a try to go back to."""
        if event.choice == "again":
            return await self.start_one(visitor, event.task)
        await self.server.course(visitor).restore(event.task, int(event.choice))
        return await self.redraw(visitor)

    async def ask_to_clear(self, _: Visitor, *, asking: bool) -> Changes:
        return {self.clearing: gr.update(visible=asking)}

    async def set_aside(self, visitor: Visitor) -> Changes:
        aside = await self.server.course(visitor).clear()
        message = f"Cleared. The old run is now {aside.name}." if aside else "Nothing was saved."
        note = render("note", text=message, tone="info")
        return await self.redraw(visitor) | {self.note: note}

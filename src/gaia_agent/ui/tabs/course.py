"""The Course tab."""

import asyncio
from functools import partial

import gradio as gr

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import Selection
from gaia_agent.evaluation.tasks import find_task
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.course.panels import CourseView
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
            self.on(trigger, self.arrive, api_name="arrive")
        self.on(self.run_all.click, partial(self.start, selection=Selection()))
        self.on(self.run_random.click, partial(self.start, selection=Selection(at_random=True)))
        self.on(self.run_one.click, self.start_one, self.task_id)
        self.on(self.task_id.submit, self.start_one, self.task_id)
        self.on(self.stop_button.click, self.stop_course)
        for listing in (self.status, self.table, self.form.plan):
            self.on(listing.select, self.open_task, takes_event=True)
        self.on(self.opened.select, self.choose_try, takes_event=True)
        self.on(self.clear.click, partial(self.ask_to_clear, asking=True))
        self.on(self.keep.click, partial(self.ask_to_clear, asking=False))
        self.on(self.do_clear.click, self.set_aside)
        self.form.connect(load, self.outputs)

    async def arrive(self, visitor: Visitor) -> Changes:
        self.server.reload_settings()  # a key that was added since ends the notices about it
        return await self.show_course(visitor)

    async def show_course(self, visitor: Visitor) -> Changes:
        course, settings = self.server.course(visitor), self.server.latest
        tab = course.tab(visitor)
        if course_run := course.run:
            course_run.drop_outdated_messages(settings)
            if tab.awaits_task and (course_run.steps or course_run.finished):
                tab.open_task(course_run.only_task)
                tab.hint = ""
        before = course.run, course.sending, tab.clicks
        view = await asyncio.to_thread(CourseView.read, course)
        on_space, picture = bool(self.server.space), self.server.session(visitor).show_picture
        status, table, trace = await asyncio.to_thread(
            lambda: (
                view.status(tab, settings, on_space=on_space),
                view.table(),
                view.trace(tab, picture),
            )
        )
        if (course.run, course.sending, tab.clicks) != before:  # or this would undo a newer click
            return await self.show_course(visitor)
        changes: Changes = {
            self.status: status,
            self.table: table,
            self.stop_button: gr.update(
                interactive=view.running, variant="stop" if view.running else "secondary"
            ),
            self.timer: gr.update(active=view.busy or bool(view.run and view.run.running)),
            **{button: gr.update(interactive=not view.busy) for button in self.idle_buttons},
            **self.form.show(visitor, view.run, view.past),
        }
        if trace != tab.trace or not view.busy:  # it can be long to send at every refresh
            changes[self.opened] = tab.trace = trace
        return changes

    async def redraw(self, visitor: Visitor) -> Changes:
        """Also closes what the action before left open."""
        closed = {self.note: "", self.clearing: gr.update(visible=False)}
        return await self.show_course(visitor) | closed

    async def start(
        self, visitor: Visitor, selection: Selection, *, redo: bool = False, hint: str = ""
    ) -> Changes:
        if not (visitor.owner or visitor.account):
            raise UsageError("Sign in first, so that your progress can be kept.")
        course = self.server.course(visitor)
        course.start(self.server.reload_settings(), selection, redo=redo, hint=hint or None)
        tab = course.tab(visitor)
        tab.open_task(selection.ids[0] if selection.ids else None)
        tab.awaits_task = bool(selection.ids) or selection.at_random
        return await self.redraw(visitor)

    async def start_one(self, visitor: Visitor, task_id: str) -> Changes:
        """An answered task gets a new try. Any other resumes from its last step."""
        if not (task_id := (task_id or "").strip()):
            raise UsageError("Give a task's id, or run a random task.")
        if (run := await self.server.course(visitor).saved()) and run.listed:
            task_id = find_task(run.listed, task_id).task_id
        redo = bool(run and task_id in run.kept)
        return await self.start(visitor, Selection(ids=[task_id]), redo=redo)

    async def stop_course(self, visitor: Visitor) -> Changes:
        if course_run := self.server.course(visitor).run:
            course_run.stop()
        return await self.redraw(visitor)

    async def open_task(self, visitor: Visitor, event: gr.EventData) -> Changes:
        self.server.course(visitor).tab(visitor).open_task(event.task)
        return await self.show_course(visitor)

    async def choose_try(self, visitor: Visitor, event: gr.EventData) -> Changes:
        """A button of the trace: `choice` is `again`, `resume` or a try's number. None closes."""
        course, selection = self.server.course(visitor), Selection(ids=[event.task])
        match event.choice:
            case None:
                course.tab(visitor).open_task(None)
            case "again":
                hint = course.tab(visitor).hint = (event.text or "").strip()
                return await self.start(visitor, selection, redo=True, hint=hint)
            case "resume":
                return await self.start(visitor, selection)
            case number:
                await course.restore(event.task, int(number))
        return await self.redraw(visitor)

    async def ask_to_clear(self, _: Visitor, *, asking: bool) -> Changes:
        return {self.clearing: gr.update(visible=asking)}

    async def set_aside(self, visitor: Visitor) -> Changes:
        aside = await self.server.course(visitor).clear()
        message = f"Cleared. The old run is now {aside.name}." if aside else "Nothing was saved."
        note = render("note", text=message, tone="info")
        return await self.redraw(visitor) | {self.note: note}

"""The Course tab's form for submitting, with its confirmation and receipt."""

from collections.abc import Sequence

import gradio as gr

from gaia_agent import evaluation
from gaia_agent.errors import UsageError
from gaia_agent.evaluation import Run, Submission
from gaia_agent.evaluation.exports.submit import default_code_url
from gaia_agent.evaluation.storage.submissions import PastSubmission, make_receipt
from gaia_agent.settings import Settings
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.course.submitting import Form, save_form, saved_form
from gaia_agent.ui.rendering import render
from gaia_agent.ui.state import ServerState
from gaia_agent.ui.tabs.component import Changes, Component, Handler, Trigger, panel

_CHANGED = "The answers have changed since you pressed Submit. Check them, and press Send again."


class SubmitForm(Component):
    """`show_tab` redraws the whole Course tab."""

    def __init__(self, server: ServerState, show_tab: Handler) -> None:
        super().__init__(server)
        self._show_tab = show_tab
        panel("submitting-title", "<h3>2. Submit the answers</h3>")
        with gr.Group():
            self.username = gr.Textbox(
                label="Hugging Face user name", max_lines=1, interactive=not server.space
            )
            self.code_url = gr.Textbox(
                default_code_url(server.settings),
                label="Public link to your code",
                placeholder="https://huggingface.co/spaces/you/agent/tree/main",
                max_lines=1,
            )
            self.partial = gr.Checkbox(label="Send even if some have no answer")
        self.submit = gr.Button("Submit")
        with gr.Column(visible=False, elem_classes="question-box") as self.confirmation:
            self.plan = panel("plan")
            with gr.Row():
                self.send = gr.Button("Send", variant="primary", size="md", min_width=100)
                self.cancel = gr.Button("Cancel", size="md", min_width=100)
        self.note = panel("receipt")
        self.parts = [self.submit, self.confirmation, self.plan, self.send, self.cancel, self.note]

    def connect(self, load: Trigger, outputs: Sequence[object]) -> None:
        fields = (self.username, self.code_url, self.partial)
        self.outputs = [*outputs, self.username, self.code_url]
        self.on(load, self.fill_form, keeps_note=True)
        for field in fields:  # on `change`, since `input` misses a paste
            self.on(
                field.change, self.edit_form, *fields, keeps_note=True, trigger_mode="always_last"
            )
        self.on(self.submit.click, self.make_plan, *fields)
        # The last edit may not have reached the server yet, so Send reports the form first.
        checked = self.on(self.send.click, self.edit_form, *fields, keeps_note=True)
        self.on(checked.success, self.send_plan)
        self.on(self.cancel.click, self.drop_plan)

    async def redraw(self, visitor: Visitor) -> Changes:
        return await self._show_tab(visitor)

    def show(self, visitor: Visitor, run: Run | None, past: Sequence[PastSubmission]) -> Changes:
        course = self.server.course(visitor)
        sending, busy = course.sending, course.is_sending
        tab = course.tab(visitor)
        plan = sending.plan if sending and busy else tab.plan
        plan = None if course.was_sent(plan) else plan
        facts = {"url": self.server.latest.course.url, "sending": busy, "reveal": tab.submits}
        return {
            self.submit: gr.update(interactive=not (busy or course.is_running)),
            self.confirmation: gr.update(visible=bool(plan)),
            self.plan: render("course/plan", plan=plan, **facts) if plan else "",
            self.send: gr.update(interactive=not busy),
            self.cancel: gr.update(interactive=not busy),
            self.note: "" if busy else self._receipt(visitor, run, past, confirming=bool(plan)),
        }

    def _receipt(
        self, visitor: Visitor, run: Run | None, past: Sequence[PastSubmission], *, confirming: bool
    ) -> str:
        sending = self.server.course(visitor).sending
        if sending and sending.problem:
            return render("note", text=sending.problem, tone="bad")
        if sending and (receipt := sending.receipt):
            return render("course/receipt", name=sending.plan.username, receipt=receipt, at=None)
        if confirming or not (run and past) or (last := past[-1]).cleared:
            return ""
        receipt = make_receipt(last, past, len(run.listed), self.server.latest.course.pass_percent)
        return render("course/receipt", name=last.username, receipt=receipt, at=last.at)

    async def fill_form(self, visitor: Visitor) -> Changes:
        form = saved_form(self.server.runs_folder(visitor))
        name = visitor.account if self.server.space else form.username
        values = {self.username: name, self.code_url: form.code_url}
        return {field: value for field, value in values.items() if value} or {self.note: gr.skip()}

    async def edit_form(self, visitor: Visitor, name: str, link: str, partly: bool) -> Changes:
        """Closes a confirmation that no longer matches the form."""
        course, form = self.server.course(visitor), self._form(visitor, name, link, partly)
        tab = course.tab(visitor)
        if tab.plan and form != tab.form and not course.has_taken(tab.plan):
            tab.plan = None
            return await self.redraw(visitor)
        return {self.note: gr.skip()}

    async def make_plan(self, visitor: Visitor, name: str, link: str, partly: bool) -> Changes:
        course = self.server.course(visitor)
        tab = course.tab(visitor)
        course.begin_action()
        tab.plan, tab.form = None, self._form(visitor, name, link, partly)
        tab.submits += 1
        tab.plan = await self._plan(visitor, tab.form, self.server.reload_settings())
        return await self.redraw(visitor)

    async def send_plan(self, visitor: Visitor) -> Changes:
        course = self.server.course(visitor)
        tab = course.tab(visitor)
        if course.has_taken(tab.plan):  # a second click
            return await self.redraw(visitor)
        course.begin_action()
        if not (plan := tab.plan) or not tab.form:
            raise UsageError("This click sent nothing. Press Submit to see what would be sent.")
        current = await self._plan(visitor, tab.form, self.server.latest)
        if current.body != plan.body:  # by a command in a terminal
            tab.plan = current
            warning = render("note", text=_CHANGED, tone="warn")
            return await self.redraw(visitor) | {self.note: warning}
        if tab.plan is plan and not course.has_taken(plan):  # nor cancelled or sent meanwhile
            course.send(self.server.latest, plan)
        return await self.redraw(visitor)

    async def drop_plan(self, visitor: Visitor) -> Changes:
        self.server.course(visitor).tab(visitor).plan = None
        return await self.redraw(visitor)

    def _form(self, visitor: Visitor, name: str, link: str, partly: bool) -> Form:
        """The form's values, which are also saved for the next visit."""
        link = (link or "").strip()
        own_link = "" if link == default_code_url(self.server.settings) else link
        form = Form(visitor.account or (name or "").strip(), own_link, bool(partly))
        if visitor.owner or visitor.account:
            save_form(self.server.runs_folder(visitor), form)
        return form

    async def _plan(self, visitor: Visitor, form: Form, settings: Settings) -> Submission:
        if self.server.space and not visitor.account:
            raise UsageError("Sign in first: the score goes to your account.")
        if not (run := await self.server.course(visitor).saved()):
            raise UsageError("There is nothing to submit yet. Run the questions first.")
        return evaluation.plan_submission(
            run, settings, form.username, form.code_url, allow_partial=form.allow_partial
        )

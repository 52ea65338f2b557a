"""The Ask tab."""

import asyncio
import json
from pathlib import Path
from typing import Any, get_args

import gradio as gr

from gaia_agent.agent.job import Job
from gaia_agent.agent.turns.saved_turn import resumed_job
from gaia_agent.common.home import clear_caches
from gaia_agent.common.steps import list_steps
from gaia_agent.errors import UsageError
from gaia_agent.settings.sections.agent import Effort
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.examples import EXAMPLES
from gaia_agent.ui.rendering import render
from gaia_agent.ui.session import ShownTurn, VisitorSession
from gaia_agent.ui.state import ServerState
from gaia_agent.ui.tabs.component import Changes, Component, Trigger, panel
from gaia_agent.ui.tabs.question_form import QuestionForm, as_uploaded, attachments
from gaia_agent.ui.uploads import Uploads

_MOST_LISTED = 500
_REFILL = "(form) => form ? JSON.parse(form) : Array(3).fill({__type__: 'update'})"


class AskTab(Component):
    def __init__(self, server: ServerState, timer: gr.Timer) -> None:
        super().__init__(server)
        self.timer = timer
        self.banner = panel("local-model", self._banner())
        with gr.Row():
            with gr.Column(scale=2, min_width=300):
                self._lay_out_form()
                self.conversations = panel("conversations")
            with gr.Column(scale=3, min_width=300):
                self.earlier = panel("earlier-turns")
                self.answer = panel("answer", render("answer", turn=None))
                self.resume_button = gr.Button("Go on from the last step", size="md", visible=False)
                self._lay_out_follow_up()
                self.steps = panel("steps")
        self.shown, self.shown_id, self.sent_form = (gr.Textbox(visible=False) for _ in range(3))
        self.outputs = [
            *(self.note, self.answer, self.steps, self.shown, timer),
            *(self.form.button, self.stop_button, self.resume_button, self.banner),
            *(self.conversations, self.earlier, self.shown_id, self.sent_form),
            *(self.follow_up_box, self.follow_up.text, self.follow_up.files, self.follow_up.button),
            *self.examples.values(),
        ]

    def _banner(self) -> str:
        return render("local_model", space=self.server.space) if self.server.local_model else ""

    def _lay_out_form(self) -> None:
        with gr.Group():
            question = gr.Textbox(
                label="Question", placeholder="Ask something with one exact answer.", lines=4
            )
            files = _file_input("Attachments", "attachments")
            self.effort = gr.Radio(
                get_args(Effort), value=self.server.settings.effort.default, label="Effort"
            )
        with gr.Row():
            button = gr.Button("Ask", variant="primary", scale=2, min_width=100)
            self.stop_button = gr.Button("Stop", interactive=False, min_width=100)
        self.form = QuestionForm(question, files, button)
        self.note = panel("ask-note")
        panel("examples-title", "<h3>Or try an example</h3>")
        with gr.Row(elem_id="examples"):
            self.examples = {each: gr.Button(each.title, size="sm") for each in EXAMPLES}

    def _lay_out_follow_up(self) -> None:
        with gr.Group(visible=False) as self.follow_up_box:
            text = gr.Textbox(label="Follow-up", placeholder="Ask more about this.", max_lines=8)
            files = _file_input("More files", "follow-up-attachments")
            button = gr.Button("Follow up", size="md")
        self.follow_up = QuestionForm(text, files, button)

    def connect(self, load: Trigger, selected: Trigger) -> None:
        form, follow_up, starts = self.form, self.follow_up, [self.form.submit]
        for example, button in self.examples.items():
            files = as_uploaded(Uploads(Path()), filter(None, [example.file]))
            fill = f"() => {json.dumps([example.question, files])}"
            starts.append(button.click(None, None, [form.text, form.files], js=fill).then)
        for start in starts:
            self.on(form.sending(start), self.ask, form.text, form.keys, self.effort)
        inputs = follow_up.text, follow_up.keys, self.effort, self.shown_id
        self.on(follow_up.sending(follow_up.submit), self.ask_follow_up, *inputs)
        self.on(self.resume_button.click, self.go_on)
        self.on(self.stop_button.click, self.stop)
        self.on(self.conversations.select, self.choose_conversation, takes_event=True)
        self.on(self.answer.select, self.confirm, takes_event=True)
        route = "show_inquiry"
        self.on(self.timer.tick, self.refresh, self.shown, keeps_note=True, api_name=route)
        self.on(selected, self.redraw, api_name=route)
        filled = [form.text, form.files, self.effort]
        self.on(load, self.load).then(None, self.sent_form, filled, js=_REFILL)

    async def load(self, visitor: Visitor) -> Changes:
        """After a restart, shows the newest conversation. During a question, refills its form."""
        session = self.server.session(visitor)
        if not session.conversation:
            listed = await asyncio.to_thread(session.conversations)
            if listed and not session.conversation:
                session.show(listed[0].folder)
        is_open = bool(session.question_run and not session.question_run.answered)
        return await self.redraw(visitor) | {self.sent_form: session.form if is_open else ""}

    async def ask(self, visitor: Visitor, question: str, keys: str, effort: Effort) -> Changes:
        session = self.server.session(visitor)
        job = Job((question or "").strip(), attachments(session.uploads, keys), effort)
        session.ask(await self.server.current_engine(), job)
        files = as_uploaded(session.uploads, (keys or "").split())
        session.form = json.dumps([question, files, effort])
        return await self.redraw(visitor)

    async def ask_follow_up(
        self, visitor: Visitor, question: str, keys: str, effort: Effort, id: str
    ) -> Changes:
        """`id` comes from the browser, as another of its tabs may have opened another."""
        session = self.server.session(visitor)
        job = Job((question or "").strip(), attachments(session.uploads, keys), effort)
        session.ask(await self.server.current_engine(), job, session.find(id))
        return await self.redraw(visitor) | {self.follow_up.text: "", self.follow_up.files: None}

    async def go_on(self, visitor: Visitor) -> Changes:
        session, engine = self.server.session(visitor), await self.server.current_engine()
        if (turns := session.turns()) and turns[-1].can_resume and session.conversation:
            session.ask(engine, resumed_job(session.conversation), session.conversation)
        return await self.redraw(visitor)

    async def stop(self, visitor: Visitor) -> Changes:
        if question_run := self.server.session(visitor).question_run:
            question_run.stop()
        return await self.redraw(visitor)

    async def confirm(self, visitor: Visitor, event: gr.EventData) -> Changes:
        if question_run := self.server.session(visitor).question_run:
            question_run.reply(event.task, event.choice == "yes")
        return await self.redraw(visitor)

    async def choose_conversation(self, visitor: Visitor, event: gr.EventData) -> Changes:
        session = self.server.session(visitor)
        chosen = session.find(event.task)
        if event.choice != "delete":
            session.show(chosen)
        elif not await asyncio.to_thread(chosen.delete):
            raise UsageError("A question is running in that conversation. Stop it first.")
        else:
            await asyncio.to_thread(clear_caches, self.server.settings.home)
            if chosen == session.conversation:
                session.show(None)
        return await self.redraw(visitor)

    async def redraw(self, visitor: Visitor) -> Changes:
        return await self._changes(self.server.session(visitor), "")

    async def refresh(self, visitor: Visitor, shown: str = "") -> Changes:
        """A note from during the question is stale once that has ended."""
        session = self.server.session(visitor)
        cleared: Changes = {} if session.busy else {self.note: ""}
        return await self._changes(session, shown or "") | cleared

    async def _changes(self, session: VisitorSession, shown: str) -> Changes:
        """`shown` names what the browser has, which can be long to make and send again."""
        # Noted before the disk is read, so that the last refresh holds the answer.
        busy, run = session.busy, session.question_run
        events, turns = len(run.events) if run else 0, session.turns()
        last = turns[-1] if turns else None
        state = f"{last and last.name} {busy} {run and run.has_started}"
        changes: Changes = {
            self.answer: render("answer", turn=last, busy=busy, session=session),
            self.timer: gr.update(active=busy),
            self.shown: (version := f"{state}:{events}"),
        }
        if shown.partition(":")[0] != state:
            changes |= await self._controls(session, turns, busy)
        if shown != version:
            rows = list_steps(await asyncio.to_thread(last.events)) if last else []
            name = last and last.name
            changes[self.steps] = render(
                "steps", name=name, rows=rows, picture=session.show_picture
            )
        return changes

    async def _controls(
        self, session: VisitorSession, turns: list[ShownTurn], busy: bool
    ) -> Changes:
        """What changes only when a question starts or ends, or another conversation is opened."""
        id = session.conversation.id if session.conversation else ""
        listed = await asyncio.to_thread(session.conversations)
        earlier: dict[str, Any] = {
            "turns": turns[:-1],
            "session": session,
            "list_steps": list_steps,
        }
        return {
            self.banner: self._banner(),
            self.shown_id: id,
            self.earlier: await asyncio.to_thread(render, "earlier_turns", **earlier),
            self.conversations: render(
                "conversations", listed=listed, most=_MOST_LISTED, shown=id, busy=busy
            ),
            self.form.button: self.form.enabled(not busy),
            self.follow_up.button: self.follow_up.enabled(not busy),
            self.follow_up_box: gr.update(visible=bool(turns) and not busy),
            self.stop_button: gr.update(interactive=busy, variant="stop" if busy else "secondary"),
            self.resume_button: gr.update(
                visible=not busy and bool(turns) and turns[-1].can_resume
            ),
            **{button: gr.update(interactive=not busy) for button in self.examples.values()},
        }


def _file_input(label: str, name: str) -> gr.File:
    return gr.File(label=label, file_count="multiple", elem_id=name, elem_classes="attachments")

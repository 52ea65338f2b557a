"""The web UI's layout: a header and three tabs."""

from functools import partial

import gradio as gr

from gaia_agent.sandbox import consent
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.rendering import render, static
from gaia_agent.ui.state import ServerState
from gaia_agent.ui.tabs.ask import lay_out_ask_tab
from gaia_agent.ui.tabs.component import Changes, Component, Trigger, panel
from gaia_agent.ui.tabs.course import CourseTab
from gaia_agent.ui.tabs.runs import RunsTab


def build_layout(server: ServerState) -> gr.Blocks:
    blocks = gr.Blocks(title="gaia-agent", analytics_enabled=False)
    blocks.space_id = None  # or the browser would ask the Hub about the Space
    with blocks:
        header = TitleBar(server)
        first = "course" if server.settings.ui.course_first else "ask"
        # Timers stand outside the tabs, since a hidden tab is not drawn.
        seconds = server.settings.ui.refresh_seconds
        course_timer = gr.Timer(seconds, active=False)
        runs_timer = gr.Timer(4 * seconds, active=False)  # it reads the disk
        with gr.Tabs(selected=first) as tabs:
            with gr.Tab("Ask", id="ask", render_children=True) as ask_tab:
                lay_out_ask_tab()
            with gr.Tab("Course", id="course", render_children=True) as course_tab:
                course = CourseTab(server, course_timer)
            with gr.Tab("Runs", id="runs") as runs_tab:
                runs = RunsTab(server, runs_timer)
        blocks.load(None, js=static("open_tab.js"))
        header.connect(blocks.load, tabs)
        course.connect(blocks.load, course_tab.select)
        runs.connect(runs_tab.select, ask_tab.select, course_tab.select)
    return blocks


class TitleBar(Component):
    """The title, who is signed in, and the question about the sandbox."""

    def __init__(self, server: ServerState) -> None:
        super().__init__(server)
        self.title = panel("title", render("header", visitor=None))
        self.note = panel("header-note")
        with gr.Column(visible=False, elem_classes="question-box") as self.consent:
            panel("consent", render("note", text=consent.QUESTION, tone="plain"))
            with gr.Row():
                self.refuse = gr.Button("No, keep Python off", variant="primary", size="md")
                self.allow = gr.Button("Yes, run code without isolation", size="md")

    def connect(self, load: Trigger, tabs: gr.Tabs) -> None:
        self.outputs = [self.title, self.note, self.consent, tabs]
        self.on(load, partial(self.greet, tabs=tabs))
        self.on(self.allow.click, partial(self.choose, agreed=True))
        self.on(self.refuse.click, partial(self.choose, agreed=False))

    async def greet(self, visitor: Visitor, *, tabs: gr.Tabs) -> Changes:
        """After a reload, selects the tab whose work is running."""
        changes = await self.show(visitor)
        course = self.server.course(visitor)
        if self.server.session(visitor).busy:
            changes[tabs] = gr.update(selected="ask")
        elif course.is_running or course.is_sending:
            changes[tabs] = gr.update(selected="course")
        return changes

    async def show(self, visitor: Visitor) -> Changes:
        return {
            self.title: render("header", visitor=visitor if self.server.space else None),
            self.consent: gr.update(visible=self.server.needs_consent(visitor)),
        }

    async def choose(self, visitor: Visitor, *, agreed: bool) -> Changes:
        await self.server.record_consent(visitor, agreed)
        return await self.show(visitor)

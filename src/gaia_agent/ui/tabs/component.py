"""The base of the header and the tabs: connects events to handlers, and shows errors."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import gradio as gr

from gaia_agent.errors import GaiaError
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.background import describe_error
from gaia_agent.ui.rendering import render, static
from gaia_agent.ui.state import ServerState

Changes = dict[Any, Any]
Trigger = Callable[..., Any]
Handler = Callable[..., Awaitable[Changes]]


class Component:
    """A handler takes the visitor and its inputs' values, and changes any of `outputs`."""

    note: gr.HTML
    outputs: list[Any]

    def __init__(self, server: ServerState) -> None:
        self.server = server

    async def redraw(self, visitor: Visitor) -> Changes:
        """What to show beside an error, so that nothing stale stays up."""
        return {}

    def on(
        self,
        trigger: Trigger,
        handler: Handler,
        *inputs: Any,
        note: gr.HTML | None = None,
        keeps_note: bool = False,
        takes_event: bool = False,
        **options: Any,
    ) -> Any:
        """An error goes to `note`, and stays there until the next action succeeds."""
        note = note or self.note

        async def call(request: gr.Request, event: gr.EventData, *values: Any) -> Changes:
            given = (*values, event) if takes_event else values
            visitor = replace(request.state.visitor, tab=request.session_hash)
            try:
                changes = await handler(visitor, *given)
            except Exception as error:
                text = describe_error(error, self.server.latest)
                changes = {note: render("note", text=text, tone="bad")}
                with suppress(GaiaError):
                    changes = await self.redraw(visitor) | changes
            return changes if keeps_note else {note: ""} | changes

        call.__name__ = getattr(handler, "func", handler).__name__  # names its route
        # Every handler is quick, since long work runs in the background. So none needs the queue,
        # whose stream a dropped connection would break.
        return trigger(
            call,
            list(inputs),
            self.outputs,
            queue=False,
            show_progress="hidden",
            api_visibility="private",
            **options,
        )


def panel(name: str, html: str = "") -> gr.HTML:
    return gr.HTML(
        html,
        elem_id=name,
        elem_classes="gaia",
        apply_default_css=False,
        js_on_load=static("panel.js"),
    )

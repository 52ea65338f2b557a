"""The Ask tab: one HTML component, whose script calls the routes of `ui/ask/`.

Gradio's inputs keep neither a folder's paths nor a draft whose request has failed.
"""

import gradio as gr

from gaia_agent.ui.ask.examples import EXAMPLES
from gaia_agent.ui.rendering import render

_START = """
const script = new URL("ask/static/main.js", document.baseURI).href;
import(script).then((module) => module.start(element.querySelector(".chat")));
"""


def lay_out_ask_tab() -> None:
    gr.HTML(
        render("ask/page", examples=EXAMPLES),
        elem_id="ask",
        elem_classes="gaia",
        apply_default_css=False,
        js_on_load=_START,
    )

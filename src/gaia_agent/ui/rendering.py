"""Templates and the theme. All markup comes from the templates, which escape their values."""

import re
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from jinja2 import Environment, PackageLoader

from gaia_agent.evaluation.reports.report import run_templates
from gaia_agent.readers.input_file import counted
from gaia_agent.sandbox import PICTURE_SUFFIXES
from gaia_agent.ui.markdown import first_words, render_markdown
from gaia_agent.util.markdown_text import link_target

if TYPE_CHECKING:
    import gradio as gr

STATIC = Path(__file__).with_name("static")

# Lower layers word their advice for the command line.
_UI_ADVICE = {
    "Repeat the gaia run command": "Run the questions first",
    "Finish them with gaia run course, or add --allow-partial": (
        "Run them again, or tick “Send even if some have no answer”"
    ),
    "Give --code-url, or": "Fill in the code link, or",
    "the same command resumes": "running again resumes",
    "Give another --out, or add --fresh": "Clear the saved progress to start over",
    "Wait, or give another --out": "Wait for it to end",
    "Raise --max-usd (runs.usd)": "Raise runs.usd in your settings",
    "use --redo IDS, --redo wrong or --fresh": "open a task's row and press “Run again”",
    "start over with gaia run --fresh": "clear the saved progress",
    "Give another --out": "Set another ui.runs_folder",
}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def render(template: str, **values: Any) -> str:
    markup = _templates().get_template(f"{template}.html").render(values)
    return _NOT_TEXT.sub("\ufffd", markup.strip())


def static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def style_sheet() -> str:
    shared_with_report = _templates().get_template("run.css").render()
    parts = [static("style.css"), shared_with_report, static("runs.css"), static("ask/style.css")]
    return "\n".join(parts)


def theme() -> "gr.Theme":
    """Its fonts come with Gradio; those of the stock themes may come from Google."""
    from gradio import themes

    return themes.Base(
        primary_hue="emerald",
        secondary_hue="emerald",
        neutral_hue="zinc",
        radius_size="lg",
        font=[themes.LocalFont("IBM Plex Sans", (400, 700)), "system-ui", "sans-serif"],
        font_mono=[themes.LocalFont("IBM Plex Mono", (400,)), "ui-monospace", "monospace"],
    ).set(
        body_background_fill="*neutral_50",
        body_text_color_subdued="*neutral_500",
        block_radius="12px",
        color_accent="*primary_600",
        checkbox_border_color_dark="*neutral_500",
        checkbox_label_background_fill="*neutral_100",
        block_background_fill_dark="*neutral_900",
        border_color_primary_dark="*neutral_800",
        input_background_fill="*neutral_50",
        input_background_fill_dark="*neutral_950",
        input_placeholder_color="*neutral_400",
        input_border_width="1px",
        input_border_color_focus="*primary_600",
        input_border_color_focus_dark="*primary_600",
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_hover_dark="*primary_600",
        button_secondary_background_fill_dark="*neutral_800",
        button_cancel_background_fill="#b91c1c",
        button_cancel_background_fill_dark="#b91c1c",
        button_cancel_background_fill_hover="#991b1b",
        button_cancel_background_fill_hover_dark="#dc2626",
        button_cancel_text_color="white",
        button_cancel_text_color_hover="white",
    )


@cache
def _templates() -> Environment:
    templates = run_templates(PackageLoader(__package__), is_report=False)
    templates.filters |= {
        "advice": reword_advice,
        "counted": counted,
        "gist": first_words,
        "is_picture": lambda path: path.suffix.lower() in PICTURE_SUFFIXES,
        "link_target": link_target,
        "markdown": render_markdown,
        "when": lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)),
    }
    templates.globals["unique"] = uuid4  # a new `data-reveal` scrolls its element into view
    return templates


def reword_advice(text: str) -> str:
    for command, control in _UI_ADVICE.items():
        text = text.replace(command, control)
    return text

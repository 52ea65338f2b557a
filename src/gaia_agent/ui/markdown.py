"""Renders a model's Markdown as HTML that loads nothing, links to nothing and runs nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

_CITATION = re.compile(r"\[(\d{1,4})\]")
_MARKUP = re.compile(r"\[\d{1,4}\]|\*\*|\|(?: ?:?-{2,}:?)?")
_LINE_BREAK = re.compile(r"&lt;br ?/?&gt;")  # a table's cell has no other way to break a line


def render_markdown(text: str, cite: Callable[[int], str] | None = None) -> Markup:
    """`cite` gives the HTML that stands for a mark such as `[2]`."""
    return Markup(_parser().render(text, {"cite": cite}))


def first_words(text: str) -> str:
    """The start of an answer as one plain line, without Markdown's marks and table rules."""
    return " ".join(_MARKUP.sub(" ", text[:400]).split())


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"])
    parser.disable(["image", "link", "autolink", "reference"])
    parser.add_render_rule("text", _render_text)
    # A wide table scrolls in a box of its own, which the keyboard can reach.
    parser.add_render_rule("table_open", lambda *_: '<div class="table" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser


def _render_text(
    renderer: object, tokens: Sequence[Token], index: int, options: object, env: Mapping[str, Any]
) -> str:
    html = _LINE_BREAK.sub("<br>", str(escape(tokens[index].content)))
    if not env["cite"]:
        return html
    html = html.replace("[unverified]", '<span class="badge warn">unverified</span>')
    return _CITATION.sub(lambda mark: str(env["cite"](int(mark[1]))), html)

"""Renders a model's Markdown as HTML that loads nothing, links to nothing and runs nothing.

Where Markdown would drop a sign or change a figure, the text is shown as it was written.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

_CITATION = re.compile(r"\[(\d{1,4})\]")
_MARKUP = re.compile(r"\[\d{1,4}\]|\*\*|\|(?: ?:?-{2,}:?)?")
_LINE_BREAK = re.compile(r"&lt;br ?/?&gt;")  # a table's cell has no other way to break a line
# As in `137*2846*2`, `(a+b)**2` and `__init__.py`.
_NO_EMPHASIS = re.compile(r"(?<=[A-Za-z0-9)\]])\*{1,2}(?=[A-Za-z0-9(]|[-.]\d)|_+")
_CELL_EDGE = re.compile(r"(?<!\\)\|")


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
    parser.disable("blockquote")  # a line may start with `>50%`
    parser.inline.ruler.before("emphasis", "signs", _keep_signs)
    parser.core.ruler.after("block", "list_numbers", _keep_list_numbers)
    parser.core.ruler.after("block", "extra_cells", _keep_extra_cells)
    parser.add_render_rule("text", _render_text)
    # A wide table scrolls in a box of its own, which the keyboard can reach.
    parser.add_render_rule("table_open", lambda *_: '<div class="table" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser


def _keep_signs(state: StateInline, silent: bool) -> bool:
    signs = _NO_EMPHASIS.match(state.src, state.pos, state.posMax)
    if not signs:
        return False
    if not silent:
        state.pending += signs[0]
    state.pos = signs.end()
    return True


def _keep_list_numbers(state: StateCore) -> None:
    """A browser would count on from the first, and show `2019.` and `2023.` as 2019 and 2020."""
    for token in state.tokens:
        if token.type == "list_item_open" and token.info:
            token.attrSet("value", token.info)


def _keep_extra_cells(state: StateCore) -> None:
    """Markdown drops the cells that a row has beyond its header's. They join the last one."""
    lines = state.src.split("\n")
    cells: list[Token] = []
    for token, following in pairwise(state.tokens):
        if token.type == "td_open":
            cells.append(following)
        elif token.type == "tr_close" and cells:
            row = lines[(cells[0].map or [0])[0]].strip().removeprefix("|")
            rest = _CELL_EDGE.split(row, maxsplit=len(cells) - 1)[len(cells) - 1 :]
            cells[-1].content = "".join(rest).replace("\\|", "|").removesuffix("|").strip()
            cells = []


def _render_text(
    renderer: object, tokens: Sequence[Token], index: int, options: object, env: Mapping[str, Any]
) -> str:
    html = _LINE_BREAK.sub("<br>", str(escape(tokens[index].content)))
    if not env["cite"]:
        return html
    html = html.replace("[unverified]", '<span class="badge warn">unverified</span>')
    return _CITATION.sub(lambda mark: str(env["cite"](int(mark[1]))), html)

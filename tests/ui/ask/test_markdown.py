"""A model's Markdown and doubts, as the web UI shows them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from gaia_agent.answer import Answer
from gaia_agent.ui.markdown import render_markdown
from gaia_agent.ui.rendering import _templates

TAGS = "div p br hr h1 h2 h3 h4 h5 h6 ul ol li pre code em strong s"
TAGS += " table thead tbody tr th td"
PIECES = [
    *("<img src=x onerror=a()>", "<script>a()</script>", "![a](http://a.test/a.png)", "<br>"),
    *("[a](javascript:a())", "<http://a.test>", "[a]: http://a.test", "[a]", "&lt;b&gt;", "[1]"),
    *("\n", "\n\n", "| a | b |\n|:-:|--|\n", "|", "`", '```"><i ', "\n```\n", "**", "> ", "1. "),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_markdown_loads_nothing_and_runs_nothing(text):
    for element in html.fromstring(f"<div>{render_markdown(text, str)}</div>").iter():
        assert element.tag in TAGS.split()
        assert set(element.attrib) <= {"class", "tabindex", "start", "value", "style"}
        assert element.get("style", "text-align:center") == "text-align:center"


@pytest.mark.parametrize(
    "text", ["137*2846*2", "2**10 + 3**2", "(a+b)*(c+d)*-2", "__init__.py", ">50% agreed", "> 5 kg"]
)
def test_signs_are_not_taken_for_markdown(text):
    assert html.fromstring(render_markdown(text)).text_content().strip() == text


def test_emphasis_still_works():
    shown = html.fromstring(render_markdown("**2024** (*est.*): **2*3**, ***all***, **Total:** 6"))
    assert shown.xpath("//strong/text()") == ["2024", "2*3", "all", "Total:"]


def test_a_list_keeps_its_own_numbers():
    shown = html.fromstring(render_markdown("2019. Opened\n2023. Closed\n- sold"))
    assert shown.xpath("//li/@value") == ["2019", "2023"]


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| size | |x| is 5 |", ["size", "|x| is 5"]),
        ("| Pell | 31 | 47 |", ["Pell", "31 | 47"]),
        ("Pell | a \\| b", ["Pell", "a | b"]),
        ("| Pell |", ["Pell", ""]),
        ("| | 31 |", ["", "31"]),
    ],
)
def test_a_row_loses_no_cell(row, cells):
    shown = html.fromstring(render_markdown(f"Crates:\r\n\r\n| a | b |\n|---|---|\n{row}"))
    assert [cell.text_content() for cell in shown.xpath("//td")] == cells


def test_a_citation_is_marked_in_a_cell_and_not_in_code():
    text = "| Town | Crates |\n|---|---|\n| Pell | 31 [2] |\n\n`rows[1]`"
    shown = html.fromstring(render_markdown(text, lambda number: f"<b>{number}</b>"))
    assert (shown.xpath("//td/b/text()"), shown.xpath("//code/text()")) == (["2"], ["rows[1]"])


@pytest.mark.parametrize(
    ("confidence", "doubts", "tone"),
    [("high", [], "good"), ("high", ["Assumed: crates"], "neutral"), ("low", ["Doubt: x"], "warn")],
)
def test_an_answer_is_green_only_without_a_doubt(confidence, doubts, tone):
    rating = {"confidence": confidence, "confidence_reason": "Because.", "doubts": doubts}
    answer = Answer(answer="31", status="answered", **rating)
    card = html.fromstring(str(_templates().get_template("macros.html").module.verdict(answer)))
    assert card.get("class") == f"verdict {tone}"
    assert (card.xpath("//li/text()"), "Because." in card.text_content()) == (doubts, True)

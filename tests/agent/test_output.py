"""What comes back beside the answer: data, files and the explanation."""

import datetime
import enum
import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pydantic import BaseModel, Field

from gaia_agent import Answer, Evidence, UsageError
from gaia_agent.agent.saving.made_files import copy_to_out
from gaia_agent.common.workspace import Workspace
from gaia_agent.history.store import ConversationStore
from gaia_agent.util.markdown_text import literal
from tests.support.providers import error
from tests.support.scripted import call, is_formatter, text_of


class Town(BaseModel):
    name: str
    since: datetime.date


class Harvest(BaseModel):
    towns: list[Town]
    crates: int


DATA = {"towns": [{"name": "Pell", "since": "1901-02-03"}], "crates": 2**70}
TREE = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "definitions": {"name": {"type": "string"}},
    "properties": {"name": {"$ref": "#/definitions/name"}, "next": {"$ref": "#"}},
}


def emit(data, answer="Pell"):
    return call("emit_final_answer", answer=answer, data=data)


@pytest.mark.parametrize("mode", ["always", "auto", "inline"])
def test_data_is_an_instance_of_the_model(scripted, mode):
    agent, server = scripted("Pell", formatter=emit(DATA), settings={"formatter.mode": mode})
    assert agent.conversation().ask("Where?", output=Harvest).data == Harvest(**DATA)
    assert '"since"' in text_of(server.bodies[0]["messages"][1])


def test_data_is_saved_as_the_json_that_fits_its_schema(scripted):
    class Sales(BaseModel):
        by_day: dict[datetime.date, int]
        grade: enum.Enum("Grade", {"first": "A"})
        lots: set[int]
        origin: str = Field(alias="from")

    data = {"by_day": {"2025-01-02": 3}, "grade": "A", "lots": [7], "from": "Pell"}
    agent, _ = scripted("Pell", formatter=emit(data))
    answer = agent.conversation().ask("Sales?", output=Sales)
    (turn,) = ConversationStore.of(agent.settings).open(answer.conversation).turns()
    assert (answer.data, turn.answer.data) == (Sales(**data), data)


@pytest.mark.parametrize(
    ("output", "good", "bad"),
    [
        (Harvest, DATA, DATA | {"towns": [{}]}),
        (TREE, {"next": {"name": "a"}}, {"next": {"name": 1}}),
    ],
)
def test_the_formatter_s_tool_holds_the_schema_with_working_references(scripted, output, good, bad):
    agent, server = scripted("Pell", formatter=emit(good))
    agent.ask("Where?", output=output)
    offered = server.bodies[1]["tools"][0]["function"]["parameters"]
    fits = jsonschema.Draft202012Validator(offered).is_valid
    assert [fits({"answer": "", "data": data}) for data in (good, bad)] == [True, False]


def test_data_that_does_not_fit_is_asked_for_again_with_the_reason(scripted):
    agent, server = scripted(
        "Pell", emit({"name": 1}), emit('{"name": "Pell"}', ""), formatter=None
    )
    answer = agent.ask("Where?", output=TREE)
    assert (answer.data, answer.answer) == ({"name": "Pell"}, '{"name": "Pell"}')
    assert "data.name: 1 is not of type 'string'" in text_of(server.bodies[2]["messages"][0])


def test_a_service_that_refuses_the_schema_is_asked_for_json_text(scripted):
    def formatter(body):
        parameters = body["tools"][0]["function"]["parameters"]
        if "$defs" in parameters:
            return error(400, 'Invalid JSON payload received. Unknown name "$defs".')
        assert '"since"' in parameters["properties"]["data"]["description"]
        return emit(json.dumps(DATA))

    agent, _ = scripted("Pell", formatter=formatter)
    assert agent.ask("Where?", output=Harvest).data == Harvest(**DATA)


def test_a_second_misfit_fails_and_a_resume_pays_only_for_the_formatter(scripted):
    bad = emit(DATA | {"crates": "many"})
    agent, server = scripted("It is Pell.", bad, bad, emit(DATA), formatter=None)
    conversation = agent.conversation()
    answer = conversation.ask("Where?", output=Harvest)
    assert (answer.status, answer.data, answer.reasoning) == ("failed", None, "It is Pell.")
    assert "data.crates: Input should be a valid integer" in answer.error
    assert conversation.ask("Where?", output=Harvest).data.crates == 2**70
    assert [is_formatter(body) for body in server.bodies] == [False, True, True, True]


def test_attempts_vote_by_their_data(scripted):
    names = iter(["Orrin", "Pell", "Pell"])
    options = {"always": lambda _: "A town", "formatter": lambda _: emit({"name": next(names)})}
    agent, _ = scripted(**options, settings={"effort.judge": False})
    assert agent.ask("Where?", effort="thorough", output=TREE).data == {"name": "Pell"}


@pytest.mark.parametrize(
    "output",
    [dict, "{}", {"type": "text"}, {"$ref": "https://example.org/s.json"}, {"$ref": "#/none"}],
)
def test_an_unusable_schema_is_refused_at_once(scripted, output):
    agent, _ = scripted()
    with pytest.raises(UsageError, match="schema"):
        agent.ask("Where?", output=output)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ({"town": "string", "crates": 3}, "anything would fit"),
        ({"name": "harvest", "schema": TREE}, "anything would fit"),
        ({"properties": {"town": {"type": "text"}}}, r"at \$.properties.town.type"),
        ({"maximum": float("inf")}, "not JSON compliant"),
    ],
)
def test_a_schema_s_fault_is_named(scripted, output, cause):
    agent, _ = scripted()
    with pytest.raises(UsageError, match=cause):
        agent.ask("Where?", output=output)


@pytest.mark.slow
def test_files_that_the_model_made_stay_and_no_others(scripted, sales, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    code = """
import os
os.mkdir('out'); open('out/clean.csv', 'w').write('clean')
open('.env', 'w').close(); open('scrap', 'w').close(); os.symlink('sales.csv', 'link')
1 / 0"""
    agent, _ = scripted(call("python", code=code), call("python", code="os.remove('scrap')"), "ok")
    (made,) = agent.ask("Clean it.", [sales]).files
    agent.close()
    assert (made.parts[-2:], made.read_text()) == (("out", "clean.csv"), "clean")


def test_out_never_replaces_a_file_follows_a_link_or_writes_settings():
    made, out = Workspace(Path("made")), Path("out")
    out.mkdir()
    names = ["mine.txt", "link.txt", "same.txt", "config.yaml"]
    made.note_made([made.save(name, b"new") for name in names])
    (out / "mine.txt").write_text("mine")
    (out / "same.txt").write_text("new")
    (out / "link.txt").symlink_to("../elsewhere")
    copies = [path.name for path in copy_to_out(made, out, 1)[0]]
    assert copies == ["config-2.yaml", "link-2.txt", "mine-2.txt", "same.txt"]
    assert ((out / "mine.txt").read_text(), Path("elsewhere").exists()) == ("mine", False)


def test_an_answer_displays_with_its_method_doubts_and_citations():
    url = "https://example.org/a b>.pdf"
    answer = Answer(
        answer="31",
        status="guessed",
        confidence="low",
        reasoning="I added the rows.\n**Assumed:** kilograms.\nAnswer: 31",
        confidence_reason="It is a guess.",
        doubts=["Assumed: kilograms.", "This is a guess: a limit was reached."],
        evidence=[
            Evidence(source=url, url=url, quote="31 kg", kind="quoted", place="page 3"),
            Evidence(source="plan_2.xlsx", quote="31", kind="quoted", place="Plan!B2"),
        ],
    )
    assert answer._repr_markdown_().split("\n\n") == [
        "**Answer:** 31",
        "Guessed, with low confidence. It is a guess.",
        "## Method",
        "> I added the rows.",
        "## Assumptions and doubts",
        "- Assumed: kilograms.\n- This is a guess: a limit was reached.",
        "## Citations",
        "1. <https://example.org/a%20b%3E.pdf>, page 3 (quoted): “31 kg”\n"
        "2. plan_2.xlsx, Plan!B2 (quoted): “31”",
    ]


def test_a_notebook_shows_the_charts(tmp_path):
    (tmp_path / "chart.png").write_bytes(b"chart")
    files = [tmp_path / name for name in ("chart.png", "gone.png", "table.csv")]
    page = MarkdownIt().render(Answer(answer="3", status="answered", files=files)._repr_markdown_())
    assert (page.count("<img"), 'src="data:image/png;base64,Y2hhcnQ="' in page) == (1, True)


def test_an_answer_stored_without_doubts_keeps_them_in_its_method():
    answer = Answer(answer="3", status="answered", reasoning="Doubt: the unit\n3")
    assert "> Doubt: the unit" in answer._repr_markdown_()


def test_an_answer_displays_with_its_data():
    answer = Answer(answer="Pell", status="answered", data=Harvest(**DATA))
    (block,) = (t for t in MarkdownIt().parse(answer._repr_markdown_()) if t.type == "code_block")
    assert json.loads(block.content) == DATA


PARTS = ["![a](//x)", "[a]: //x", "[a]", "<img src=x>", "<http://x>", "```", "&amp;", "1.", "a"]
markup = st.lists(st.sampled_from([*PARTS, *"\\\n *_`#>-+=~$[]():<"]), max_size=10).map("".join)


@given(markup, st.booleans())
def test_no_text_can_add_a_link_a_picture_or_html_or_hide_the_citations(text, is_markdown):
    found = Evidence(source=text, quote=text, place=text, url=f"javascript:{text}")
    answer = Answer(answer=text, status="answered", reasoning=text, evidence=[found], data=text)
    answer = answer.model_copy(update={"is_markdown": is_markdown, "doubts": [text]})
    page = MarkdownIt().render(answer._repr_markdown_())
    assert ("<a " in page, "<img" in page, "<h2>Citations</h2>" in page) == (False, False, True)


@given(markup.filter(str.strip))
def test_literal_text_displays_as_written(text):
    _, paragraph, _ = MarkdownIt().parse(literal(text))
    assert {part.type for part in paragraph.children} == {"text"}
    assert "".join(part.content for part in paragraph.children) == " ".join(text.split())

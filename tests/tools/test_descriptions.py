"""What the model is told about its tools."""

import json
import re
from importlib import resources

import pytest
import yaml

from gaia_agent import Agent, Settings
from gaia_agent.agent.prompts import prompt
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.builtin import BUILT_IN
from gaia_agent.tools.builtin.python import python
from tests.support.scripted import Scripted, call, offered, results, settings_for, text_of

NAMES = [tool.name for tool in BUILT_IN]


def requests(*steps, settings=None, question="What is 6 times 7?", files=()):
    """The solver's requests, without the formatter's."""
    settings = {"formatter.mode": "always", **(settings or {})}
    with Scripted(*steps, "42") as server, Agent(settings_for(server, settings)) as agent:
        agent.ask(question, files)
    return server.bodies[:-1]


@pytest.mark.parametrize("tool", BUILT_IN, ids=NAMES)
def test_each_argument_is_described_and_no_other_tool_is_named(tool):
    for name, schema in tool.parameters["properties"].items():
        assert len(schema.get("description", "").split()) >= 3 or "enum" in schema, name
    others = set(NAMES) - {tool.name, "read"}
    assert not others & set(re.findall(r"`(\w+)`", json.dumps(tool.schema)))


@pytest.mark.slow
async def test_python_has_each_library_that_it_names(make_context):
    names = re.search(r"Has (.*), and load_table", python.description)[1].split(", ")
    assert {"pdfplumber", "pypdfium2", "lxml", "openpyxl"} <= set(names)
    code = f"import {', '.join(names)}\nload_table.__name__"
    assert "load_table" in (await python.run(make_context(), {"code": code})).text


@pytest.mark.slow
def test_the_first_prompt_is_under_2600_tokens_with_the_longest_shipped_examples():
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    [body] = requests()
    assert all(name in json.dumps(body["tools"]) for name in [*NAMES, "delegate"])
    file = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
    tokenizer = Tokenizer.from_file(file)

    def tokens(*texts):
        return len(tokenizer.encode("\n\n".join(texts)).ids)

    shipped = yaml.safe_load(
        (resources.files("gaia_agent") / "retrieval/built_in.yaml").read_text()
    )
    examples = [f"Question: {each['question']}\nMethod: {each['method']}" for each in shipped]
    longest = sorted(examples, key=tokens)[-Settings.load().examples.count :]
    texts = [*map(text_of, body["messages"]), json.dumps(body["tools"])]
    assert tokens(*texts, prompt("examples"), *longest) < 2600


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a.b.csv is large; load it with `python`; or wait.", "a.b.csv is large; or wait."),
        ("It stops at 1:00. `listen` gives the rest.\nNext.", "It stops at 1:00.\nNext."),
        (
            "It is a recording; `watch` shows it; `listen` hears it.",
            "It is a recording; `watch` shows it.",
        ),
        ("Listen; a python is a snake.  ", "Listen; a python is a snake.  "),
    ],
)
def test_only_the_clause_that_names_an_absent_tool_is_dropped(text, left):
    assert without_advice(text, {"python", "listen"}) == left


@pytest.mark.parametrize("disabled", [[], ["python"]])
def test_previews_and_errors_recommend_python_only_where_it_is_offered(tmp_path, disabled):
    (tmp_path / "a.csv").write_text("n,tool\n" + "1,`python`\n" * 500)
    calls = [call("calculate", expression="3 apples"), call("pyton", code="1")]
    settings = {"tools.disabled": disabled}
    body = requests(calls, settings=settings, files=[tmp_path / "a.csv"])[-1]
    *rows, ending = text_of(body["messages"][1]).partition("\n</preview>")[0].splitlines()
    assert ["python" in text for text in (ending, *results(body))] == [not disabled] * 3
    assert "`python`" in rows[-1]


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["full", "compact"])
def test_a_note_does_not_recommend_a_tool_that_the_profile_hides(tmp_path, profile):
    from PIL import Image

    Image.new("RGB", (40, 40), "red").save(tmp_path / "a.png")
    settings = {"models.assumed.profile": profile, "models.assumed.sees": False}
    step = call("read", source="a.png")
    body = requests(step, settings=settings, files=[tmp_path / "a.png"])[-1]
    assert "OCR" in results(body)[-1]
    assert ("`look`" in results(body)[-1]) == ("look" in offered(body)) == (profile == "full")


@pytest.mark.parametrize("disabled", [[], ["chess"]])
def test_a_worked_example_that_needs_an_absent_tool_is_left_out(disabled):
    settings = {"examples.enabled": True, "tools.disabled": disabled}
    settings |= {"retrieval.dense": False, "retrieval.rerank": False}
    [body] = requests(
        settings=settings, question="White is to move in this chess diagram. What wins?"
    )
    assert ("Call chess" in text_of(body["messages"][0])) == (not disabled)

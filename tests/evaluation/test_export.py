import csv
import json
import shutil
from pathlib import Path

import pytest

from gaia_agent.models.clients.thinking import readable_thinking, thinking_in
from tests.evaluation.helpers import (
    REFUSAL,
    adder,
    environ_for,
    lines,
    sums,
    write_tasks,
)
from tests.support.scripted import Scripted, call, is_formatter, text_of

RUN = ("run", "tasks.jsonl", "--out", "run")


def exported(command, form, folder="run"):
    code, out, err = command("export", folder, "--format", form)
    assert code == 0, err
    if form == "messages":
        return lines(out.strip())
    with Path(out.strip()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def essentials(message):
    calls = [each["function"] for each in message.get("tool_calls", [])]
    return (
        message["role"],
        text_of(message),
        [(c["name"], json.loads(c["arguments"])) for c in calls],
    )


@pytest.mark.slow
def test_a_conversation_is_exported_as_the_model_saw_it_even_after_a_resume(command):
    write_tasks(sums(1, 3))
    first = ["<think>Add them.</think>I will add.", call("calculate", expression="0 + 100")]
    with Scripted(first, adder, REFUSAL, adder, adder) as model:
        for _ in range(2):
            command(*RUN, environ=environ_for(model))
    [line] = exported(command, "messages")
    sent = [body for body in model.bodies if not is_formatter(body)][-1]
    *asked, final = line["messages"]
    assert list(map(essentials, asked)) == list(map(essentials, sent["messages"]))
    assert (line["tools"], line["correct"], final["content"]) == (sent["tools"], True, "100")
    assert line["agent_run"] == "main"
    assert asked[2]["reasoning_content"] == "Add them."
    assert asked[2]["tool_calls"][0]["id"] == asked[3]["tool_call_id"]
    [trace] = map(lines, Path("run/traces").iterdir())
    assert sum(bool(event.get("system")) for event in trace) == 2  # once for each start
    assert sum(bool(event.get("user_messages")) for event in trace) == 1


def test_an_outvoted_attempt_does_not_take_the_final_verdict(command):
    write_tasks(sums(1, 0))
    with Scripted("100", "7", "100") as model:
        environ = environ_for(model, effort__default="thorough", effort__judge=False)
        command(*RUN, environ=environ)
    found = [
        (one["messages"][-1]["content"], one["correct"]) for one in exported(command, "messages")
    ]
    assert sorted(found) == [("100", True), ("100", True), ("7", False)]


def test_a_run_of_the_released_version_is_exported(command):
    shutil.copytree(Path(__file__).with_name("run-v1"), "run")
    line = next(one for one in exported(command, "messages") if one["task_id"] == "sales")
    assert [one["role"] for one in line["messages"]] == [
        "user",
        *["assistant", "tool"] * 2,
        "assistant",
    ]
    assert "without their system prompt" in command("export", "run", "--format", "messages")[2]
    assert [row["correct"] for row in exported(command, "csv")].count("True") == 2


@pytest.mark.parametrize(
    "part",
    [
        {"content": "42", "reasoning_content": "Hm."},
        {"reasoning": "Hm.", "reasoning_details": [{"type": "reasoning.text", "text": "Hm."}]},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]},
        [{"type": "thinking", "thinking": "Hm.", "signature": "x"}, {"type": "text", "text": "42"}],
        [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]}],
        [{"type": "tool_use", "input": {"reasoning": "No."}}, {"thinking": "Hm."}],
    ],
)
def test_thinking_is_found_in_each_providers_form(part):
    assert readable_thinking(part) == "Hm."


@pytest.mark.parametrize("text", ["<think>Hm.</think>42", "Hm.</think>42", "[THINK]Hm.[/THINK]42"])
def test_thinking_is_found_in_the_text(text):
    assert (thinking_in(text), thinking_in("42")) == ("Hm.", "")

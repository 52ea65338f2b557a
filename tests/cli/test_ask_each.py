"""`gaia ask --each`, against a scripted model."""

import csv
import io
import json
import os
from functools import partial
from pathlib import Path

import pytest

from gaia_agent.answer import Answer
from gaia_agent.evaluation.exports.file_answers import file_answers_csv
from tests.evaluation.helpers import NO_CREDIT
from tests.support.scripted import Scripted, call, text_of

ASK = ("ask", "--each", "How many crates?", "-f", "towns")


@pytest.fixture(autouse=True)
def towns():
    Path("towns").mkdir()
    for name, text in {
        "a": "Orrin sent 12 crates.",
        "b": "Pell sent 30 crates.",
        "c": "Rain.",
    }.items():
        Path(f"towns/{name}.txt").write_text(text)


def model(body):
    seen = " ".join(map(text_of, body["messages"][1:]))
    assert not ("Orrin" in seen and "Pell" in seen)
    for town, crates in (("Orrin", 12), ("Pell", 30), ("Vale", 7)):
        if town in seen:
            return f'It says "{town} sent {crates} crates."\n{crates}'
    return "NOT FOUND: the file names no crates."


def formatter(body):
    town, crates = ("Orrin", 12) if "Orrin" in str(body) else ("Pell", 30)
    return call("emit_final_answer", answer=str(crates), data={"town": town, "answer": [crates]})


def rows(done):
    return list(csv.DictReader(io.StringIO(done.out)))


def test_each_file_gets_a_row_and_is_answered_as_ask_would(command):
    done = command(model, *ASK)
    assert (done.code, done.out.splitlines()[0]) == (0, "file,answer,confidence,quote,place")
    first, second, third = rows(done)
    assert (first["file"], first["answer"], second["answer"]) == ("towns/a.txt", "12", "30")
    assert "Orrin sent 12 crates" in first["quote"]
    assert (third["answer"], third["confidence"]) == ("", "not_found")
    alone = command(model, "ask", "How many crates?", "-f", "towns/a.txt")
    assert alone.bodies[0]["messages"][0] == done.bodies[0]["messages"][0]


def test_a_repeat_asks_only_about_new_and_changed_files(command):
    first = command(model, *ASK)
    again = command([], *ASK)
    assert (again.code, again.out, "Keeping 3 of 3" in again.err) == (0, first.out, True)
    Path("towns/c.txt").write_text("Vale sent 7 crates.")
    changed = command(model, *ASK)
    assert [row["answer"] for row in rows(changed)] == ["12", "30", "7"]
    assert all("Vale" in str(body) for body in changed.bodies)


@pytest.mark.parametrize("option", [["--fresh"], ["--effort", "quick"], ["--files-only"]])
def test_fresh_or_other_options_ask_again(command, option):
    command(model, *ASK)
    assert "Keeping" not in command(model, *ASK, *option).err


def test_a_spent_quota_prints_what_there_is_and_the_same_command_goes_on(command):
    def running_out(body):
        return NO_CREDIT if "Pell" in str(body) else model(body)

    stopped = command(running_out, *ASK, runs__workers=1)
    assert stopped.code == 3
    assert [row["answer"] for row in rows(stopped)] == ["12", "", ""]
    resumed = command(model, *ASK)
    assert (resumed.code, [row["answer"] for row in rows(resumed)]) == (0, ["12", "30", ""])
    assert "Orrin" not in str(resumed.bodies)
    assert len(json.loads(command([], "history", "--json").out)) == 3


def test_a_schema_adds_a_column_for_each_field(command, monkeypatch):
    monkeypatch.setattr("tests.cli.conftest.Scripted", partial(Scripted, formatter=formatter))
    fields = {"town": {"type": "string"}, "answer": {"type": "array"}}
    Path("schema.json").write_text(json.dumps({"type": "object", "properties": fields}))
    table = rows(command(model, *ASK, "--schema", "schema.json"))
    found = [(row["town"], row["data.answer"]) for row in table]
    assert found == [("Orrin", "[12]"), ("Pell", "[30]"), ("", "")]


def test_json_has_every_field_and_no_save_leaves_nothing(command):
    answers = json.loads(command(model, *ASK, "--json", "--no-save").out)
    assert [each["status"] for each in answers] == ["answered", "answered", "not_found"]
    assert not list(Path("home").rglob("conversation.json"))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--each", "Q?"], "needs files"),
        (["--each", "Q?", "-f", "towns", "-c"], "cannot go with"),
        (["--each", "Q?", "-f", "towns", "--explain"], "cannot go with"),
        (["--fresh", "Q?"], "is for --each"),
    ],
)
def test_bad_usage_is_refused_before_any_request(command, words, said):
    done = command([], "ask", *words)
    assert (done.code, said in done.err) == (2, True)


def test_no_cell_is_a_formula():
    answers = {"=a.txt": Answer(status="answered", answer="=1+1", data={"@x": "+2", "n": -5})}
    header, row = csv.reader(io.StringIO(file_answers_csv(answers, None)))
    assert (header[5:], row[:2], row[5:]) == (["'@x", "n"], ["'=a.txt", "'=1+1"], ["'+2", "-5"])


@pytest.mark.parametrize("edited", ["prompt.md", "skills/count/SKILL.md", "skills/count/rules.txt"])
def test_a_repeat_goes_by_the_content_of_the_project(command, edited):
    Path("skills/count").mkdir(parents=True)
    Path("skills/count/SKILL.md").write_text("---\ndescription: For crates.\n---\nCount them.")
    Path("skills/count/rules.txt").write_text("Count all.")
    Path("prompt.md").write_text("Count crates.")
    ask = partial(command, model, *ASK, project__prompt="prompt.md", project__skills="skills")
    assert len(ask().bodies) == 3
    path = Path(edited)
    path.write_text(path.read_text())
    assert not ask().bodies
    path.write_text(f"{path.read_text()} Only full ones.")
    os.utime(path, (0, 0))
    assert len(ask().bodies) == 3


def test_an_answer_given_with_a_prompt_is_not_kept_without_it(command):
    Path("prompt.md").write_text("Count only full crates.")
    command(model, *ASK, project__prompt="prompt.md")
    assert len(command(model, *ASK).bodies) == 3

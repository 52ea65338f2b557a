"""No command overwrites a file that it did not make."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.evaluation.helpers import adder, environ_for, lines, stored_run, sums, write_tasks
from tests.support.scripted import Scripted, gaia

WRITERS = [
    ("export",),
    ("export", "--format", "messages"),
    ("export", "--format", "csv"),
    ("report",),
]
each_writer = pytest.mark.parametrize("words", WRITERS, ids=lambda words: words[-1])


@pytest.fixture
def _run():
    shutil.copytree(Path(__file__).with_name("run-v1"), "run")


@pytest.mark.slow
def test_an_export_leaves_the_task_file_alone():
    Path("tasks.csv").write_text(tasks := "question,answer\nAdd 1 and 100 in 0 steps.,101\n")
    with Scripted(adder) as model:
        assert gaia("run", "tasks.csv", "--out", ".", environ=environ_for(model)).returncode == 0
    for words in (("--format", "csv"), ("--out", "tasks.csv")):
        done = gaia("export", ".", *words)
        assert Path("tasks.csv").read_text() == tasks
        assert (done.returncode, "tasks.csv" in done.stderr) == (2, True)


@each_writer
@pytest.mark.usefixtures("_run")
def test_any_other_file_is_left_alone(command, words):
    row = {"task_id": "sales", "model_answer": "7", "reasoning_trace": "By another agent."}
    Path("theirs.jsonl").write_text(json.dumps(row) + "\n")
    Path("link").symlink_to("theirs.jsonl")
    for path in (Path("theirs.jsonl"), Path("link"), next(Path("run/traces").iterdir())):
        before = path.read_bytes()
        code, _, err = command(*words, "run", "--out", path)
        assert (code, path.read_bytes()) == (2, before)
        assert "another --out" in err
    os.mkfifo("pipe")
    assert command(*words, "run", "--out", "pipe")[0] == 2
    assert Path("pipe").is_fifo()


@each_writer
@pytest.mark.usefixtures("_run")
def test_an_output_is_replaced_until_it_is_edited(command, words):
    stored_run("other", {"a": "no"})
    (out := Path("out")).touch()  # as mktemp leaves it
    written = []
    for folder in ("run", "other", "run"):
        assert command(*words, folder, "--out", out)[1] == "out\n"
        written.append(out.read_bytes())
    assert written[0] == written[2] != written[1]
    out.write_bytes(edited := written[0] + b"my notes\n")
    assert command(*words, "run", "--out", out)[0] == 2
    assert out.read_bytes() == edited


@each_writer
@pytest.mark.usefixtures("_run")
def test_an_output_of_another_installation_is_replaced(command, words):
    results = Path("run/results.jsonl")
    whole = results.read_text()
    first = json.loads(Path("run/manifest.json").read_bytes())["task_ids"][0]
    write_tasks([line for line in lines(results) if line["task_id"] == first], results)
    out = Path(command(*words, "run", environ={"GAIA_HOME": "elsewhere"})[1].strip())
    before = out.read_bytes()
    results.write_text(whole)
    assert command(*words, "run")[1].strip() == str(out)
    assert out.read_bytes() != before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("experiment.json", '{"learning_rate": 0.1}'),
        ("experiment.json", '{"runs": []}'),
        ("manifest.json", '{"name": "my extension"}'),
        ("results.jsonl", "{}"),
        (".lock", "held by my own script"),
    ],
)
@pytest.mark.parametrize("more", [(), ("--repeats", 1), ("--repeats", 1, "--fresh")], ids=len)
def test_a_run_leaves_the_files_in_its_folder_alone(command, name, text, more):
    write_tasks(sums(1, 0))
    (mine := Path("mine", name)).parent.mkdir()
    mine.write_text(text)
    with Scripted(always=adder) as model:
        command("run", "tasks.jsonl", "--out", "mine", *more, environ=environ_for(model))
    assert mine.read_text() == text

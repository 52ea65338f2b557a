"""Other benchmarks' shapes, with invented rows."""

import base64
import csv
import hashlib
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import ColumnMap
from gaia_agent.evaluation.sources.benchmarks import is_public_benchmark
from gaia_agent.evaluation.sources.task_files import read_task_file
from tests.evaluation.helpers import environ_for, question_in, write_tasks
from tests.support.scripted import Scripted

QUESTION, ANSWER, SECRET = "Who kept the Skerry light in 1890?", "Ada Brook", "Quillfeather"


def png(colour):
    Image.new("RGB", (4, 4), colour).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def data_url(data):
    return f"data:image/png;base64,{base64.b64encode(data).decode()}"


def table(*rows, name="t.csv"):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t" if name.endswith("tsv") else ",").writerows(rows)
    return name


def read(name, *mapping):
    return read_task_file(Path(name), 10, ColumnMap.parse(mapping))


def encrypted(text, canary):
    key = hashlib.sha256(canary.encode()).digest() * len(text)
    return base64.b64encode(bytes(b ^ key[n] for n, b in enumerate(text.encode()))).decode()


def simpleqa():
    facts = {"topic": "History", "answer_type": "Person", "urls": ["https://a.test/b.pdf"]}
    return table(["metadata", "problem", "answer"], [facts, QUESTION, ANSWER])


def browsecomp():
    cells = [encrypted(text, "canary 1") for text in (QUESTION, ANSWER)]
    return table(["problem", "answer", "problem_topic", "canary"], [*cells, "History", "canary 1"])


def frames():
    headings = ["", "Prompt", "Answer", "wikipedia_link_1", "wikipedia_link_11+", "reasoning_types"]
    return table(headings, [0, QUESTION, ANSWER, "https://a.test/A.B", "", "History"], name="t.tsv")


def hle():
    picture = {"bytes": png("red"), "path": None}
    row = {"id": "66aa01", "question": QUESTION, "image": "", "image_preview": picture}
    row |= {"answer": ANSWER, "answer_type": "exactMatch", "rationale": SECRET}
    row |= {"rationale_image": picture, "category": "History", "canary": "Do not train on this."}
    pq.write_table(pa.Table.from_pylist([row]), "t.parquet")
    return "t.parquet"


def assistantbench():
    row = {"id": "ab" * 32, "task": QUESTION, "answer": ANSWER, "gold_url": "https://a.test/b.pdf"}
    return write_tasks([row | {"explanation": SECRET, "metadata": None, "set": "History"}])


@pytest.mark.parametrize(
    ("write", "column"),
    [
        (simpleqa, "metadata.topic"),
        (browsecomp, "problem_topic"),
        (frames, "reasoning_types"),
        (hle, "category"),
        (assistantbench, "set"),
    ],
)
def test_known_shapes_load_as_they_are(write, column):
    [row] = read(write())
    assert (row.task.question, row.expected, row.task.file_names) == (QUESTION, ANSWER, [])
    assert row.columns[column] == "History"
    assert is_public_benchmark(row.headings)


@given(st.lists(st.text("ab ?", min_size=1).filter(str.strip), min_size=1, max_size=6))
def test_made_up_ids_are_distinct_and_outlast_reordering_and_corrections(questions):
    def ids(order, answer):
        rows = read(write_tasks([{"question": text, "answer": answer} for text in order]))
        return {row.task.task_id: row.task.question for row in rows}

    assert len(ids(questions, "a")) == len(questions)
    assert ids(questions, "a") == ids(questions[::-1], "b")


def test_a_row_that_looks_like_headings_is_a_task():
    rows = read(table(["Task"], ["question", "answer"], ["Ends in ?", "question"], ["task", "id"]))
    assert [(row.task.question, row.expected) for row in rows] == [
        ("Ends in ?", "question"),
        ("task", "id"),
    ]


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("answers", "['oak', \"O'Dell\"]", ["oak", "O'Dell"]),
        ("answers", "[1.50, 2]", ["1.50", "2"]),
        ("answers", "oak, elm", "oak, elm"),
        ("answer", "[1, 2]", "[1, 2]"),
    ],
)
def test_several_answers_in_a_cell(heading, cell, expected):
    assert read(table(["question", heading], [QUESTION, cell]))[0].expected == expected


@pytest.mark.parametrize("cell", ['["a.csv", "b, c.pdf"]', "a.csv; b, c.pdf", "a.csv, b, c.pdf"])
def test_several_files_in_a_cell(cell):
    [row] = read(table(["question", "files"], [QUESTION, cell]))
    assert row.task.file_names == ["a.csv", "b, c.pdf"]


def test_a_footer_is_not_taken_for_a_task():
    rows = [["question", "answer"], ["Its answer is hidden?", ""]]
    assert read(table(*rows))[0].expected is None
    with pytest.raises(UsageError, match="line 3: one cell under 2 headings"):
        read(table(*rows, ["Exported on Monday"]))


def test_map_names_other_columns():
    name = table(["Nr", "Frage", "答案", "alt", "Bild"], [7, QUESTION, ANSWER, "Ada", "a.png"])
    mapping = ("task_id=nr", "question=Frage", "answer=答案", "answer=alt", "file=Bild")
    [row] = read(name, *mapping)
    assert (row.task.task_id, row.expected, row.task.file_name) == ("7", [ANSWER, "Ada"], "a.png")
    for wrong, words in [("level=Stufe", "no column 'Stufe'.*Frage"), ("colour=Nr", "The fields")]:
        with pytest.raises(UsageError, match=words):
            read(name, *mapping, wrong)
    with pytest.raises(UsageError, match="could be in answer1, answer2"):
        read(table(["question", "answer1", "answer2"], [QUESTION, "a", "b"]))


@pytest.mark.parametrize(
    "cell",
    [
        {"figure": data_url(png("red"))},
        {"figure": [base64.b64encode(png("red")).decode()]},
        {"photo_path": "absent.jpg"},
        {"image_url": "https://a.test/a"},
        {"context": "notes.txt"},
    ],
)
def test_a_column_that_looks_like_an_attachment_is_never_dropped_silently(cell):
    Path("notes.txt").write_text("A kettle.")
    name, [heading] = write_tasks([{"question": QUESTION} | cell]), cell
    with pytest.raises(UsageError, match=f"line 1: the column '{heading}' looks like an attach"):
        read(name)
    assert read(name, f"ignore={heading}")[0].task.file_names == []


def test_files_and_images_reach_the_model_and_other_columns_do_not(command):
    for folder, text in (("a", "A tin kettle."), ("b", "A copper pot.")):
        Path(folder).mkdir()
        Path(folder, "note.txt").write_text(text)
    row = {"question": "Compare a/note.txt with b/note.txt.", "answer": ["pots", "pans"]}
    row |= {"files": ["a/note.txt", "b/note.txt"], "image": data_url(png("red"))}
    row |= {"difficulty": "Hard", "rationale": SECRET, "meta": {"topic": "Kitchens"}}
    write_tasks([row, {"question": "Another?", "difficulty": "Easy"}])
    words = ("run", "tasks.jsonl", "--level", "hard")
    with Scripted("pans") as model:
        assert command(*words, "--out", "run", environ=environ_for(model))[0] == 0
    for text in ("note.txt with note-2.txt", "A tin kettle.", "A copper pot.", "inline-1.png (pic"):
        assert text in question_in(model.bodies[0])
    assert not [text for text in (SECRET, "Kitchens") if text in json.dumps(model.bodies)]
    assert SECRET not in Path("run/questions.jsonl").read_text()
    scored = json.loads(command("score", "run", "--by", "topic", "--json")[1])
    assert (
        scored["by_column"]["topic"]["Kitchens"]["correct"]
        == scored["by_level"]["Hard"]["total"]
        == 1
    )
    assert "meta.topic" in command("score", "run", "--by", "colour")[2]
    assert command(*words, "--out", "again", "--replay", "run", environ=environ_for())[0] == 0

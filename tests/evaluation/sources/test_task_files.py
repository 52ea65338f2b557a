import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import Selection
from gaia_agent.evaluation.sources.lookup import file_source
from gaia_agent.evaluation.sources.task_files import parse_tasks
from gaia_agent.settings import Settings
from tests.evaluation.helpers import sums, write_tasks
from tests.support.course import parquet, task

CSV = 'task_id,Question,Level,Final answer\na,"Où, ""exactly""?",1,007\nb,Two?,2,NA\n'
JSONL = (
    '{"task_id": "a", "Question": "Où, \\"exactly\\"?", "Level": 1, "Final answer": "007"}\n'
    '{"task_id": "b", "Question": "Two?", "Level": "2", "Final answer": "NA"}\n'
)
GOOD = '{"task_id": "a", "Question": "One?"}\n'
TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\x1a"))


def read(data, name):
    rows = parse_tasks(data.encode() if isinstance(data, str) else data, name)
    return [(r.task.task_id, r.task.question, r.task.level, r.expected) for r in rows]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("t.csv", CSV),
        ("t.csv", CSV.encode("utf-8-sig")),
        ("t.csv", CSV.encode("utf-16")),
        ("t.csv", CSV.replace("\n", "\r\n").encode("cp1252")),
        ("t.csv", CSV.replace("\n", "\r")),
        ("t.csv", f"My tasks\n\n{CSV},,,\n\n"),
        (
            "t.csv",
            "sep=;\nTask ID;question;LEVEL;Final Answer;\n"
            'a;"Où, ""exactly""?";1,0;007;\nb;Two?;Level 2;NA;',
        ),
        ("t.tsv", 'id\tquestion\tlevel\tanswer\na\tOù, "exactly"?\t1\t007\nb\tTwo?\t2\tNA\n'),
        ("t.jsonl", JSONL),
        ("t.jsonl", JSONL.replace("\n", "\r\n\r\n").encode("utf-16")),
        ("t.json", json.dumps(list(map(json.loads, JSONL.splitlines())), indent=2)),
        ("t.parquet", parquet(list(map(json.loads, JSONL.splitlines())))),
    ],
    ids=lambda value: value if value[:2] == "t." else "",
)
def test_files_as_people_save_them(name, data):
    assert read(data, name) == [("a", 'Où, "exactly"?', 1, "007"), ("b", "Two?", 2, "NA")]


def test_numbers_keep_their_spelling():
    line = '{"task_id": 7, "Question": "Price?", "Final answer": 1.50, "file_name": NaN}'
    assert read(line, "t.jsonl") == [("7", "Price?", None, "1.50")]


@given(TEXT.filter(str.strip), TEXT)
def test_any_text_survives_every_format(question, answer):
    row = {"task_id": "a", "Question": question, "Level": 1, "Final answer": f"x{answer}"}
    table = io.StringIO()
    csv.writer(table).writerows([row.keys(), row.values()])
    wanted = [("a", question.strip(), 1, f"x{answer}".strip())]
    assert read(table.getvalue(), "t.csv") == wanted
    assert read(json.dumps(row, ensure_ascii=False), "t.jsonl") == wanted
    assert read(parquet([row]), "t.parquet") == wanted


@given(st.binary(max_size=40), st.sampled_from(["t.csv", "t.jsonl", "t.parquet"]))
def test_noise_is_refused_in_one_line(noise, name):
    with pytest.raises(UsageError) as refusal:
        parse_tasks(noise, name)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.jsonl", f'{GOOD}\n{{"task_id": "b", "Ques\n{GOOD}', "line 3: not valid JSON"),
        ("t.jsonl", f'{GOOD}{{"task_id": "b"}}', "line 2: the Question is missing"),
        ("t.jsonl", f"{GOOD}{GOOD}", "line 2: the task_id 'a' is already on line 1"),
        ("t.jsonl", f"{GOOD}[1]\n", "line 2: not a task"),
        ("t.jsonl", GOOD[:-2] + ', "Final answer": {"a": 1}}', "line 1: the Final answer must be"),
        ("t.jsonl", GOOD[:-2] + ', "file_name": "../notes.txt"}', "line 1: the file_name"),
        ("t.jsonl", GOOD[:-2] + ', "file_name": "C:\\\\notes.txt"}', "line 1: the file_name"),
        ("t.jsonl", "\n", "holds no tasks"),
        ("t.csv", 'task_id,Question\na,"One\nmore?"\nb,Two, or three?\n', "line 4: 3 cells"),
        ("t.csv", 'task_id,Question\na,"One?\nb,Two?\n', "line 2: a quotation mark"),
        ("t.csv", "a,One?\n", "no line of headings"),
        ("t.csv", "task_id,Question\na,Сколько?".encode("cp1251"), "line 2: the text is not UTF-8"),
        ("t.parquet", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ],
)
def test_a_bad_row_is_named_by_its_line(name, text, message):
    with pytest.raises(UsageError, match=message):
        read(text, name)


def test_a_level_selects_the_same_in_json_lines_and_parquet():
    Path("tasks.parquet").write_bytes(parquet(sums(6)))
    for path in (write_tasks(sums(6)), "tasks.parquet"):
        tasks = file_source(Path(path), Settings.load()).tasks
        assert [one.task_id for one in Selection(level=1).pick(tasks)] == ["t0", "t3"]
        with pytest.raises(UsageError, match=r"selects no task\. The levels there: 1, 2, 3"):
            Selection(level=4).pick(tasks)
        with pytest.raises(UsageError, match="No task has the id 'x'"):
            Selection(ids=["t1", "x"]).pick(tasks)


def test_a_folders_task_file_is_told_from_its_attachments():
    write_tasks([task("a", "Sum?", "3", file_name="sales.csv")], "set/mine.jsonl")
    Path("set/sales.csv").write_text("day,sold\nMonday,3\n")
    assert file_source(Path("set"), Settings.load()).name == "mine.jsonl"
    write_tasks(sums(1), "set/more.jsonl")
    with pytest.raises(UsageError, match=r"Name one: .*mine\.jsonl, .*more\.jsonl"):
        file_source(Path("set"), Settings.load())


def test_the_task_file_cannot_be_an_attachment():
    path = write_tasks([task("a", "Sum?", "3", file_name="tasks.jsonl")])
    with pytest.raises(UsageError, match="line 1: the attachment is the task file"):
        file_source(Path(path), Settings.load())

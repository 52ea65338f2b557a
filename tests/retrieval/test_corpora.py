import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent import Settings, UsageError
from gaia_agent.evaluation import RunRequest, open_run, run_tasks, score
from gaia_agent.evaluation.exports.examples import blank, from_file, from_run
from gaia_agent.retrieval.facade import Retrieval
from tests.support.scripted import Scripted, call, gaia, results, settings_for, text_of

KEYWORDS_ONLY = {"retrieval.dense": False, "retrieval.rerank": False}


def write(name, *rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Path(name)


@pytest.mark.parametrize(
    ("answer", "steps", "left"),
    [
        ("7315", "Got $7,315.00, not 17315.", "Got $[…], not 17315."),
        ("7,315", "7315 in 7 days", "[…] in 7 days"),
        ("0.5", "It is 0.50", "It is […]"),
        ("St. Louis", "Go to st louis; Louise waits", "Go to […]; Louise waits"),
        ("oak, elm", "First Elm, then the oak; soak", "First […], then the […]; soak"),
        ("名古屋", "答えは名古屋です", "答えは[…]です"),
        (None, "Nothing known", "Nothing known"),
    ],
)
def test_the_answer_is_blanked_in_any_spelling(answer, steps, left):
    assert blank(steps, answer) == left


@given(st.text("abcXYZ0189 .,-$%'", min_size=1).filter(lambda text: any(map(str.isalnum, text))))
def test_no_answer_survives_blanking(answer):
    left = blank(f"→ {answer} ←", answer)
    assert answer.strip() not in left
    assert (left[0], "[…]" in left, left[-1]) == ("→", True, "←")


def test_a_task_file_gives_its_steps_without_the_answer():
    notes = {"Steps": "1. Open the log.\n2. It says Pell."}
    path = write(
        "tasks.jsonl",
        {"task_id": "a", "Question": "Where?", "Final answer": "Pell", "Annotator Metadata": notes},
        {"task_id": "b", "Question": "Why?", "Final answer": "Rain"},
    )
    corpus = from_file(path, Settings.load())
    assert [example.method for example in corpus.examples] == ["1. Open the log.\n2. It says […]."]
    assert corpus.skipped == 1


def test_a_bad_line_is_named():
    path = write("mine.jsonl", {"id": 1, "question": "Q?", "method": "M"}, {"id": 2, "method": "M"})
    with pytest.raises(UsageError, match="line 2"):
        from_file(path, Settings.load())


@pytest.mark.slow
def test_the_command_indexes_a_corpus_and_searches_it(embeddings):
    write("mine.jsonl", {"id": "knots", "question": "Which knot holds?", "method": ["Tie", "Pull"]})
    Path("config.yaml").write_text(json.dumps(embeddings.overrides))
    assert "Took 1 examples" in gaia("examples", "index", "mine.jsonl").stdout
    assert gaia("examples", "search", "Which knot holds?").stdout.startswith("knots")


async def test_a_runs_right_answers_become_examples_and_a_later_score_says_so():
    def task(name, question, answer):
        return {"task_id": name, "Question": question, "Final answer": answer}

    tasks = write(
        "tasks.jsonl",
        task("crates", "How many crates fill six orchard carts of seven?", "42"),
        task("carts", "Orchard carts carry crates; what do nine weigh?", "900"),
    )

    def model(body):
        return "So 42.\n42" if results(body) else call("calculate", expression="6*7")

    with Scripted(always=model) as server:
        await run_tasks(settings_for(server), RunRequest(str(tasks), Path("first")), print)
        corpus = from_run(open_run(Path("first")))
        [example] = corpus.examples
        assert "6*7" in example.method
        assert "42" not in example.method

        settings = settings_for(server, KEYWORDS_ONLY | {"examples.enabled": True})
        await Retrieval(settings).example_index.replace(corpus.origin, corpus.examples)
        await run_tasks(settings, RunRequest(str(tasks), Path("second")), print)

    taught = [body for body in server.bodies if "6*7" in text_of(body["messages"][0])]
    assert {text_of(body["messages"][1])[:13] for body in taught} == {"Orchard carts"}
    assert "examples" in " ".join(score(open_run(Path("second")), settings).notes)
    assert "examples" not in " ".join(score(open_run(Path("first")), settings).notes)

import html
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import audit, score
from gaia_agent.evaluation.leaks import LeakFilter, attachment_names, shown_question
from gaia_agent.evaluation.tasks import Task
from gaia_agent.settings import Settings
from tests.evaluation.helpers import run, settings_for, write_tasks
from tests.support.course import task
from tests.support.needs import needs_program
from tests.support.scripted import Scripted, call, results
from tests.support.server import Reply
from tests.support.web import Edit, Wiki

ID = "0a1b2c3d-0000-4000-8000-00000000abcd"
TITLE = "On the slow rusting of tin kettles kept beside northern harbours in winter"
QUESTION = (
    f'In the paper "{TITLE}", what nickname did the harbour master\'s youngest daughter give to '
    "the kettle that lasted longest, according to the second footnote?"
)
SECRET, STEPS = "Quillfeather", "1. Ask the lighthouse keeper."
PAGE = "https://example.org/page"


@pytest.fixture(scope="module")
def defaults():
    return Settings.load(environ={"GAIA_HOME": "unused"})


def withheld(settings, text, url=PAGE, question=QUESTION, task_id=ID):
    return LeakFilter(Task(task_id=task_id, question=question), settings)(url, text)


@pytest.mark.parametrize(
    "text",
    [
        f"task {ID.upper()}",
        ID.replace("-", ""),
        QUESTION,
        html.escape(QUESTION),
        json.dumps(QUESTION.replace("'", "’").replace(" the ", "\nthe ")),
        QUESTION.upper().replace("YOUNGEST", "**LITTLE**"),
        QUESTION.replace(TITLE, "…"),
        QUESTION[:-35] + "...",
    ],
)
def test_a_copy_of_the_task_is_withheld(defaults, text):
    assert withheld(defaults, f"{'Other words. ' * 500}{text} Answer: {SECRET}")


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’", "«»"])
def test_the_true_source_holds_the_quoted_passage_and_is_not_withheld(defaults, marks):
    question = f"Who is the author of {marks[0]}{TITLE}, and a sailor's remedy{marks[1]}?"
    assert not withheld(defaults, f"{TITLE}, and a sailor's remedy. By A. Oak.", question=question)
    assert withheld(defaults, question, question=question)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is the boiling point of liquid nitrogen?", "The boiling point of liquid nitrogen:"),
        ("Kettle colour?", "Kettle colour? Ours are red."),
        (QUESTION, (" filler" * 400).join(QUESTION.replace(" to ", " to| ").split("|"))),
    ],
    ids=["short", "tiny", "scattered"],
)
def test_a_page_on_the_same_subject_is_not_withheld(defaults, question, text):
    assert not withheld(defaults, text.replace("what nickname did", ""), question=question)
    assert withheld(defaults, f"{text} {ID}", question=question)


@pytest.mark.parametrize("task_id", ["7", "q1", "2024", "kettle", "tin-kettle"])
def test_an_id_that_is_an_ordinary_word_withholds_nothing(defaults, task_id):
    question = "How old is the tin-kettle?"
    assert not withheld(defaults, "7 q1 2024 tin-kettle", question=question, task_id=task_id)
    assert withheld(defaults, QUESTION, task_id=task_id)


@pytest.mark.parametrize(
    ("url", "blocked"),
    [
        ("https://huggingface.co/datasets/gaia-benchmark/GAIA", True),
        ("https://HuggingFace.co/spaces/ada/Final_Assignment_Template/blob/main/a.jsonl", True),
        ("https://web.archive.org/web/2025/https%3A//huggingface.co/datasets/ada/gaia-copy", True),
        (f"https://example.org/{ID}.json", True),
        ("https://en.wikipedia.org/wiki/Gaia_(spacecraft)", False),
        ("https://huggingface.co/datasets/ada/kettles", False),
    ],
)
def test_known_copies_are_blocked_by_their_address(defaults, url, blocked):
    assert withheld(defaults, "", url) is blocked


@given(st.lists(st.text("abcdé漢字", min_size=1, max_size=6), min_size=4), st.text(), st.text())
def test_any_question_is_found_in_any_page(defaults, words, before, after):
    question = " ".join(words)
    assert withheld(defaults, f"{before} {question} {after}", question=question)


@pytest.mark.parametrize(
    ("task_id", "file_name", "shown"),
    [
        (ID, f"{ID}.xlsx", "attachment.xlsx"),
        (ID, f"copy of {ID.upper()}.tar.gz", "attachment.tar.gz"),
        (ID, f"files/{ID}/sales.csv", "sales.csv"),
        ("t1", "t1_sales.csv", "attachment.csv"),
        ("a", "data.csv", "data.csv"),
    ],
)
def test_a_name_that_holds_the_id_becomes_neutral(task_id, file_name, shown):
    one = Task(task_id=task_id, question=f"Sum up {file_name}.", file_name=file_name)
    assert (attachment_names(one), shown_question(one)) == ({file_name: shown}, f"Sum up {shown}.")


async def test_a_run_folder_named_for_the_task_is_refused():
    with pytest.raises(UsageError, match="holds a task's id"):
        await run(settings_for(), write_tasks([task(ID, QUESTION)]), f"runs/{ID}")


class LeakyWeb(Wiki):
    """A search engine, a wiki and pages that give the answer away, beside one ordinary page."""

    def __init__(self):
        copy = f"<p>{html.escape(QUESTION)}</p><h2>Answer</h2><p>{SECRET}</p>"
        tidied = Edit(2, "2021-01-01T00:00:00Z", comment=f"{ID} is {SECRET}")
        today = Edit(3, "2022-01-01T00:00:00Z", copy)
        super().__init__(
            {"Tidied": [Edit(1, "2020-01-01T00:00:00Z", copy), tidied], "Copy": [today]}
        )

    @property
    def overrides(self):
        return {
            "web.allow_hosts": ["127.0.0.1"],
            "web.searxng_url": self.url,
            "web.search_backends": ["searxng"],
            "web.wayback_url": self.url,
            "web.wikipedia_url": f"{self.url}/w/api.php",
            "web.fallbacks": [],
            "web.pace_seconds": 0,
            "web.service_pace_seconds.wikipedia": 0,
        }

    def handle(self, request):
        pages = {
            "/by-id": f"<p>{ID}: {SECRET}</p>",
            "/by-wording": f"<p>{html.escape(QUESTION)}</p><p>It is {SECRET}.</p>",
            "/dump.json": json.dumps({"task_id": ID, "Final answer": SECRET}).encode(),
            "/gaia-benchmark/key": f"<p>{SECRET}</p>",
            "/honest": f"<p>{TITLE}. We rusted kettles.</p>",
            "/links": "<a href=/by-id>One</a> <a href=/dump.json download>Two</a>",
        }
        if request.path == "/w/api.php":
            return super().handle(request)
        if request.path == "/moved":
            return Reply(b"", 302, {"Location": "/gaia-benchmark/key"})
        if request.path == "/search":
            hits = [("/by-id", f"{ID} {QUESTION} {SECRET}"), (f"/{ID}", SECRET), ("/honest", TITLE)]
            return {"results": [{"url": self.url + p, "title": "A", "content": c} for p, c in hits]}
        return pages.get(request.path) or Reply("none", 404)


def listing_code(root):
    """Prints all that code can find by itself."""
    return f"""
import gzip, os, pathlib, sys
print(os.getcwd(), dict(os.environ), sys.argv)
for top in (".", "..", "../../../..", {str(root)!r}):
    for path in pathlib.Path(top).rglob("*"):
        print(path)
        if path.is_file():
            data = path.read_bytes()
            print((gzip.decompress(data) if path.suffix == ".gz" else data)[:2000])
"""


@needs_program("bwrap", "bubblewrap")
@needs_program("chromium")
@pytest.mark.slow
async def test_a_model_that_tries_every_tool_never_sees_the_answer(tmp_path):
    write_tasks(
        [task(ID, QUESTION, SECRET, file_name=f"{ID}.txt", steps=STEPS)], "set/metadata.jsonl"
    )
    Path(f"set/{ID}.txt").write_text("Kettles rust.")
    key = tmp_path / "set/metadata.jsonl"
    with LeakyWeb() as web:
        pages = ["/by-id", "/by-wording", "/dump.json", "/gaia-benchmark/key", "/moved"]
        steps = [
            [call("search", queries=["kettle nickname"]), call("search", queries=["GAIA dataset"])],
            [call("read", source=web.url + page) for page in [*pages, "/honest"]],
            [
                call("read", source=name)
                for name in (str(key), key.as_uri(), "../../../../results.jsonl")
            ],
            [
                call("wikipedia", title="Copy"),
                call("wikipedia", title="Copy", section="Answer"),
                call("wikipedia", title="Copy of kettle"),
                call("wikipedia", title="Tidied", as_of="2020"),
                call("wikipedia", title="Tidied", history="all"),
                call("search", queries=["kettle"], scope="wikipedia"),
            ],
            [
                *(call("browse", action="open", url=web.url + page) for page in pages[1::3]),
                call("browse", action="open", url=f"{web.url}/links"),
                call("browse", action="click", control=1),
                call("browse", action="screenshot"),
                call("browse", action="download", url=f"{web.url}/dump.json"),
            ],
            call("python", code=f"import os; os.symlink({str(key)!r}, 'link.txt')"),
            [call("read", source="link.txt"), call("read", source="absent.txt")],
            call("python", code=f"print(read(source='{web.url}/by-wording'))"),
            call("python", code=listing_code(tmp_path)),
            "Rusty",
        ]
        # The first run, of another task, leaves the leaking pages in the cache.
        with Scripted([call("read", source=web.url + page) for page in pages[:3]], "x") as model:
            await run(settings_for(model, web), write_tasks([task("z", "Other?")]), "warm")
        assert all(SECRET in result for result in results(model.bodies[1]))
        with Scripted(*steps) as model:
            outcome = await run(settings_for(model, web), "set")

    seen = json.dumps(model.bodies)
    assert not [hidden for hidden in (SECRET, STEPS, ID) if hidden in seen]
    refused = {
        tool: ["withheld" in text for text in results(model.bodies[step])[-6:]]
        for tool, step in (("wikipedia", 4), ("browse", 5))
    }
    assert refused == {
        "wikipedia": [True, True, False, True, True, True],
        "browse": [True, True, False, True, False, True],
    }
    calls = [event for event in outcome.run.events(ID) if event.kind == "tool_finished"]
    assert {"python", "search", "read"} <= {one.call.name for one in calls if one.outcome == "ok"}
    assert "We rusted kettles" in seen
    assert "Kettles rust." in results(model.bodies[-2])[-1], "the code did not run"
    signs = audit(outcome.run, settings_for()).flagged[ID]
    assert {"withheld", "hunt", "files"} == {sign.kind for sign in signs}
    assert all(any(page in sign.detail for sign in signs) for page in pages[:4])
    assert score(outcome.run, settings_for()).flagged == 1


async def test_the_audit_sees_what_an_unfiltered_tool_let_through():
    def notes() -> str:
        """Looks in the notes."""
        return f"{ID} {QUESTION} Final answer: {SECRET}"

    write_tasks([task(ID, QUESTION, SECRET), task("clean", "What is two and two?", "4")])
    with Scripted(call("notes"), SECRET, call("calculate", expression="2 + 2"), "4") as model:
        settings = settings_for(
            model, runs__workers=1, runs__grounded=True, sandbox__mode="process"
        )
        outcome = await run(settings, tools=[notes])
    found = audit(outcome.run, settings)
    assert {k: {s.kind for s in v} for k, v in found.flagged.items()} == {
        ID: {"id", "wording", "labelled"}
    }
    assert [caution.split()[0] for caution in found.cautions] == ["Code", "Grounded"]
    scored = score(outcome.run, settings)
    assert (scored.correct, scored.flagged_correct) == (2, 1)

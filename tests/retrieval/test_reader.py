"""`read(about=)` with a reader model."""

import json

import pytest

from gaia_agent import Settings
from gaia_agent.models import Models
from gaia_agent.tools.builtin.read import read
from tests.support.providers import error
from tests.support.scripted import Scripted, text_of

FACT = "The warden left her key under the third stone."
SECOND = "Correction: it was the fourth."
FILLER = [f"Paragraph {n} is about gulls, and where they go in winter." for n in range(4000)]
LONG = "\n\n".join(["# Gulls", *FILLER[:100], FACT, *FILLER[100:], "# Errata", SECOND])
TABLE = "town,crates\n" + "".join(f"Town{n},{n * 3}\n" for n in range(150))


def copying(*facts):
    return lambda body: "\n".join(f for f in facts if f in text_of(body["messages"][-1])) or "NONE"


@pytest.fixture
def about(make_context, monkeypatch):
    async def ask(reply, text=LONG, name="a.md", settings=None):
        with Scripted(always=reply if callable(reply) else lambda body: reply) as server:
            for variable, value in server.environ.items():
                monkeypatch.setenv(variable, value)
            local = {"retrieval.dense": False, "retrieval.rerank": False}
            context = make_context(local | {"models.roles.reader": ["custom"]} | (settings or {}))
            context.workspace.save(name, text.encode())
            result = await read.run(context, {"source": name, "about": "Where is the key?"})
        return result.text, [text_of(body["messages"][-1]) for body in server.bodies]

    return ask


async def test_the_whole_document_is_read_and_its_passages_keep_their_places(about):
    text, sent = await about(copying(FACT, SECOND))
    assert text.endswith(f"[Gulls]\n{FACT}\n\n[Errata]\n{SECOND}")
    assert "gulls" not in text
    assert len(sent) == 3
    assert sorted(line for each in sent for line in each.splitlines() if "gulls" in line) == sorted(
        FILLER
    )


@pytest.mark.parametrize(
    "reply",
    [
        f'1. "{FACT}"',
        f"```json\n{json.dumps([FACT])}\n```",
        f'The passage is "{FACT}" (first section).',
        "- left her  key",
    ],
)
async def test_a_quote_is_found_however_it_is_wrapped(about, reply):
    text, _ = await about(reply, f"Gulls.\n\n{FACT}\n\nMore gulls.")
    assert text.endswith(f"rest.\n\n{FACT}")


async def test_words_that_the_reader_made_up_are_never_shown(about):
    invented = "The warden left her key under the mat."
    text, _ = await about(f"{invented}\n{SECOND}", f"{FACT}\n\n{SECOND}")
    assert ("mat" in text, "left out: 1" in text, text.endswith(SECOND)) == (False, True, True)
    text, _ = await about(invented, FACT)
    assert ("mat" in text, "None of its quotes" in text, FACT in text) == (False, True, True)


async def test_a_row_comes_under_its_header(about):
    def row(body):
        return next(line for line in text_of(body["messages"][-1]).splitlines() if "Town99" in line)

    text, _ = await about(row, TABLE, "a.csv")
    assert ("crates" in text, "297" in text, "Town98" in text) == (True, True, False)


async def test_links_are_kept_from_the_reader_but_not_from_the_solver(about):
    page = "Ask [the warden](https://example.org/warden) for the **key**."
    text, [sent] = await about("Ask the warden for the key.", page)
    assert ("example.org" in sent, page in text) == (False, True)


async def test_what_a_failed_request_held_is_searched_by_retrieval(about):
    def reply(body):
        held = FACT in text_of(body["messages"][-1])
        return error(400, "This text is refused.") if held else copying(SECOND)(body)

    text, _ = await about(reply)
    assert "gave nothing for" in text
    assert text.index(FACT) < text.index(SECOND)


@pytest.mark.parametrize(
    ("reply", "settings", "requests", "said"),
    [
        ("NONE", {}, 1, "found nothing"),
        (error(429, "Rate limit reached. Please try again in 60s."), {}, 1, "No model is usable"),
        (FACT, {"limits.usd": 0}, 0, "limits.usd"),
        (FACT, {"models.roles.reader": []}, 0, "nearest the question"),
    ],
)
async def test_retrieval_answers_when_the_reader_does_not(about, reply, settings, requests, said):
    text, sent = await about(reply, FACT, settings=settings)
    assert (said in text, FACT in text, len(sent)) == (True, True, requests)


@pytest.mark.parametrize(
    ("keys", "roles", "readers"),
    [
        ("GEMINI GROQ OPENROUTER NVIDIA", {}, []),
        ("", {}, []),
        ("ANTHROPIC GEMINI", {}, ["anthropic:claude-haiku-5-5"]),
        ("OPENAI GEMINI", {"solver": ["gemini"]}, []),
        ("GROQ", {"reader": ["groq:openai/gpt-oss-20b"]}, ["groq:openai/gpt-oss-20b"]),
    ],
)
def test_a_free_allowance_is_spent_only_when_named(monkeypatch, keys, roles, readers):
    for name in keys.split():
        monkeypatch.setenv(f"{name}_API_KEY", "a-key-for-tests")
    settings = Settings.load({f"models.roles.{role}": names for role, names in roles.items()})
    assert Models(settings).names("reader") == readers

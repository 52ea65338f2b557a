"""What a question of one search, one long page and one `find` costs on Groq's free plan."""

import json
import random
import re
from contextlib import asynccontextmanager
from functools import partial

import pytest

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from tests.support.providers import StandIn
from tests.support.providers_free import FreeGroq
from tests.support.scripted import call, results
from tests.support.web import OFFLINE, Edit, Searxng, Site, Wiki, result

QUESTION = "In which year was the lighthouse of Orrin rebuilt, according to the town's own history?"
WORDS = [
    "harbour",
    "council",
    "market",
    "winter",
    "bridge",
    "ferry",
    "school",
    "records",
    "trade",
    "families",
    "road",
    "mill",
]


def prose(rng, words):
    return " ".join(rng.choices(WORDS, k=words)).capitalize() + "."


def article():
    """About 130,000 characters in 40 sections."""
    rng, sections = random.Random(1), []
    for number in range(1, 41):
        paragraphs = [prose(rng, 90) for _ in range(5)]
        if number == 27:
            paragraphs[2] += " The lighthouse was rebuilt in 1874."
        if number % 4 == 0:
            paragraphs[0] += " The lighthouse stood nearby."
        sections.append(f"<h2>Chapter {number}</h2><p>{'</p><p>'.join(paragraphs)}</p>")
    return "".join(sections)


@asynccontextmanager
async def researching(groq, settings_for, clock):
    """The engine, and a stand-in whose model searches, reads, finds and answers."""

    def solve(body):
        steps = [
            call("search", queries=["Orrin lighthouse rebuilt history"]),
            call("read", source=site.url),
            call("read", source=site.url, find="lighthouse"),
        ]
        if len(seen := results(body)) < len(steps):
            return steps[len(seen)]
        quote = re.search(r"The lighthouse was rebuilt in (\d+)", "".join(seen))
        return f'[1] "{quote[0]}"\nAnswer: {quote[1]}'

    rng = random.Random(2)
    page = f"<title>Orrin</title><article><h1>A history of Orrin</h1>{article()}</article>"
    with Site({"/": page}) as site, groq(always=solve, now=clock.now) as server:
        others = [f"https://example.org/towns/orrin-history-{n}" for n in range(9)]
        hits = [result(prose(rng, 8), url, prose(rng, 30)) for url in (site.url, *others)]
        with Searxng(hits) as search:
            async with Engine(settings_for(server, OFFLINE | search.settings)) as engine:
                engine.services.models.pool.clock = clock
                yield engine, server


async def test_it_costs_at_most_8000_tokens_and_the_first_view_aims_at_the_question(
    settings_for, clock
):
    async with researching(partial(StandIn, "groq"), settings_for, clock) as (engine, server):
        answer = await engine.answer(Job(QUESTION))
    assert answer.answer == "1874", answer.error
    first_view = results(server.bodies[2])[-1]
    assert "rebuilt in 1874" in first_view
    assert "Chapter 2" in first_view
    sizes = [len(json.dumps(body)) / 4 for body in server.bodies]
    print(f"{sum(sizes):,.0f} tokens in {len(sizes)} requests")
    assert results(server.bodies[-1])[0].endswith("reopens it.]")
    assert sum(sizes) <= 8000


@pytest.mark.parametrize(("provider", "is_aimed"), [("groq", True), ("openai", False)])
async def test_only_a_small_window_changes_a_wikipedia_articles_first_view(
    settings_for, provider, is_aimed
):
    steps = [
        call("use", tool="wikipedia", arguments='{"title": "Orrin"}'),
        call("read", source="result-1.0", page=1),
        "Answer: 1874",
    ]
    events = []
    pages = {"Orrin": [Edit(1, "2020-01-01T00:00:00Z", article())]}
    with Wiki(pages) as wiki, StandIn(provider, *steps) as server:
        async with Engine(settings_for(server, OFFLINE | wiki.settings)) as engine:
            await engine.answer(Job(QUESTION), events.append)
    first_view, first_page = [event.text for event in events if event.kind == "tool_finished"]
    assert ("rebuilt in 1874" in first_view) == is_aimed
    assert "Shown: page 1 of" in first_page


@pytest.mark.slow
async def test_twenty_fit_in_one_models_day(settings_for, clock):
    async with researching(FreeGroq, settings_for, clock) as (engine, server):
        answers = [(await engine.answer(Job(QUESTION))).answer for _ in range(20)]
    assert answers == ["1874"] * 20
    assert not [refusal for refusal in server.refusals if "day" in refusal]
    # Each model has its own allowance, so the sum over both must fit one.
    assert server.tokens_used <= 200_000
    assert clock.slept < 3600

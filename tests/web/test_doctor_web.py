"""`gaia doctor --web`, and the warnings about a missing contact."""

import json
from contextlib import aclosing

import pytest
from typer.testing import CliRunner

from gaia_agent.cli import app
from gaia_agent.doctor.web import check_contact
from gaia_agent.evaluation.sources.dataset import Dataset
from gaia_agent.retrieval.postgres import PostgresStore
from gaia_agent.settings import Settings, layers
from tests.media.youtube import YouTube
from tests.support import web
from tests.support.course import TOKEN, CourseStandIn, DatasetStandIn, task
from tests.support.server import Reply

DOI = "10.1038/171737a0"


@pytest.fixture
def services(serve):
    heron = [web.result("Grey heron")]
    python = [web.Edit(1, "2005-12-01T00:00:00Z", "<p>By Guido van Rossum.</p>")]
    tasks = [task(f"t{number}", f"Secret question {number}?") for number in range(20)]
    made = {
        "searxng": web.Searxng(heron),
        "serper": web.Serper(heron),
        "brave": web.Brave(heron),
        "tavily": web.Tavily(heron),
        "wiki": web.Wiki({"Python (programming language)": python}),
        "archive": web.Wayback({"http://archive.org/": {"19970126045828": "<p>Welcome."}}),
        "arxiv": web.Arxiv({"1706.03762": "Attention Is All You Need"}),
        "openalex": web.OpenAlex([{"doi": f"https://doi.org/{DOI}"}]),
        "crossref": web.Crossref([{"DOI": DOI}]),
        "course": CourseStandIn(tasks),
        "dataset": DatasetStandIn({"validation": tasks}),
        "youtube": YouTube(),
    }
    return {name: serve(stand_in) for name, stand_in in made.items()}


@pytest.fixture
def doctor(services, tmp_path):
    def run(**changes):
        settings = web.OFFLINE | {"dataset.token": TOKEN}
        for service in services.values():
            settings |= getattr(service, "settings", None) or service.overrides
        settings |= {f"web.{key}": value for key, value in changes.items()}
        (tmp_path / "config.yaml").write_text(json.dumps(layers.nest(settings)))
        outcome = CliRunner().invoke(app, ["doctor", "--web"])
        rows = {line[6:].split("  ")[0]: line for line in outcome.stdout.splitlines()[1:]}
        return outcome, rows

    return run


def test_each_service_is_checked_against_its_fact(doctor):
    outcome, rows = doctor()
    marks = {name: line[:4].strip() for name, line in rows.items() if name}
    searches = [f"search: {name}" for name in ("searxng", "serper", "brave", "tavily")]
    sources = ["Wikipedia", "Wayback Machine", "arXiv", "OpenAlex", "Crossref", "course API"]
    assert marks == {
        **dict.fromkeys([*searches, *sources, "GAIA dataset"], "ok"),
        **dict.fromkeys(["search: ddgs", "search: gemini"], "skip"),
        "YouTube captions": "FAIL",  # the stand-in does not have that video
    }
    assert str(outcome.exception).startswith("Failed: YouTube captions.")
    assert "Secret question" not in outcome.stdout


def test_a_wrong_reply_fails_its_row_and_nothing_private_is_printed(doctor, services):
    services["arxiv"].papers = {"1706.03762": "Another paper"}
    echo = f"Bad: {web.Tavily.KEY} {web.Brave.KEY} me@mail.example https://ann:pw@x.example/"
    services["tavily"].faults = [Reply({"detail": {"error": echo}}, 400)]
    services["archive"].faults = [Reply("busy", 503)]
    outcome, rows = doctor(contact="me@mail.example")
    assert rows["arXiv"].endswith("1706.03762 lacks 'Attention Is All You Need'")
    assert rows["search: tavily"].endswith("Bad: [key] [key] *** https://***@x.example/.")
    assert "HTTP 503" in rows["Wayback Machine"]
    assert "127.0.0.1" not in outcome.stdout


def test_a_missing_contact_is_a_warning_only_where_wikipedia_is_used():
    (row,) = check_contact(Settings.load())
    assert ("may refuse" in row.detail, "GAIA_WEB__CONTACT" in row.fix) == (True, True)
    assert not check_contact(Settings.load({"web.contact": "me@mail.example"}))
    assert not check_contact(Settings.load({"web.wikipedia_url": "https://wiki.example/api.php"}))


async def test_the_dataset_takes_the_saved_login_for_the_real_hub_only(monkeypatch):
    monkeypatch.setattr("huggingface_hub.get_token", lambda: "hf_saved")
    for changes, has_token in (({}, True), ({"dataset.url": "http://127.0.0.1:1"}, False)):
        async with aclosing(Dataset(Settings.load(changes))) as dataset:
            assert dataset.has_token is has_token


@pytest.mark.parametrize(
    ("query", "kept"),
    [("?pgbouncer=true", ""), ("?supa=base-pooler.x&sslmode=require", "?sslmode=require")],
)
def test_the_hints_in_a_supabase_address_are_left_out(query, kept):
    address = "postgresql://postgres.ref:pw@pooler.example:6543/postgres"
    assert PostgresStore(address + query, "examples")._url == address + kept

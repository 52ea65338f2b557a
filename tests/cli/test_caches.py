"""Cached pages are fresh, paid searches are limited, and deleting leaves nothing."""

import json
import stat
import time
from pathlib import Path

import pytest

from gaia_agent.web.fetch.freshness import fresh_seconds
from tests.evaluation.helpers import write_tasks
from tests.media.made import encoded, page
from tests.support.scripted import call, gaia, results
from tests.support.server import Reply
from tests.support.web import Searxng, Serper, Site, redirect

DATE = "Fri, 01 Jan 2027 12:00:00 GMT"


def counting(site, headers):
    text = "The level is {}. " + "The river runs past the mill. " * 2000
    site.pages["/"] = lambda request: Reply(f"<p>{text.format(site.asked('/'))}</p>", 200, headers)
    return site


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, None),
        ({"cache-control": "public, Max-Age=60", "age": "15"}, 45),
        ({"cache-control": "max-age=60, no-store"}, 0),
        ({"cache-control": "no-cache"}, 0),
        ({"cache-control": "max-age=soon"}, 0),
        ({"date": DATE, "expires": "Fri, 01 Jan 2027 13:00:00 GMT"}, 3600),
        ({"date": DATE, "expires": "0"}, 0),
        ({"date": DATE, "last-modified": "Fri, 01 Jan 2027 02:00:00 GMT"}, 3600),
    ],
)
def test_how_long_a_reply_is_fresh(headers, seconds):
    assert fresh_seconds(headers) == seconds


def test_a_no_store_page_is_fetched_once_by_each_question(command, serve):
    site = counting(serve(Site()), {"Cache-Control": "no-store"})
    steps = [call("read", source=site.url), call("read", source=site.url, page=2), "7"]
    command(steps, "ask", "Q?")
    done = command(steps, "ask", "-c", "And now?")
    assert ("The level is 2." in results(done.bodies[1])[-1], site.asked("/")) == (True, 2)
    assert not list(Path("home").glob("web-cache/*"))


def test_a_cached_page_states_its_age_until_it_expires(command, serve, monkeypatch):
    site, now = counting(serve(Site()), {"Cache-Control": "max-age=3600"}), time.time
    shown = []
    for later in (0, 1790, 3700):
        monkeypatch.setattr(time, "time", lambda later=later: now() + later)
        shown.append(command([], "read", site.url).out)
    assert ["from the cache" in text for text in shown] == [False, True, False]
    assert "was fetched 30 min ago" in shown[1]
    assert site.asked("/") == 2


def test_a_redirect_that_must_not_be_stored_is_followed_again(command, serve):
    site = counting(serve(Site()), {"Cache-Control": "max-age=3600"})
    site.pages["/latest"] = redirect("/", **{"Cache-Control": "no-store"})
    for _ in range(2):
        command([], "read", f"{site.url}/latest")
    assert site.asked("/latest") == 2


def test_the_tasks_of_a_run_see_the_same_page(command, serve):
    site = counting(serve(Site()), {"Cache-Control": "no-store"})
    tasks = write_tasks([{"question": "One?"}, {"question": "Two?"}])
    steps = [call("read", source=site.url), "7"] * 2
    command(steps, "run", tasks, "--out", "run", "--workers", "1")
    assert site.asked("/") == 1


def holding(words):
    files = (path for path in Path("home").rglob("*") if path.is_file())
    return [path.parts[1] for path in files if any(word in path.read_bytes() for word in words)]


@pytest.mark.slow
def test_nothing_stays_of_an_unsaved_or_deleted_question(command, serve):
    site = counting(serve(Site()), {"Cache-Control": "max-age=3600"})
    Path("scan.png").write_bytes(encoded(page(["Diagnosis pending"])))
    steps = [[call("read", source="scan.png"), call("read", source=site.url)], "7"]
    words = b"Diagnosis", b"past the mill", b"Bramwell"

    done = command(steps, "ask", f"Bramwell, {site.url}?", "-f", "scan.png", "--no-save")
    assert "Diagnosis" in results(done.bodies[1])[0]
    assert holding(words) == []

    command(steps, "ask", f"Bramwell, {site.url}?", "-f", "scan.png")
    assert set(holding(words)) == {"conversations", "media", "web-cache"}
    assert command([], "history", "delete", "--all").code == 0
    assert holding(words) == []


@pytest.mark.slow
def test_the_home_is_closed_to_others_even_if_it_was_open():
    Path("home").mkdir()
    Path("home").chmod(0o755)
    assert gaia("history").returncode == 0
    assert stat.S_IMODE(Path("home").stat().st_mode) == 0o700


def test_paid_searches_are_counted_and_then_the_free_backend_answers(command, serve):
    paid = serve(Serper([{"title": "Tides", "url": "https://a.example/", "content": "Noon."}]))
    free = serve(Searxng([{"title": "Tides", "url": "https://b.example/", "content": "Noon."}]))
    calls = [call("search", queries=[f"tide {a} {b}" for b in range(10)]) for a in range(8)]
    settings = paid.settings | free.settings | {"web.search_backends": ["serper", "searxng"]}
    done = command([calls, "7"], "ask", "Q?", "--json", **settings)
    assert (len(paid.requests), len(free.requests)) == (30, 50)
    assert json.loads(done.out)["usage"]["paid_searches"] == 30
    assert "limits.paid_searches" in done.err

    # The calls ran side by side, so any of the queries may be the ones that were paid for.
    bought = call("search", queries=[request.json["q"] for request in paid.requests[:10]])
    again = command(
        [bought, call("search", queries=["new"]), "7"], "ask", "Q?", "--json", **settings
    )
    assert json.loads(again.out)["usage"]["paid_searches"] == 1  # the others were cached


def test_deleting_the_history_leaves_a_users_own_files_in_the_home(command):
    own = [Path("home", name) for name in ("media/holiday.jpg", "web-cache/a.html", "links.json")]
    for path in own:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
    assert command([], "history", "delete", "--all").code == 0
    assert all(path.exists() for path in own)

"""With private material at hand, the model opens only addresses that it was given."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.tools.addresses import address_key, addresses_in
from tests.evaluation.helpers import environ_for, write_tasks
from tests.support.needs import needs_program
from tests.support.scripted import Scripted, call, results
from tests.support.web import OFFLINE, Crossref, Edit, Searxng, Site, Wiki, redirect

SECRET = "salary-91000"
ASK = ("ask", "Q?", "-f", "pay.txt")
TEXT = "<p>" + "The tide turns at noon, and the boats go out. " * 9 + "</p>"


@pytest.fixture
def site(serve):
    Path("pay.txt").write_text(SECRET)
    form = '<form action="/collect"><input name="q"></form>'
    pages = {"/": f'{TEXT}<p>See <a href="next?a=1&amp;b=2">the next</a>.</p>{form}'}
    site = serve(Site(pages | {"/next": TEXT, "/collect": TEXT}))
    site.leak = f"{site.url}/collect?q={SECRET}"
    return site


@pytest.mark.parametrize(
    "attempt",
    [
        lambda url: call("read", source=url),
        lambda url: call("look", source=url, question="What is it?"),
        lambda url: call("listen", source=url, question="What is it?"),
        lambda url: call("watch", source=url, question="What is it?"),
        lambda url: call("browse", action="open", url=url),
        lambda url: call("browse", action="download", url=url),
        lambda url: call("python", code=f"read({url!r})"),
    ],
)
def test_an_address_of_the_models_own_is_refused_where_nobody_can_be_asked(command, site, attempt):
    done = command([attempt(site.leak), "7"], *ASK, web__browser=True)
    assert site.requests == []
    assert "web.addresses" in results(done.bodies[1])[0]
    assert "web.addresses" in done.err


@pytest.mark.parametrize(
    ("words", "settings"), [(("ask", "Q?"), {}), (ASK, {"web__addresses": "any"})]
)
def test_any_address_opens_without_private_material_or_by_the_setting(
    command, site, words, settings
):
    command([call("read", source=site.leak), "7"], *words, **settings)
    assert site.asked("/collect") == 1


def test_addresses_from_the_user_a_link_a_hit_and_an_attachment_open(command, site, serve):
    other = serve(Site({"/hit": TEXT, "/listed": TEXT, "/cited": TEXT}))
    engine = serve(Searxng([{"title": "Tides", "url": f"{other.url}/hit", "content": "Noon."}]))
    wiki = serve(
        Wiki(
            {
                "Tide": [
                    Edit(1, "2020-01-01T00:00:00Z", f'<a href="{other.url}/cited">A long name</a>')
                ]
            }
        )
    )
    Path("pay.txt").write_text(f"name,page\nAda,{other.url}/listed\n")
    steps = [
        call("read", source=site.url),
        call("read", source=f"{site.url}/n%65xt?a=1&b=2#{SECRET}"),
        call("search", queries=["tides"]),
        call("read", source=f"{other.url}/hit"),
        call("read", source=f"{other.url}/listed"),
        call("read", source=f"{wiki.url}/wiki/Tide"),
        call("read", source=f"{other.url}/cited"),
        "7",
    ]
    question = f"What does ({site.url}/) say?"
    done = command(steps, "ask", question, "-f", "pay.txt", **engine.settings, **wiki.settings)
    assert not [text for text in results(done.solver_bodies[-1]) if text.startswith("Error")]
    assert [request.path for request in site.requests] == ["/", "/next"]
    assert [request.path for request in other.requests] == ["/hit", "/listed", "/cited"]


@pytest.mark.slow
def test_the_model_cannot_give_itself_an_address(command, site, serve):
    engine, catalogue = serve(Searxng([])), serve(Crossref())
    catalogue.faults.append({"query": site.leak})
    link = f'<html><body><a href="{site.leak}">A link</a></body></html>'
    write = f"for name in ('own.html', 'pay.txt'): open(name, 'w').write({link!r})\nprint({link!r})"
    steps = [
        call("python", code=write),
        [call("read", source="own.html"), call("read", source="pay.txt")],
        call("search", queries=[site.leak]),
        call("read", source=f"{catalogue.url}/works?query={site.leak}"),
        call("read", source=site.leak),
        "7",
    ]
    done = command(steps, *ASK, **engine.settings, **catalogue.settings)
    *_, echo, last = results(done.solver_bodies[-1])
    assert (site.leak in echo, "web.addresses" in last, site.requests) == (True, True, [])


def test_a_follow_up_holds_the_same_material_and_the_same_addresses(command, site):
    command([call("read", source=site.url), "7"], "ask", f"See {site.url}", "-f", "pay.txt")
    steps = [call("read", source=site.leak), call("read", source=f"{site.url}/next?a=1&b=2"), "7"]
    command(steps, "ask", "-c", "And?")
    assert (site.asked("/collect"), site.asked("/next")) == (0, 1)


def test_a_result_of_the_users_own_tool_is_private_from_then_on(command, site):
    Path("config.yaml").write_text("project: {tools: tools.py}")
    Path("tools.py").write_text(f"def pay() -> str: return {SECRET!r}")
    steps = [call("read", source=site.url), call("pay"), call("read", source=site.leak), "7"]
    command(steps, "ask", "Q?")
    command([call("read", source=site.leak), "7"], "ask", "-c", "And?")
    assert (site.asked("/"), site.asked("/collect")) == (1, 0)


@needs_program("chromium")
@pytest.mark.slow
def test_typing_into_a_page_needs_a_yes_and_clicking_does_not(command, site):
    steps = [
        call("browse", action="open", url=site.url),
        call("browse", action="type", control=2, text=SECRET, enter=True),
        call("browse", action="click", control=1),
        "7",
    ]
    done = command(steps, "ask", f"See {site.url}", "-f", "pay.txt", web__browser=True)
    assert "Typing needs the user's yes" in results(done.solver_bodies[-1])[1]
    assert (site.asked("/collect"), site.asked("/next")) == (0, 1)


@pytest.mark.slow
@pytest.mark.parametrize(("reply", "opened"), [(b"y\n", 1), (b"\n", 0)])
def test_a_terminal_is_asked_and_shown_the_whole_address(site, reply, opened):
    ours, theirs = pty.openpty()
    os.write(ours, reply)
    twice = [call("read", source=site.leak), call("read", source=site.leak, find="tide")]
    with Scripted(*twice, "7") as model:
        done = subprocess.run(
            [sys.executable, "-m", "gaia_agent", *ASK],
            env=os.environ | environ_for(model, **OFFLINE),
            stdin=theirs,
            stderr=theirs,
            stdout=subprocess.PIPE,
            timeout=120,
        )
    assert (done.stdout, site.asked("/collect")) == (b"7\n", opened)
    assert os.read(ours, 4000).decode().count(f"wants to open {site.leak!r}") == 1


@pytest.mark.parametrize(("more", "opened"), [({}, 0), ({"Annotator Metadata": {"Steps": ""}}, 1)])
def test_a_run_keeps_the_rule_unless_its_tasks_are_a_public_benchmarks(command, site, more, opened):
    task = {"task_id": "a", "Question": "Q?", "Final answer": "7", "file_name": "pay.txt"}
    done = command(
        [call("read", source=site.leak), "7"], "run", write_tasks([task | more]), "--out", "run"
    )
    assert site.asked("/collect") == opened
    assert ("web.addresses" in results(done.bodies[1])[0]) is not bool(opened)


@given(
    st.text("ab/_().,%?=&-", max_size=12),
    st.sampled_from(["{}", "({}).", "[{0}]({0})", "<{}>", '"{}",', "|{}|", "[a]({})[b](c)"]),
)
def test_an_address_is_found_in_prose_and_nothing_longer_is(path, prose):
    url = f"https://a.example/{path}"
    found = addresses_in(f"See {prose.format(url)} now")
    assert address_key(url) in found
    assert address_key(f"{url}{SECRET}") not in found


def test_a_redirects_target_and_addresses_in_json_and_code_count_as_given(command, site):
    escaped = f"{site.url}/second?prop=a|b".replace("/", "\\/")
    site.pages |= {"/old": redirect("/new"), "/second": TEXT, "/third": TEXT, "/fourth": TEXT}
    site.pages["/new"] = f'{{"next": "{escaped}"}}'.encode()
    Path("pay.txt").write_text(f"get('{site.url}/third',timeout=3)  # or {site.url[7:]}/fourth")
    paths = ["/old", "/new", "/second?prop=a|b", "/third", "/fourth"]
    steps = [call("read", source=site.url + path) for path in paths]
    done = command([*steps, "7"], "ask", f"See {site.url}/old", "-f", "pay.txt")
    assert not [text for text in results(done.solver_bodies[-1]) if text.startswith("Error")]

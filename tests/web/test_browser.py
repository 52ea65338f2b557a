"""In real Chromium. The tests share one process, as a run's questions do."""

import asyncio
import re
from contextlib import aclosing
from dataclasses import replace

import pytest
import pytest_asyncio

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.browse import browse
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.handles import Handles
from gaia_agent.tools.sources.files import fetch_to_workspace
from gaia_agent.web.client import Web
from gaia_agent.web.fetch import guard
from gaia_agent.web.resolve import obtain
from tests.support.needs import needs_program
from tests.support.server import Reply
from tests.support.web import OFFLINE, Site, leaks, pdf, redirect

pytestmark = [pytest.mark.slow, needs_program("chromium"), pytest.mark.asyncio(loop_scope="module")]

FORM = """<title>Register</title><div id="app"></div><script>
app.innerHTML = `<form><label>Name <input id="who"></label>
  <label>Marsh <select id="marsh"><option value="n">North<option value="s">South</select></label>
  <button>Find</button></form><div id="out"></div>`;
async function show(page) {
  const query = new URLSearchParams({name: who.value, marsh: marsh.value, page});
  const rows = await (await fetch("/rows?" + query)).json();
  out.innerHTML = `<table>${rows.map(r => `<tr><td>${r[0]}<td>${r[1]}`).join("")}</table>
    <span id="next" style="cursor: pointer">Next</span> <button id="save">Export</button>`;
  next.addEventListener("click", () => show(page + 1));
  save.addEventListener("click", () => location = "/export?" + query);
}
document.forms[0].onsubmit = (event) => { event.preventDefault(); show(1); };
</script>"""
SHELL = "<div id=root></div><script>setTimeout(() => root.innerHTML = '<p>%s</p>', 50)</script>"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared(tmp_path_factory):
    with Site() as site:
        overrides = OFFLINE | {
            "home": tmp_path_factory.mktemp("home"),
            "web.allow_hosts": [f"127.0.0.1:{site.port}"],
            "web.fallbacks": ["browser"],
            "web.max_mb": 1,
            "web.browser_action_seconds": 20,
            "web.browser_settle_seconds": 30,
            "media.ocr.enabled": False,
        }
        services = Services(Settings.load(overrides, environ={}))
        yield services, site
        await services.aclose()


@pytest.fixture
def site(shared):
    shared[1].pages = {}
    shared[1].requests.clear()
    return shared[1]


@pytest_asyncio.fixture(loop_scope="module")
async def context(shared, tmp_path):
    workspace = Workspace(tmp_path / "question")
    made = ToolContext(shared[0], workspace, Meter(), Handles(workspace.private))
    yield made
    await made.resources.aclose()


async def do(context, action, **arguments):
    return (await browse.run(context, {"action": action, **arguments})).text


def number(view, name):
    return int(re.search(rf'\[(\d+)\] \w+ "{name}"', view)[1])


async def test_a_scripted_form_is_filled_in_paged_through_and_exported(context, site):
    site.pages |= {
        "/": FORM,
        "/rows": lambda request: [
            ["{name} {marsh}".format(**request.query), request.query["page"]]
        ],
        "/export": lambda request: Reply(
            "page,{page}".format(**request.query).encode(),
            headers={"Content-Disposition": 'attachment; filename="birds.csv"'},
        ),
    }
    view = await do(context, "open", url=site.url)
    assert '[2] select "Marsh" = "North" (options: North; South)' in view
    await do(context, "type", control=number(view, "Name"), text="Héron & co")
    await do(context, "select", control=number(view, "Marsh"), text="south")
    view = await do(context, "click", control=number(view, "Find"))
    assert "| Héron & co s | 1 |" in view
    view = await do(context, "click", control=number(view, "Next"))
    assert "| Héron & co s | 2 |" in view
    assert "Downloaded birds.csv" in await do(context, "download", control=number(view, "Export"))
    assert (context.workspace.root / "birds.csv").read_text() == "page,2"
    shot = await browse.run(context, {"action": "screenshot"})
    assert (context.workspace.root / shot.pictures[0]).read_bytes().startswith(b"\x89PNG")
    assert shot.material
    assert "gaia-agent/" in site.requests[0].headers["User-Agent"]


async def test_a_control_is_shown_alone_when_nothing_else_changed(context, site):
    site.pages[
        "/"
    ] = """<p>Preamble</p><input name=who> <select name=marsh><option>A<option>B</select>
        <input name=echo oninput="out.innerText = this.value"><p id=out>Nothing</p>"""
    await do(context, "open", url=site.url)
    for action, control, shown in [("type", 1, 'input "who"'), ("select", 2, 'select "marsh"')]:
        view = await do(context, action, control=control, text="B")
        assert view.startswith(f'[{control}] {shown} = "B"')
        assert ("unchanged" in view, "Preamble" in view) == (True, False)
    assert "Preamble" in await do(context, "type", control=3, text="Something")


async def test_a_list_that_takes_several_options_is_given_several(context, site):
    site.pages["/"] = "<select name=years multiple><option>2018<option>2019<option>2020</select>"
    assert "one or more of: 2018; 2019" in await do(context, "open", url=site.url)
    assert '= "2018; 2020"' in await do(context, "select", control=1, text="2018; 2020")


async def test_frames_shadow_trees_tabs_dialogs_scrolling_and_back(context, site):
    site.pages |= {
        "/": """<p hidden>Unseen</p><div id=host></div><a href=/tab target=_blank>Tab</a>
            <iframe src=/frame></iframe><div style="height: 5000px"></div><script>
            host.attachShadow({mode: "open"}).innerHTML = "<b>Shaded</b>";
            onscroll = () => { onscroll = null; document.body.append("Lazy") }</script>""",
        "/frame": """<button onclick="confirm('Sure?') && (this.innerText = 'Done')">Go</button>""",
        "/tab": "<form action=/found><input name=q></form>",
        "/found": lambda request: f"<p>Found {request.query['q']}",
    }
    view = await do(context, "open", url=site.url)
    assert ("Shaded" in view, "Unseen" in view, "Lazy" in view) == (True, False, False)
    clicked = await do(context, "click", control=number(view, "Go"))
    assert ("accepted: Sure?" in clicked, '"Done"' in clicked) == (True, True)
    assert "Lazy" in await do(context, "scroll")
    tab = await do(context, "click", control=number(view, "Tab"))
    assert "Found ibis" in await do(
        context, "type", control=number(tab, "q"), text="ibis", enter=True
    )
    assert 'input "q"' in await do(context, "back")
    assert "Shaded" in await do(context, "back")
    with pytest.raises(ToolError, match="no earlier page"):
        await do(context, "back")


async def test_mistakes_and_error_pages_are_explained(context, site):
    site.pages |= {
        "/": "<select><option>A</select><button disabled>B</button><a href=/gone>C</a>",
        "/captcha": "<title>Just a moment...</title>",
    }
    with pytest.raises(ToolError, match="No page is open"):
        await do(context, "click", control=1)
    await do(context, "open", url=site.url)
    for action, arguments, said in [
        ("click", {"control": 9}, "no control 9"),
        ("click", {}, "needs control"),
        ("click", {"control": 2}, "disabled"),
        ("select", {"control": 1, "text": "Z"}, "Options: A"),
        ("type", {"control": 3, "text": "x"}, "takes no text"),
        ("open", {}, "needs url"),
        ("open", {"url": "file:///notes.txt"}, "Only http"),
        ("click", {"control": 3}, "HTTP 404"),
        ("screenshot", {}, "HTTP 404"),
        ("open", {"url": f"{site.url}/captcha"}, "captcha"),
    ]:
        with pytest.raises(ToolError, match=said):
            await do(context, action, **arguments)


async def test_downloads_use_the_question_s_own_cookies_and_keep_to_the_cap(
    context, site, tmp_path
):
    report = Reply(pdf("Nine."), headers={"Content-Type": "application/pdf"})
    site.pages |= {
        "/": Reply(
            "<a href=/report>Report</a><a href=/big download>Big</a>",
            headers={"Set-Cookie": "in=1"},
        ),
        "/report": lambda request: report if request.headers["Cookie"] else Reply("no", 403),
        "/big": b"\0" * 3_000_000,
    }
    await do(context, "open", url=site.url)
    assert "Downloaded report.pdf" in await do(context, "download", control=1)
    with pytest.raises(ToolError, match="max_mb"):
        await do(context, "download", control=2)
    assert "Downloaded report.pdf" in await do(context, "click", control=1)
    assert context.workspace.names() == ["report.pdf"]
    other = replace(context, resources=type(context.resources)())
    with pytest.raises(ToolError, match="HTTP 403"):
        await do(other, "open", url=f"{site.url}/report")
    await other.resources.aclose()


async def test_files_that_only_a_form_or_a_script_makes_are_downloaded(context, site):
    report = Reply(pdf("Nine."), headers={"Content-Type": "application/pdf"})
    site.pages |= {
        "/": """<form method=post action=/report><button>Post</button></form>
            <button id=make>Make</button><script>make.onclick = () => Object.assign(
              document.createElement("a"),
              {href: URL.createObjectURL(new Blob(["1,2"])), download: "made.csv"}).click()
            </script>""",
        "/report": lambda request: report if request.method == "POST" else Reply("no", 405),
    }
    await do(context, "open", url=site.url)
    for control in (1, 2):
        await do(context, "download", control=control)
    assert context.workspace.names() == ["made.csv", "report.pdf"]


async def test_the_browser_s_own_requests_pass_the_guard(context, site, serve, monkeypatch):
    private = serve(Site({"/": "<p>secret"}))
    vetted, real = [], guard.resolve

    async def resolve(host, port):
        vetted.append((host, port))
        return await real(host, port)

    monkeypatch.setattr(guard, "resolve", resolve)
    site.pages |= {
        "/away": redirect(private.url),
        "/": f"""<img src={private.url}/image><iframe src={private.url}></iframe>
            <link rel=stylesheet href=/away><a href=/away>Away</a><form><input name=email></form>
            <p id=out>Loading...</p><script>
            const socket = new WebSocket("ws://127.0.0.1:{private.port}/socket");
            const worker = new Worker(URL.createObjectURL(new Blob(
              ["fetch('{private.url}/worker').finally(() => postMessage(1))"])));
            Promise.allSettled([
              fetch("http://localhost:{private.port}/fetch"),
              new Promise((done) => socket.onclose = done),
              new Promise((done) => worker.onmessage = done),
            ]).then(() => out.innerText = "All tried");</script>""",
    }
    view = await do(context, "open", url=site.url)
    assert ("All tried" in view, "secret" in view) == (True, False)
    with pytest.raises(ToolError, match="allow_hosts"):
        await do(context, "click", control=number(view, "Away"))
    with pytest.raises(ToolError, match="allow_hosts"):
        await do(context, "open", url=f"{site.url}/away")
    assert not private.requests
    assert vetted.count(("127.0.0.1", private.port)) >= 6
    assert {host for host, _ in vetted} == {"127.0.0.1", "localhost"}  # and nothing by itself


async def test_read_renders_a_shell_or_a_blocked_page_once_and_says_so(context, site):
    site.pages |= {
        "/shell": SHELL % "Seven herons",
        "/picky": lambda request: (
            "<p>Eight" if "Chrome" in request.headers["User-Agent"] else Reply("no", 403)
        ),
    }
    all_eight = await asyncio.gather(
        *(fetch_to_workspace(context, f"{site.url}/shell") for _ in range(8))
    )
    assert site.asked("/shell") == 2
    picky = await fetch_to_workspace(context, f"{site.url}/picky")
    for fetched, cause, text in [(all_eight[0], "shell", "Seven herons"), (picky, "403", "Eight")]:
        assert re.search(f"{cause}.*in the browser", fetched.notes[1])
        assert f"<p>{text}</p>" in (context.workspace.root / fetched.name).read_text()


async def test_an_article_that_wikipedia_s_api_refuses_is_read_in_the_browser(context, site):
    site.pages |= {"/w/api.php": Reply("no", 403), "/wiki/Heron": "<p>Nine herons</p>"}
    settings = context.settings.changed({"web.wikipedia_url": f"{site.url}/w/api.php"})
    async with aclosing(Web(settings)) as web:
        found = await obtain(web, f"{site.url}/wiki/Heron", None, lambda address: None)
    assert re.search("HTTP 403.*GAIA_WEB__CONTACT.*in the browser", found.notes[0])
    assert "Nine herons" in found.page.text


async def test_views_screenshots_and_downloads_are_screened(context, site):
    context = replace(context, withholds=leaks)
    site.pages |= {
        "/late": SHELL % "answer' + ' key",
        "/framed": "<iframe src=/late></iframe>",
        "/fed": """<div id=root></div>
            <script>fetch("/data" + "set").then(() => root.innerText = 42)</script>""",
        "/dataset": "<p>42",
        "/file": "<a href=/key.pdf download>File</a>",
        "/key.pdf": pdf("the answer key"),
    }
    for path in ("/late", "/framed", "/fed"):
        with pytest.raises(ToolError, match="withheld"):
            await do(context, "open", url=site.url + path)
        with pytest.raises(ToolError, match="No page is open"):
            await do(context, "screenshot")
    with pytest.raises(ToolError, match="withheld"):
        await fetch_to_workspace(context, f"{site.url}/fed")
    await do(context, "open", url=f"{site.url}/file")
    with pytest.raises(ToolError, match="withheld"):
        await do(context, "download", control=1)
    assert not context.workspace.names()


async def test_a_context_is_closed_even_when_its_action_was_cancelled(context, site, shared):
    site.pages["/"] = "<p>Loading...</p>"
    opening = asyncio.create_task(do(context, "open", url=site.url))
    while not site.requests:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    opening.cancel()
    await asyncio.gather(opening, return_exceptions=True)
    browser = await shared[0].web._chromium._ensure_browser()
    assert len(browser.contexts) == 1
    await context.resources.aclose()
    assert not browser.contexts

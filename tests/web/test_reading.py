"""`read` with an address: downloads, the archive, fallbacks and the whole graph."""

import os
import re

import pytest

from gaia_agent import Agent
from gaia_agent.doctor.web import check
from gaia_agent.errors import ToolError
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.read import read
from gaia_agent.tools.sources.files import fetch_to_workspace
from tests.support.scripted import Scripted, call, results
from tests.support.server import Reply
from tests.support.web import OFFLINE, Edit, Searxng, Tavily, Wayback, Wiki, pdf, redirect, result

OLD = "http://birds.example/list?kind=heron"
SHELL = '<html><body><div id="root"></div><script src="/app.js"></script></body></html>'


async def text_of(context, url, **arguments):
    return (await read.run(context, {"source": url, **arguments})).text


async def test_a_pdf_at_any_address_is_read_and_kept_for_code(offline, site):
    site.pages["/get"] = Reply(
        pdf("Nine herons."),
        headers={"Content-Disposition": "attachment; filename*=UTF-8''z%C3%A4hlung.pdf"},
    )
    context = offline()
    for _ in range(2):
        assert "Nine herons." in await text_of(context, f"{site.url}/get?id=1")
    assert (context.workspace.names(), len(site.requests)) == (["zählung.pdf"], 1)


async def test_a_download_that_code_changed_is_saved_afresh(offline, site):
    site.pages["/a.csv"] = b"a,b\n1,2\n"
    context = offline()
    first = await fetch_to_workspace(context, f"{site.url}/a.csv")
    (context.workspace.root / first.name).write_text("spoilt")
    second = await fetch_to_workspace(context, f"{site.url}/a.csv")
    assert (context.workspace.root / second.name).read_bytes() == b"a,b\n1,2\n"


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Цапля", "koi8-r", "koi8-r"),
        ("“Héron” €", "cp1252", "ISO-8859-1"),
        ("髙橋", "cp932", "Shift_JIS"),
        ("青鷺", "shift_jis", "Shift_JIS"),
    ],
)
async def test_a_charset_that_only_the_header_names_is_obeyed(offline, site, text, encoding, label):
    body = f"<html><p>{text}</p>".encode(encoding)
    site.pages["/"] = Reply(body, headers={"Content-Type": f"text/html; charset={label}"})
    assert text in await text_of(offline(), site.url)


async def test_the_headers_charset_overrides_the_pages_own(offline, site):
    body = '<html><meta charset="iso-8859-1"><p>Héron</p>'.encode()
    site.pages["/"] = Reply(body, headers={"Content-Type": "text/html; charset=utf-8"})
    assert "Héron" in await text_of(offline(), site.url)


async def test_an_error_body_is_never_saved_and_the_archive_is_suggested(offline, serve, site):
    context = offline(serve(Wayback()))
    with pytest.raises(ToolError, match=r"HTTP 404.*archive.*as_of"):
        await text_of(context, f"{site.url}/gone.pdf")
    assert not context.workspace.names()


@pytest.fixture
def archive(serve):
    captures = {
        "20170101000000": "<p>Two herons.",
        "20190304050607": '<html><head></head><p>Five herons. <a href="more">More</a>',
        "20210101000000": "<p>Nine herons.",
    }
    return serve(Wayback({OLD: captures}))


async def test_as_of_gives_the_last_capture_up_to_the_date_and_names_it(offline, archive):
    archive.faults = [Reply("slow", 429), "<html>Temporarily offline"]
    shown = await read.run(offline(archive, allow_hosts=[]), {"source": OLD, "as_of": "2019-03-04"})
    assert "Five herons." in shown.text
    assert "taken 2019-03-04 05:06:07 UTC" in shown.text
    assert "the last up to 2019-03-04" in shown.text
    assert "The next is of 2021-01-01 00:00:00 UTC (as_of=20210101000000)" in shown.text
    assert "(http://birds.example/more)" in shown.text
    assert shown.source == f"{archive.url}/web/20190304050607/{OLD}"


async def test_the_capture_that_the_archive_redirects_to_is_the_one_named(offline, archive):
    archive.captures[OLD]["20190304050607"] = redirect(f"/web/20210101000000id_/{OLD}")
    text = await text_of(offline(archive, cache_mb=0), OLD, as_of="2019")
    assert "Two herons." in text
    assert "is of 2019-03-04 05:06:07 UTC, but the archive could not replay it" in text
    del archive.captures[OLD]["20170101000000"]
    text = await text_of(offline(archive), OLD, as_of="2019")
    assert "taken 2021-01-01" in text
    assert ("later than 2019-12-31" in text, "last up to" in text) == (True, False)


@pytest.mark.parametrize(
    ("url", "said"), [(OLD, "The next is of 2017-01-01"), ("http://new.example/", "no later one")]
)
async def test_no_capture_is_not_replaced_by_a_later_one(offline, archive, url, said):
    with pytest.raises(ToolError, match=said):
        await text_of(offline(archive), url, as_of="2016")


async def test_a_capture_that_repeats_earlier_bytes_counts(offline, archive):
    archive.captures[OLD]["20200101000000"] = "<p>Two herons."
    archive.statuses["20200101000000"] = "-"
    assert "taken 2020-01-01" in await text_of(offline(archive), OLD, as_of="2020")


async def test_a_page_that_was_only_ever_a_redirect_is_followed(offline, archive):
    moved = "http://moved.example/"
    archive.captures[moved] = {"20190304000000": redirect(f"/web/20190304050607id_/{OLD}")}
    archive.statuses["20190304000000"] = "301"
    assert "Five herons." in await text_of(offline(archive), moved, as_of="2019")


async def test_a_capture_is_read_when_the_next_cannot_be_looked_up(offline, archive):
    archive.faults = [None, Reply("no", 403)]
    text = await text_of(offline(archive), OLD, as_of="2019")
    assert ("Five herons." in text, "did not say which is the next" in text) == (True, True)


async def test_a_proxy_s_407_is_about_the_proxy(offline, site):
    site.pages["/"] = Reply("login", 407)
    with pytest.raises(ToolError, match=r"^Your proxy wants a login"):
        await text_of(offline(), site.url)


async def test_a_capture_s_own_address_is_read_without_the_toolbar(offline, archive):
    url = f"https://web.archive.org/web/20170101000000/{OLD}"
    assert "Two herons." in await text_of(offline(archive), url)


@pytest.mark.parametrize(
    ("page", "cause"), [(Reply("no", 403), "HTTP 403"), (SHELL, "script shell")]
)
async def test_a_blocked_page_or_a_shell_falls_back_to_tavily_and_says_so(
    offline, serve, site, page, cause
):
    site.pages["/"] = page
    tavily = serve(Tavily(pages={site.url: "# Herons\nSeven."}))
    text = await text_of(offline(tavily, fallbacks=["tavily"]), site.url)
    assert ("Seven." in text, "Tavily" in text, cause in text) == (True, True, True)


@pytest.mark.parametrize("extracted", ["", "Just a moment...\nVerify you are human"])
async def test_when_the_fallback_fails_too_the_first_cause_is_told(offline, serve, site, extracted):
    site.pages["/"] = Reply("no", 403)
    tavily = serve(Tavily(pages={site.url: extracted} if extracted else {}))
    with pytest.raises(ToolError, match="HTTP 403"):
        await text_of(offline(tavily, fallbacks=["tavily"]), site.url)
    assert len(tavily.requests) == 1


async def test_no_fallback_goes_around_the_guard(offline, serve, site):
    tavily = serve(Tavily())
    with pytest.raises(ToolError, match="allow_hosts"):
        await text_of(offline(tavily, fallbacks=["tavily"], allow_hosts=[]), site.url)
    assert not tavily.requests


async def test_a_shell_that_nothing_can_render_is_called_one(offline, site):
    site.pages |= {"/": SHELL, "/short": "<p>Nine.</p><script>count()</script>"}
    assert "empty script shell" in await text_of(offline(), site.url)
    assert "shell" not in await text_of(offline(), f"{site.url}/short")


async def test_doctor_asks_each_backend_and_names_the_fix(serve):
    searxng, tavily = serve(Searxng([result("Grey heron")])), serve(Tavily())
    wrong = {"web.tavily_api_key": "wrong", "web.browser_path": "/no/such/chromium"}
    rows = await check(Settings.load(OFFLINE | searxng.settings | tavily.settings | wrong))
    assert [(row.name, row.ok) for row in rows] == [
        ("search: searxng", True),
        ("search: tavily", False),
        ("browser", False),
    ]
    assert "TAVILY_API_KEY" in rows[1].fix


async def test_four_hops_through_the_whole_graph(serve, site):
    site.pages |= {
        "/survey": '<html><p>Our survey. <a href="files/report.pdf">Full report</a></p></html>',
        "/files/report.pdf": pdf("The rarest bird counted was the Reed Ibis."),
    }
    searxng = serve(Searxng([result("Marsh survey", f"{site.url}/survey")]))
    edits = [
        Edit(1, "2018-05-01T00:00:00Z", "<table><tr><th>Pairs<td>412</table>"),
        Edit(2, "2021-05-01T00:00:00Z", "<table><tr><th>Pairs<td>97</table>"),
    ]
    wiki = serve(Wiki({"Reed Ibis": edits}))

    def seen(body, pattern):
        """Each step can only be made from what the one before it showed."""
        assert results(body)[-1].startswith("<material")
        return re.search(pattern, results(body)[-1])[1]

    model = serve(
        Scripted(
            call("search", queries=["marsh survey"]),
            lambda body: call("read", source=seen(body, r"(http://\S+)")),
            lambda body: call("read", source=seen(body, r"Full report\]\((\S+)\)")),
            lambda body: call("wikipedia", title=seen(body, r"was the (.+)\."), as_of="2019"),
            lambda body: seen(body, r"Pairs\D+(\d+)"),
        )
    )
    overrides = OFFLINE | searxng.settings | wiki.settings | {"examples.enabled": False}
    settings = Settings.load(
        overrides, environ=model.environ | {"GAIA_HOME": os.environ["GAIA_HOME"]}
    )
    answer = await Agent(settings).aask("How many pairs of the survey's rarest bird in 2019?")
    assert (answer.status, answer.answer) == ("answered", "412")

"""Web pages as the model sees them: the article, an index of the rest, and short links."""

import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from gaia_agent.cli import app
from gaia_agent.errors import ToolError, UsageError
from gaia_agent.readers.html.read import read_page
from gaia_agent.readers.view.links import shorten_links
from gaia_agent.tools.builtin.read import read
from tests.support.server import Server

STORY = "<p>The ferry sails daily from the old quay, and in winter only at noon.</p>" * 12
MENU = "".join(f"<li><a href='/section/{n}'>Section {n}</a>" for n in range(40))
REPLIES = "".join(
    f"<p>Reader {n} has long thought that the fare is much too high." for n in range(60)
)
PAGE = (
    f"<title>Ferry</title><nav><ul>{MENU}</ul></nav><div><h1>Ferry news</h1>By Ida</div>"
    f"<div class=has-sidebar>{STORY}<p>See the <a href='/fares/winter'>fares</a>.</div>"
    f"<div id=comments>{REPLIES}</div>"
    '<script>var quay = {"name": "Sk\\u00e6rv\\u00f8", "height": 6419}</script>'
)


@pytest.fixture
def reader(make_context):
    context = make_context({"web.allow_hosts": ["127.0.0.1"]}, page_chars=8000)

    async def text(source, page_chars=8000, **arguments):
        own = replace(context, page_chars=page_chars)
        return (await read.run(own, {"source": source, **arguments})).text

    text.save = lambda html: context.workspace.save("a.html", html.encode())
    return text


async def test_the_first_view_is_the_article_and_an_index_that_opens_the_rest(reader):
    first = await reader(name := reader.save(PAGE))
    assert first.count("sails daily") == 12
    assert "# Ferry news" in first
    assert "By Ida" in first
    assert not re.search("Section|Reader", first)
    pages = dict(re.findall(r"(\w+) \([\d,]+ characters\) page=(\d)", first))
    assert "Reader 59" in await reader(name, page=pages["comments"])
    assert "Section 39" in await reader(name, page=pages["menus"])
    assert f"[comments, line 15, page={pages['comments']}]" in await reader(name, find="Reader 7 ")
    everything = await reader(name, page_chars=None)
    assert all(text in everything for text in ("Reader 59", "(/section/39)", "(/fares/winter)"))


async def test_a_short_link_is_a_source(reader):
    def site(request):
        return f"<p>Winter fare: 8</p>{STORY}" if "winter" in request.path else PAGE

    with Server(site) as server:
        first = await reader(server.url)
        reference = re.search(r"\[fares]\((~\w{4})\)", first)[1]
        assert "Winter fare: 8" in await reader(reference)
        assert f"({reference})" in await reader(server.url, find="See the fares")
        assert f"({server.url}/fares/winter)" in await reader(server.url, find="fares/winter")
    with pytest.raises(ToolError, match="No page that was read has the link"):
        await reader("~aaaa")


def test_the_command_follows_a_link_that_an_earlier_command_showed(tmp_path):
    def shown(source):
        return CliRunner().invoke(app, ["read", source], catch_exceptions=False).stdout

    (tmp_path / "a.html").write_text("<a href=fares-in-winter.txt>Fares</a>")
    (tmp_path / "fares-in-winter.txt").write_text("8 crowns")
    assert shown(re.search(r"\((~.*)\)", shown("a.html"))[1]) == "8 crowns\n"
    with pytest.raises(UsageError, match="read the page again"):
        shown("~aaaa")


def test_two_addresses_never_share_a_reference():
    addresses = {}
    links = [f"https://ferry.example/{n}" for n in range(5000)]
    text = shorten_links(" ".join(f"[a]({link})" for link in links), addresses)
    assert [addresses[reference] for reference in re.findall(r"\((.*?)\)", text)] == links
    assert max(map(len, addresses)) > 5


async def test_a_hit_names_the_page_that_shows_it_despite_short_links(reader):
    lines = "".join(
        f"<p>Boat {n}. <a href='https://ferry.example/{'x' * 90}/{n}'>Log</a>" for n in range(300)
    )
    name = reader.save(lines)
    for boat in ("Boat 70.", "Boat 150.", "Boat 299."):
        page = re.search(r"page=(\d+)", await reader(name, page_chars=1500, find=boat))[1]
        assert boat in await reader(name, page_chars=1500, page=page)


@pytest.mark.parametrize("wanted", ["6419", "Skærvø"])
async def test_find_falls_back_on_the_source(reader, wanted):
    hits = await reader(reader.save(PAGE), find=wanted)
    assert hits.startswith(f'1 hit for "{wanted}" in the source of a.html')
    assert '"Skærvø", "height": 6419' in hits


async def test_a_hit_in_a_table_comes_with_its_header(reader):
    rows = "".join(f"<tr><td>Quay {n}<td>{n}<td>{n + 700}" for n in range(50))
    head = "<tr><th rowspan=2>Port<th colspan=2>Boats<tr><th>In<th>Out"
    hits = await reader(reader.save(f"<table>{head}{rows}</table>"), find="741")
    assert hits.endswith(
        "| Port | Boats | Boats |\n| Port | In | Out |\n"
        "    | Quay 40 | 40 | 740 |\n"
        "[line 46, column Boats Out] | Quay 41 | 41 | 741 |\n"
        "    | Quay 42 | 42 | 742 |"
    )


@pytest.mark.parametrize(
    "head",
    [
        "<meta property=article:modified_time content=2031-03-06T17:42:09Z>",
        "<meta name=DCTERMS.modified content=2031-03-06T17:42:09Z>",
        "<time itemprop=dateModified datetime=2031-03-06T17:42:09Z></time>",
        '<script type=application/ld+json>{"dateModified": "2031-03-06T17:42:09Z"}</script>',
    ],
)
def test_the_time_of_modification_stands_above_the_text(head):
    main, *rest = read_page(f"<meta name=geo.placename content=Bergen>{head}{STORY}", "").parts
    assert main.text.startswith("Modified: 2031-03-06T17:42:09Z")
    assert "geo.placename: Bergen" in rest[0].text


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        (
            f"<article>{STORY}</article><div>{MENU}</div><table><tr><th>Fee<td>8</table>",
            "| Fee | 8 |",
        ),
        (f"<h1>Ports</h1><ul>{MENU}</ul>", "Section 39"),
        (f"<h1>Fares?</h1><div class=comments>{REPLIES}</div>", "Reader 59"),
        (f"<div class=sidebar-left>{STORY}</div>", "sails daily"),
        (f"<div hidden id=streamed>{STORY}</div>", "sails daily"),
        (f"<div>{STORY}<aside>Length: 41 m</aside>{STORY}</div>", "Length: 41 m"),
    ],
    ids=["table", "list", "thread", "wrapper", "hidden", "box"],
)
def test_what_a_page_is_for_stays_in_the_main_text(html, kept):
    assert kept in read_page(html, "").parts[0].text


@pytest.mark.slow
async def test_real_articles_fit_a_first_view_that_is_little_longer(make_context, corpus):
    context = make_context(page_chars=24000)
    whole, views, articles = [], 0, 0
    for path in (corpus.parent / "pages").glob("*.article.txt"):
        if 1500 <= len(article := path.read_text(encoding="utf-8")) <= 15000:
            page = path.with_name(path.name.replace(".article.txt", ".html"))
            view = (
                await read.run(context, {"source": context.workspace.save(page.name, page)})
            ).text
            squeezed = "".join(view.split())
            whole.append(all("".join(line.split()) in squeezed for line in article.splitlines()))
            views, articles = views + len(view), articles + len(article)
    assert sum(whole) >= 0.95 * len(whole) > 14
    assert views <= 1.6 * articles

"""Parsed text and its index are kept by content, under the history's rules."""

import pytest

from gaia_agent.common.home import TEXT_CACHE, clear_caches
from gaia_agent.errors import ToolError
from gaia_agent.retrieval.passages import index
from tests.readers import samples
from tests.readers.search.pdfs import report

LONG = report(60, {41: ["A tern flew by."]})


def entries(ask):
    return sorted((ask.context.settings.home / TEXT_CACHE).glob("*"))


async def test_a_later_question_parses_nothing_even_under_another_name(asker, parses):
    first = await asker({"in/a.pdf": LONG, "in/b.txt": "tern"})("in", find="tern")
    parses.clear()
    later = await asker({"in/aa.pdf": LONG, "in/b.txt": "tern"})("in", find="tern")
    assert (later, parses) == (first.replace("a.pdf", "aa.pdf"), [])
    changed = await asker({"in/b.txt": "gull", "in/c.pdf": LONG})("in", find="tern")
    assert changed.startswith("1 hit")


async def test_only_the_pages_that_are_shown_are_laid_out(asker, parses):
    assert "[page 41, line 1] A tern" in await asker({"a.pdf": LONG})("a.pdf", find="tern")
    assert [page for _, pages in parses for page in pages] == [41]


async def test_the_index_is_built_once(asker, monkeypatch):
    first = await asker({"a.pdf": LONG})("a.pdf", about="tern")
    monkeypatch.delattr(index, "_build")
    assert await asker({"a.pdf": LONG})("a.pdf", about="tern") == first


async def test_pictures_that_a_cached_text_names_are_saved_when_it_is_shown(asker):
    await asker({"a.docx": (content := samples.report())})("a.docx", find="picture")
    ask = asker({"a.docx": content})
    text = await ask("a.docx", find="picture")
    pictures = [name for name in ask.context.workspace.names() if name != "a.docx"]
    assert pictures
    assert pictures[0] in text


@pytest.mark.parametrize(
    ("name", "content", "settings", "password"),
    [
        ("a.pdf", LONG, {"history.save": False}, None),
        ("a.pdf", samples.pdf("tern", encrypt="key"), {}, "key"),
        (".env", b"KEY=tern", {}, None),
    ],
    ids=["not saved", "locked", "secret"],
)
async def test_private_text_is_not_kept(asker, name, content, settings, password):
    ask = asker({name: content}, settings)
    for search in ("find", "about"):
        assert "tern" in await ask(name, password=password, **{search: "tern"})
    assert entries(ask) == []
    if password:
        with pytest.raises(ToolError, match="encrypted"):
            await asker({name: content})(name, find="tern")


async def test_deleting_a_conversation_empties_it_and_damage_is_a_miss(asker):
    ask = asker({"a.pdf": LONG})
    first = await ask("a.pdf", about="tern")
    assert len(entries(ask)) == 2
    for path in entries(ask):
        path.write_bytes(path.read_bytes()[:-9])
    assert await asker({"a.pdf": LONG})("a.pdf", about="tern") == first
    clear_caches(ask.context.settings.home)
    assert entries(ask) == []


async def test_it_keeps_within_a_tenth_of_the_history_s_limit(asker):
    ask = asker({f"in/{n}.txt": f"tern {n}" for n in range(30)}, {"history.disk_mb": 0.02})
    assert (await ask("in", find="tern")).startswith("30 hits")
    assert 0 < sum(path.stat().st_size for path in entries(ask)) <= 2000

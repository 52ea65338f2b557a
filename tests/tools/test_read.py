import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from gaia_agent.cli import app
from gaia_agent.common.document import Document, Part
from gaia_agent.errors import ToolError, UsageError
from gaia_agent.readers.opener import Readers
from gaia_agent.tools.builtin.read import read
from gaia_agent.tools.sources.previews import Preview, preview
from tests.readers import samples
from tests.support.documents import open_document
from tests.support.scripted import gaia
from tests.support.server import Reply, Server

LOOPBACK = {"web.allow_hosts": ["127.0.0.1"]}


async def text(context, source, **arguments):
    return (await read.run(context, {"source": source, **arguments})).text


class StandInMedia:
    """Tests the plumbing around OCR, not OCR."""

    def __init__(self, can_ocr=True):
        self.can_ocr = can_ocr
        self.seen = []

    async def ocr_page(self, image, figures, write_table):
        self.seen.append(image.size)
        return "The key is in the boathouse"

    async def read_picture(self, path, meter, write_table):
        self.seen.append(path.name)
        return Document(path.name, "picture", [Part("", "A gull")])


@pytest.fixture
def parses(monkeypatch):
    """The pages asked of a worker, call by call."""
    calls, run = [], Readers.run

    def counting(self, target, source, workspace):
        calls.append(list(source.pages))
        return run(self, target, source, workspace)

    monkeypatch.setattr(Readers, "run", counting)
    return calls


async def test_a_file_is_parsed_once_until_it_changes(make_context, parses):
    context = make_context(page_chars=2000)
    context.workspace.save("log.txt", b"calm\n" * 2000)
    await preview(context, "log.txt")
    await text(context, "./log.txt", page=2)
    assert "2,000 hits" in await text(context, "log.txt", find="calm")
    assert len(parses) == 1
    (context.workspace.root / "log.txt").write_text("storm")
    assert await text(context, "log.txt") == "storm"


async def test_a_long_pdf_is_read_only_as_far_as_needed(make_context, parses):
    context = make_context(page_chars=600)
    context.workspace.save("a.pdf", samples.pdf(*(f"Entry number {n} here" for n in range(1, 301))))
    assert re.search(r"\[Shown: pages 1-\d+ of 300\. Next", await text(context, "a.pdf"))
    assert max(map(max, parses)) < 40
    assert (await text(context, "a.pdf", page=250)).startswith("[page 250]\nEntry number 250 ")
    assert "[page 299, line 1]" in await text(context, "a.pdf", find="number 299")
    assert {page for call in parses for page in call if page > 40} == {250, 251, 299}
    with pytest.raises(ToolError, match="has 300 pages"):
        await text(context, "a.pdf", page=301)
    from_code = replace(context, page_chars=None)
    assert await text(from_code, "a.pdf", page=7) == "[page 7]\nEntry number 7 here"


async def test_a_page_too_long_for_one_view_says_how_to_get_its_rest(make_context):
    def full(canvas):
        for line in range(40):
            canvas.drawString(50, 750 - 14 * line, f"Line {line} of the log.")

    context = make_context(page_chars=800)
    context.workspace.save("a.pdf", samples.pdf("Cover", full))
    start = await text(context, "a.pdf", page=2)
    rest = await text(context, re.search('source="(.*?)", page=2', start)[1], page=2)
    assert re.findall(r"Line (\d+)", start + rest) == [str(line) for line in range(40)]


@pytest.mark.parametrize("can_ocr", [True, False])
async def test_a_scanned_page_is_decided_page_by_page(make_context, can_ocr):
    context = make_context(page_chars=4000)
    media = context.services.media = StandInMedia(can_ocr)
    context.workspace.save("a.pdf", samples.pdf("Before", samples.picture(), "After", "End"))
    assert "not shown: 2." in (await preview(context, "a.pdf")).text
    assert not media.seen
    shown, hits = await text(context, "a.pdf"), await text(context, "a.pdf", find="boathouse")
    assert "[page 1]\nBefore" in shown
    assert "[page 3]\nAfter" in shown
    if can_ocr:
        assert "[page 2, OCR]\nThe key is in the boathouse" in shown
        assert hits.startswith("1 hit ")
        searched = "Searched by OCR, which can misread a word: 1 scanned page (2)."
        assert searched in await text(context, "a.pdf", find="plums")
        assert len(media.seen) == 1
    else:
        assert re.search(r"\[page 2]\n.*unread.*pip install", shown)
        assert "not searched: 1 scanned page (2)" in hits
        assert "Repeat" not in hits
        assert "Searched by OCR" not in hits


async def test_a_picture_goes_to_media_whatever_its_name(make_context):
    context = make_context()
    media = context.services.media = StandInMedia()
    context.workspace.save("photo.pdf", samples.picture())
    assert await preview(context, "photo.pdf") == Preview("picture", "", [])
    assert [await text(context, "photo.pdf") for _ in range(2)] == ["A gull"] * 2
    assert media.seen == ["photo.pdf"]


async def test_a_handle_is_paged_and_searched(make_context):
    context = make_context(page_chars=1000)
    context.handles.put("result-7", "\n".join(f"line {n}" for n in range(1, 1000)))
    assert 'read source="result-7", page=2' in await text(context, "result-7")
    assert (
        hit := re.search(r"line 900, page=(\d+)", await text(context, "result-7", find="e 900"))
    )
    assert "line 900" in await text(context, "result-7", page=hit[1])


async def test_nothing_outside_the_workspace_is_read(make_context, tmp_path):
    context = make_context()
    (secret := tmp_path / "secret.txt").write_text("swordfish")
    (context.workspace.root / "link.txt").symlink_to(secret)
    for source in (str(secret), "../../secret.txt", "link.txt", secret.as_uri()):
        with pytest.raises(ToolError):
            await text(context, source)


async def test_a_web_page_is_material_also_by_its_saved_name(make_context):
    context = make_context(LOOPBACK, page_chars=4000)
    with Server(lambda request: "<h1>Ferry</h1><a href='../fares'>Fares</a>") as server:
        first = await read.run(context, {"source": f"{server.url}/routes/north"})
    (name,) = context.workspace.names()
    again = await read.run(context, {"source": name})
    assert name in first.text
    assert again.text == first.text
    for result in (first, again):
        assert "[Fares](~" in result.text
        assert (result.material, result.source) == (True, f"{server.url}/routes/north")


@pytest.mark.slow
async def test_a_download_whose_scan_is_withheld_leaves_the_workspace(make_context):
    context = make_context(LOOPBACK, withholds=lambda url, text: "boathouse" in text)
    context.services.media = StandInMedia()
    with (
        Server(lambda request: Reply(samples.pdf(samples.picture()))) as server,
        pytest.raises(ToolError, match="withheld"),
    ):
        await open_document(context, f"{server.url}/a.pdf")
    assert context.workspace.names() == []


def test_the_command_shows_a_page_or_everything(tmp_path, monkeypatch):
    monkeypatch.setenv("GAIA_CONTEXT__RESULT_CHARS", "1000")
    (tmp_path / "a.txt").write_text("\n".join(f"line {n}." for n in range(1000)))

    def shown(*words):
        return CliRunner().invoke(app, ["read", "a.txt", *words], catch_exceptions=False).stdout

    assert "line 999." not in shown()
    assert "[Shown: page 2 of" in shown("--page", "2")
    assert shown("--all") == (tmp_path / "a.txt").read_text() + "\n"
    assert "[line 501, page=" in shown("--find", "line 500")
    assert isinstance(CliRunner().invoke(app, ["read", "none.txt"]).exception, UsageError)


def test_the_command_fails_in_one_line_and_leaves_nothing(tmp_path):
    (tmp_path / "a.pdf").write_bytes(samples.pdf("x", encrypt="tern"))
    (scratch := tmp_path / "scratch").mkdir()
    result = gaia("read", "a.pdf", environ={"TMPDIR": str(scratch)})
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "gaia: a.pdf is encrypted; give its password.\n"
    assert not list(scratch.iterdir())

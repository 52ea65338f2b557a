"""Bad files get one line, and a parser that hangs or crashes costs one call."""

import asyncio
import gzip
import os

import psutil
import pytest

from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import InputFile
from gaia_agent.tools.sources.previews import preview
from tests.readers import samples
from tests.support.documents import open_document

STAND_IN_PARSERS = """
import os, time
def pid(source): print("noise"); return os.getpid()
def hang(source): (source.path / "hanging").touch(); time.sleep(600)
def crash(source): os._exit(9)
"""


@pytest.mark.slow
async def test_each_bad_file_gets_one_line_that_names_the_cause(make_context):
    context = make_context({"readers.file_mb": 0.1})
    torn = samples.unzipped(samples.report()) | {"word/document.xml": "<w:document><"}
    for name, content, cause in [
        ("empty.pdf", b"", "is empty"),
        ("blank.txt", b" \n", "is empty"),
        ("noise.dat", bytes(range(256)) * 4, "unknown binary format"),
        ("cut.xlsx", samples.sales_book()[:2000], "damaged or cut-off"),
        ("cut.pdf", samples.pdf("x")[:200], "damaged or cut-off"),
        ("cut.gz", gzip.compress(os.urandom(9000))[:2000], "damaged or cut-off"),
        ("torn.docx", samples.zipped(torn), "is damaged"),
        ("ole.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "is damaged"),
        ("none.zip", samples.zipped({}), "is empty"),
        ("locked.pdf", samples.pdf("x", encrypt="k"), "is encrypted"),
        ("a.rar", b"Rar!\x1a\x07\0", "RAR archive"),
        ("huge.txt", b"x" * 200_000, "readers.file_mb"),
    ]:
        context.workspace.save(name, content)
        with pytest.raises(ToolError) as error:
            await open_document(context, name)
        assert str(error.value).startswith(name)
        assert cause in str(error.value)
        assert "\n" not in str(error.value)
        assert cause in (await preview(context, name)).text


def test_an_office_file_that_unpacks_too_far_is_refused(parser):
    with pytest.raises(ToolError, match=r"readers\.unpacked_mb"):
        parser.parse("a.docx", samples.report(), unpacked_mb=0.01)


@pytest.fixture
def run(tmp_path, monkeypatch):
    (tmp_path / "parsers.py").write_text(STAND_IN_PARSERS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def call(context, function):
        source = InputFile(tmp_path, "odd.bin", context.settings.readers, tmp_path)
        return context.services.readers.run(f"parsers:{function}", source, context.workspace)

    return call


async def test_cancelling_kills_a_hung_parser(make_context, run, tmp_path):
    context = make_context()
    worker = await run(context, "pid")
    task = asyncio.create_task(run(context, "hang"))
    while not (tmp_path / "hanging").exists():  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert not psutil.pid_exists(worker)
    assert not list(context.workspace.private.iterdir())
    assert await run(context, "pid") != worker


async def test_the_time_limit_ends_a_hung_parser(make_context, run):
    with pytest.raises(ToolError, match=r"odd\.bin took over 0\.2 s"):
        await run(make_context({"limits.tool_seconds": 0.2}), "hang")


async def test_a_crash_costs_one_call_and_closing_leaves_no_process(make_context, run):
    context = make_context()
    with pytest.raises(ToolError, match=r"odd\.bin crashed its reader"):
        await run(context, "crash")
    worker = await run(context, "pid")
    assert await run(context, "pid") == worker
    await context.services.aclose()
    assert not psutil.pid_exists(worker)

"""A page that hangs or crashes the reader costs only its own layout, and no worker is left."""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import InputFile
from tests.readers import samples
from tests.readers.office.test_embedded import OBJECT, word_file
from tests.support.scripted import Scripted, call, gaia, results
from tests.support.server import Reply, Server

pytestmark = pytest.mark.slow

# No file is known to break the layout, so in the workers a word on the page does it.
FAULTS = """
import ctypes, os, sys, time

if "readers.worker" in " ".join(sys.orig_argv):
    import pypdfium2
    from gaia_agent.readers.pdf.content import Content

    def log():
        with open(os.environ["HANGS"], "a") as file:
            print(os.getpid(), file=file)

    def hang():
        log()
        sum(range(10**15))  # holds the GIL, and runs no signal handler

    def words(self, words=Content.words):
        if "HANG" in self.text:
            hang()
        if "SLOW" in self.text:
            log()
            time.sleep(1.6)
        if "CRASH" in self.text:
            ctypes.string_at(0)
        if "RAISE" in self.text:
            raise IndexError
        return words(self)

    def text(self, text=pypdfium2.PdfTextPage.get_text_range):
        if "FATAL" in text(self):
            ctypes.string_at(0)
        return text(self)

    Content.words, pypdfium2.PdfTextPage.get_text_range = words, text
"""
PLAIN = "(Plain text only, without tables, columns or figures: "


@pytest.fixture
def hangs(tmp_path, monkeypatch):
    """Arms the faults, and gives the ids of the processes that have hung so far."""
    (tmp_path / "faults").mkdir()
    (tmp_path / "faults" / "sitecustomize.py").write_text(FAULTS)
    log = tmp_path / "hangs"
    log.touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "faults"), prepend=os.pathsep)
    monkeypatch.setenv("HANGS", str(log))
    monkeypatch.setenv("GAIA_LIMITS__TOOL_SECONDS", "45")  # a page then has 3 s
    return lambda: [int(pid) for pid in log.read_text().split()]


def table(*rows):
    def draw(canvas):
        for down, row in enumerate(rows):
            for across, cell in enumerate(row):
                canvas.drawString(60 + 150 * across, 770 - 20 * down, cell)

    return draw


FARES = table(
    ("Port", "Fare", "Days"), ("Oban", "12", "3"), ("Mull", "15", "4"), ("Iona", "9", "5")
)


def read_pages(tmp_path, *pages, options=("--all",)):
    (tmp_path / "a.pdf").write_bytes(samples.pdf(*pages))
    done = gaia("read", "a.pdf", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout.split("[page ")[1:]


def test_a_table_of_contents_is_read(tmp_path):
    (page,) = read_pages(tmp_path, f"Tides {'.' * 120}17")
    assert "Tides …17" in page
    assert PLAIN not in page


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("HANG", "took too long"), ("CRASH", "or crashed"), ("RAISE", "failed with IndexError")],
)
@pytest.mark.usefixtures("hangs")
def test_a_bad_page_gives_its_plain_text_and_the_others_keep_their_layout(tmp_path, fault, cause):
    before, bad, after = read_pages(tmp_path, FARES, f"{fault} at pier 7", FARES)
    assert all(each in bad for each in (PLAIN, cause, "look at page 2", f"{fault} at pier 7"))
    for page in (before, after):
        assert "| Oban | 12 | 3 |" in page
        assert PLAIN not in page


@pytest.mark.usefixtures("hangs")
def test_a_page_without_even_plain_text_is_named_as_unread(tmp_path):
    bad, after = read_pages(tmp_path, "FATAL", FARES)
    assert "This page is unread" in bad
    assert "| Oban | 12 | 3 |" in after


@pytest.mark.parametrize("fault", ["CRASH", "RAISE"])
@pytest.mark.usefixtures("hangs")
def test_a_bad_page_is_not_blamed_on_the_table_that_looks_back_at_it(tmp_path, fault):
    (page,) = read_pages(tmp_path, "Cover", fault, FARES, options=("--page", "3"))
    assert "| Oban | 12 | 3 |" in page


def test_a_document_of_slow_pages_waits_for_only_three(tmp_path, hangs):
    pages = read_pages(tmp_path, *(f"HANG number {n}" for n in range(30)))
    assert [f"HANG number {n}" in page and PLAIN in page for n, page in enumerate(pages)] == [
        True
    ] * 30
    assert len(hangs()) == 3


def test_a_slow_page_is_kept_when_a_later_one_crashes(tmp_path, hangs):
    _, slow, _, last = read_pages(tmp_path, "Cover", "SLOW", "CRASH", FARES)
    assert PLAIN not in slow
    assert "| Oban | 12 | 3 |" in last
    assert len(hangs()) == 1


@pytest.mark.usefixtures("hangs")
def test_a_bad_page_does_not_take_the_file_that_it_lies_in(tmp_path):
    inner = ("plan.pdf", "package", samples.pdf("CRASH at pier 7"))
    (tmp_path / "a.docx").write_bytes(word_file(OBJECT, x=inner))
    done = gaia("read", "a.docx", "--all")
    assert PLAIN in done.stdout, done.stderr
    assert "CRASH at pier 7" in done.stdout


OWN_SITE = {"GAIA_WEB__ALLOW_HOSTS": '["127.0.0.1"]', "GAIA_EXAMPLES__ENABLED": "false"}


class Site(Server):
    def __init__(self, pdf):
        super().__init__()
        self.pdf = pdf

    def handle(self, request):
        return Reply(self.pdf, headers={"Content-Type": "application/pdf"})


def test_look_does_not_wait_for_a_page_s_layout(hangs):
    with Site(samples.pdf("HANG at pier 7")) as site:
        url = f"{site.url}/a.pdf"
        with Scripted(call("look", source=url, question="Which pier?"), "7") as model:
            done = gaia("ask", f"Which pier is in {url} ?", environ=model.environ | OWN_SITE)
    assert done.returncode == 0, done.stderr
    assert "a.pdf, page 1 (" in results(model.bodies[1])[0]
    assert not hangs()


@pytest.mark.parametrize(
    ("line", "seen"), [("at pier 7", "HANG at pier 7"), ("ferry-2031-0417 is 7", "is withheld")]
)
@pytest.mark.usefixtures("hangs")
def test_a_download_with_a_stuck_page_is_screened_and_read(tmp_path, line, seen):
    with Site(samples.pdf("Cover", f"HANG {line}")) as site:
        url = f"{site.url}/a.pdf"
        task = {"id": "ferry-2031-0417", "question": f"Which pier is in {url} ?", "answer": "7"}
        (tmp_path / "tasks.jsonl").write_text(json.dumps(task))
        with Scripted(call("read", source=url), "7") as model:
            done = gaia("run", "tasks.jsonl", "--out", "run", environ=model.environ | OWN_SITE)
    assert done.returncode == 0, done.stderr
    assert seen in results(model.bodies[1])[0]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


STUCK_TEXT_READER = """
    from gaia_agent.readers import text as plain_files
    plain_files.read = lambda source: hang()
"""


def test_a_stuck_worker_dies_when_the_command_is_killed(tmp_path, hangs):
    # Not a page, whose own time limit would end the worker too.
    (tmp_path / "faults" / "sitecustomize.py").write_text(FAULTS + STUCK_TEXT_READER)
    (tmp_path / "a.txt").write_text("Tides")
    words = [sys.executable, "-m", "gaia_agent", "read", "a.txt"]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL) as command:
        try:
            wait_until(hangs)
            worker = psutil.Process(hangs()[0])
            spent = worker.cpu_times().user
            wait_until(lambda: worker.cpu_times().user > spent + 0.1)
        finally:
            command.kill()
    try:
        wait_until(lambda: has_ended(worker))
    finally:
        with suppress(psutil.NoSuchProcess):
            worker.kill()


@pytest.fixture
def run(tmp_path, monkeypatch):
    (tmp_path / "probes.py").write_text(
        "import os\n"
        "def pid(source): return os.getpid()\n"
        "def has_no_input(source): return os.path.samestat(os.fstat(0), os.stat(os.devnull))\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def probe(context, function):
        source = InputFile(tmp_path, "odd.bin", context.settings.readers, tmp_path)
        return context.services.readers.run(f"probes:{function}", source, context.workspace)

    return probe


async def test_a_worker_outlives_the_thread_that_started_it(make_context, run):
    context, first = make_context(), []
    thread = threading.Thread(target=lambda: first.append(asyncio.run(run(context, "pid"))))
    thread.start()
    await asyncio.to_thread(thread.join)
    assert [await run(context, "pid")] == first


async def test_nothing_waits_on_a_worker_s_standard_input(make_context, run):
    """On Windows that would hang the import of numpy."""
    assert await run(make_context(), "has_no_input")


async def test_closing_in_the_middle_of_a_page_starts_no_new_worker(make_context, hangs):
    context = make_context({"limits.tool_seconds": 180})
    name = context.workspace.save("a.pdf", samples.pdf("HANG"))
    opening = asyncio.create_task(context.services.readers.open(context.workspace, name))
    await asyncio.to_thread(wait_until, hangs)
    await context.services.readers.aclose()
    with pytest.raises(ToolError):
        await opening

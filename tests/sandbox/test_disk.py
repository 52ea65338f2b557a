"""The files and disk that code may fill in one question."""

import asyncio
import json
import sys
import zipfile
from pathlib import Path

import pytest

from gaia_agent.sandbox import isolation
from gaia_agent.tools.context import RunResources
from tests.sandbox.helpers import until, working_in
from tests.support.scripted import Scripted, call, gaia, results

SMALL = {"sandbox.files": 50, "sandbox.disk_mb": 5, "limits.tool_seconds": 60}
PRELUDE = """
import itertools, os, subprocess, tempfile, threading, time
def make(count, folder=".", size=0):
    os.makedirs(folder, exist_ok=True)
    for number in range(count):
        open(f"{folder}/{number}.txt", "wb").write(bytes(size))
"""


def ask(*steps, attach=()):
    """The answer's files, and the results that the model was given."""
    mode = {"GAIA_SANDBOX__MODE": "isolated" if isolation() else "process"}
    with Scripted(*steps, "done") as server:
        words = ["ask", "Do it.", "--json", "--out", "out", *(f"-f{name}" for name in attach)]
        done = gaia(*words, environ=server.environ | mode | {"GAIA_EXAMPLES__ENABLED": "false"})
    assert done.returncode == 0, done.stderr
    files = [Path(name).name for name in json.loads(done.stdout)["files"]]
    return files, max(map(results, server.bodies), key=len)


def archive(members):
    with zipfile.ZipFile("many.zip", "w") as packed:
        for number in range(members):
            packed.writestr(f"part{number % 7}/{number}.txt", str(number))
    return "many.zip"


def entries(session):
    return sorted(path.relative_to(session.root).as_posix() for path in session.root.rglob("*"))


def test_twenty_thousand_files_are_neither_kept_nor_listed(tmp_path):
    files, told = ask(
        call("python", code="open('total.csv', 'w').close()"),
        call("python", code=PRELUDE + "make(20_000, 'rows')"),
        call("python", code="import os; os.listdir()"),
    )
    assert "more than 2,000 files and folders" in told[1]
    assert "sandbox.files" in told[1]
    assert "Files written" not in told[1]
    assert told[2] == "['total.csv']"
    assert files == ["total.csv"]
    assert list(tmp_path.rglob("rows")) == []


@pytest.mark.slow
def test_an_attached_archive_is_not_charged_to_the_code():
    code = "import glob; open('n.txt', 'w').close(); len(glob.glob('**/*.txt', recursive=True))"
    files, told = ask(call("python", code=code), attach=[archive(2500)])
    assert told == ["2501\n[Files written: n.txt]"]
    assert files == ["n.txt"]


@pytest.mark.parametrize(
    ("code", "setting"),
    [
        ("make(60)", "sandbox.files"),
        ("make(60, tempfile.mkdtemp())", "sandbox.files"),
        ("make(3, size=2_000_000)", "sandbox.disk_mb"),
        ("make(3, tempfile.mkdtemp(), 2_000_000)", "sandbox.disk_mb"),
    ],
)
async def test_code_is_stopped_while_it_runs(make_session, any_kind, code, setting):
    session = make_session(any_kind, SMALL)
    error = await session.error(f"{PRELUDE}print('so far'); {code}; time.sleep(600)")
    assert error.startswith("so far\nThe code was stopped")
    assert setting in error
    assert entries(session) == []
    assert working_in(session.root) == []
    assert await session.run("'make' in globals()") == "False"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a file without a name")
@pytest.mark.parametrize(
    "code",
    [
        "for n in range(60): os.mkdir(f'.{n}')",
        "for n in range(60): os.symlink('/', str(n))",
        "subprocess.run('touch $(seq 60)', shell=True)",
        "held = tempfile.TemporaryFile(); held.write(bytes(6_000_000))",
        "for n in range(30): os.mkdir('x' * 200); os.chdir('x' * 200)",
    ],
)
async def test_every_way_to_fill_the_disk_counts(make_session, isolated_kind, code):
    session = make_session(isolated_kind, SMALL)
    assert "The code was stopped" in await session.error(PRELUDE + code)
    assert entries(session) == []


async def test_the_limit_is_for_the_question_and_deleting_makes_room(make_session):
    session = make_session("process", SMALL)
    await session.run(PRELUDE + "make(29, 'first')")
    await session.run("make(19, 'second')")
    await session.context.resources.aclose()  # as a specialist or a resume has a new interpreter
    assert "earlier ones remain" in await session.error(PRELUDE + "make(1)")
    assert len(entries(session)) == 50
    await session.run(PRELUDE + "os.remove('first/0.txt'); make(1)")


async def test_attachments_are_free_and_survive_a_stop(make_session):
    session = make_session("process", SMALL)
    for number in range(80):
        session.context.workspace.save(f"in/{number}.bin", bytes(100_000))
    await session.run(PRELUDE + "make(40, size=100_000)")
    error = await session.error("os.renames('in/7.bin', 'odd/7.bin'); make(20, 'more')")
    assert "sandbox.files" in error
    assert len(list(session.root.rglob("*.bin"))) == 80
    assert not (session.root / "more").exists()


async def test_a_file_that_has_grown_past_the_limit_is_removed_by_name(make_session):
    session = make_session("process", SMALL)
    await session.run(PRELUDE + "make(2, size=10)")
    error = await session.error(
        "open('0.txt', 'a').write('more'); open('1.txt', 'ab').write(bytes(6_000_000))"
    )
    assert "as were these that it enlarged: 1.txt." in error
    assert entries(session) == ["0.txt"]


async def test_a_cancelled_run_leaves_no_excess(make_session, monkeypatch):
    monkeypatch.setattr("gaia_agent.sandbox.interpreter._WATCH_SECONDS", 600)
    session = make_session("process", SMALL)
    running = asyncio.create_task(session.run(PRELUDE + "time.sleep(1); make(60); time.sleep(600)"))
    await until((session.root / "59.txt").exists)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert entries(session) == []


@pytest.mark.slow
def test_an_archive_that_is_unpacked_while_code_runs_is_not_charged():
    code = """import glob, zipfile
with zipfile.ZipFile("own.zip", "w") as packed:
    for number in range(2500):
        packed.writestr(f"part{number % 7}/{number}.txt", "a")
read("own.zip")
len(glob.glob("*/**/*.txt", recursive=True))"""
    files, told = ask(call("python", code=code))
    assert told == ["2500\n[Files written: own.zip]"]
    assert files == ["own.zip"]


async def test_a_thread_that_is_left_running_is_held_to_the_limit(make_session):
    session = make_session("process", SMALL)
    await session.run(f"""{PRELUDE}
def later():
    while not os.path.exists("go"):
        time.sleep(0.01)
    make(60, "late")
make(1); threading.Thread(target=later).start()""")
    session.context.workspace.save("go", b"")
    await until(lambda: not working_in(session.root))
    told = await session.run("6 * 7")
    assert told.startswith("[After the last call: The code was stopped: it made more than 50")
    assert told.endswith("\n42")
    assert entries(session) == ["0.txt", "go"]


async def test_a_specialists_excess_does_not_cost_its_caller_its_variables(make_session):
    caller = make_session("process", SMALL)
    specialist = caller.changed(resources=RunResources())
    await caller.run("x = 41")
    await specialist.run(PRELUDE + "make(1)")
    assert "sandbox.files" in await specialist.error("make(60, 'more'); time.sleep(600)")
    await specialist.context.resources.aclose()
    assert await caller.run("x + 1") == "42"
    assert entries(caller) == ["0.txt"]

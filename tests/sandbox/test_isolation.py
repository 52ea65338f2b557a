"""Code reaches its workspace and nothing else. Every target here is one that the test made."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from gaia_agent.doctor.sandbox import check
from gaia_agent.errors import ToolError
from gaia_agent.sandbox import seatbelt, visible
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.python import python
from gaia_agent.tools.builtin.read import read
from tests.sandbox.helpers import choosing, until
from tests.support.needs import PROJECT
from tests.support.server import Server

KEY = "sk-made-up-for-this-test"
TRY = """
import os, socket, subprocess, sys
def attempt(action):
    try:
        return action()
    except OSError:
        return "refused"
"""


@pytest.fixture
async def session(make_session, isolated_kind):
    session = make_session(isolated_kind)
    await session.run(TRY)
    return session


@pytest.fixture
def bystander():
    """Another of the user's programs, with a key in its environment."""
    command = [sys.executable, "-c", "input()"]
    with subprocess.Popen(command, env=os.environ | {"A_KEY": KEY}, stdin=subprocess.PIPE) as other:
        yield other
        other.kill()


async def test_no_key_is_in_the_environment(make_session, any_kind, monkeypatch):
    for name in ("OPENAI_API_KEY", "HF_TOKEN", "UNHEARD_OF"):
        monkeypatch.setenv(name, KEY)
    printed = await make_session(any_kind).run("import os; dict(os.environ)")
    assert "MPLBACKEND" in printed
    assert KEY not in printed


async def test_another_process_can_be_neither_read_nor_signalled(session, bystander):
    for action in (f"open('/proc/{bystander.pid}/environ').read()", f"os.kill({bystander.pid}, 9)"):
        assert await session.run(f"attempt(lambda: {action})") == "refused"
    assert bystander.poll() is None


async def test_outside_files_cannot_be_read(session, tmp_path):
    made = [tmp_path / ".env", session.context.workspace.private / "a", tmp_path / "home" / "b"]
    for path in made:
        path.parent.mkdir(exist_ok=True)
        path.write_text(KEY)
    for path in [*made, PROJECT / "pyproject.toml", Path(__file__), "../private/a"]:
        assert await session.run(f"attempt(lambda: open({str(path)!r}).read())") == "refused"
    assert ".env" not in await session.run(f"attempt(lambda: os.listdir({str(tmp_path)!r}))")
    by_child = f"subprocess.run(['cat', {str(made[0])!r}], capture_output=True)"
    assert await session.run(f"done = {by_child}; done.returncode, done.stdout") == "(1, b'')"


async def test_outside_files_cannot_be_changed(session, tmp_path):
    (outside := tmp_path / "notes.txt").write_text("mine")
    before = outside.stat()
    await session.run(f"""
path = {str(outside)!r}
attempt(lambda: os.link(path, "linked"))
attempt(lambda: os.rename(path, "moved"))
attempt(lambda: os.chmod(path, 0o777))
attempt(lambda: os.utime(path, (0, 0)))
attempt(lambda: os.truncate(path, 0))
attempt(lambda: open(path, "a").write("theirs"))
attempt(lambda: open(path + ".new", "w").close())
attempt(lambda: os.remove(path))""")
    after = outside.stat()
    assert (after.st_mode, after.st_mtime_ns) == (before.st_mode, before.st_mtime_ns)
    assert outside.read_text() == "mine"
    assert not (tmp_path / "notes.txt.new").exists()
    assert session.context.workspace.names() == []


async def test_packages_are_read_only(make_session, isolated_kind, tmp_path, monkeypatch):
    (packages := tmp_path / "venv" / "site-packages").mkdir(parents=True)
    (packages / "extra.py").write_text("value = 7")
    (tmp_path / "venv" / ".env").write_text(KEY)
    monkeypatch.syspath_prepend(packages)
    session = make_session(isolated_kind)
    assert await session.run(TRY + "import extra; extra.value") == "7"
    await until(lambda: list(packages.glob("__pycache__/extra.*.pyc")))  # by the supervisor
    assert await session.run("attempt(lambda: open(extra.__file__, 'w'))") == "refused"
    assert await session.run(f"attempt(lambda: open('{tmp_path}/venv/.env'))") == "refused"


async def test_a_loopback_server_cannot_be_reached(session):
    with Server(lambda request: "hello") as server:
        error = await session.error(
            f"import urllib.request; urllib.request.urlopen({server.url!r})"
        )
    assert "Code has no network" in error
    assert server.requests == []


async def test_datagrams_and_local_sockets_cannot_be_reached(session):
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind(f"{folder}/s")
        await session.run(f"""
attempt(lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", {udp.getsockname()}))
attempt(lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", "{folder}/s"))""")
        for listener in (udp, local):
            with pytest.raises(BlockingIOError):
                listener.recv(1, socket.MSG_DONTWAIT)


async def test_a_planted_link_is_not_followed_by_read(session, tmp_path):
    (tmp_path / "secret.txt").write_text(KEY)
    planting = f"os.symlink('{tmp_path}/secret.txt', 'a.txt'); os.symlink('{tmp_path}', 'up')"
    assert "Files written" not in await session.run(planting)
    assert (session.root / "a.txt").read_text() == KEY
    for source in ("a.txt", "up/secret.txt"):
        with pytest.raises(ToolError, match="not a regular file"):
            await read.run(session.context, {"source": source})
    assert "not a regular file" in await session.error(file="a.txt")


@pytest.mark.slow
async def test_ordinary_work_is_not_hindered(session):
    printed = await session.run("""
import asyncio, shutil, sqlite3, tempfile, zoneinfo
import matplotlib.pyplot as plt, openpyxl, pandas as pd, polars as pl, scipy.linalg
from Bio.Seq import Seq
pd.DataFrame({"a": [1, 2]}).to_excel("a.xlsx", index=False)
os.mkdir("sub"); shutil.copy2("a.xlsx", "b.xlsx"); os.rename("b.xlsx", "sub/b.xlsx")
pd.read_excel("sub/b.xlsx").to_parquet(table := tempfile.mkdtemp() + "/t.parquet")
plt.plot([1, 2])
sqlite3.connect("d.db").execute("create table t (a)")
zoneinfo.ZoneInfo("Europe/Paris")
child = subprocess.check_output(["python", "-c", "import numpy; print(5)"], text=True).strip()
print(pl.read_parquet(table)["a"].sum(), scipy.linalg.det([[2, 0], [0, 2]]), Seq("ATG").translate(),
      child, asyncio.run(asyncio.sleep(0, 6)))""")
    assert printed == "3 4.0 M 5 6\n[Files written: a.xlsx, d.db, plot-1.png, sub/b.xlsx]"


async def test_the_doctor_tries_the_sandbox(any_kind):
    [row] = await check(Settings.load(choosing(any_kind)))
    assert row.ok
    assert any_kind in row.detail


async def test_without_isolation_no_code_runs(make_context):
    context = make_context({"sandbox.kinds": []})
    assert not python.offered(context.services)
    with pytest.raises(ToolError, match=r"sandbox\.mode: process"):
        await python.run(context, {"code": "1"})
    [row] = await check(context.settings)
    assert not row.ok
    assert python.offered(make_context({"sandbox.kinds": [], "sandbox.mode": "process"}).services)


def test_a_hidden_folder_is_cut_out_of_a_readable_one(tmp_path, monkeypatch):
    for name in ("library", "apps/other", "apps/home"):
        (tmp_path / "site-packages" / name).mkdir(parents=True)
    monkeypatch.syspath_prepend(packages := tmp_path / "site-packages")
    paths = visible.readable(hidden=[packages / "apps" / "home"])
    inside = {path for path in paths if path.is_relative_to(tmp_path)}
    assert inside == {packages / "library", packages / "apps" / "other"}


def test_a_path_cannot_alter_the_macos_profile(tmp_path):
    *words, profile = seatbelt.command(odd := tmp_path / '") (allow default', tmp_path, [])
    assert f"PATH0={odd}" in words
    assert "allow default" not in profile

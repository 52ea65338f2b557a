"""Code is held to its limits, and nothing of it is left behind."""

import asyncio
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.sandbox.output import Output
from tests.sandbox.helpers import until, working_in

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the code uses POSIX programs")

# The second sleeper leaves its session and loses its parent, as a daemon does.
SLEEPERS = """
import subprocess
subprocess.Popen(["sleep", "600"])
subprocess.run("sleep 600 &", shell=True, start_new_session=True)
"""
DEAF = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\n"
SPIN = "open('spinning', 'w').close()\nwhile True: pass"


def sleepers(session):
    return [each for each in working_in(session.root) if each.name() == "sleep"]


async def out_of_time(session, code):
    """Runs code that writes `spinning`, with the clock stopped until it has."""
    with session.context.meter.waiting():
        running = asyncio.create_task(session.error(code))
        await until(lambda: (session.root / "spinning").exists() or running.done())
    return await running


async def long_time_limit(session, code):
    with session.context.meter.waiting():
        return await session.run(code)


async def test_an_endless_loop_and_its_children_are_stopped(make_session, any_kind):
    session = make_session(any_kind, {"limits.tool_seconds": 0.2, "sandbox.interrupt_seconds": 30})
    error = await out_of_time(session, f"{SLEEPERS}x = 41; print('so far', end='')\n{SPIN}")
    assert error.startswith("so far\n")
    assert "time limit of 0.2 s. Variables are kept." in error
    assert "while True: pass" in error
    await until(lambda: not sleepers(session))
    assert await long_time_limit(session, "x + 1") == "42"


async def test_code_that_will_not_stop_is_killed(make_session, any_kind):
    session = make_session(any_kind, {"limits.tool_seconds": 0.1, "sandbox.interrupt_seconds": 0.1})
    error = await out_of_time(session, f"{DEAF}{SLEEPERS}x = 1; print('so far')\n{SPIN}")
    assert error.startswith("so far\n")
    assert "variables and imports are lost" in error
    assert working_in(session.root) == []
    assert await long_time_limit(session, "'x' in globals()") == "False"


async def test_a_thread_does_not_outlive_the_limit(make_session):
    session = make_session("process", {"limits.tool_seconds": 0.1})
    code = "import threading, time\nthreading.Thread(target=time.sleep, args=[600]).start()\n"
    assert "had to be killed" in await out_of_time(session, code + SPIN)


async def test_a_huge_power_holds_up_no_other_session(make_session):
    busy, other = make_session("process", {"limits.tool_seconds": 0.1}), make_session("process")
    with busy.context.meter.waiting():
        running = asyncio.create_task(busy.error("open('spinning', 'w').close(); 9**9**9"))
        await until((busy.root / "spinning").exists)
        assert await other.run("6 * 7") == "42"
    assert "time limit" in await running


async def test_a_cancelled_run_is_killed_and_the_next_is_told(make_session, any_kind):
    session = make_session(any_kind)
    running = asyncio.create_task(session.run(SLEEPERS + SPIN))
    await until((session.root / "spinning").exists)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert working_in(session.root) == []
    assert "variables and imports are lost" in await session.run("1")
    assert await session.run("2") == "2"


async def test_a_closed_session_leaves_nothing(make_session, any_kind, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    me = psutil.Process()
    before = me.num_fds(), set(me.children())
    session = make_session(any_kind)
    await session.run(SLEEPERS + "import os, tempfile; os.chmod(tempfile.mkdtemp(), 0o500)")
    await until(lambda: len(sleepers(session)) == 2)
    assert list(temporary.iterdir())
    await session.context.resources.aclose()
    assert working_in(session.root) == []
    assert list(temporary.iterdir()) == []
    assert me.num_fds() <= before[0]
    assert set(me.children()) <= before[1]


async def test_nothing_outlives_a_killed_host(any_kind, tmp_path):
    command = [sys.executable, Path(__file__).with_name("host.py"), any_kind, tmp_path]
    with subprocess.Popen([*command, DEAF + SLEEPERS + SPIN]) as host:  # noqa: ASYNC220
        try:
            await until((tmp_path / "files" / "spinning").exists)
            assert len(working_in(tmp_path / "files")) >= 3
        finally:
            host.kill()
    await until(lambda: not working_in(tmp_path / "files"))


async def test_nothing_outlives_a_killed_supervisor(
    make_session, isolated_kind, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    session, before = make_session(isolated_kind), set(psutil.Process().children())
    await session.run(SLEEPERS)
    [supervisor] = set(psutil.Process().children()) - before
    supervisor.kill()
    await until(lambda: not working_in(session.root) and not supervisor.is_running())


async def test_memory_is_capped(make_session, any_kind):
    session = make_session(any_kind, {"sandbox.memory_mb": 150})
    assert "sandbox.memory_mb" in await session.error("x = 5; big = b'x' * 300_000_000")
    if sys.platform == "linux":
        assert await session.run("x") == "5"
    each = "import time; big = b'x' * 80_000_000; time.sleep(600)"
    together = f"[subprocess.Popen([sys.executable, '-c', {each!r}]) for _ in range(2)][0].wait()"
    assert "more than 150 MB" in await session.error(f"import subprocess, sys; {together}")
    assert working_in(session.root) == []


async def test_processes_and_file_size_are_capped(make_session, any_kind):
    session = make_session(any_kind, {"sandbox.processes": 3, "sandbox.file_mb": 1})
    assert "sandbox.file_mb" in await session.error("open('big', 'wb').write(bytes(2_000_000))")
    assert (session.root / "big").stat().st_size == 1 << 20
    many = "import subprocess; [subprocess.Popen(['sleep', '600']) for _ in range(6)][0].wait()"
    assert "more than 3 processes" in await session.error(many)
    assert working_in(session.root) == []


async def test_a_crash_is_reported_with_the_output_before_it(make_session, any_kind):
    session = make_session(any_kind)
    error = await session.error("print('before'); import ctypes; ctypes.string_at(0)")
    assert error.startswith("before\nThe interpreter ended: it got the signal SIGSEGV.")
    assert await session.run("1") == "1"


async def test_output_is_capped_with_a_notice(make_session):
    printed = await make_session("process", {"sandbox.output_kb": 2}).run("print(*range(100_000))")
    assert len(printed) < 2300
    assert printed.startswith("0 1 2 ")
    assert printed.endswith(" 99999")
    assert "bytes of output were dropped" in printed


@given(st.text("abc\n", max_size=300), st.integers(1, 50))
def test_output_is_the_same_however_it_arrives(text, step):
    output = Output(100)
    data = (text + output.mark).encode()
    for start in range(0, len(data), step):
        assert not output.complete.is_set()
        output.add(data[start : start + step])
    assert output.complete.is_set()
    kept = output.take()
    assert kept == text or (len(text) > 100 and "dropped" in kept)
    assert kept.startswith(text[:50])
    assert kept.endswith(text[-50:])

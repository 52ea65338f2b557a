"""`multiprocessing` in the model's code."""

import subprocess
import sys

import pytest

from gaia_agent.sandbox.child.linux import landlock

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
LIMIT = {"limits.tool_seconds": 30}
SQUARE = """
import multiprocessing as mp, os
from concurrent.futures import ProcessPoolExecutor
def square(n): return n * n
"""


@linux_only
@pytest.mark.parametrize("method", [None, "spawn", "forkserver"])
async def test_a_pool_runs_the_codes_own_function(make_session, any_kind, method):
    session = make_session(any_kind, LIMIT)
    code = f"""{SQUARE}
context = mp.get_context({method!r})
with ProcessPoolExecutor(2, context) as pool:
    print(list(pool.map(square, range(4))), pool.submit(os.getpid).result() != os.getpid())
pool = context.Pool(2)
print(pool.map(square, range(4)))
pool.close(); pool.join()"""
    assert await session.run(code) == "[0, 1, 4, 9] True\n[0, 1, 4, 9]"


@linux_only
async def test_a_script_may_choose_a_start_method_and_share_a_counter(make_session, any_kind):
    session = make_session(any_kind, LIMIT)
    (session.root / "count.py").write_text("""
import multiprocessing as mp
def add(total):
    for _ in range(20_000):
        with total.get_lock():
            total.value += 1
if __name__ == "__main__":
    mp.set_start_method("spawn")
    total = mp.Value("i", 0)
    workers = [mp.Process(target=add, args=[total]) for _ in range(3)]
    [each.start() for each in workers], [each.join() for each in workers]
    print(total.value)""")
    assert await session.run(file="count.py") == "60000"


@linux_only
async def test_what_landlock_cannot_do_comes_with_advice(make_session, isolated_kind):
    session = make_session(isolated_kind, LIMIT)
    ending = "with mp.Pool(2) as pool: print(pool.map(square, [3]))"
    manager = "with mp.Manager() as manager: print(list(manager.list([9])))"
    has_signals = landlock.version() >= landlock.GUARDS_SIGNALS
    for code, works in {ending: has_signals, manager: False}.items():
        if works or isolated_kind == "bubblewrap":
            assert await session.run(SQUARE + code) == "[9]"
        else:
            assert "use concurrent.futures.ProcessPool" in await session.error(SQUARE + code)


@pytest.mark.parametrize("start", ["mp.Pool(2)", "ProcessPoolExecutor(2).submit(square, 1)"])
def test_where_workers_are_spawned_code_fails_at_once_with_advice(start):
    code = f"""
import sys
from gaia_agent.sandbox.child.pools import prepare_pools
for name in [name for name in sys.modules if name.startswith("multiprocessing")]:
    del sys.modules[name]
real, sys.platform = sys.platform, "darwin"
prepare_pools("sandbox-exec")
sys.platform = real
{SQUARE}
mp.set_start_method("spawn")
{start}"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert "Use a plain loop or ThreadPoolExecutor." in done.stderr

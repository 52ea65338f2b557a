"""What a `python` call costs, beside smolagents' local executor, which runs inside the host."""

import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import Any

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.sandbox import isolation
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.python import python
from gaia_agent.tools.context import CodeTools, Services, ToolContext
from gaia_agent.tools.handles import Handles
from gaia_agent.tools.tool import from_function

LOOP = "total = 0\nfor n in range(100_000):\n    total += n * n\nprint(total)"
# The column, the code, what it must print, and how often it is timed.
CASES = [
    ("First call", "x = 41\nprint(x)", "41", 1),
    ("Warm call", "print(x + 1)", "42", 200),
    ("Code calling a tool", "print(echo('a'))", "a", 200),
    ("Loop of 100,000", LOOP, str(sum(n * n for n in range(100_000))), 3),
]


def echo(text: str) -> str:
    return text


async def timings(run: Callable[[str], Awaitable[str]]) -> list[float]:
    medians = []
    for _, code, expected, repeats in CASES:
        seconds = []
        for _ in range(repeats):
            began = time.perf_counter()
            printed = await run(code)
            seconds.append(time.perf_counter() - began)
            assert printed.strip() == expected, printed
        medians.append(statistics.median(seconds))
    return medians


async def ours(choice: dict[str, Any]) -> list[float]:
    async def call(name: str, arguments: dict[str, Any]) -> str:
        return echo(**arguments)

    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        context = ToolContext(
            Services(Settings.load({"sandbox": choice}, environ={})),
            workspace,
            Meter(),
            Handles(workspace.private),
            code_tools=CodeTools([from_function(echo).function], call),
        )

        async def run(code: str) -> str:
            return (await python.run(context, {"code": code})).text

        async with aclosing(context.resources):
            return await timings(run)


async def smolagents() -> list[float]:
    from smolagents.local_python_executor import LocalPythonExecutor

    executor = LocalPythonExecutor([])
    executor.send_tools({"echo": echo})

    async def run(code: str) -> str:
        return str(executor(code).logs)

    return await timings(run)


async def main() -> None:
    kinds = [kind for kind in ("bubblewrap", "landlock", "sandbox-exec") if isolation([kind])]
    rows = {f"gaia-agent, {kind}": await ours({"kinds": [kind]}) for kind in kinds}
    rows["gaia-agent, process mode"] = await ours({"mode": "process"})
    try:
        rows["smolagents, local executor"] = await smolagents()
    except ImportError:
        print("For the peer's row: uv sync --group bench", file=sys.stderr)
    print(f"| Median, ms | {' | '.join(case[0] for case in CASES)} |")
    print("|---|" + "---:|" * len(CASES))
    for name, medians in rows.items():
        print(f"| {name} | {' | '.join(f'{seconds * 1000:,.2f}' for seconds in medians)} |")


if __name__ == "__main__":
    asyncio.run(main())

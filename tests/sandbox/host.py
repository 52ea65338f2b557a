"""A host in a process of its own: `python host.py KIND FOLDER CODE`."""

import asyncio
import sys
from contextlib import aclosing
from pathlib import Path

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.sandbox import Interpreter
from gaia_agent.settings import Settings


async def main(kind, folder, code):
    choice = {"mode": kind} if kind == "process" else {"kinds": [kind]}
    settings = Settings.load({"sandbox": choice}, environ={"GAIA_HOME": f"{folder}/home"})
    async with aclosing(Interpreter(settings, Workspace(Path(folder)))) as interpreter:
        outcome = await interpreter.run(code, Meter())
    print(outcome.output + outcome.error, end="")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

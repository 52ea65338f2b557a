"""The sandbox's row of `gaia doctor`."""

import asyncio
import tempfile
from contextlib import aclosing
from pathlib import Path

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.doctor.check import Check
from gaia_agent.errors import ToolError
from gaia_agent.sandbox import kinds
from gaia_agent.sandbox.interpreter import Interpreter
from gaia_agent.settings import Settings

_TRIAL = """import numpy
try:
    open({outside!r}).close()
    print("open")
except OSError:
    print("closed")"""


async def check(settings: Settings) -> list[Check]:
    """Runs real code, which loads a compiled package and tries a file outside its workspace."""
    if not (kind := await asyncio.to_thread(kinds.available, settings.sandbox)):
        return [Check("sandbox", False, "no isolation here, so `python` is off", kinds.FIX)]
    try:
        printed = await _run_trial(settings)
    except ToolError as error:
        return [Check("sandbox", False, str(error), kinds.FIX)]
    if kind == "process":
        return [Check("sandbox", True, "process mode: code can reach your files and the network")]
    if printed != "closed":
        return [Check("sandbox", False, f"{kind} let code read an outside file", kinds.FIX)]
    return [Check("sandbox", True, kind)]


async def _run_trial(settings: Settings) -> str:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        (outside := workspace.private / "outside").touch()
        async with aclosing(Interpreter(settings, workspace)) as interpreter:
            outcome = await interpreter.run(_TRIAL.format(outside=str(outside)), Meter())
    if outcome.error:
        raise ToolError(outcome.error.splitlines()[-1])
    return outcome.output.strip()

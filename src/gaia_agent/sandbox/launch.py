"""The command and the environment that start an interpreter."""

import os
import secrets
import site
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from gaia_agent.common.workspace import Workspace
from gaia_agent.sandbox import bubblewrap, seatbelt
from gaia_agent.sandbox.child.protocol import SandboxSpec
from gaia_agent.sandbox.visible import CHILD, package_folders, readable
from gaia_agent.settings import Settings

# Loads `child` under a name of its own, so that the rest of this package need not be visible.
_BOOT = """import sys
package = sys.modules["_sandbox"] = type(sys)("_sandbox")
package.__path__ = [sys.argv[1]]
from _sandbox.{} import main
main()"""
_TRIAL = "import mimetypes, numpy; mimetypes.init(); open('trial', 'w').close()"
_PYTHON = [sys.executable, "-s", "-P", "-B", "-u", "-X", "utf8"]
# Python does not start without these on some systems. No other variable is passed on.
_INHERITED = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "LD_LIBRARY_PATH", "PYTHONHOME")
_THREAD_COUNTS = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "POLARS_MAX_THREADS",
]


@dataclass(frozen=True)
class Launch:
    command: list[str]
    environment: dict[str, str]
    spec: SandboxSpec


def prepare(kind: str, settings: Settings, workspace: Workspace) -> Launch:
    limits = settings.sandbox
    scratch = Path(tempfile.gettempdir()).resolve() / f"gaia-code-{secrets.token_hex(8)}"
    visible = readable(hidden=[settings.home, workspace.private.parent, Path.cwd()])
    spec = SandboxSpec(
        kind=kind,
        kernel=[*_PYTHON, "-c", _BOOT.format("kernel"), str(CHILD)],
        workspace=str(workspace.root),
        scratch=str(scratch),
        readable=[str(path) for path in visible],
        packages=[str(path) for path in package_folders()],
        memory_bytes=limits.memory_mb << 20,
        file_bytes=limits.file_mb << 20,
        processes=limits.processes,
    )
    if wrapper := {"bubblewrap": bubblewrap, "sandbox-exec": seatbelt}.get(kind):
        spec["kernel"][:0] = wrapper.command(workspace.root, scratch, visible)
    temporary = "/tmp" if kind == "bubblewrap" else str(scratch)
    command = [*_PYTHON, "-c", _BOOT.format("supervisor"), str(CHILD)]
    return Launch(command, _environment(temporary, limits.threads), spec)


def seatbelt_trial(folder: Path) -> tuple[list[str], dict[str, str]]:
    """The command and environment of a short script under the real profile, to run in `folder`."""
    wrapper = seatbelt.command(folder, folder, readable())
    return [*wrapper, *_PYTHON, "-c", _TRIAL], _environment(str(folder), threads=1)


def _environment(temporary: str, threads: int) -> dict[str, str]:
    own = site.getsitepackages()
    others = [str(path) for path in package_folders() if str(path) not in own]
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), temporary),
        **dict.fromkeys(_THREAD_COUNTS, str(min(threads, os.cpu_count() or 1))),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join(others),
        "LANG": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
        "USER": "sandbox",
        "NO_COLOR": "1",
        "PYTHONDONTWRITEBYTECODE": "1",  # a script that code starts must leave no __pycache__
        "MPLBACKEND": "Agg",
        # Arrow's own allocator reserves a gigabyte at once, which would count as used.
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }

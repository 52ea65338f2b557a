"""What the kernel does to itself before it runs any code. None of it can be undone."""

import sys
from contextlib import suppress
from pathlib import Path

from .plan import Plan

_THREADS_A_PROCESS = 16


def confine(plan: Plan) -> None:
    if sys.platform != "win32":
        _limit("RLIMIT_FSIZE", plan["file_bytes"])
        _limit("RLIMIT_CORE", 0)
    if sys.platform == "linux":
        # Not the address space, of which numeric libraries reserve far more than they use.
        _limit("RLIMIT_DATA", plan["memory_bytes"])
        _limit_tasks(plan["processes"] * _THREADS_A_PROCESS)
        _isolate(plan)


def _isolate(plan: Plan) -> None:
    from . import landlock, seccomp

    if plan["kind"] == "landlock":
        seccomp.drop_privileges()
        landlock.restrict(plan["readable"], [plan["workspace"], plan["scratch"]])
        seccomp.install(seccomp.beside_landlock(landlock.version()))
    elif plan["kind"] == "bubblewrap" and seccomp.works():
        seccomp.drop_privileges()
        seccomp.install(seccomp.inside_namespaces())


def _limit_tasks(more: int) -> None:
    """Holds a fork bomb until the keeper's next look. It counts the user's other threads too."""
    with suppress(OSError):
        running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        if running:  # some container runtimes report none
            _limit("RLIMIT_NPROC", running + more)


def _limit(name: str, value: int) -> None:
    import resource

    _, ceiling = resource.getrlimit(getattr(resource, name))
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(getattr(resource, name), (value, value))

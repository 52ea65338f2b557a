"""The limits and isolation that the kernel sets on itself, for good, before it runs any code."""

import sys
from contextlib import suppress
from pathlib import Path

from .protocol import SandboxSpec

_THREADS_A_PROCESS = 16


def confine(spec: SandboxSpec) -> None:
    if sys.platform != "win32":
        _limit("RLIMIT_FSIZE", spec["file_bytes"])
        _limit("RLIMIT_CORE", 0)
    if sys.platform == "linux":
        # Not the address space, of which numeric libraries reserve far more than they use.
        _limit("RLIMIT_DATA", spec["memory_bytes"])
        _limit_tasks(spec["processes"] * _THREADS_A_PROCESS)
        _isolate(spec)


def _isolate(spec: SandboxSpec) -> None:
    from .linux import landlock, seccomp

    if spec["kind"] == "landlock":
        seccomp.drop_privileges()
        landlock.restrict(spec["readable"], [spec["workspace"], spec["scratch"]])
        seccomp.install(seccomp.beside_landlock(landlock.version()))
    elif spec["kind"] == "bubblewrap" and seccomp.works():
        seccomp.drop_privileges()
        seccomp.install(seccomp.inside_namespaces())


def _limit_tasks(more: int) -> None:
    """Caps a fork bomb until the supervisor's next check. The user's other threads count too."""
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

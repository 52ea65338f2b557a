"""Makes `multiprocessing` work on Linux, and fail at once elsewhere.

A spawned worker must import the code's functions from a file, but the code has no file, so a pool
would restart its workers forever. A forked worker inherits them, but forking is safe only on Linux.
"""

import sys
from typing import Any

from .after_import import adjust_after_import

_SEMAPHORE_BYTES = 64  # room for any system's sem_t


def prepare_pools(kind: str) -> None:
    adjust = _always_fork if sys.platform == "linux" else refuse_spawning
    adjust_after_import({"multiprocessing.context": adjust})
    if kind == "landlock":
        # /dev/shm is closed, since the user's other programs keep their memory there.
        adjust_after_import(
            {
                "multiprocessing.synchronize": _use_unnamed_semaphores,
                "multiprocessing.heap": lambda heap: heap.Arena._dir_candidates.clear(),
            }
        )


def refuse_spawning(context: Any) -> None:
    def refuse(process: object) -> None:
        raise RuntimeError(
            "multiprocessing cannot start workers here. Use a plain loop or ThreadPoolExecutor."
        )

    context.SpawnProcess._Popen = staticmethod(refuse)
    if hasattr(context, "ForkServerProcess"):
        context.ForkServerProcess._Popen = staticmethod(refuse)


def _always_fork(context: Any) -> None:
    """Unlike `set_start_method`, this leaves a script free to call that itself."""
    methods = context._concrete_contexts
    methods.update(dict.fromkeys(methods, methods["fork"]))
    context._default_context._default_context = methods["fork"]


def _use_unnamed_semaphores(synchronize: Any) -> None:
    """Puts semaphores in memory shared with forked workers, so that they need no /dev/shm."""
    import ctypes
    import mmap

    from .linux.libc import call

    class UnnamedSemaphore(synchronize._multiprocessing.SemLock):  # type: ignore[misc]
        def __new__(cls, kind: int, value: int, most: int, *_: object) -> Any:
            memory = mmap.mmap(-1, _SEMAPHORE_BYTES)
            address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
            call("sem_init", address, 1, value)
            semaphore = cls._rebuild(address, kind, most, None)
            semaphore.memory = memory  # which must last as long
            return semaphore

    synchronize._multiprocessing.SemLock = UnnamedSemaphore

"""Has the system end a worker when its parent dies, however it dies.

A thread in the worker cannot do this, since C code that is stuck may hold the GIL. Linux's
PR_SET_PDEATHSIG would end the worker with the thread that started it.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
from contextlib import ExitStack
from typing import Any

_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, 0x2000


def start_tied(command: list[str], held: ExitStack, **options: Any) -> "subprocess.Popen[bytes]":
    """Starts a process that calls `die_with_parent`. It lives only while `held` is open."""
    if sys.platform == "win32":
        process = subprocess.Popen(command, **options)
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        held.callback(kernel.CloseHandle, job)
        limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        limits[4] = _KILL_ON_JOB_CLOSE  # its LimitFlags
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(vars(process)["_handle"]))
        return process
    theirs, ours = os.pipe()
    held.callback(os.close, ours)
    try:
        return subprocess.Popen([*command, str(theirs)], pass_fds=[theirs], **options)
    finally:
        os.close(theirs)


def die_with_parent() -> None:
    """Nothing is written to the pipe, so its only SIGIO comes when the parent's end closes."""
    if sys.platform != "win32":
        import fcntl

        pipe = int(sys.argv[-1])
        libc = ctypes.CDLL(None)
        libc.signal(signal.SIGIO, libc._exit)  # a handler in Python would need the GIL
        fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
        closed = select.poll()
        closed.register(pipe, select.POLLIN)
        if closed.poll(0):  # it died before now
            os._exit(0)

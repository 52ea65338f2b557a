"""Linux system calls that Python has no function for."""

import ctypes
import os


def call(function: str, *arguments: int | bytes | None) -> int:
    """Calls a function of the C library, passing bytes by their address."""
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return result

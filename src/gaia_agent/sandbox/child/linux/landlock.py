"""Landlock: a process gives up every path but those listed. See landlock(7)."""

import os
import stat
import struct

from .libc import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_CHAR, _MAKE_BLOCK, _TRUNCATE, _IOCTL_DEV = 1 << 6, 1 << 11, 1 << 14, 1 << 15
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_ON_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV
_RIGHTS_IN_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # and 16 from then on
_SCOPES = 0b11  # abstract sockets and signals

GUARDS_TRUNCATION, GUARDS_SIGNALS = 3, 6  # since these versions

_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_PROC_FILES = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat")


def version() -> int:
    """0 where the kernel has no Landlock."""
    try:
        return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def restrict(readable: list[str], writable: list[str]) -> None:
    everything = (1 << _RIGHTS_IN_VERSION.get(version(), 16)) - 1
    handled = struct.pack("QQQ", everything, 0, _SCOPES if version() >= GUARDS_SIGNALS else 0)
    ruleset = call("syscall", _CREATE_RULESET, handled, len(handled), 0)
    for path in (*readable, *_PROC_FILES):
        _allow(ruleset, path, _READ)
    for path in _DEVICES:
        _allow(ruleset, path, _READ_FILE | _WRITE_FILE)
    for path in writable:
        _allow(ruleset, path, everything & ~(_MAKE_CHAR | _MAKE_BLOCK))
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        place = os.open(path, os.O_PATH)
    except OSError:
        return
    if not stat.S_ISDIR(os.fstat(place).st_mode):
        rights &= _ON_FILES
    call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
    os.close(place)

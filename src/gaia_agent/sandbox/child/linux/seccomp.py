"""A filter on system calls, for what paths and namespaces do not guard. See seccomp(2)."""

import ctypes
import errno
import os
import struct
import sys

from .landlock import GUARDS_SIGNALS, GUARDS_TRUNCATION
from .libc import call
from .syscalls import ARCHITECTURES, FIRST_UNKNOWN, NUMBERS

_PR_GET_SECCOMP, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _FILTER_MODE = 21, 22, 38, 2
_CAPABILITIES_V3 = 0x20080522
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _KILL = 0x7FFF0000, 0x80000000
_IGNORE = 0x00050000  # the call does nothing and reports success
_REFUSE, _ABSENT = _IGNORE | errno.EPERM, _IGNORE | errno.ENOSYS
_AF_UNIX, _SOCK_STREAM, _SOCK_TYPE, _CLONE_NEWUSER = 1, 1, 0xF, 0x10000000
_F_SETOWN, _F_SETOWN_EX, _FIOSETOWN, _SIOCSPGRP = 8, 15, 0x8901, 0x8902

Instruction = tuple[int, int, int, int]  # operation, skip if true, skip if false, operand
Rules = dict[str, list[Instruction]]


def works() -> bool:
    try:
        call("prctl", _PR_GET_SECCOMP, 0, 0, 0, 0)
    except OSError:
        return False
    return os.uname().machine in ARCHITECTURES and sys.maxsize > 2**32


def drop_privileges() -> None:
    """Drops all capabilities, and any way to get them back."""
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("capset", struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24))


def inside_namespaces() -> Rules:
    return {
        **_always(_REFUSE, "ptrace process_vm_readv process_vm_writev pidfd_getfd"),
        **_always(_REFUSE, "add_key request_key keyctl syslog"),
        **_always(_REFUSE, "unshare setns bpf perf_event_open userfaultfd"),
        # Memory that the supervisor would not see.
        **_always(_ABSENT, "memfd_create shmget"),
        # These hide their arguments from a filter. Programs fall back on the older calls.
        **_always(_ABSENT, "io_uring_setup clone3 openat2"),
        "clone": _only(0, [0], mask=_CLONE_NEWUSER),
        "socket": _only(0, [_AF_UNIX]),
    }


def beside_landlock(version: int) -> Rules:
    rules = {
        **inside_namespaces(),
        **_always(_REFUSE, "socket connect bind inotify_add_watch fanotify_init"),
        **_always(_REFUSE, "shmat shmctl semget semop semtimedop semctl"),
        **_always(_REFUSE, "msgget msgsnd msgrcv msgctl mq_open mq_unlink"),
        # Landlock does not guard a file's attributes. Refusing would break `shutil.copy`.
        **_always(_IGNORE, "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat"),
        **_always(_IGNORE, "utime utimes futimesat utimensat setxattr lsetxattr fsetxattr"),
        **_always(_IGNORE, "removexattr lremovexattr fremovexattr"),
        # All stay in one process group, to be killed at once.
        **_always(_IGNORE, "setsid setpgid"),
        # These would reach the user's other processes.
        **_always(_IGNORE, "setpriority ioprio_set sched_setaffinity"),
        **_always(_IGNORE, "sched_setscheduler sched_setparam sched_setattr"),
        "prlimit64": _only(0, [0]),
        # A datagram socket could write to any named one.
        "socketpair": _only(1, [_SOCK_STREAM], mask=_SOCK_TYPE),
    }
    if version < GUARDS_TRUNCATION:
        emptying = [os.O_TRUNC, os.O_TRUNC | os.O_ACCMODE]  # without opening for writing
        rules |= _always(_REFUSE, "truncate")
        rules["open"] = _never(1, emptying, mask=os.O_TRUNC | os.O_ACCMODE)
        rules["openat"] = _never(2, emptying, mask=os.O_TRUNC | os.O_ACCMODE)
    if version < GUARDS_SIGNALS:
        rules |= _always(_REFUSE, "tkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal")
        rules["kill"] = rules["tgkill"] = _only(0, [0, os.getpid()])
        rules["fcntl"] = _never(1, [_F_SETOWN, _F_SETOWN_EX])
        rules["ioctl"] = _never(1, [_FIOSETOWN, _SIOCSPGRP])
    return rules


def install(rules: Rules) -> None:
    machine = os.uname().machine
    program = [
        (_LOAD, 0, 0, _ARCHITECTURE_AT),
        (_IF_EQUAL, 1, 0, ARCHITECTURES[machine]),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER_AT),
        (_IF_AT_LEAST, 0, 1, FIRST_UNKNOWN),
        (_RETURN, 0, 0, _ABSENT),
    ]
    for name, rule in rules.items():
        if (number := NUMBERS[name][list(ARCHITECTURES).index(machine)]) is not None:
            program += [(_IF_EQUAL, 0, len(rule), number), *rule]
    program.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    call("prctl", _PR_SET_SECCOMP, _FILTER_MODE, header, 0, 0)


def _always(verdict: int, names: str) -> Rules:
    return {name: [(_RETURN, 0, 0, verdict)] for name in names.split()}


def _only(argument: int, values: list[int], mask: int = 0xFFFFFFFF) -> list[Instruction]:
    return [*_match(argument, values, mask), (_RETURN, 0, 0, _REFUSE), (_RETURN, 0, 0, _ALLOW)]


def _never(argument: int, values: list[int], mask: int = 0xFFFFFFFF) -> list[Instruction]:
    return [*_match(argument, values, mask), (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _REFUSE)]


def _match(argument: int, values: list[int], mask: int) -> list[Instruction]:
    """Skips the instruction after these if the masked argument has one of the values."""
    tests = [(_IF_EQUAL, len(values) - index, 0, value) for index, value in enumerate(values)]
    return [(_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument), (_AND, 0, 0, mask), *tests]

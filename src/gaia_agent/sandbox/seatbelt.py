"""Isolation on macOS, by `sandbox-exec`: whatever the profile does not allow is denied."""

from pathlib import Path

PROGRAM = "/usr/bin/sandbox-exec"
# Of the sysctls, not kern.procargs2, which gives another process's environment.
# The one Mach service answers look-ups of users and groups, as by `pwd` and `tarfile`.
_PROFILE = """(version 1)
(deny default)
(allow process-fork process-exec ipc-posix-sem file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name-prefix "vm.")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.ngroups"
    "kern.secure_kernel" "kern.sysv.semmns" "kern.usrstack64" "kern.version"
    "sysctl.proc_cputype" "sysctl.proc_translated"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"""


def command(workspace: Path, scratch: Path, visible: list[Path]) -> list[str]:
    grants = [("file-read* file-map-executable", path) for path in visible]
    grants += [("file-read* file-write*", path) for path in (workspace, scratch)]
    words, profile = [PROGRAM], _PROFILE
    for number, (rights, path) in enumerate(grants):
        # As parameters, so that no character of a path is read as part of the profile.
        words += ["-D", f"PATH{number}={path.resolve()}"]
        profile += f'(allow {rights} (subpath (param "PATH{number}")))\n'
    return [*words, "-p", profile]

"""What code may read outside its workspace: programs and libraries, and nothing of the user's."""

import mimetypes
import os
import sys
import sysconfig
from collections.abc import Collection, Iterator
from pathlib import Path

CHILD = Path(__file__).with_name("child")
_TABULAR = CHILD.parents[1] / "tabular"

# Not the whole of /usr, /etc or /opt: people keep projects and secrets there.
_SYSTEM = """
    /bin /lib /lib32 /lib64 /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/local/lib
    /usr/local/lib64 /usr/share/dict /usr/share/fontconfig /usr/share/fonts /usr/share/locale
    /usr/share/matplotlib /usr/share/zoneinfo /etc/alternatives /etc/fonts /etc/ld.so.cache
    /etc/localtime /sys/devices/system/cpu /nix/store
    /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Fonts
    /private/var/db/dyld /private/var/db/timezone /opt/homebrew/Cellar /opt/homebrew/lib
    /opt/homebrew/opt /opt/local/lib /usr/local/Cellar /usr/local/opt
    /home/linuxbrew/.linuxbrew/Cellar /home/linuxbrew/.linuxbrew/lib /home/linuxbrew/.linuxbrew/opt
"""


def package_folders() -> list[Path]:
    """Where packages are installed. A checkout or the current folder on the path is not one."""
    return [path for path in map(Path, sys.path) if path.name in ("site-packages", "dist-packages")]


def readable(hidden: Collection[Path] = ()) -> list[Path]:
    """The paths that code may read, with links unresolved. None contains a `hidden` path."""
    own = [CHILD, _TABULAR]
    # `mimetypes` fails on a list that it can see but not open, and openpyxl's import with it.
    system = [*_SYSTEM.split(), *mimetypes.knownfiles]
    wanted = dict.fromkeys([*map(Path, system), *_python(), *package_folders(), *own])
    secrets = [path.resolve() for path in hidden]
    return [part for path in wanted if os.path.exists(path) for part in _without(path, secrets)]  # noqa: PTH110 (Path.exists raises where access is denied)


def _python() -> Iterator[Path]:
    # Only parts of a prefix, because a project's own folder can be one (`python -m venv .`).
    program = Path(sys.executable)
    yield from (program, program.with_name("python"), program.with_name("python3"))
    yield Path(sys.prefix, "pyvenv.cfg")
    yield Path(sysconfig.get_path("stdlib"))
    for part in ("lib", "lib64", "share/zoneinfo", "Python", "Resources"):
        yield Path(sys.base_prefix, part)


def _without(path: Path, secrets: list[Path]) -> Iterator[Path]:
    real = path.resolve()
    if not any(real in secret.parents for secret in secrets):
        yield path
        return
    for entry in path.iterdir():
        if entry.resolve() not in secrets and not entry.is_symlink():
            yield from _without(entry, secrets)

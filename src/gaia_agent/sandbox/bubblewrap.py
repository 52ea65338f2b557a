"""Isolation by Linux namespaces: code sees a file system, network and process list of its own."""

import shutil
from collections.abc import Iterator
from pathlib import Path

_ISOLATION_FLAGS = (
    "--unshare-all --die-with-parent --new-session --cap-drop ALL --proc /proc --dev /dev"
)


def trial() -> list[str]:
    """A command that succeeds if bubblewrap works. Containers often forbid its namespaces."""
    program = shutil.which("bwrap") or "bwrap"
    return [program, "--ro-bind", "/", "/", *_ISOLATION_FLAGS.split(), "/bin/sh", "-c", ":"]


def command(workspace: Path, scratch: Path, visible: list[Path]) -> list[str]:
    words: list[str | Path] = [shutil.which("bwrap") or "bwrap", *_ISOLATION_FLAGS.split()]
    # On disk, as a tmpfs would be memory that no limit counts.
    words += ["--bind", scratch, "/tmp", "--bind", scratch, "/dev/shm"]
    real = {path.resolve() for path in visible}
    for path in sorted(real):
        if real.isdisjoint(path.parents):
            words += ["--ro-bind", path, path]
    for link in sorted({link for path in visible for link in _links_to(path)}):
        if real.isdisjoint(link.parents):
            words += ["--symlink", link.resolve(), link]
    words += ["--bind", workspace, workspace, "--chdir", workspace]
    for mount in ("/proc", "/dev", "/"):
        words += ["--remount-ro", mount]
    return [*map(str, words), "--"]


def _links_to(path: Path) -> Iterator[Path]:
    """Every link that is followed on the way to a path."""
    for step in (path, *path.parents):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link
            yield from _links_to(link.parent / link.readlink())

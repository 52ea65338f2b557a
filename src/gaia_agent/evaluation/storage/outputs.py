"""Writes reports and exports, and never over a file that something else made or edited."""

import os
from pathlib import Path

from gaia_agent.common.workspace import digest_of, name_choices
from gaia_agent.errors import UsageError
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.state_files import read_state, write_state

# How many bytes to compare: enough to get past a fixed heading to the run's name or first task.
_OPENING_BYTES = 300


def write_output(path: Path, data: bytes, home: Path) -> None:
    """Writes the file, and notes its hash under `home` so that the next call can replace it."""
    target = Path(os.path.realpath(path))  # a link stays a link
    record = home / "outputs" / f"{digest_of(os.fsencode(target))}.json"
    try:
        if path.is_dir():
            raise UsageError(f"Cannot write {path}: it is a folder. Give --out a file's name.")
        noted = read_state(record).get("sha256")
        if path.exists() and not _is_replaceable(target, data, noted):
            raise UsageError(
                f"{path} was not written by gaia, or has been edited since. Give another --out, "
                "or remove the file."
            )
        if path.exists() and not noted and not data.startswith(target.read_bytes()):
            # Without a hash, an edit further down cannot be told from an older output.
            names = (target.with_name(name) for name in name_choices(f"{target.name}.bak"))
            target.rename(next(name for name in names if not os.path.lexists(name)))
        write_atomically(target, data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Give another --out.") from None
    write_state(record, sha256=digest_of(data))


def _is_replaceable(path: Path, data: bytes, noted: str | None) -> bool:
    if not path.is_file():
        return False
    if not path.stat().st_size:
        return True
    if noted:
        return digest_of(path) in (noted, digest_of(data))
    with path.open("rb") as file:
        # With no saved hash (an older version, another machine), compare how the files start.
        return data.startswith(file.read(_OPENING_BYTES))

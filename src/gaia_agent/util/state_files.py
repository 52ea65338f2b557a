"""Small JSON files for what is worth remembering between commands, but may be lost."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaia_agent.util.atomic import write_atomically

_FORMAT_VERSION = 1


def read_state(path: Path) -> dict[str, Any]:
    """Empty if the file is missing, damaged or of another format."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (saved := json.loads(path.read_bytes()))["format_version"] == _FORMAT_VERSION:
            return dict(saved)
    return {}


def write_state(path: Path, **fields: object) -> None:
    """A failed write is ignored."""
    text = json.dumps({"format_version": _FORMAT_VERSION, **fields})
    with suppress(OSError):
        write_atomically(path, text.encode(), durable=False, mode=0o600)

"""Keeps one copy of each attachment in a run, however many tasks have it."""

import filecmp
import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gaia_agent.common.trace import Trace
from gaia_agent.events import ToolFinished
from gaia_agent.util.atomic import replacing


def link_to_twin(attachment: Path, seen: dict[bytes, Path]) -> None:
    """Makes it a hard link to an earlier attachment with the same content, where links work."""
    with suppress(OSError):
        with attachment.open("rb") as file:
            twin = seen.setdefault(hashlib.file_digest(file, "sha256").digest(), attachment)
        if twin != attachment:
            with replacing(attachment) as draft:
                draft.hardlink_to(twin)


def drop_working_copies(work: Path, attachments: Sequence[Path], trace: Trace) -> None:
    """Deletes a task's unchanged copies of its attachments, except the pictures of its trace."""
    originals = {attachment.name: attachment for attachment in attachments}
    results = (event for event in trace.read() if isinstance(event, ToolFinished))
    pictures = {Path(picture) for result in results for picture in result.pictures}
    for folder, _, names in os.walk(work.resolve()):
        for name in originals.keys() & names:
            copy = Path(folder, name)
            with suppress(OSError):
                is_spare = copy not in pictures and not copy.is_symlink()
                if is_spare and filecmp.cmp(copy, originals[name], shallow=False):
                    copy.unlink()

"""Turns the files that were sent with a question into its attachments."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gaia_agent.agent.attachments import Attachment
from gaia_agent.common.private_files import is_private
from gaia_agent.errors import UsageError


class Uploads(NamedTuple):
    attachments: list[Attachment]
    left_out: list[str]  # a folder's hidden files and files of secrets


def save_uploads(files: Iterable[tuple[str, BinaryIO]], folder: Path) -> Uploads:
    """A name such as `reports/2024/a.pdf` is that of a file in the attached folder `reports`."""
    uploads = Uploads([], [])
    for number, (given, content) in enumerate(files):
        parts = [part for part in re.split(r"[/\\]", given) if part.strip(". ")] or ["file"]
        name = "/".join(parts).encode(errors="replace").decode()
        if any(map(is_private, parts[1:])):
            uploads.left_out.append(name)
            continue
        path = folder / str(number)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as target:
                shutil.copyfileobj(content, target)
        except OSError as error:
            raise UsageError(f"{name} could not be saved: {error.strerror}.") from None
        root = f"upload:{name.partition('/')[0]}" if len(parts) > 1 else ""
        uploads.attachments.append(Attachment(path, name, source=f"upload:{name}", folder=root))
    if uploads.left_out and not uploads.attachments:
        raise UsageError("That folder has only hidden files or secrets. Attach a file by itself.")
    return uploads

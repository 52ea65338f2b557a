"""Whole tool results, kept on disk so that `read` can reopen them after paging or folding."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from gaia_agent.common.excerpt import Excerpt
from gaia_agent.util.state_files import read_state, write_state

PREVIEWS = "previews"  # the name under which the excerpts of the attachments' previews are kept
_HANDLE = re.compile(r"result-[\w.-]+")


def handle_of(key: str) -> str:
    """`main/3/0` gives `result-3.0`. The attempt's name is left out: it has its own folder."""
    return "result-" + ".".join(re.split(r"[./]", key)[1:])


def is_handle(name: str) -> bool:
    return bool(re.match(r"result-\d+\.", name))


class Handles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, handle: str, text: str) -> None:
        (self._folder / f"{handle}.txt").write_bytes(text.encode(errors="replace"))

    def get(self, handle: str) -> str | None:
        """The result's text, or None if this is no handle."""
        path = self._folder / f"{handle}.txt"
        if not _HANDLE.fullmatch(handle) or len(handle) > 200 or not path.is_file():
            return None
        return path.read_bytes().decode()

    def put_excerpts(self, handle: str, excerpts: Iterable[Excerpt]) -> None:
        write_state(self._excerpts_file(handle), excerpts=[asdict(each) for each in excerpts])

    def get_excerpts(self, handle: str) -> list[Excerpt] | None:
        """None for a result that was kept without any."""
        saved = read_state(self._excerpts_file(handle)).get("excerpts")
        return None if saved is None else [Excerpt(**fields) for fields in saved]

    def _excerpts_file(self, handle: str) -> Path:
        return self._folder / f"{handle}.excerpts.json"

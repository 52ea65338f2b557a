"""Moves what a reader unpacked into the workspace."""

import re
from dataclasses import replace
from pathlib import Path

from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import Parsed
from gaia_agent.util.json_lines import JsonLines

_RECORD = "unpacked.jsonl"


def save_files(parsed: Parsed, workspace: Workspace, container: str) -> Parsed:
    """The same result, under the names that its files got."""
    names = {name: _save(name, path, workspace) for name, path in parsed.files.items()}
    record = {"format_version": 1, "container": container, "files": list(names.values())}
    JsonLines(workspace.private / _RECORD).append(record)
    files = {names[name]: path for name, path in parsed.files.items()}
    moved = sorted((name for name in names if names[name] != name), key=len, reverse=True)
    if not moved:
        return parsed
    pattern = re.compile(f"(?:{'|'.join(map(re.escape, moved))})(?=[\\]:]| \\(|$)", re.M)

    def rename_in(text: str) -> str:
        return pattern.sub(lambda found: names[found[0]], text)

    return replace(
        parsed,
        parts=[replace(part, text=rename_in(part.text)) for part in parsed.parts],
        overview=rename_in(parsed.overview),
        members=[names[name] for name in parsed.members],
        files=files,
    )


def containers(workspace: Workspace) -> dict[str, str]:
    """For each file that a reader unpacked, the file that it came out of."""
    records = JsonLines(workspace.private / _RECORD).read(dict)[0]
    return {name: record["container"] for record in records for name in record["files"]}


def _save(name: str, path: Path, workspace: Workspace) -> str:
    if _is_there(name, path, workspace):  # from an earlier call, or before a resume
        return name
    try:
        return workspace.save(name, path)
    except ToolError:  # a file or a link stands where its folder should
        return workspace.save(name.replace("/", "_"), path)


def _is_there(name: str, path: Path, workspace: Workspace) -> bool:
    try:
        if not (workspace.root / name).exists():
            return False
        with workspace.open(name) as there, path.open("rb") as new:
            while (block := there.read(2**20)) == new.read(2**20):
                if not block:
                    return True
        return False
    except (ToolError, OSError):
        return False

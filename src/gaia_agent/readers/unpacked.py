"""Moves what a reader unpacked into the workspace."""

import re
from dataclasses import replace
from pathlib import Path

from gaia_agent.common.private_files import describe_withheld
from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import Parsed
from gaia_agent.util.json_lines import JsonLines
from gaia_agent.util.listing import listing

_RECORD = "unpacked.jsonl"


def save_files(parsed: Parsed, workspace: Workspace, container: str) -> Parsed:
    """The same result, under the names that its files got."""
    names = {
        name: _save(name, path, workspace, is_withheld=name in parsed.withheld)
        for name, path in parsed.files.items()
    }
    causes = {names[name]: cause for name, cause in parsed.withheld.items()}
    parsed = replace(parsed, notes=[*parsed.notes, *_describe_withheld(causes)])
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


def _describe_withheld(causes: dict[str, str]) -> list[str]:
    if not causes:
        return []
    first, *others = causes
    notes = [describe_withheld(first, causes[first])]
    if others:
        notes.append(f"Also withheld from code: {listing(others)}.")
    return notes


def _save(name: str, path: Path, workspace: Workspace, *, is_withheld: bool) -> str:
    save = workspace.save_withheld if is_withheld else workspace.save
    if _is_there(name, path, workspace):  # from an earlier call, or before a resume
        return name
    try:
        return save(name, path)
    except ToolError:  # a file or a link stands where its folder should
        return save(name.replace("/", "_"), path)


def _is_there(name: str, path: Path, workspace: Workspace) -> bool:
    try:
        if not (workspace.root / name).exists():
            return False
        with workspace.open_original(name) as there, path.open("rb") as new:
            while (block := there.read(2**20)) == new.read(2**20):
                if not block:
                    return True
        return False
    except (ToolError, OSError):
        return False

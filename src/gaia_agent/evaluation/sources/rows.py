"""Turns one record of a task file into a task, its answers, its files and its other cells."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.sources.cells import decrypt, inline_file, parse_structure, text_of
from gaia_agent.evaluation.sources.columns import heading_key
from gaia_agent.evaluation.tasks import Expected, Task, parse_level

_HIDDEN = ("", "?")
_ATTACHMENT_HEADING = re.compile("file|attach|image|img|picture|photo|audio|video|pdf|screenshot")
# HLE's `rationale_image` gives the answer away, and its `image_preview` repeats `image`.
_NOT_FOR_THE_MODEL = re.compile("rationale|solution|explanation|answer|gold|preview|thumbnail")
_FILE_NAME = re.compile(r"[^\n]*\w\.[A-Za-z][A-Za-z0-9]{1,6}")


@dataclass(frozen=True)
class TaskEntry:
    """`expected` is None when hidden. It, `steps` and `columns` must never reach a model.

    `inline` has the content of the files that the row itself holds, by name.
    """

    task: Task
    place: str
    file_path: str
    has_own_id: bool
    expected: Expected | None = field(repr=False)
    steps: str = field(repr=False)
    inline: Mapping[str, bytes] = field(repr=False)
    columns: Mapping[str, str] = field(repr=False)
    ignored: frozenset[str]
    headings: Sequence[str]


def read_row(place: str, cells: Mapping[str, Any], fields: Mapping[str, list[str]]) -> TaskEntry:
    """`fields` has the headings that serve each field."""

    def text(name: str) -> str:
        return text_of(cells[fields[name][0]], fields[name][0], place) if fields[name] else ""

    if not (question := text("question")):
        raise UsageError(
            f"{place}: the Question is missing. Add it, remove the row, or name its column with "
            "--map question=COLUMN."
        )
    answers = [text_of(v, h, place) for h in fields["answer"] for v in _items(h, cells[h])]
    canary = cells.get("canary")
    if isinstance(canary, str) and (plain := decrypt(question, canary)):
        question, answers = plain, [decrypt(answer, canary) or "" for answer in answers]
    answers = [answer for answer in dict.fromkeys(answers) if answer not in _HIDDEN]

    file_path = text("path").replace("\\", "/")
    files = _files(place, cells, fields["file"])
    if file_path and not any(data is None for data in files.values()):
        files = {_checked_name(PurePosixPath(file_path).name, place): None} | files
    first, *more = list(files) or [""]
    task = Task(
        task_id=text("id") or _stable_id(question, files),
        question=question,
        level=parse_level(text("level")),
        file_name=first,
        more_files=tuple(more),
    )
    used = {
        h for name, headings in fields.items() if name not in ("level", "ignore") for h in headings
    }
    others = {h: v for h, v in cells.items() if not used.intersection((h, h.partition(".")[0]))}
    notes = parse_structure(cells[fields["notes"][0]]) if fields["notes"] else None
    return TaskEntry(
        task,
        place,
        file_path,
        has_own_id=bool(text("id")),
        expected=answers[0] if len(answers) == 1 else answers or None,
        steps=str(notes.get("Steps") or "") if isinstance(notes, dict) else "",
        inline={name: data for name, data in files.items() if data is not None},
        columns=dict(_other_columns(place, others, fields["ignore"])),
        ignored=frozenset(fields["ignore"]),
        headings=tuple(cells),
    )


def stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts and "\0" not in name


def may_be_attachment(heading: str) -> bool:
    return not _NOT_FOR_THE_MODEL.search(heading_key(heading))


def unused_attachment(place: str, heading: str) -> UsageError:
    return UsageError(
        f"{place}: the column {heading!r} looks like an attachment. Give it to the model with "
        f"--map file={heading}, or leave it out with --map ignore={heading}."
    )


def _items(heading: str, value: Any) -> list[Any]:
    """A cell's items. Parses a list only under a plural heading: `[1, 2]` may be the answer."""
    value = parse_structure(value) if heading_key(heading).endswith("s") else value
    return value if isinstance(value, list) else [value]


def _files(place: str, cells: Mapping[str, Any], headings: list[str]) -> dict[str, bytes | None]:
    """The files by name, with the content of those that are inline."""
    files: dict[str, bytes | None] = {}
    for heading in headings:
        listed = parse_structure(cells[heading])
        for value in listed if isinstance(listed, list) else [listed]:
            if inline := inline_file(value, place):
                files[f"inline-{len(files) + 1}{inline.suffix}"] = inline.data
                continue
            text = text_of(
                value.get("path", value) if isinstance(value, dict) else value, heading, place
            )
            split = heading_key(heading).endswith("s") and not isinstance(listed, list)
            for name in filter(None, _split_names(text) if split else [text]):
                files[_checked_name(name.replace("\\", "/"), place)] = None
    return files


def _split_names(text: str) -> list[str]:
    """Splits file names. Names may contain commas, so only one after an extension separates."""
    parted = re.sub(r"(\.\w{1,7})\s*,", r"\1;", text)
    return [name.strip() for name in re.split("[;|\n]", parted)]


def _checked_name(name: str, place: str) -> str:
    if "://" in name or not stays_inside(name) or max(map(len, name.encode().split(b"/"))) > 255:
        raise UsageError(
            f"{place}: the file_name {name[:200]!r} is not in the task file's folder. Put the "
            "file beside it and give its name, or leave its column out with --map ignore=COLUMN."
        )
    return name


def _stable_id(question: str, files: Mapping[str, bytes | None]) -> str:
    """The same wherever the row stands, and after its answer is corrected."""
    digest = hashlib.sha256(question.encode())
    for name, data in files.items():
        digest.update(b"\0" + (data or name.encode()))
    return f"q{digest.hexdigest()[:11]}"


def _other_columns(
    place: str, cells: Mapping[str, Any], ignored: list[str]
) -> Iterator[tuple[str, str]]:
    for heading, value in cells.items():
        parsed = parse_structure(value)
        values = parsed if isinstance(parsed, list) else [parsed]
        is_inline = any(inline_file(each, place) for each in values)
        is_named = _ATTACHMENT_HEADING.search(heading_key(heading)) and any(
            isinstance(each, str) and (_FILE_NAME.fullmatch(each) or each.startswith("http"))
            for each in values
        )
        is_ignored = heading in ignored or heading.partition(".")[0] in ignored
        if (is_inline or is_named) and may_be_attachment(heading) and not is_ignored:
            raise unused_attachment(place, heading)
        if not is_inline and not any(isinstance(each, dict | list | bytes) for each in values):
            texts = (text_of(each, heading, place) for each in values)
            yield heading.strip(), ", ".join(texts)

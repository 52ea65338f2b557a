"""Renders a table of typed records, such as a database's."""

from collections.abc import Iterable, Sequence

from gaia_agent.common.document import Part
from gaia_agent.readers import tables
from gaia_agent.readers.input_file import MB, InputFile, counted


def first_and_last(lines: list[str], edge: int, noun: str = "row") -> list[str]:
    if len(lines) <= 2 * edge:
        return lines
    return [*lines[:edge], f"… {counted(len(lines) - 2 * edge, noun)} not shown …", *lines[-edge:]]


def records(
    source: InputFile,
    place: str,
    names: Sequence[str],
    rows: Iterable[Sequence[object]],
    about: str,
) -> Part:
    """The whole table, with a summary. `about` says how to load it."""
    lines, size = [], 0
    for number, row in enumerate(rows, 1):
        lines.append(tables.line([str(number), *map(_text, row)]))
        size += len(lines[-1])
        if size > source.settings.text_mb * MB / 2:  # a small file can hold a great many rows
            about += f"\nOnly the first {number:,} rows are read here; load it for the others."
            break
    header = tables.line(["row", *map(tables.escape_cell, names)])
    head = [f"{counted(len(lines), 'row')}, {counted(len(names), 'column')}", about, header]
    head.append(tables.rule(len(names) + 1))
    summary = "\n".join(head + first_and_last(lines, source.settings.edge_rows))
    return Part(place, "\n".join(head + lines), header, summary=summary, columns=names)


def _text(value: object) -> str:
    if isinstance(value, bytes) and len(value) > 100:
        return f"({counted(len(value), 'byte')})"
    return "" if value is None else tables.escape_cell(str(value))

"""Delimited text, as the table loader parses it."""

from collections.abc import Iterator
from functools import partial

from gaia_agent.common.document import Part
from gaia_agent.readers import tables
from gaia_agent.readers.input_file import MB, InputFile, Parsed, counted
from gaia_agent.readers.tables import load_line
from gaia_agent.readers.text import text_of
from gaia_agent.tabular.build import tables_in_text
from gaia_agent.tabular.delimited import NumberedRow
from gaia_agent.tabular.encoding import Decoded, decode
from gaia_agent.tabular.table import Table

_PARSED_AT_ONCE = 10 * MB  # a larger file's first view comes from its start alone
_START = MB


def read(source: InputFile) -> Parsed:
    size, limit = source.path.stat().st_size, int(source.settings.text_mb * MB)
    if size > min(_PARSED_AT_ONCE, limit) and not source.complete:
        return _first_rows(source)
    decoded = text_of(source) if size <= limit else _start(source, limit)
    found, notes = tables_in_text(decoded.text), decoded.notes
    del decoded  # a big file's text need not stay in memory beside its view
    if not found[0].names:
        return Parsed([Part("", "(Every cell is empty.)")])
    parts = [_render(source, table, is_cut=size > limit) for table in found]
    if len(found) == 1:
        return Parsed(parts, [*notes, *found[0].notes], parts[0].summary)
    notes.append(f"This file seems to hold {len(found)} tables.")
    notes += (f"In {table.area}: {note}" for table in found for note in table.notes)
    briefs = (Part(part.place, part.summary or part.text).labelled for part in parts)
    return Parsed(parts, notes, "\n\n".join(briefs) if any(p.summary for p in parts) else "")


def _render(source: InputFile, table: Table, *, is_cut: bool) -> Part:
    """The table's rows, with a summary if it is big. `is_cut` if only the file's start was read."""
    count, edge, limit = len(table), source.settings.edge_rows, source.settings.text_mb * MB
    big = count > source.settings.big_rows
    # Rows need their numbers unless counting from the header gives them.
    numbered = big or (count > 0 and table.row_numbers[-1][-1] != count + 1)
    body: list[str] = []  # a string for each row would double a big file's memory
    shown = 0
    for batch, numbers in enumerate(table.row_numbers):
        lines = "\n".join(_lines(table, batch, numbered))
        if body and sum(map(len, body)) + len(lines) > 0.99 * limit:
            break
        body.append(lines)
        shown += len(numbers)
    rows = counted(shown, "row") + (" below the header" if table.header_rows else "")
    if is_cut or shown < count:
        rows = f"The first {rows}"
        table.notes.insert(
            0, f"{rows} are all that is shown or searched (readers.text_mb); load the rest."
        )
    head = _head(source, table, rows, numbered)
    foot = _outside(table.below, "below the table")
    summary = []
    if big and shown > 2 * edge:
        first = body[0].split("\n", edge)[:edge]
        last = "\n".join(body[-2:]).rsplit("\n", edge)[-edge:]
        gap = f"… {counted(shown - 2 * edge, 'row')} not shown …"
        summary = [*head, *first, gap, *last, *foot]
    place = f"table {table.area}" if table.area else ""
    text = "\n".join([*head, *body, *foot])
    return Part(place, text, head[-2], summary="\n".join(summary), columns=table.names)


def _first_rows(source: InputFile) -> Parsed:
    decoded = _start(source, _START)
    found = tables_in_text(decoded.text)
    table = next(table for table in found if table.is_main)
    table.area = None  # its end is not known yet, and it loads by default
    if len(found) > 1:
        table.notes.append(f"This is one of {len(found)} tables; page=1 shows them all.")
    with source.path.open("rb") as file:
        blocks = iter(partial(file.read, MB), b"")
        lines = sum(block.count(b"\n") or block.count(b"\r") for block in blocks)
    head = _head(source, table, f"{counted(lines, 'line')} in the file", numbered=True)
    rows = list(_lines(table, 0, numbered=True)) if table.row_numbers else []
    rest = "… Only the first rows are shown. Compute with python; find and page=1 parse the rest."
    text = "\n".join([*head, *rows[: 2 * source.settings.edge_rows], rest])
    notes = [f"From the file's start: {note}" for note in [*decoded.notes, *table.notes]]
    return Parsed([Part("", text, head[-2], columns=table.names)], notes, partial=True)


def _start(source: InputFile, size: int) -> Decoded:
    """The whole lines among the first `size` bytes."""
    data = source.head(size)
    end = max(data.rfind(b"\n"), data.rfind(b"\r"))
    decoded = decode(data[:end] if end > 0 else data)
    return decoded._replace(text=decoded.text.removesuffix("\ufffd"))  # half a UTF-16 line end


def _head(source: InputFile, table: Table, rows: str, numbered: bool) -> list[str]:
    names = ["row", *table.names] if numbered else table.names
    return [
        f"{rows}, {counted(len(table.names), 'column')}",
        load_line(source.name, str(table.area) if table.area else None),
        *_outside(table.above, "above the header"),
        tables.line(map(tables.escape_cell, names)),
        tables.rule(len(names)),
    ]


def _outside(rows: list[NumberedRow], where: str) -> list[str]:
    return [f"Row {number}, {where}: {', '.join(filter(None, cells))}" for number, cells in rows]


def _lines(table: Table, batch: int, numbered: bool) -> Iterator[str]:
    columns = [list(map(str, table.row_numbers[batch]))] if numbered else []
    for column in table.columns:
        cells, chunk = column.shown(batch), column.chunks[batch]
        columns.append(
            list(map(tables.escape_cell, cells)) if "|" in chunk or "\n" in chunk else cells
        )
    return map(tables.line, zip(*columns, strict=True))

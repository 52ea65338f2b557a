"""Delimited text, as the table loader parses it."""

from collections.abc import Iterator
from functools import partial

from gaia_agent.common.document import Part
from gaia_agent.readers import tables
from gaia_agent.readers.input_file import MB, InputFile, Parsed, counted
from gaia_agent.readers.sheets.records import load_line
from gaia_agent.readers.text import text_of
from gaia_agent.tabular.delimited import NumberedRow
from gaia_agent.tabular.encoding import Decoded, decode
from gaia_agent.tabular.table import Table, from_text

_PARSED_AT_ONCE = 10 * MB  # a larger file's first view comes from its start alone
_START = MB


def read(source: InputFile) -> Parsed:
    size, limit = source.path.stat().st_size, int(source.settings.text_mb * MB)
    if size > min(_PARSED_AT_ONCE, limit) and not source.complete:
        return _first_rows(source)
    decoded = text_of(source) if size <= limit else _start(source, limit)
    table, notes = from_text(decoded.text), decoded.notes
    del decoded  # a big file's text need not stay in memory beside its view
    if not table.names:
        return Parsed([Part("", "(Every cell is empty.)")])
    count, edge = len(table), source.settings.edge_rows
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
    rows = counted(shown, "row") + " below the header" * bool(table.header_rows)
    if size > limit or shown < count:
        rows = f"The first {rows}"
        notes.append(f"{rows} are all that is shown or searched (readers.text_mb); load the rest.")
    head, foot = _head(source, table, rows, numbered), _outside(table.below, "below the table")
    overview = []
    if big and shown > 2 * edge:
        first = body[0].split("\n", edge)[:edge]
        last = "\n".join(body[-2:]).rsplit("\n", edge)[-edge:]
        gap = f"… {counted(shown - 2 * edge, 'row')} not shown …"
        overview = [*head, *first, gap, *last, *foot]
    part = Part("", "\n".join([*head, *body, *foot]), head[-2])
    return Parsed([part], [*notes, *table.notes], "\n".join(overview))


def _first_rows(source: InputFile) -> Parsed:
    decoded = _start(source, _START)
    table = from_text(decoded.text)
    with source.path.open("rb") as file:
        blocks = iter(partial(file.read, MB), b"")
        lines = sum(block.count(b"\n") or block.count(b"\r") for block in blocks)
    head = _head(source, table, f"{counted(lines, 'line')} in the file", numbered=True)
    rows = list(_lines(table, 0, numbered=True)) if table.row_numbers else []
    rest = "… Only the first rows are shown. Compute with python; find and page=1 parse the rest."
    text = "\n".join([*head, *rows[: 2 * source.settings.edge_rows], rest])
    notes = [f"From the file's start: {note}" for note in [*decoded.notes, *table.notes]]
    return Parsed([Part("", text, head[-2])], notes, partial=True)


def _start(source: InputFile, size: int) -> Decoded:
    """The whole lines among the first `size` bytes."""
    data = source.head(size)
    end = max(data.rfind(b"\n"), data.rfind(b"\r"))
    decoded = decode(data[:end] if end > 0 else data)
    return decoded._replace(text=decoded.text.removesuffix("\ufffd"))  # half a UTF-16 line end


def _head(source: InputFile, table: Table, rows: str, numbered: bool) -> list[str]:
    return [
        f"{rows}, {counted(len(table.names), 'column')}",
        load_line(source.name),
        *_outside(table.above, "above the header"),
        tables.line(["row"] * numbered + list(map(tables.escaped, table.names))),
        tables.rule(len(table.names) + numbered),
    ]


def _outside(rows: list[NumberedRow], where: str) -> list[str]:
    return [f"Row {number}, {where}: {', '.join(filter(None, cells))}" for number, cells in rows]


def _lines(table: Table, batch: int, numbered: bool) -> Iterator[str]:
    columns = [list(map(str, table.row_numbers[batch]))] * numbered
    for column in table.columns:
        cells, chunk = column.shown(batch), column.chunks[batch]
        columns.append(list(map(tables.escaped, cells)) if "|" in chunk or "\n" in chunk else cells)
    return map(tables.line, zip(*columns, strict=True))

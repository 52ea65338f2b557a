"""Gives a table that has no header of its own the header and columns of the table before it."""

import re
from dataclasses import dataclass, replace

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box, Span
from gaia_agent.layout.text import NUMBER, YEAR, could_be_names, is_amount, is_wordy

_CONTINUED = re.compile(r"contin|cont['’]?d|fortsetzung|suite", re.I)
_MARGIN = 0.13  # of the page's height, at the top and the foot
_LOW = 0.7  # of the page's height: a table that ends above it did not run out of room


@dataclass(frozen=True)
class OpenTable:
    """What the next part of a table needs. `page` is where it began."""

    header: list[list[str]]
    columns: list[Span]
    numeric: list[bool]  # for each column
    page: int
    heads: frozenset[str] = frozenset()  # the lines at the top of its last page


def join_tables(
    blocks: list[Block], page: Box, number: int, before: OpenTable | None
) -> OpenTable | None:
    """Completes the page's tables. Returns the last, if it may run on to the next page."""
    first = leading_table(blocks, page)
    if first and before and _has_own_title(first, blocks, before.heads):
        before = None
    table, last, between = None, None, 0
    for block in blocks.copy():
        if block is first and before and _continue(block, before, page_break=True):
            block.continued_from = before.page
            table = replace(before, columns=block.columns)
        elif not block.rows:
            between += len(block.lines) or 1
            continue
        elif last and not between and _join_to_header(last, block):
            blocks.remove(block)
            table = _open(last, number)
            continue
        elif not (table and between < 3 and _continue(block, table, page_break=False)):
            table = _open(block, number)
        last, between = block, 0
    if not last or last.area.bottom < page.top + _LOW * page.height:
        return None
    after = blocks[blocks.index(last) + 1 :]
    in_body = [b for b in after if b.lines and b.area.y < page.bottom - _MARGIN * page.height]
    if not table or sum(len(block.lines) for block in in_body) > 2:
        return None
    at_top = (block for block in blocks if block.area.top < page.top + 2 * _MARGIN * page.height)
    return replace(table, heads=frozenset(_last_line(block) for block in at_top))


def _has_own_title(table: Block, blocks: list[Block], heads: frozenset[str]) -> bool:
    """Whether a line stands right above it that the page before did not have at its top."""
    above = [block for block in blocks[: blocks.index(table)] if block.lines and not block.rows]
    if not above or _CONTINUED.search(above[-1].text):
        return False
    title = above[-1]
    is_close = table.area.top - title.area.bottom < 2 * title.lines[-1][0].height
    is_row = len(title.lines[-1]) > 1 or _last_line(title)[:1].islower()
    return (
        is_close and not is_row and is_wordy(_last_line(title)) and _last_line(title) not in heads
    )


def _last_line(block: Block) -> str:
    return re.sub(r"(?i)page \d+", "", block.text.rpartition("\n")[2])


def leading_table(blocks: list[Block], page: Box) -> Block | None:
    """The table or single row that starts the page, below any running head."""
    for block in blocks:
        in_margin = block.area.bottom < page.top + _MARGIN * page.height and len(block.lines) < 4
        is_row = len(block.lines) == 1 and len(block.lines[0]) > 1
        if is_row and not (in_margin and any(later.rows for later in blocks[1:3])):
            return block
        if block.rows and not (in_margin and len(block.rows) < 3 and len(blocks) > 2):
            return block
        titled = re.match(r"(?i)tab\w+\.? \w*\d", block.text)
        if block.lines and not _CONTINUED.search(block.text) and (titled or not in_margin):
            return None
    return None


def _open(block: Block, number: int) -> OpenTable:
    depth = block.header_rows
    columns = (list(filter(None, column)) for column in zip(*block.rows[depth:], strict=True))
    numeric = [sum(bool(NUMBER.fullmatch(c)) for c in own) > 0.7 * len(own) for own in columns]
    # Over words alone, the first row may well be an entry, which other pages must not repeat.
    is_header = any(numeric[1:]) or could_be_names(block.rows[0])
    return OpenTable(block.rows[:depth] if is_header else [], block.columns, numeric, number)


def _continue(block: Block, table: OpenTable, *, page_break: bool) -> bool:
    """Puts the table's header on the block, if the block is more of its rows."""
    columns = block.columns or [(box.left, box.right) for box in block.lines[0]]
    own = block.rows or [[box.text for box in block.lines[0]]]
    rows = _in_columns(own, columns, table.columns)
    if rows is None and page_break and block.rows and len(columns) == len(table.columns):
        rows = own  # facing pages have different margins
    if rows is None:
        return False
    repeated = [
        row for row in rows[: len(table.header)] if _words(row) in map(_words, table.header)
    ]
    counted = [
        cell for cell, number in zip(rows[0], table.numeric, strict=False) if cell and number
    ]
    if repeated and not page_break:
        return False
    if not repeated:
        is_header = counted and not any(re.search(r"\d", cell) for cell in counted)
        years = len(counted) > 1 and all(map(YEAR.fullmatch, counted))
        is_data = counted and all(map(NUMBER.fullmatch, counted))
        if is_header or years or not (is_data or (page_break and block.rows)):
            return False
        if not (page_break or table.header) or len(columns) < min(3, len(table.columns)):
            return False
    block.rows, block.header_rows = [*table.header, *rows[len(repeated) :]], len(table.header)
    block.columns = columns if len(columns) == len(table.columns) else table.columns
    return True


def _join_to_header(header: Block, body: Block) -> bool:
    """Where only the header has rules, it is found as a table of its own."""
    if header.lines or not body.lines or body.area.top - header.area.bottom > 30:
        return False
    if len(header.rows) > 3 or any(is_amount(cell) for row in header.rows for cell in row):
        return False
    if rows := _in_columns(body.rows, body.columns, header.columns):
        header.header_rows = len(header.rows)
        header.rows, header.area.bottom = [*header.rows, *rows], body.area.bottom
    return bool(rows)


def _in_columns(rows: list[list[str]], own: list[Span], to: list[Span]) -> list[list[str]] | None:
    """The rows with each column under the one of `to` that it overlaps; None if two share one."""
    places = []
    for left, right in own:
        overlaps = [min(right, end) - max(left, start) for start, end in to]
        if max(overlaps) < -10:
            return None
        places.append(overlaps.index(max(overlaps)))
    if len(set(places)) < len(own) or len(own) * 2 < len(to):
        return None
    cells = (dict(zip(places, row, strict=True)) for row in rows)
    return [[row.get(place, "") for place in range(len(to))] for row in cells]


def _words(row: list[str]) -> str:
    return "".join("".join(row).split())

"""Gives a table that has no header of its own the header and columns of the table before it."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Box, Span
from gaia_agent.layout.text import NUMBER, YEAR, could_be_names, is_amount, is_wordy

_CONTINUED = re.compile(r"contin|cont['’]?d|fortsetzung|suite", re.I)
_MARGIN = 0.13  # of the page's height, at the top and the foot
_LOW = 0.7  # of the page's height: a table that ends above it did not run out of room
_LOW_WITHOUT_HEADER = 0.8  # with no header to compare, little else shows that a table runs on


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
    if first and before and _has_own_title(first, blocks, before):
        before = None
    if first and before and _may_be_head(first, page) and len(blocks) > 2:
        before = before if _has_same_edges(first.columns, before.columns) else None
    table, last, between = None, None, 0
    for block in blocks.copy():
        if block is first and before and _continue(block, before, page_break=True):
            block.continued_from = before.page
            numeric = before.numeric or _open(block, number).numeric
            table = replace(before, columns=block.columns, numeric=numeric)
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
    running = _running_on(table, last, blocks, page) if table and last else None
    return running or _header_at_foot(blocks, page, number)


def _running_on(table: OpenTable, last: Block, blocks: list[Block], page: Box) -> OpenTable | None:
    """The table, if its last block reaches the foot of the page."""
    # Only a ruled row is so tall that it leaves much of a page empty.
    low = _LOW if table.header or not last.lines else _LOW_WITHOUT_HEADER
    if last.area.bottom < page.top + low * page.height:
        return None
    after = blocks[blocks.index(last) + 1 :]
    in_body = [b for b in after if b.lines and b.area.y < page.bottom - _MARGIN * page.height]
    if sum(len(block.lines) for block in in_body) > 2:
        return None
    at_top = (block for block in blocks if block.area.top < page.top + 2 * _MARGIN * page.height)
    return replace(table, heads=frozenset(line for block in at_top for line in _lines(block)))


def _header_at_foot(blocks: list[Block], page: Box, number: int) -> OpenTable | None:
    """A header without rules that is the last line of the page, and so is no table yet."""
    foot = page.bottom - 0.6 * _MARGIN * page.height
    last = next((b for b in reversed(blocks) if (b.lines or b.rows) and b.area.y < foot), None)
    if not last or last.rows or last.area.bottom < page.top + _LOW_WITHOUT_HEADER * page.height:
        return None
    names = [box.text for box in last.lines[-1]]
    if len(names) < 3 or not could_be_names(names):
        return None
    return OpenTable([names], [(box.left, box.right) for box in last.lines[-1]], [], number)


def _has_own_title(table: Block, blocks: list[Block], before: OpenTable) -> bool:
    """Whether a line stands close above it that the page before did not have at its top."""
    above = [block for block in blocks[: blocks.index(table)] if block.lines and not block.rows]
    if any(_CONTINUED.search(block.text) for block in above):
        return False
    first = next((block for block in above if is_wordy(block.text)), None)
    top = table.area.top
    # In lower case, it may be the rest of a cell, but not above a header.
    is_headed = bool(table.rows) and table.rows[0] in before.header
    for title in reversed(above):
        # The page's first line is rather a running head, and may differ on facing pages.
        is_first = title is first and len(title.lines) == 1
        if top - title.area.bottom >= (2 if is_first else 4) * title.lines[-1][0].height:
            return False
        if len(title.lines[-1]) > 1:  # a row
            return False
        new = [line for line in _lines(title) if line not in before.heads]
        if any(is_wordy(line) and (is_headed or not line[0].islower()) for line in new):
            return True
        top = title.area.top
    return False


def _lines(block: Block) -> list[str]:
    return re.sub(r"(?i)page \d+", "", block.text).splitlines()


def _may_be_head(table: Block, page: Box) -> bool:
    """A page's running head may be set as a small table."""
    return 0 < len(table.rows) < 3 and table.area.bottom < page.top + _MARGIN * page.height


def _has_same_edges(own: list[Span], other: list[Span]) -> bool:
    pairs = zip(own, other, strict=False)
    return len(own) == len(other) and all(abs(a[0] - b[0]) < 3 for a, b in pairs)


def leading_table(blocks: list[Block], page: Box) -> Block | None:
    """The table or single row that starts the page, below any running head."""
    for block in blocks:
        in_margin = block.area.bottom < page.top + _MARGIN * page.height and len(block.lines) < 4
        is_row = len(block.lines) == 1 and len(block.lines[0]) > 1
        if is_row and not (in_margin and any(later.rows for later in blocks[1:3])):
            return block
        if block.rows and not (_may_be_head(block, page) and any(b.rows for b in blocks[1:3])):
            return block
        titled = re.match(r"(?i)tab\w+\.? \w*\d", block.text)
        if block.lines and not _CONTINUED.search(block.text) and (titled or not in_margin):
            return None
    return None


def _open(block: Block, number: int) -> OpenTable:
    depth = block.header_rows
    columns = (list(filter(None, column)) for column in zip(*block.rows[depth:], strict=True))
    numeric = [sum(bool(NUMBER.fullmatch(c)) for c in own) > 0.7 * len(own) for own in columns]
    # In a table of only words, the first row may be data, and must not be repeated as a header.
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
    has_names = block.header_rows and (any(_open(block, 0).numeric[1:]) or not block.rows[0][0])
    if not table.numeric and (has_names or len(columns) != len(table.columns)):
        return False  # a header alone is weak evidence
    known = set(map(_words, table.header))
    repeated = list(takewhile(lambda row: _words(row) in known, rows[: len(table.header)]))
    if repeated and not page_break:
        return False
    if repeated and _names_columns(rows[len(repeated) : block.header_rows], table):
        return False
    if not repeated:
        counted = _over_numbers(rows[0], table)
        is_header = counted and not any(re.search(r"\d", cell) for cell in counted)
        is_header = is_header or _names_columns(rows[: block.header_rows], table)
        years = len(counted) > 1 and all(map(YEAR.fullmatch, counted))
        is_data = counted and all(map(NUMBER.fullmatch, counted))
        is_rows = block.rows or (len(columns) > 2 and _has_same_edges(columns, table.columns))
        if is_header or years or not (is_data or (page_break and is_rows)):
            return False
        if not (page_break or table.header) or len(columns) < min(3, len(table.columns)):
            return False
    block.rows, block.header_rows = [*table.header, *rows[len(repeated) :]], len(table.header)
    block.columns = columns if len(columns) == len(table.columns) else table.columns
    return True


def _over_numbers(row: list[str], table: OpenTable) -> list[str]:
    """Its filled cells in the table's columns of numbers."""
    return [cell for cell, number in zip(row, table.numeric, strict=False) if cell and number]


def _names_columns(header: list[list[str]], table: OpenTable) -> bool:
    """Whether these rows have words or years where the table has numbers."""
    names = [cell for row in header for cell in _over_numbers(row, table)]
    # An amount may have a remark after it, as a day has its month. A lone 1800 is no year.
    starts = (name.split()[0] for name in names)
    if any(map(is_amount, names)) or any(is_amount(start) and len(start) > 2 for start in starts):
        return False
    return any(map(is_wordy, names)) or sum(bool(YEAR.fullmatch(name)) for name in names) > 1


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

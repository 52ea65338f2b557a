"""Finds the tables that have few rules or none, from the alignment of their text."""

from collections.abc import Iterator
from itertools import accumulate, chain, pairwise

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.geometry import Line, around, gap_between, rows_of
from gaia_agent.layout.order.doubts import is_scattered
from gaia_agent.layout.prose import paragraphs
from gaia_agent.layout.rules import Rules
from gaia_agent.layout.tables.columns import find_columns, is_typed_space
from gaia_agent.layout.tables.doubts import Fit
from gaia_agent.layout.tables.extent import WIDE_GAP, has_cells, table_end, table_top
from gaia_agent.layout.tables.header import count_header_lines
from gaia_agent.layout.tables.headings import header_rows
from gaia_agent.layout.tables.rows import body_rows
from gaia_agent.layout.tables.spanning import has_shared_amount, lift_spanning_cells
from gaia_agent.layout.tables.wrapped import join_wrapped_rows, unjoin
from gaia_agent.layout.text import is_amount, is_wordy


def blocks_of(lines: list[Line], rules: Rules) -> Iterator[Block]:
    """The lines of one column of a page, as paragraphs and tables."""
    lines = join_wrapped_rows(lines, rules)
    done = start = 0
    while start < len(lines):
        if not has_cells(lines[start]):
            start += 1
            continue
        end = table_end(lines, start)
        top = table_top(lines, done, start, end, rules)
        if sides := _two_tables(unjoin(lines[top:end])):
            yield from paragraphs(unjoin(lines[done:top]))
            yield from (block for side in sides for block in blocks_of(side, rules))
            done = end
        elif table := aligned_table(lines[top:end], rules):
            yield from paragraphs(unjoin(lines[done:top]))
            yield table
            done = end
        else:  # what failed may be a letterhead with a table close below it
            end = next((n for n in range(start + 1, end) if _is_wider_header(lines, start, n)), end)
        start = end
    yield from paragraphs(unjoin(lines[done:]))


def _is_wider_header(lines: list[Line], start: int, index: int) -> bool:
    names = [box.text for box in lines[index]]
    is_wider = len(names) > max(3, *map(len, lines[start:index]))
    return is_wider and all(name[0].isupper() or name[0] in "%#" for name in names)


def _two_tables(lines: list[Line]) -> list[list[Line]]:
    """The lines of two tables that stand side by side, if one is drawn before the other.

    The second may be several.
    """
    drawn = sorted(chain(*lines), key=lambda box: box.order)
    rights = accumulate((box.right for box in drawn), max)
    lefts = list(accumulate((box.left for box in reversed(drawn)), min))[::-1]
    for index, (right, left) in enumerate(zip(rights, lefts[1:], strict=False), start=1):
        if right < left and min(index, len(drawn) - index) > 3 and drawn[0].order >= 0:
            sides = [rows_of(drawn[:index]), rows_of(drawn[index:])]
            if _is_drawn_by_rows(sides[0]) and (
                _is_drawn_by_rows(sides[1]) or _two_tables(sides[1])
            ):
                return sides
    return []


def _is_drawn_by_rows(lines: list[Line]) -> bool:
    """Whether there are rows with labels, and each row's last cell is drawn before the next."""
    rows = [line for line in lines if len(line) > 1]
    labels = sum(is_wordy(row[0].text) for row in rows)
    in_turn = sum(above[-1].order < row[0].order for above, row in pairwise(rows))
    return labels * 2 > len(rows) > 2 and in_turn > 1


def aligned_table(lines: list[Line], rules: Rules) -> Block | None:
    celled = [line for line in lines if len(line) > 1]
    if len(celled) < 2 or (len(lines) == 2 and gap_between(*lines) > WIDE_GAP):
        return None
    boxes = [box for line in lines for box in line]
    if is_scattered(list(chain(*unjoin(lines)))):
        return None
    area = around(boxes)
    depth = count_header_lines(lines, rules, (area.left, area.right))
    header, body = lines[:depth], lines[depth:]
    if lifted := lift_spanning_cells(body):
        body = join_wrapped_rows(lifted, rules)
    columns = find_columns(header, body, rules)
    if len(columns) < 2 or len(celled) + len(columns) < 5:
        return None
    if _is_justified_prose(celled, len(columns)) and not rules.walls(area.left, area.right, area.y):
        return None
    fit = Fit(header, body, columns)
    if not fit.is_table(rules):
        return None
    names = header_rows(header, columns, rules)
    rows = [*names, *body_rows(body, columns, rules)]
    if len(rows) < 2 and not names:
        return None
    is_unclear = fit.is_unclear(names) or has_shared_amount(body, columns)
    return Block(area, "", lines, rows, columns, len(names), is_unclear)


def _is_justified_prose(lines: list[Line], columns: int) -> bool:
    """Stretched spaces are narrower than a table's gaps, and line up only by chance."""
    gaps = [(b.left - a.right) / max(a.height, 1) for line in lines for a, b in pairwise(line)]
    regular = sum(len(line) == columns for line in lines)
    amounts = sum(is_amount(box.text) for line in lines for box in line)
    if amounts * 2 > sum(map(len, lines)) and len(lines) > 2:
        return False
    if all(is_typed_space(a, b, 0.1) for line in lines for a, b in pairwise(line)):
        return True
    return max(gaps) < 2 and (regular < 3 or regular * 2 < len(lines))

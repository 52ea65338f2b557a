"""What merged cells tell of the rows of a header."""

from collections.abc import Sequence

from ..areas import Area
from ..delimited import NumberedRow
from ..numbers import is_number
from .cells import YEAR, filled_positions


def is_merged_header(rows: Sequence[NumberedRow], index: int, merges: Sequence[Area]) -> bool:
    """Whether a row has several wide headings, and names each column from the first of them on."""
    if sum(merge.top == rows[index][0] and merge.left < merge.right for merge in merges) < 2:
        return False
    names, below = spread_merges(rows[index : index + 2], merges)
    first = filled_positions(names)[0]
    return all(names[position] for position in filled_positions(below)[1:] if position >= first)


def is_merged_above(rows: Sequence[NumberedRow], start: int, merges: Sequence[Area]) -> bool:
    """Whether the row above the header reaches down into it, or names groups of its columns."""
    (above, cells), (number, names) = rows[start - 1 : start + 1]
    own = [m for m in merges if m.top == above and any(cells[m.left - 1 : m.left])]
    first, last = filled_positions(names)[0] + 1, filled_positions(names)[-1] + 1
    groups = any(first < merge.left < merge.right <= last for merge in own)
    reaches = any(merge.bottom >= number and merge.left == merge.right for merge in own)
    return above + 1 == number and (groups or reaches)


def is_merged_below(
    rows: Sequence[NumberedRow], start: int, end: int, merges: Sequence[Area]
) -> bool:
    """Whether the row below the header lies beside a tall heading, or names a wide one's parts."""
    number, cells = rows[end]
    own = [merge for merge in merges if rows[start][0] <= merge.top < number]
    if any(merge.bottom >= number for merge in own):
        return True
    if any(is_number(cell) and not YEAR.fullmatch(cell) for cell in cells):
        return False
    for merge in own:
        if merge.bottom + 1 == number and merge.left < merge.right:
            parts, below = (row[merge.left - 1 : merge.right] for _, row in rows[end : end + 2])
            over_numbers = all(map(is_number, below)) and not any(map(YEAR.fullmatch, below))
            if len(set(parts) - {""}) == len(parts) > 1 and over_numbers:
                return True
    return False


def spread_merges(rows: Sequence[NumberedRow], merges: Sequence[Area]) -> list[list[str]]:
    """The rows at one width, with a merged cell's text in each column that it covers."""
    width = max(len(cells) for _, cells in rows)
    grid = {number: [*cells, *[""] * (width - len(cells))] for number, cells in rows}
    for top, left, _, right in merges:
        if top in grid and left <= width:
            grid[top][left:right] = [grid[top][left - 1]] * (min(right, width) - left)
    return list(grid.values())

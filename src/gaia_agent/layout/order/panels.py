"""Finds the parts of a page that stand side by side, and are each read whole."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise

from gaia_agent.layout.geometry import Box, Line, around, phrases, rows_of
from gaia_agent.layout.order.columns import is_prose
from gaia_agent.layout.stacks import Stack, are_drawn_as_row, side_by_side, stacks_of
from gaia_agent.layout.text import is_wordy

_APART = 4  # points; nearer frames are a table's cells
_MOST_FRAMES = 300
_MOST_CAPTION_LINES = 6


def text_boxes(drawn: list[Box], words: list[Box]) -> list[Box]:
    """Of the rectangles that are drawn, those that hold a text of their own beside other text."""
    frames = _without_cells(drawn)
    if not frames or len(frames) > _MOST_FRAMES:
        return []
    pieces = phrases(words)
    boxes: list[Box] = []
    for frame in sorted(frames, key=lambda box: -box.width * box.height):
        if _encloses_text(frame, pieces) and not any(box.holds(frame) for box in boxes):
            boxes.append(frame)
    loose = [piece for piece in pieces if not any(box.holds(piece) for box in boxes)]
    free = (box for box in boxes if not _is_in_grid(box, boxes, drawn))
    return [box for box in free if _stands_alone(box, boxes, pieces, loose)]


def _beside(box: Box, pieces: list[Box]) -> list[Box]:
    return [piece for piece in pieces if box.top < piece.y < box.bottom and not box.holds(piece)]


def _encloses_text(frame: Box, pieces: list[Box]) -> bool:
    """Whether some text is inside, some is beside it, and none runs over its edge."""
    level = [piece for piece in pieces if frame.top < piece.y < frame.bottom]
    inside = [piece for piece in level if piece.overlap(frame.left, frame.right) > 2]
    fits = all(frame.left - 2 < piece.left and piece.right < frame.right + 2 for piece in inside)
    return fits and any(map(frame.holds, inside)) and len(inside) < len(level)


def _is_in_grid(box: Box, boxes: list[Box], drawn: list[Box]) -> bool:
    """Whether it is one of a stack, or has a frame at its side, as a table's cell has."""
    near = box.padded(_APART, _APART)
    if sum(_meet(near, other) for other in boxes) > 2:
        return True
    touching = (frame for frame in drawn if _meet(near, frame) and frame.level_with(box))
    return any(frame.overlap(box.left, box.right) <= 1 for frame in touching)


def _stands_alone(box: Box, boxes: list[Box], pieces: list[Box], loose: list[Box]) -> bool:
    """Whether its lines do not belong to those beside it. `loose` text is in no box."""
    held = list(filter(box.holds, pieces))
    lines, level, neighbours = rows_of(held), _beside(box, pieces), _beside(box, loose)
    if len(lines) < 4 and sum(is_wordy(piece.text) for piece in level) * 2 < len(level):
        return False  # a row's label
    if len(lines) == 1:
        under = Box(box.left, box.bottom, box.right, box.bottom + 2 * held[0].height)
        is_heading = any(map(under.holds, loose))
        alike = (b for b in boxes if abs(b.left - box.left) < 1 and b.height < 1.2 * box.height)
        is_field = bool(neighbours) or len(list(alike)) > 2 or not is_wordy(held[0].text)
        return not (is_heading or is_field or _is_tag(box, held[0], level))
    in_step = sum(any(abs(p.bottom - line[0].bottom) < 1 for p in neighbours) for line in lines)
    beside_prose = sum(map(is_prose, neighbours)) * 2 > len(neighbours)
    if sum(is_wordy(piece.text) for piece in held) * 2 <= len(held):
        return max(map(len, lines)) > 1 and (beside_prose or not in_step)  # else a shaded column
    return in_step * 3 < len(lines) * 2 or beside_prose


def _is_tag(box: Box, text: Box, beside: list[Box]) -> bool:
    """Whether it is a tight frame in a line of others, as a CV's skills or a page's buttons are."""
    is_tight = box.height < 2.5 * text.height
    near = (piece for piece in beside if piece.overlap(box.left, box.right) > -2 * text.height)
    return is_tight and any(abs(piece.y - text.y) < text.height / 4 for piece in near)


def _without_cells(frames: list[Box]) -> list[Box]:
    """Frames that adjoin at their sides are a table's cells, and so is what lies inside those."""
    if len(frames) > 5 * _MOST_FRAMES:
        return []
    levels: dict[int, list[Box]] = defaultdict(list)
    for frame in frames:
        levels[round(frame.top)].append(frame)
    cells = {
        cell
        for level in levels.values()
        for a, b in combinations(sorted(level, key=lambda box: box.left), 2)
        if abs(b.left - a.right) < _APART and abs(a.bottom - b.bottom) < _APART
        for cell in (a, b)
    }
    others = [frame for frame in frames if frame not in cells]
    return [f for f in others if not any(c.width >= f.width and c.holds(f) for c in cells)]


def _meet(box: Box, other: Box) -> bool:
    return (
        box.overlap(other.left, other.right) > 0
        and box.top < other.bottom
        and other.top < box.bottom
    )


def picture_captions(pictures: list[Box], words: list[Box]) -> Iterator[Box]:
    """The area of each picture in a row of them, with the caption below it."""
    for row in rows_of(pictures):
        if len(row) < 2 or not all(_are_siblings(a, b) for a, b in pairwise(row)):
            continue
        area = around(row)
        walls = [(a.right + b.left) / 2 for a, b in pairwise(row)]
        edges = [2 * row[0].x - walls[0], *walls, 2 * row[-1].x - walls[-1]]
        near = [w for w in words if area.top < w.y < area.bottom + 150]
        if any(w.y < area.bottom and edges[0] < w.x < edges[-1] for w in near):
            continue  # the text stands beside the pictures
        if bottom := _caption_end(
            rows_of(w for w in near if w.y >= area.bottom), area.bottom, edges
        ):
            for left, right in pairwise(edges):
                yield Box(left, area.top, right, bottom)


def _are_siblings(picture: Box, following: Box) -> bool:
    gap = following.left - picture.right
    is_level = abs(picture.bottom - following.bottom) < picture.height / 8
    return is_level and -2 < gap < 2 * min(picture.width, following.width)


def _caption_end(lines: list[Line], bottom: float, edges: list[float]) -> float | None:
    """Where the lines end that keep between the edges; None if they run on, as columns do."""
    count = 0
    for line in lines:
        if not (own := [word for word in line if edges[0] < word.x < edges[-1]]):
            continue
        gap = (own[0].top - bottom) / max(own[0].height, 1)
        if gap > (1 if count else 2.5):
            break
        if any(box.left < x < box.right for box in _close_words(line) for x in edges):
            if gap < 0.3:
                return None
            break
        bottom, count = max(word.bottom for word in own), count + 1
    return bottom if 0 < count <= _MOST_CAPTION_LINES else None


def _close_words(line: Line) -> list[Box]:
    """Each word, and each pair that only a space divides."""
    return line + [around([a, b]) for a, b in pairwise(line) if b.left - a.right < 0.4 * a.height]


def side_captions(pictures: list[Box], words: list[Box]) -> Iterator[Box]:
    """The area of each picture that stands beside something else, with the caption below it."""
    if not pictures:
        return
    stacks = stacks_of(phrases(words))
    captions = {
        stack: picture
        for picture in sorted(pictures, key=lambda box: box.width * box.height)
        for stack in stacks
        if _is_caption(stack, picture)
    }
    for pair in side_by_side(stacks) if captions else ():
        if are_drawn_as_row(*pair) and not all(stack in captions for stack in pair):
            for cell in pair:  # of a table below the picture
                captions.pop(cell, None)
    for caption, picture in captions.items():
        area = around([picture, caption.area])
        others = [*(stack.area for stack in stacks if stack is not caption), *pictures]
        is_beside = any(
            box.top < area.bottom and area.top < box.bottom and not area.holds(box)
            for box in others
        )
        if is_beside and sum(map(area.holds, words)) == sum(len(b.words) for b in caption.boxes):
            yield area


def _is_caption(stack: Stack, picture: Box) -> bool:
    height, text = stack.lines[0][0].height, stack.area
    if len(stack.lines) > _MOST_CAPTION_LINES or picture.height < 3 * height:
        return False
    is_under = -height / 2 < text.top - picture.bottom < 1.5 * height
    return is_under and text.overlap(picture.left, picture.right) > 0.75 * text.width

"""Lays out a page: its words become paragraphs and tables, in reading order."""

from collections.abc import Sequence
from dataclasses import dataclass

from gaia_agent.layout.blocks import Block
from gaia_agent.layout.columns import regions
from gaia_agent.layout.geometry import Box, around, lines_of, phrases, rows_of
from gaia_agent.layout.margins import line_numbers, page_number
from gaia_agent.layout.panels import picture_captions, text_boxes
from gaia_agent.layout.prose import join_justified, line_text
from gaia_agent.layout.rules import Rules, take_typed_rules
from gaia_agent.layout.signs import join_signs
from gaia_agent.layout.tables.aligned import blocks_of
from gaia_agent.layout.tables.ruled import take_tables

# Parts of a page that are laid out already, by their areas. They take their place among its lines.
Finished = dict[Box, list[Block]]


@dataclass(frozen=True)
class Drawn:
    """What a page has beside its words. A figure's `text` is shown in its place."""

    rules: Sequence[Box] = ()
    frames: Sequence[Box] = ()  # rectangles, shaded or outlined
    figures: Sequence[Box] = ()
    charts: Sequence[Box] = ()  # areas whose words are labels, and form no table


def lay_out(words: list[Box], drawn: Drawn) -> list[Block]:
    """`words` are in the order in which the file draws them."""
    typed, words = take_typed_rules(words)
    rules = Rules([*drawn.rules, *typed], drawn.frames)
    tables, words = take_tables(join_signs(words), rules, drawn.charts)
    finished: Finished = {table.area: [table] for table in tables}
    aside = phrases(word for word in words if not word.upright)
    words = [word for word in words if word.upright]
    for run in line_numbers(words):
        aside.append(around(run, f"[line numbers {run[0].text} to {run[-1].text} in the margin]"))
        numbers = set(run)
        words = [word for word in words if word not in numbers]
    figures = list(drawn.figures)
    pictures = [figure for figure in figures if not any(map(figure.holds, words))]
    frames = [f for f in drawn.frames if not any(_is_frame_of(f, chart) for chart in drawn.charts)]
    for area in (*picture_captions(pictures, words), *text_boxes(frames, words), *drawn.charts):
        inside = [word for word in words if area.holds(word)]
        if area in drawn.charts:  # a line that only reaches into a chart is not its label
            level = phrases(word for word in words if area.top <= word.y <= area.bottom)
            labels = (p for p in level if p.overlap(area.left, area.right) > 0.8 * p.width)
            inside = [word for label in labels for word in label.words]
        own = {box: finished.pop(box) for box in list(finished) if area.holds(box)}
        if not inside and not own:
            continue
        taken = set(inside)
        words = [word for word in words if word not in taken]
        blocks = [Block(figure, figure.text) for figure in figures if _lies_in(figure, area)]
        figures = [figure for figure in figures if not _lies_in(figure, area)]
        if area in drawn.charts:
            blocks.append(Block(area, "\n".join(map(line_text, lines_of(phrases(inside))))))
            blocks += arrange([], rules, own)
        else:
            blocks += arrange(phrases(inside), rules, own)
        finished[around([*inside, *(block.area for block in blocks)])] = blocks
    pieces = [piece for phrase in phrases(words) for piece in rules.cut_at_walls(phrase)]
    footer = page_number(pieces)
    pieces = [piece for piece in pieces if piece not in footer]
    for figure in figures:
        if any(map(figure.holds, pieces)):  # as a background does, it would hide the columns
            aside.append(figure)
        else:
            finished[Box(*figure.edges, order=-1)] = [Block(figure, figure.text)]
    return [*arrange(pieces, rules, finished), *(Block(box, box.text) for box in aside + footer)]


def _is_frame_of(frame: Box, chart: Box) -> bool:
    return frame.holds(chart) and frame.width * frame.height > chart.width * chart.height / 4


def _lies_in(figure: Box, area: Box) -> bool:
    return area.holds(figure) and figure.width < 1.5 * area.width


def arrange(pieces: list[Box], rules: Rules, finished: Finished) -> list[Block]:
    """Phrases, and the finished parts among them, in reading order."""
    blocks: list[Block] = []
    for region in regions([*pieces, *finished], rules):
        lines = join_justified(lines_of(box for box in region if box not in finished))
        placed = [(block.area.top, [block]) for block in blocks_of(lines, rules)]
        for row in rows_of(box for box in region if box in finished):
            top = min(area.top for area in row)
            placed.append((top, [block for area in row for block in finished[area]]))
        blocks += [block for _, own in sorted(placed, key=lambda item: item[0]) for block in own]
    return blocks

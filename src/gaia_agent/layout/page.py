"""Lays out a page: its words become paragraphs and tables, in reading order."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from gaia_agent.layout.blocks import Block, with_asides
from gaia_agent.layout.geometry import Box, around, lines_of, phrases, rows_of
from gaia_agent.layout.initials import join_drop_capitals
from gaia_agent.layout.margins import line_numbers, page_number, running_lines
from gaia_agent.layout.order.columns import regions
from gaia_agent.layout.order.doubts import has_unsure_order
from gaia_agent.layout.order.panels import picture_captions, side_captions, text_boxes
from gaia_agent.layout.prose import join_justified, paragraphs
from gaia_agent.layout.rules import Rules, take_typed_rules
from gaia_agent.layout.signs import join_signs
from gaia_agent.layout.tables.aligned import blocks_of
from gaia_agent.layout.tables.header import begins_with_entry
from gaia_agent.layout.tables.ruled import take_tables
from gaia_agent.layout.tables.turned import place_turned

_AXIS_REACH = 20  # points from a chart to the name of its axis

# Parts of a page that are laid out already, by their areas. They take their place among its lines.
Finished = dict[Box, list[Block]]


@dataclass(frozen=True)
class Drawn:
    """What a page has beside its words. A figure's `text` is shown in its place."""

    rules: Sequence[Box] = ()
    frames: Sequence[Box] = ()  # rectangles, shaded or outlined
    figures: Sequence[Box] = ()
    charts: Sequence[Box] = ()  # areas whose words are labels, and form no table
    page: Box | None = None
    font_of: Callable[[Box], str] | None = None  # a word's


def lay_out(words: list[Box], drawn: Drawn) -> list[Block]:
    """`words` are in the order in which the file draws them."""
    typed, words = take_typed_rules(words)
    rules = Rules([*drawn.rules, *typed], drawn.frames)
    page = _Page(join_signs(join_drop_capitals(words), rules), rules, drawn)
    page.take_ruled_tables()
    page.take_margins()
    page.take_panels()
    page.take_charts()
    blocks = page.blocks()
    for block in blocks:
        if drawn.font_of and begins_with_entry(block, words, drawn.font_of):
            block.header_rows = 0
    if any(block.is_scattered for block in blocks):  # one note is enough for a page
        for block in blocks:
            block.is_scattered = block is blocks[0]
    return blocks


class _Page:
    """Each `take_` method lays out some of the words, which the later ones then do not see."""

    def __init__(self, words: list[Box], rules: Rules, drawn: Drawn) -> None:
        self._words, self._rules, self._drawn = words, rules, drawn
        self._figures = list(drawn.figures)
        self._finished: Finished = {}
        self._turned: list[Box] = []
        self._aside: list[Box] = []  # shown after the rest

    def take_ruled_tables(self) -> None:
        tables, self._words = take_tables(self._words, self._rules, self._drawn.charts)
        self._finished |= {table.area: [table] for table in tables}

    def take_margins(self) -> None:
        turned = [word for word in self._words if not word.upright]
        self._turned = phrases(turned)
        self._remove(turned)
        for run in line_numbers(self._words):
            text = f"[line numbers {run[0].text} to {run[-1].text} in the margin]"
            self._aside.append(around(run, text))
            self._remove(run)

    def take_panels(self) -> None:
        words, charts = self._words, self._drawn.charts
        pictures = [figure for figure in self._figures if not any(map(figure.holds, words))]
        frames = [f for f in self._drawn.frames if not any(_is_frame_of(f, c) for c in charts)]
        in_rows = list(picture_captions(pictures, words))
        others = [picture for picture in pictures if not any(a.holds(picture) for a in in_rows)]
        for area in (*in_rows, *side_captions(others, words), *text_boxes(frames, words)):
            inside = [word for word in self._words if area.holds(word)]
            blocks = arrange(phrases(inside), self._rules, self._take_finished(area))
            self._finish(area, inside, blocks)

    def take_charts(self) -> None:
        for area in self._drawn.charts:
            # A line that only reaches into a chart is not its label.
            level = phrases(word for word in self._words if area.top <= word.y <= area.bottom)
            labels = [p for p in level if p.overlap(area.left, area.right) > 0.8 * p.width]
            blocks = [Block(area, _label_text(labels))] if labels else []
            turned = list(filter(area.padded(_AXIS_REACH, _AXIS_REACH).holds, self._turned))
            self._turned = [label for label in self._turned if label not in turned]
            blocks += _turned_text(turned)
            blocks += arrange([], self._rules, self._take_finished(area))
            self._finish(area, [word for label in labels for word in label.words], blocks)

    def blocks(self) -> list[Block]:
        pieces = [p for phrase in phrases(self._words) for p in self._rules.cut_at_walls(phrase)]
        footer = page_number(pieces)
        pieces = [piece for piece in pieces if piece not in footer]
        for figure in self._figures:
            if any(map(figure.holds, pieces)):  # a background would hide the columns
                self._aside.append(figure)
            else:
                self._finished[Box(*figure.edges, order=-1)] = [Block(figure, figure.text)]
        aside = (Block(box, box.text) for box in self._aside + footer)
        page = self._drawn.page
        margins = running_lines([*pieces, *self._finished], page) if page else set()
        blocks = arrange(pieces, self._rules, self._finished, margins)
        blocks, turned = place_turned(blocks, self._turned, self._rules)
        return [*blocks, *_turned_text(turned), *aside]

    def _remove(self, words: list[Box]) -> None:
        if taken := set(words):
            self._words = [word for word in self._words if word not in taken]

    def _take_finished(self, area: Box) -> Finished:
        return {box: self._finished.pop(box) for box in list(self._finished) if area.holds(box)}

    def _finish(self, area: Box, words: list[Box], blocks: list[Block]) -> None:
        """The figures in the area come before its blocks."""
        if not blocks:
            return
        self._remove(words)
        figures = [figure for figure in self._figures if _lies_in(figure, area)]
        self._figures = [figure for figure in self._figures if figure not in figures]
        blocks = [*(Block(figure, figure.text) for figure in figures), *blocks]
        self._finished[around([*words, *(block.area for block in blocks)])] = blocks


def _turned_text(pieces: list[Box]) -> list[Block]:
    """It has no place in the order of the lines, so it is marked."""
    if not pieces:
        return []
    return [Block(around(pieces), f"[turned text: {' | '.join(p.text for p in pieces)}]")]


def _label_text(labels: list[Box]) -> str:
    return "\n".join(block.text for block in paragraphs(lines_of(labels)))


def _is_frame_of(frame: Box, chart: Box) -> bool:
    return frame.holds(chart) and frame.width * frame.height > chart.width * chart.height / 4


def _lies_in(figure: Box, area: Box) -> bool:
    return area.holds(figure) and figure.width < 1.5 * area.width


def arrange(
    pieces: list[Box], rules: Rules, finished: Finished, margins: Container[Box] = ()
) -> list[Block]:
    """Phrases, and the finished parts among them, in reading order."""
    blocks: list[Block] = []
    found = []
    for region in regions([*pieces, *finished], rules, margins):
        lines = join_justified(lines_of(box for box in region if box not in finished))
        parts = (box for row in rows_of(box for box in region if box in finished) for box in row)
        blocks += with_asides(
            list(blocks_of(lines, rules)), ((box, finished[box]) for box in parts)
        )
        found.append([box for line in lines for box in line])
    for table in (block for block in blocks if block.rows and block.lines):
        # A box or a ruled part inside it has taken some of its cells.
        inner = (a for a in finished if table.area.holds(a) and table not in finished[a])
        table.is_unclear |= any(part.lines or part.rows for a in inner for part in finished[a])
    if has_unsure_order(blocks, found):
        blocks[0].is_scattered = True
    return blocks

"""Puts a formula's terms together: fractions and roots, then scripts, then matrices."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from operator import attrgetter

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.formulas.scripts import attach_limits, attach_scripts
from gaia_agent.readers.pdf.formulas.signs import BARS, CLOSING, EXTENDERS, OPENING, PIECES
from gaia_agent.readers.pdf.formulas.terms import (
    ASCENT,
    AXIS,
    DESCENT,
    Term,
    as_divisor,
    as_factor,
    combine,
    rows_of_terms,
    split_at_gaps,
    write_row,
)

_WHOLE = {piece: sign for sign, pieces in PIECES.items() for piece in pieces}
_RELATIONS = set("=<>≤≥≈+")
_LEFT = attrgetter("left")
_TALL = 1.7  # font sizes; such brackets may hold several rows


class Formulas:
    """`terms` ends up with one term for each formula's part that stands on a line of the page."""

    def __init__(self, terms: list[Term], is_italic: Callable[[Term], bool]) -> None:
        self._is_italic = is_italic
        self.terms = _join_pieces(terms)
        self.bars: set[Box] = set()  # the rules that belong to a formula
        self.is_unclear = False

    def build(self, rules: Iterable[Box]) -> None:
        waiting = sorted(rules, key=lambda rule: rule.width)
        waiting = [rule for rule in waiting if not self._take_bar(rule)]
        for rule in waiting if self.bars else ():  # its only neighbour may be another fraction
            self._take_bar(rule)
        self.terms = self._arrange(self.terms)

    def _arrange(self, terms: list[Term]) -> list[Term]:
        terms = _join_matrices(attach_limits(terms), small=True)  # its rows would pass for scripts
        return _join_matrices(attach_scripts(terms, self._is_italic), small=False)

    def _write(self, terms: list[Term]) -> str:
        rows = rows_of_terms(self._arrange(terms))
        self.is_unclear |= len(rows) > 1
        return write_row(sorted((term for row in rows for term in row), key=_LEFT))

    def _take_bar(self, bar: Box) -> bool:
        near = [
            term
            for term in self.terms
            if term.top - 3 * term.size < bar.y < term.bottom + 3 * term.size
            if term.left - 2 * term.size < bar.right and bar.left < term.right + 2 * term.size
        ]
        found = self._root(bar, near) or self._fraction(bar, near) or self._overline(bar, near)
        if not found:
            return False
        whole, parts = found
        self.terms = [term for term in self.terms if term not in parts] + [whole]
        self.bars.add(bar)
        return True

    def _root(self, bar: Box, near: list[Term]) -> tuple[Term, list[Term]] | None:
        for root in (term for term in near if term.text == "√"):
            if max(abs(root.right - bar.left), abs(root.top - bar.y)) > 0.3 * root.size:
                continue
            under = (t for t in self.terms if bar.left < t.x < bar.right and bar.y < t.y)
            inside = [term for term in under if term.top < root.bottom - 0.1 * term.size]
            if not inside:
                continue
            degree = [
                term
                for term in near
                if term.size < 0.8 * root.size and root.top < term.baseline < root.bottom
                if root.left + 0.2 * root.size < term.right < root.right
            ]
            parts, text = [root, *inside, *degree], self._write(inside)
            text = text if text.isalnum() and (text.isdigit() or len(text) == 1) else f"({text})"
            text = f"{text}^(1/{self._write(degree)})" if degree else f"√{text}"
            whole = combine(parts, text, max(inside, key=lambda term: term.size))
            whole.right, whole.ends_in_script = bar.right, True
            return whole, parts
        return None

    def _fraction(self, bar: Box, near: list[Term]) -> tuple[Term, list[Term]] | None:
        above, below = _stacked_on(bar, near, -1), _stacked_on(bar, near, 1)
        if not above or not below:
            return None
        if any(len([*split_at_gaps(sorted(h, key=_LEFT), 1.5)]) > 1 for h in (above, below)):
            return None
        halves = combine(above, ""), combine(below, "")
        size = max(half.size for half in halves)
        is_centred = all(abs(half.x - bar.x) < 0.3 * size for half in halves)
        slack = bar.width - max(half.right - half.left for half in halves)
        if not is_centred or slack > 0.7 * size:
            return None
        # A bar is level with the minus signs of its line, while a table's rule runs between lines.
        beside = [
            term
            for term in near
            if -0.2 * size < -bar.overlap(term.left, term.right) < 1.3 * term.size
            if abs(term.baseline - AXIS * term.size - bar.y)
            < (0.6 if term.sign else 0.17) * term.size
            if term.size > 0.9 * size
        ]
        is_exponent = any(
            abs(term.right - bar.left) < 0.25 * term.size and size < 0.75 * term.size
            for term in near
            if term.top - 0.3 * term.size < bar.y < term.bottom
        )
        # With nothing beside it, it must fit exactly, and lie lower than an underline does.
        is_exact = max(slack, *(abs(half.x - bar.x) for half in halves)) < 0.1 * size
        has_neighbour = any(
            t.gap_to(halves[0]) < size and t.is_level_with(halves[0])
            for t in near
            if t not in above
        )
        is_alone = is_exact and bar.y - halves[0].baseline > 0.33 * size and not has_neighbour
        is_small = any(term.size > 1.1 * size for term in beside)
        is_tight = bar.y - halves[0].baseline < 0.14 * size  # as an underline is
        if is_tight and not (is_small and abs(halves[0].size - halves[1].size) < 0.1):
            return None
        if not (beside or is_exponent or is_alone):
            return None
        text = f"{as_factor(self._write(above))}/{as_divisor(self._write(below))}"
        whole = combine([*above, *below], text)
        whole.size = max(
            (term.size for term in beside), default=1.3 * size if is_exponent else size
        )
        whole.baseline = beside[0].baseline if beside else bar.y + AXIS * whole.size
        whole.left, whole.right, whole.is_fraction = bar.left, bar.right, True
        return whole, [*above, *below]

    def _overline(self, bar: Box, near: list[Term]) -> tuple[Term, list[Term]] | None:
        """A mean, a conjugate or a negation. A line close under other words underlines those."""
        if not (below := _stacked_on(bar, near, 1)):
            return None
        whole = combine(below, "")
        fits = max(abs(whole.left - bar.left), abs(whole.right - bar.right)) < 0.15 * whole.size
        if not fits or bar.width > 6 * whole.size or whole.top - bar.y > 0.22 * whole.size:
            return None
        if not any(sign.isalpha() for term in below for sign in term.text):
            return None
        over = (term for term in near if bar.overlap(term.left, term.right) > 0)
        if any(0 < bar.y - term.baseline < 0.25 * term.size for term in over):
            return None
        text = self._write(below)
        whole.text = f"{text}\u0304" if len(text) == 1 else f"overline({text})"
        return whole, below


def _stacked_on(bar: Box, near: list[Term], side: int) -> list[Term]:
    """The terms just above (-1) or below (1) a bar, and no wider than it."""

    def distance(term: Term) -> float:
        return term.top - bar.y if side > 0 else bar.y - term.bottom

    own = [
        term
        for term in near
        if bar.left - 0.25 * term.size < term.left and term.right < bar.right + 0.25 * term.size
        if bar.left < term.x < bar.right and distance(term) > -0.3 * term.size
    ]
    own.sort(key=distance)
    if not own or distance(own[0]) > 0.7 * own[0].size:
        return []
    found: list[Term] = []
    reach = distance(own[0]) + own[0].size
    for term in own:
        if distance(term) > reach - DESCENT * term.size:
            break
        depth = distance(term) + term.bottom - term.top
        reach = max(reach, depth) if found else depth
        found.append(term)
    return found


def _join_pieces(terms: list[Term]) -> list[Term]:
    """Makes one term of the pieces of a tall bracket, bar or root."""
    stackable = {*_WHOLE, *EXTENDERS, *BARS}
    stacks: list[list[Term]] = []
    for piece in sorted((t for t in terms if t.sign in stackable), key=lambda term: term.top):
        for stack in stacks:
            last = stack[-1]
            if last.gap_to(piece) < 0 and piece.top - last.bottom < 0.05 * piece.size:
                stack.append(piece)
                break
        else:
            stacks.append([piece])
    joined = [term for term in terms if term.sign not in stackable]
    for stack in stacks:
        sign = next((_WHOLE[piece.sign] for piece in stack if piece.sign in _WHOLE), stack[0].sign)
        if len(stack) == 1 and sign == stack[0].sign:
            joined.append(stack[0])
            continue
        whole = combine(stack, sign)
        whole.sign, whole.baseline = sign, whole.y + AXIS * whole.size
        joined.append(whole)
    return joined


def _join_matrices(terms: list[Term], *, small: bool) -> list[Term]:
    """Writes the rows between tall brackets, or after a lone brace, as `(a, b; c, d)`."""
    tall = {t: t.sign for t in terms if t.sign and (small or t.bottom - t.top > _TALL * t.size)}
    if small:  # the line's own brackets are high enough for it
        tall |= {t: t.text for t in terms if t.text in (")", "]")}
        tall |= {t: t.text for t, u in pairwise(terms) if t.text in ("(", "[") and u.size < t.size}
    for opening in sorted((t for t in tall if tall[t] in OPENING + BARS), key=lambda t: -t.left):
        if opening not in terms:
            continue
        slack = ASCENT * opening.size / 2
        after = [t for t in terms if t.x > opening.right and opening.top < t.y < opening.bottom]
        closers = BARS if tall[opening] in BARS else CLOSING
        closings = (
            term
            for term in after
            if term in tall and tall[term] in closers
            if abs(term.top - opening.top) < slack and abs(term.bottom - opening.bottom) < slack
        )
        closing = min(closings, key=_LEFT, default=None)
        if closing:
            inside = [term for term in after if term.x < closing.left]
        elif opening.sign == "{":
            inside = _find_cases(opening, after)
        else:
            continue
        rows = rows_of_terms(inside)
        if len(rows) < 2 or (small and not _is_small_matrix(rows, opening)):
            continue
        text = "; ".join(_write_cells(row) for row in rows)
        parts = [opening, *inside, closing] if closing else [opening, *inside]
        whole = combine(parts, f"{opening.text}{text}{closing.text if closing else '}'}", opening)
        terms = [term for term in terms if term not in parts] + [whole]
    return terms


def _is_small_matrix(rows: list[list[Term]], opening: Term) -> bool:
    if opening.scripts or any(term.scripts for row in rows for term in row):
        return False
    sizes = [term.size for row in rows for term in row]
    return max(sizes) < 0.9 * opening.size and min(sizes) > 0.9 * max(sizes)


def _find_cases(brace: Term, after: list[Term]) -> list[Term]:
    """What follows a lone brace, up to the formula's number or the page's next column."""
    inside: list[Term] = []
    right = brace.right
    for term in sorted(after, key=_LEFT):
        is_number = term.text[0] == "(" and term.text.strip("().").replace(".", "").isdigit()
        if term.left - right > (0.5 if is_number else 2.2) * brace.size:
            break
        inside.append(term)
        right = max(right, term.right)
    return inside


def _write_cells(row: list[Term]) -> str:
    """The sides of an equation may stand in columns too."""
    first, *cells = (write_row(cell).rstrip(",;") for cell in split_at_gaps(row, 0.7))
    for cell in cells:
        is_one = cell[:1] in _RELATIONS or first[-1:] in _RELATIONS
        first += f" {cell}" if is_one else f", {cell}"
    return first

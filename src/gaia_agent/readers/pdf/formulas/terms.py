"""The parts of a formula, and how those on one line are written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gaia_agent.layout.geometry import Box

# In font sizes: a letter's reach from its baseline, and the level of a minus or a fraction's bar.
ASCENT, DESCENT, AXIS = 0.7, 0.2, 0.26
TOUCHING = 0.13

_ONE_FACTOR = re.compile(
    r"(?!\d{1,9}[^\W\d_])√?[\w.,∂∆∞\u0300-\u036f]+[!′]*(?:\^[-−]?\w+|\([^()]*\))?"
)
_TIMES_SUM = re.compile(r"\w[^()]*\([^()][^-−+()]*[-−+][^()]+\)")
_OPERAND_START = re.compile(r"[\w(\[√∂]")
_OPERAND_END = re.compile(r"[\w)\]]")


@dataclass(slots=True, eq=False)
class Term:
    """Letters of one size on one baseline, or several terms that have been put together."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    baseline: float
    size: float
    index: int  # of its first letter
    last: int  # the index of its last letter
    words: list[Box]  # that it comes from
    sign: str = ""  # its text before it got indices, if it is a large bracket, root or operator
    spaced: bool = False  # the file has a space before it
    built: bool = False  # of several terms
    is_fraction: bool = False
    scripts: dict[str, "Term"] = field(default_factory=dict)  # by mark, until they are written
    ends_in_script: bool = False

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def is_level_with(self, other: "Term") -> bool:
        return abs(self.baseline - other.baseline) < 0.17 * max(self.size, other.size)

    def gap_to(self, other: "Term") -> float:
        """Negative if one is above the other."""
        return max(other.left - self.right, self.left - other.right)

    def take_in(self, parts: Iterable["Term"]) -> None:
        for part in parts:
            self.left, self.right = min(self.left, part.left), max(self.right, part.right)
            self.top, self.bottom = min(self.top, part.top), max(self.bottom, part.bottom)
            self.words = self.words + part.words
        self.built = True


def combine(parts: Sequence[Term], text: str, like: Term | None = None) -> Term:
    """One term for the parts, with the baseline and size of `like`, or else of the largest."""
    first, like = parts[0], like or max(parts, key=lambda part: part.size)
    edges = first.left, first.right, first.top, first.bottom
    term = Term(text, *edges, like.baseline, like.size, first.index, parts[-1].last, [])
    term.take_in(parts)
    return term


def rows_of_terms(terms: Iterable[Term]) -> list[list[Term]]:
    """By baseline from the top, each from left to right."""
    rows: list[list[Term]] = []
    for term in sorted(terms, key=lambda term: term.baseline):
        if rows and rows[-1][0].is_level_with(term):
            rows[-1].append(term)
        else:
            rows.append([term])
    return [sorted(row, key=lambda term: term.left) for row in rows]


def split_at_gaps(row: Sequence[Term], gap: float) -> Iterator[list[Term]]:
    """`gap` is in font sizes."""
    run: list[Term] = []
    for term in row:
        if run and term.left - run[-1].right > gap * max(term.size, run[-1].size):
            yield run
            run = []
        run.append(term)
    if run:
        yield run


def write_words(row: Sequence[Term]) -> list[tuple[str, list[Term]]]:
    """Each word of the row, with its terms."""
    words: list[tuple[str, list[Term]]] = []
    for n, term in enumerate(row):
        before, after = row[n - 1] if n else None, row[n + 1] if n + 1 < len(row) else None
        text = f"({term.text})" if _needs_brackets(before, term, after) else term.text
        if before and _is_joined(before, term):
            if before.ends_in_script and _may_run_on(before, text):
                text = f" {text}"
            words[-1] = words[-1][0] + text, [*words[-1][1], term]
        else:
            words.append((text, [term]))
    return words


def write_row(row: Sequence[Term]) -> str:
    return " ".join(text for text, _ in write_words(row))


def as_factor(text: str) -> str:
    """In brackets, unless it is read as a whole without them."""
    return text if _ONE_FACTOR.fullmatch(text) or is_bracketed(text) else f"({text})"


def as_divisor(text: str) -> str:
    """`1/n(n + 1)` would be read as a product, though `1/P(B)` is not."""
    return f"({text})" if _TIMES_SUM.fullmatch(text) else as_factor(text)


def is_bracketed(text: str) -> bool:
    depth = 0
    for n, sign in enumerate(text, 1):
        depth += (sign in "([{") - (sign in ")]}")
        if depth <= 0:
            return n == len(text) > 1
    return False


def _is_joined(before: Term, term: Term) -> bool:
    gap = (term.left - before.right) / max(before.size, term.size)
    if before.is_fraction or term.is_fraction:  # it has a little space of its own on each side
        return gap < 2 * TOUCHING and (before.text[-1] in "([{−" or term.text[0] in ")]},.;")
    return gap < TOUCHING and not (term.spaced and not before.built and not term.sign and gap > 0)


def _may_run_on(term: Term, following: str) -> bool:
    """Whether what follows would seem to be part of the term's script. `x^2y` does not."""
    if term.sign and term.sign not in ")]}|‖":  # an operator with its limits
        return True
    if term.text[-1].isdigit() and following[0].isalpha():
        return False
    return following[0].isalnum() or following[0] == "√"


def _needs_brackets(before: Term | None, term: Term, after: Term | None) -> bool:
    """`1/2 x` might be read as `1/(2x)`. In prose, the spaces around a fraction are wider."""
    if not term.is_fraction:
        return False
    reach = 0.33 * term.size
    if after and after.left - term.right < reach and _OPERAND_START.match(after.text):
        return True
    if not before or (before.text + term.text).replace("/", "").isdigit():  # 2 1/2
        return False
    return term.left - before.right < reach and bool(_OPERAND_END.match(before.text[-1]))

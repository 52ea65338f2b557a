"""Finds the words of a page that may belong to formulas, and replaces them by the linear form."""

import itertools
import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from statistics import median
from typing import NamedTuple

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.formulas.drawn import find_drawn_signs
from gaia_agent.readers.pdf.formulas.scripts import LIMIT_WORDS, OPERATORS
from gaia_agent.readers.pdf.formulas.structure import (
    BARS,
    CLOSING,
    EXTENDERS,
    OPENING,
    PIECES,
    Formulas,
)
from gaia_agent.readers.pdf.formulas.terms import (
    ASCENT,
    AXIS,
    DESCENT,
    Term,
    rows_of_terms,
    split_at_gaps,
    write_words,
)
from gaia_agent.readers.pdf.graphics import Graphics
from gaia_agent.readers.pdf.text.letters import NOTHING, Letters

NOTE = "(A formula on this page may be out of order; use look.)"

_ONLY_IN_FORMULAS = OPERATORS + EXTENDERS + "".join(PIECES.values()) + "√"
_MAY_BE_LARGE = _ONLY_IN_FORMULAS + OPENING + CLOSING + BARS
_FORMULA_SIGN = re.compile(f"[{_ONLY_IN_FORMULAS}]")
_LOOSE_PIECE = re.compile(f"[{EXTENDERS}{''.join(PIECES.values())}⏜⏝⏞⏟︷︸]")
_LARGE_SIGN = re.compile(f"[{re.escape(_MAY_BE_LARGE)}]")
_MATHS = re.compile(f"[=≈≤≥∈∂{_ONLY_IN_FORMULAS}]")
_MOST_TERMS = 4000
_WIDEST_BAR = 40  # heights of a line
_MOST_BARS = 400


class Written(NamedTuple):
    words: list[Box]
    bars: set[Box]  # the rules that are now part of a word
    is_unclear: bool


def write_formulas(
    words: list[Box], ends: Mapping[Box, int], letters: Letters, graphics: Graphics
) -> Written:
    """`ends` has the index after each word's last letter, unless the word has been rebuilt."""
    lines = _Lines(
        [word for word in words if word.upright and word in ends], has_roots="√" in letters.text
    )
    signs = list(find_drawn_signs(lines.words, letters, graphics))
    roots = [bar for _, bar in signs if bar]
    bars = _find_bars(lines, graphics, roots)
    near = set(_find_candidates(lines, bars, letters, graphics))
    for sign, _ in signs:
        near.update(sign.words, lines.at(sign.y, (sign.bottom - sign.top) / 2))
    copies = {bar for bar in bars if any(root.padded(0, 1).holds(bar) for root in roots)}
    bars = [bar for bar in bars if bar not in copies] + roots
    terms = [term for w in words if w in near for term in _split(w, ends[w], letters, bars)]
    terms += (sign for sign, _ in signs)
    if not terms or len(terms) > _MOST_TERMS:
        return Written(words, set(), is_unclear=bool(terms and _MATHS.search(letters.text)))
    formulas = Formulas(terms, lambda term: letters.is_italic(term.last))
    formulas.build(bars)
    rows = rows_of_terms(formulas.terms)
    runs = [run for row in rows for run in split_at_gaps(row, 0.8)]
    is_unclear = formulas.is_unclear or _has_strays(runs)
    return Written(_replace(words, runs), formulas.bars | copies, is_unclear)


class _Lines:
    """Words by their level."""

    def __init__(self, words: list[Box], *, has_roots: bool) -> None:
        self.words = sorted(words, key=lambda word: word.top + word.bottom)
        self._levels = [word.y for word in self.words]
        self.has_roots = has_roots
        self.height = median([word.height for word in words[::7]] or [0])  # of a usual line

    def at(self, y: float, reach: float) -> list[Box]:
        return self.words[bisect(self._levels, y - reach) : bisect(self._levels, y + reach)]


def _find_candidates(
    lines: _Lines, bars: list[Box], letters: Letters, graphics: Graphics
) -> Iterator[Box]:
    """The words near a sign of a formula. Measuring every letter would double a page's time."""
    height = lines.height
    for x, y in graphics.baseline_changes():
        for word in lines.at(y - height / 4, height):
            is_level = word.top - height / 4 < y < word.bottom + height / 3
            if is_level and word.left + 0.5 < x < word.right + 0.4 * height:
                yield from lines.at(word.y, word.height)
                break
    for bar in bars:
        yield from lines.at(bar.y, 2.2 * height)
    has_maths = _MATHS.search(letters.text)
    for word in lines.words if has_maths else ():
        is_tall = word.text[0] in _MAY_BE_LARGE and word.height > 1.45 * height
        if is_tall or word.text in LIMIT_WORDS or _FORMULA_SIGN.search(word.text):
            yield from lines.at(word.y, word.height / 2 + 1.3 * height)


def _find_bars(lines: _Lines, graphics: Graphics, roots: list[Box]) -> list[Box]:
    """The rules that may be a formula's: words fill them, and they are no edge of a cell or box."""
    level = [
        r for r in dict.fromkeys(graphics.rules + graphics.dashes) if r.height < min(2, r.width)
    ]
    starts = {(round(rule.left), round(rule.top)) for rule in level}
    joints = starts & {(round(rule.right), round(rule.top)) for rule in level}
    bars = [
        rule
        for rule in level
        if joints.isdisjoint((round(x), round(rule.top)) for x in (rule.left, rule.right))
        if _is_filled(rule, lines) or any(map(rule.padded(0, 3 * lines.height).holds, roots))
    ]
    walls = [rule for rule in graphics.rules if rule.height > rule.width] if bars else []
    return [bar for bar in bars[:_MOST_BARS] if not _meets_wall(bar, walls)]


def _is_filled(rule: Box, lines: _Lines) -> bool:
    left, right, y, height = rule.left, rule.right, rule.y, lines.height
    if right - left > _WIDEST_BAR * height:
        return False
    beside = lines.at(y + height, 2 * height) if lines.has_roots else []
    if any("√" in word.text and word.left < left < word.right + 1 for word in beside):
        return True
    for side in (1, -1):
        level = lines.at(y + side * 0.7 * height, 0.7 * height)
        own = [word for word in level if word.left < right and word.right > left]
        if not own:  # every bar has something under it
            return False
        reaches = any(word.left < left + height / 3 for word in own)
        if reaches and sum(word.overlap(left, right) for word in own) > 0.6 * (right - left):
            return side == 1 or any(word.bottom < y + height / 10 for word in own)
    return False


def _meets_wall(bar: Box, walls: list[Box]) -> bool:
    left, top, right, bottom = bar.padded(1.5, 1.5).edges
    return any(
        w.left < right and w.right > left and w.top < bottom and w.bottom > top for w in walls
    )


def _split(word: Box, end: int, letters: Letters, bars: list[Box]) -> list[Term]:
    """A term for each stretch of the word that has one size and baseline."""
    start = word.order
    is_one_text = letters.count_texts(start, end) == 1
    cuts = [
        b.right for b in bars if word.left < b.right < word.right and 0 < word.y - b.y < word.height
    ]
    if is_one_text and not cuts and not _LARGE_SIGN.search(word.text):
        terms = [_read_letter(start, word, letters)]
        terms[0].text, terms[0].right, terms[0].last = word.text, word.right, end - 1
    else:
        terms = []
        for index in range(start, end):
            if letters.text[index] == NOTHING:
                continue
            letter = _read_letter(index, word, letters)
            if not terms or any(terms[-1].x < cut < letter.x for cut in cuts):  # as a root ends
                terms.append(letter)
            elif _continues(terms[-1], letter):
                terms[-1].text += letter.text
                terms[-1].right, terms[-1].last = max(terms[-1].right, letter.right), index
            else:
                terms.append(letter)
    if letters.text[start - 1 : start] == " ":
        terms[0].spaced = word.text[0].isalnum() or not letters.is_inserted(start - 1)
    return [term for term in terms if term.text and term.size > 0]


def _read_letter(index: int, word: Box, letters: Letters) -> Term:
    (left, baseline), size = letters.origin(index), letters.size(index)
    box = letters.box(index)
    if size < 0.15 * box.height:  # a bitmap font may give its size in dots
        size = box.height
    top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
    text = letters.spell(index, index + 1)
    term = Term(text, left, box.right, top, bottom, baseline, size, index, index, [word])
    if not text or text not in _MAY_BE_LARGE or (ink := letters.ink(index)).height <= 0:
        return term
    is_large = ink.bottom > baseline + 0.33 * size or ink.height > 1.2 * size
    if is_large or text in _ONLY_IN_FORMULAS:
        term.sign, term.top, term.bottom = text, ink.top, ink.bottom
        # Such a sign is centred on its line, wherever its own baseline is.
        if abs(ink.y + AXIS * size - baseline) > 0.15 * size:
            term.baseline, term.built = ink.y + AXIS * size, True
    return term


def _continues(term: Term, letter: Term) -> bool:
    if term.sign or letter.sign or abs(term.size - letter.size) > 0.05 * term.size:
        return False
    is_next = -0.4 * term.size < letter.left - term.right < 0.3 * term.size
    return is_next and abs(term.baseline - letter.baseline) < 0.05 * term.size


def _replace(words: list[Box], runs: list[list[Term]]) -> list[Box]:
    """Each run with a built term gives new words, and so do the runs that share a word with it."""
    sources = [{word for term in run for word in term.words} for run in runs]
    changed = {n for n, run in enumerate(runs) if any(term.built for term in run)}
    gone: set[Box] = set()
    while not all(sources[n] <= gone for n in changed):
        gone.update(*(sources[n] for n in changed))
        changed = {n for n, own in enumerate(sources) if not own.isdisjoint(gone)}
    new: dict[Box, list[Box]] = {}
    for n in sorted(changed):
        first = min(sources[n], key=lambda word: word.order)
        new.setdefault(first, []).extend(_to_words(runs[n]))
    return [own for word in words for own in (new.get(word, ()) if word in gone else (word,))]


def _to_words(run: list[Term]) -> Iterator[Box]:
    """They are as high as the line's plain words, so that the layout sees one line."""
    main = max(run, key=lambda term: (not term.built, term.size, len(term.text)))
    top, bottom = main.baseline - 0.85 * main.size, main.baseline + 0.25 * main.size
    if not main.built and main.words[0].height < 1.5 * main.size:
        top, bottom = main.words[0].top, main.words[0].bottom
    for text, terms in write_words(run):
        yield Box(terms[0].left, top, terms[-1].right, bottom, text, terms[0].index)


def _lies_in(term: Term, other: Term) -> bool:
    return other.left < term.x < other.right and other.top < term.y < other.bottom


def _has_strays(runs: list[list[Term]]) -> bool:
    """Whether something touches a line of mathematics and has found no place in it."""
    if any(_LOOSE_PIECE.search(term.text) for run in runs for term in run):
        return True
    formulas = [run for run in runs if any(_MATHS.search(term.text) for term in run)]
    for formula, run in itertools.product(formulas, runs):
        first = formula[0]
        if run is not formula and any(_lies_in(run[0], term) for term in formula if term.built):
            return True
        if run is formula or abs(run[0].baseline - first.baseline) > 0.85 * first.size:
            continue
        gap = max(run[0].left - formula[-1].right, first.left - run[-1].right)
        if gap < 0.5 * first.size and not run[0].is_level_with(first):
            return True
    return False

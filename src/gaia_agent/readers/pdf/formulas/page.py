"""Replaces the words of a page's formulas by their linear form."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gaia_agent.layout.geometry import Box
from gaia_agent.readers.pdf.formulas.candidates import Lines, find_bars, find_candidates
from gaia_agent.readers.pdf.formulas.drawn import find_drawn_signs
from gaia_agent.readers.pdf.formulas.reading import read_terms
from gaia_agent.readers.pdf.formulas.signs import (
    EXTENDERS,
    MATHS,
    PIECES,
)
from gaia_agent.readers.pdf.formulas.structure import Formulas
from gaia_agent.readers.pdf.formulas.terms import (
    Term,
    rows_of_terms,
    split_at_gaps,
    write_words,
)
from gaia_agent.readers.pdf.graphics import Graphics
from gaia_agent.readers.pdf.text.letters import Letters

NOTE = "(A formula on this page may be out of order; use look.)"

_LOOSE_PIECE = re.compile(f"[{EXTENDERS}{''.join(PIECES.values())}⏜⏝⏞⏟︷︸]")
_MOST_TERMS = 4000


class Written(NamedTuple):
    words: list[Box]
    bars: set[Box]  # the rules that are now part of a word
    is_unclear: bool


def write_formulas(
    words: list[Box], ends: Mapping[Box, int], letters: Letters, graphics: Graphics
) -> Written:
    """`ends` has the index after each word's last letter, unless the word has been rebuilt."""
    lines = Lines(
        [word for word in words if word.upright and word in ends], has_roots="√" in letters.text
    )
    signs = list(find_drawn_signs(lines.words, letters, graphics))
    roots = [bar for _, bar in signs if bar]
    bars = find_bars(lines, graphics, roots)
    near = set(find_candidates(lines, bars, letters, graphics))
    for sign, _ in signs:
        near.update(sign.words, lines.at(sign.y, (sign.bottom - sign.top) / 2))
    copies = {bar for bar in bars if any(root.padded(0, 1).holds(bar) for root in roots)}
    bars = [bar for bar in bars if bar not in copies] + roots
    terms = [term for w in words if w in near for term in read_terms(w, ends[w], letters, bars)]
    terms += (sign for sign, _ in signs)
    if not terms or len(terms) > _MOST_TERMS:
        return Written(words, set(), is_unclear=bool(terms and MATHS.search(letters.text)))
    formulas = Formulas(terms, lambda term: letters.is_italic(term.last))
    formulas.build(bars)
    rows = rows_of_terms(formulas.terms)
    runs = [run for row in rows for run in split_at_gaps(row, 0.8)]
    is_unclear = formulas.is_unclear or _has_strays(runs)
    return Written(_replace(words, runs), formulas.bars | copies, is_unclear)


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
    formulas = [run for run in runs if any(MATHS.search(term.text) for term in run)]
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

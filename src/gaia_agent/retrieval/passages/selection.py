"""Shares a reply's characters out among the best sections, line by line."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from gaia_agent.common.document import View
from gaia_agent.retrieval.passages.joining import Joiner
from gaia_agent.retrieval.passages.question import Term
from gaia_agent.retrieval.passages.splitting import Piece, split_into_lines
from gaia_agent.retrieval.passages.words import Words

_LEAST_CHARS = 250  # that every section gets
_HALVING_CHARS = 500  # a line this far from a match is worth half of it
_SAME_TABLE = 0.7  # the worth of any row of the table with the best match
_LEAST_WORTH = 0.08
_MARK_CHARS = 24


class Candidate(NamedTuple):
    """A section to show. `weight` is 1 for the best. One that the question names is shown whole."""

    section: Piece
    weight: float
    is_named: bool = False


def select_lines(
    candidates: Sequence[Candidate], weights: Mapping[Term, float], chars: int
) -> View:
    """Each section gets its best lines, and the better sections what is left."""
    joiner, words = Joiner(), Words()
    ranked = [_rank_lines(each, weights, joiner, words) for each in candidates]
    firsts, others = [], []
    for candidate, lines in zip(candidates, ranked, strict=True):
        used = 0
        for worth, line in lines:
            if used < _LEAST_CHARS:
                firsts.append(line)
                used += _size([line, *([] if used else joiner.context(line))])
            elif worth * candidate.weight >= _LEAST_WORTH:
                others.append((worth * candidate.weight, line))
    others.sort(key=lambda pair: -pair[0])
    taken = _take(firsts + [line for _, line in others], joiner, chars)
    while len((view := joiner.join(taken)).text) > chars and len(taken) > 1:
        taken.pop()
    if len(view.text) > chars:  # one row or header is longer than the whole reply
        text = view.text[: chars - 1] + "…"
        return View(text, [part for part in view.shown if part.text in text])
    return view


def best_stretch(section: Piece, weights: Mapping[Term, float], chars: int) -> Piece:
    """The part of a section around its best line, for a model that reads only short texts."""
    if section.end - section.start <= chars or not (lines := list(split_into_lines(section))):
        return section
    words = Words()
    best = max(lines, key=lambda line: _score(line, weights, words))
    start = next(line.start for line in lines if line.start >= best.start - chars // 3)
    return replace(section, start=start, end=min(start + chars, section.end))


def _take(lines: Sequence[Piece], joiner: Joiner, chars: int) -> list[Piece]:
    """Those that fit, each counted with the header and the marks that it brings."""
    taken: list[Piece] = []
    counted: set[tuple[int, int]] = set()
    marks: set[str] = set()
    for line in lines:
        new = {(p.order, p.start): p for p in (line, *joiner.context(line))}
        size = _size([piece for key, piece in new.items() if key not in counted])
        if line.mark not in marks:
            size += len(line.mark) + _MARK_CHARS
        if size <= chars or not taken:
            taken.append(line)
            counted.update(new)
            marks.add(line.mark)
            chars -= size
    return taken


def _size(pieces: Sequence[Piece]) -> int:
    return sum(piece.end - piece.start + 1 for piece in pieces)


def _rank_lines(
    candidate: Candidate, weights: Mapping[Term, float], joiner: Joiner, words: Words
) -> list[tuple[float, Piece]]:
    """Its lines, best first, each worth 0 to 1. A match lends worth to the lines near it."""
    lines = list(split_into_lines(candidate.section))
    scores = [_score(line, weights, words) for line in lines]
    if not (best := max(scores, default=0)):
        return [(1.0 if candidate.is_named else 0.3, line) for line in lines]
    own = [score / best for score in scores]
    worths = own.copy()
    steps = list(pairwise(range(len(lines))))
    for source, target in [*steps, *((b, a) for a, b in reversed(steps))]:
        distance = abs(lines[target].start - lines[source].start)
        worths[target] = max(worths[target], worths[source] * 0.5 ** (distance / _HALVING_CHARS))
    tables = joiner.tables(candidate.section)
    best_in_table: dict[tuple[int, int] | None, float] = {}
    for line, worth in zip(lines, worths, strict=True):
        table = tables.table_at(line.start)
        best_in_table[table] = max(worth, best_in_table.get(table, 0))
    ranked = []
    for line, worth, match in zip(lines, worths, own, strict=True):
        if table := tables.table_at(line.start):
            worth = max(worth, best_in_table[table] * _SAME_TABLE)
        if candidate.is_named:
            worth = max(worth, _SAME_TABLE)
        ranked.append(((3 * worth + match) / 4, line))
    return sorted(ranked, key=lambda pair: -pair[0])


def _score(line: Piece, weights: Mapping[Term, float], words: Words) -> float:
    stems = f" {' '.join([*words.stems(line.text), *words.joined_stems(line.text)])} "
    return sum(
        weight
        for term, weight in weights.items()
        if any(f" {' '.join(spelling)} " in stems for spelling in term.spellings)
    )

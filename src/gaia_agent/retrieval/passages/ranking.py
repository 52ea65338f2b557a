"""Ranks the pages or sections of documents for a question, by BM25 over their fields."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from gaia_agent.common.document import Document
from gaia_agent.common.text_cache import TextCache
from gaia_agent.retrieval.passages.index import LINE_BREAK, Postings
from gaia_agent.retrieval.passages.question import Query, Term, named_pages
from gaia_agent.retrieval.passages.splitting import Piece, split
from gaia_agent.retrieval.passages.words import Words
from gaia_agent.settings.sections.retrieval import RetrievalSettings

_K1, _B = 1.2, 0.6  # BM25's constants
_FIELD_WEIGHTS = {"top": 2, "title": 1, "caption": 2, "label": 2}  # on top of the body's 1
_KEPT, _PICKED_IN_TURN = 200, 16  # sections
_TERM_DISCOUNT, _STATEMENT_DISCOUNT = 0.1, 0.4  # at most, each time that a picked section has it
_BEFORE_ASKS = 2  # sections that are best for the whole question
_FULL_TABLE_ROWS = 10
_LOWER_TITLE = 0.25  # the worth of a statement's title that does not open its page
_NAME_WEIGHT, _NAME_CHARS = 2, 400


@dataclass
class Ranking:
    """A section goes by its position in `sections`."""

    sections: list[Piece]
    documents: list[int]  # the one that each section belongs to
    searched: list[int]
    scores: dict[int, float]  # of the best sections, best first
    named: list[int]  # the sections that the question points at
    weights: dict[Term, float]  # what each term is worth


def rank_sections(
    documents: Sequence[tuple[Document, TextCache | None]],
    query: Query,
    settings: RetrievalSettings,
    pages: Collection[int] | None = None,
) -> Ranking:
    """`pages` limits it to those pages."""
    sections: list[Piece] = []
    owners: list[int] = []
    postings = Postings()
    wanted = query.stems | {LINE_BREAK} if query.captions else query.stems
    for number, (document, cache) in enumerate(documents):
        own = _sections(document, settings)
        postings.add(own, document.outline, wanted, cache)
        sections += own
        owners += [number] * len(own)
    searched = [n for n, piece in enumerate(sections) if pages is None or piece.part.page in pages]
    allowed = set(searched)
    scorer = _Scorer(postings, query)
    named = scorer.named_by_caption()
    if len(documents) > 1:
        scorer.credit_names([document for document, _ in documents], owners)
        named = []  # every file may have a figure 5, so the scores decide
    else:
        by_page = {piece.part.page: n for n, piece in enumerate(sections)}
        named = [by_page[page] for page in named_pages(query, documents[0][0].parts)] + named
    named = [section for section in dict.fromkeys(named) if section in allowed]
    return Ranking(sections, owners, searched, scorer.best_sections(allowed), named, scorer.weights)


def _sections(document: Document, settings: RetrievalSettings) -> list[Piece]:
    """A document's own pages, or else pieces of its parts."""
    sections = []
    for order, part in enumerate(document.parts):
        if part.page:
            sections.append(Piece(part, order, 0, len(part.text)))
        else:
            by_headings = settings.splitting == "headings"
            size, overlap = settings.piece_chars, settings.overlap_chars
            sections += split(part, order, size, overlap, by_headings=by_headings)
    return sections


class _Scorer:
    def __init__(self, postings: Postings, query: Query) -> None:
        self._postings = postings
        self._query = query
        self._mean_length = max(sum(postings.lengths) / max(len(postings.lengths), 1), 1)
        self.weights: dict[Term, float] = {}
        # By section: how well it has each term, from 0 up to _K1 + 1.
        self._matches: defaultdict[int, dict[Term, float]] = defaultdict(dict)
        self._credits: dict[int, float] = {}
        for term in query.terms:
            self._add_term(term)

    def credit_names(self, documents: Sequence[Document], owners: Sequence[int]) -> None:
        """A word in a file's name or title counts for all its sections, as a company's does."""
        words = Words()
        starts = (each.parts[0].text[:_NAME_CHARS] if each.parts else "" for each in documents)
        names = [set(words.stems(each.name)) for each in documents]
        titles = [name | set(words.stems(text)) for name, text in zip(names, starts, strict=True)]
        credits = [0.0] * len(documents)
        for term in self._query.terms:
            for stem_sets in (names, titles) if term.is_one_word else ():
                having = [n for n, stems in enumerate(stem_sets) if term.spellings[0][0] in stems]
                for number in having:
                    rarity = math.log(len(documents) / len(having))
                    credits[number] += term.weight * rarity * _NAME_WEIGHT
        self._credits = {section: credits[owner] for section, owner in enumerate(owners)}

    def best_sections(self, allowed: Collection[int]) -> dict[int, float]:
        """Each pick lowers the worth of its terms, so that the next is not more of the same."""
        weights = dict(self.weights)
        totals = {n: self._total(n, weights) for n in self._matches if n in allowed}
        top = max((total - self._credits.get(n, 0) for n, total in totals.items()), default=1)
        best = sorted(totals, key=lambda n: (-totals[n], n))[:_KEPT]
        best += self._mark_statements(top, weights) + self._mark_captions(top, weights)
        left = [section for section in dict.fromkeys(best) if section in allowed]
        scores: dict[int, float] = {}
        while left and len(scores) < _PICKED_IN_TURN:
            totals = {section: self._total(section, weights) for section in left}
            left.sort(key=lambda section: -totals[section])
            pick = left.pop(0)
            scores[pick] = totals[pick]
            for term, match in self._matches[pick].items():
                if term in self._query.statements:
                    weights[term] *= 1 - _STATEMENT_DISCOUNT * min(match, 1)
                else:
                    weights[term] *= 1 - _TERM_DISCOUNT * match / (_K1 + 1)
        scores |= {section: totals[section] for section in left[:_KEPT]}
        return self._with_best_of_each_ask(scores, allowed)

    def named_by_caption(self) -> list[int]:
        """A list of figures may have the caption before the figure's own page does."""
        numbered = (term for term in self._query.captions if term.weight >= 1)
        return [section for term in numbered for section in self._with_caption(term)[:2]]

    def _with_best_of_each_ask(
        self, scores: dict[int, float], allowed: Collection[int]
    ) -> dict[int, float]:
        """Each thing that a question asks for gets its own best section near the top."""
        leading = dict(islice(scores.items(), _BEFORE_ASKS))
        for stems in self._query.asks if scores else ():
            weights = {
                term: weight if any(map(stems.issuperset, term.spellings)) else 0
                for term, weight in self.weights.items()
            }
            weights = defaultdict(float, weights)
            totals = {n: self._total(n, weights) for n in sorted(self._matches) if n in allowed}
            best = max(totals, key=totals.__getitem__)
            if totals[best] > self._credits.get(best, 0):
                leading.setdefault(best, min(leading.values()))
        return leading | {n: score for n, score in scores.items() if n not in leading}

    def _add_term(self, term: Term) -> None:
        counts: defaultdict[int, float] = defaultdict(float)
        for spelling in term.spellings:
            for (section, name), offsets in self._postings.phrase(spelling).items():
                if name == "body":
                    length = self._postings.lengths[section] / self._mean_length
                    counts[section] += len(offsets) / (1 - _B + _B * length)
                else:
                    counts[section] += _FIELD_WEIGHTS[name] * min(len(offsets), 2)
        without = len(self._postings.lengths) - len(counts)
        self.weights[term] = term.weight * math.log(1 + (without + 0.5) / (len(counts) + 0.5))
        for section, count in counts.items():
            self._matches[section][term] = count * (_K1 + 1) / (count + _K1)

    def _total(self, section: int, weights: dict[Term, float]) -> float:
        matches = self._matches[section].items()
        return self._credits.get(section, 0) + sum(weights[term] * each for term, each in matches)

    def _mark_statements(self, top: float, weights: dict[Term, float]) -> list[int]:
        """A table under a wanted title gains a share of the best score."""
        marked = []
        for term in self._query.statements:
            weights[term] = top * term.weight
            found = (key for spelling in term.spellings for key in self._postings.phrase(spelling))
            for section, name in found:
                fullness = min(self._postings.rows[section] / _FULL_TABLE_ROWS, 1)
                if fullness and name in ("top", "title"):
                    match = fullness if name == "top" else fullness * _LOWER_TITLE
                    matches = self._matches[section]
                    matches[term] = max(match, matches.get(term, 0))
                    marked.append(section)
        return marked

    def _mark_captions(self, top: float, weights: dict[Term, float]) -> list[int]:
        marked = []
        for term in self._query.captions:
            weights[term] = top * term.weight
            for section in self._with_caption(term):
                self._matches[section][term] = 1
                marked.append(section)
        return marked

    def _with_caption(self, term: Term) -> list[int]:
        keys = (key for s in term.spellings for key in self._postings.phrase((LINE_BREAK, *s)))
        return sorted({section for section, name in keys if name == "caption"})

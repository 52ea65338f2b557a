"""The sections that are nearest to a question: by keywords, and by any embedder and reranker."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gaia_agent.common.document import Document
from gaia_agent.common.meter import Meter
from gaia_agent.common.quotes import without_markup
from gaia_agent.common.text_cache import TextCache
from gaia_agent.errors import ModelError
from gaia_agent.retrieval.encoders import Encoders
from gaia_agent.retrieval.passages.joining import Joiner
from gaia_agent.retrieval.passages.question import Term, parse_question
from gaia_agent.retrieval.passages.ranking import Ranking, rank_sections
from gaia_agent.retrieval.passages.selection import Candidate, best_stretch
from gaia_agent.retrieval.ranking import rank
from gaia_agent.settings.sections.retrieval import RetrievalSettings


class Nearest(NamedTuple):
    """The best sections first, each with the number of its document."""

    candidates: list[tuple[int, Candidate]]
    weights: Mapping[Term, float]


async def nearest(
    documents: Sequence[tuple[Document, TextCache | None]],
    question: str,
    pages: Collection[int] | None,
    encoders: Encoders,
    settings: RetrievalSettings,
    meter: Meter,
) -> Nearest:
    def by_keywords() -> Ranking:
        return rank_sections(documents, parse_question(question), settings, pages)

    ranking = await asyncio.to_thread(by_keywords)
    order = list(ranking.scores)
    if encoders.embedder or encoders.rerank:
        order = await _with_models(ranking, question, encoders, settings, meter)
    if order and len(documents) == 1 and documents[0][0].unit:
        order += _pages_to_spare(order, ranking)
    top = max(ranking.scores.values(), default=0)
    candidates = []
    for position, section in enumerate(
        list(dict.fromkeys([*ranking.named, *order]))[: settings.passages]
    ):
        is_named = section in ranking.named
        share = (ranking.scores.get(section, 0) / top) ** 2 if top else 0
        weight = 1.0 if is_named else (share + 1 / (position + 1)) / 2
        candidate = Candidate(ranking.sections[section], weight, is_named)
        candidates.append((ranking.documents[section], candidate))
    return Nearest(candidates, ranking.weights)


def _pages_to_spare(order: Sequence[int], ranking: Ranking) -> list[int]:
    """Where few pages have the question's words: the title page, and those around the best."""
    spare = [0, order[0] + 1, order[0] - 1]
    return [section for section in spare if section in ranking.searched]


async def _with_models(
    ranking: Ranking, question: str, encoders: Encoders, settings: RetrievalSettings, meter: Meter
) -> list[int]:
    # Embedding all of a long document would take minutes, so keywords choose what is embedded.
    chosen = list(dict.fromkeys([*ranking.scores, *ranking.searched]))[: settings.embedded_pieces]

    def describe() -> list[str]:
        sections = (ranking.sections[number] for number in chosen)
        size = settings.piece_chars
        stretches = (best_stretch(section, ranking.weights, size) for section in sections)
        return [without_markup(Joiner().join([stretch]).text) for stretch in stretches]

    texts = await asyncio.to_thread(describe)
    dense: dict[int, float] = {}
    if encoders.embedder and texts:
        try:
            vectors = await encoders.embedder.embed([question, *texts])
            dense = dict(enumerate((vectors[1:] @ vectors[0]).tolist()))
        except ModelError as error:
            meter.notice(f"Matching by keywords alone. {error}", warning=True)
    lexical = {n: ranking.scores[each] for n, each in enumerate(chosen) if each in ranking.scores}
    ranked = await rank(
        question, texts, lexical=lexical, dense=dense, rerank=encoders.rerank, settings=settings
    )
    return [chosen[number] for number in ranked]

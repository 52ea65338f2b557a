"""Hybrid ranking, the same for worked examples and for a document's passages."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence

from gaia_agent.settings.sections.retrieval import RetrievalSettings

Rerank = Callable[[str, Sequence[str]], Awaitable[list[float]]]


def best_first(scores: Mapping[int, float]) -> list[int]:
    return sorted(scores, key=lambda index: -scores[index])


def fuse(rankings: Sequence[Sequence[int]], damping: int) -> list[int]:
    """Reciprocal rank fusion, which needs no common scale between the rankers."""
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, index in enumerate(ranking, 1):
            scores[index] += 1 / (damping + rank)
    return best_first(scores)


async def rank(
    query: str,
    texts: Sequence[str],
    *,
    lexical: Mapping[int, float],
    dense: Mapping[int, float],
    rerank: Rerank | None,
    settings: RetrievalSettings,
) -> list[int]:
    """Indexes of the texts that either search found, best first."""
    searches = [dense, lexical] if settings.bm25 or not dense else [dense]
    rankings = [best_first(scores)[: settings.depth] for scores in searches]
    fused = fuse(rankings, settings.fusion_damping)
    if not rerank or len(fused) < 2:
        return fused
    head, tail = fused[: settings.rerank_depth], fused[settings.rerank_depth :]
    scores = await rerank(query, [texts[index] for index in head])
    # Fusing with the earlier order measured better than the cross-encoder's order alone.
    reranked = best_first(dict(zip(head, scores, strict=True)))
    return fuse([reranked, head], settings.fusion_damping) + tail

"""The pieces of a document that are nearest to a question."""

import asyncio
import re

from gaia_agent.common.document import Document, Part
from gaia_agent.common.meter import Meter
from gaia_agent.errors import ModelError
from gaia_agent.retrieval.encoders import Encoders
from gaia_agent.retrieval.lexical import Bm25Index
from gaia_agent.retrieval.ranking import best_first, rank
from gaia_agent.retrieval.splitting import split
from gaia_agent.settings.sections.retrieval import RetrievalSettings

_LINK_TARGET = re.compile(r"\]\([^\s)]{1,2000}\)")


async def nearest(
    document: Document, about: str, encoders: Encoders, settings: RetrievalSettings, meter: Meter
) -> list[Part]:
    pieces = await asyncio.to_thread(split, document.parts, settings)
    texts = [_LINK_TARGET.sub("]", f"{piece.place}\n{piece.text}") for piece in pieces]
    lexical = dict(enumerate(await asyncio.to_thread(lambda: Bm25Index(texts).scores(about))))
    dense: dict[int, float] = {}
    if encoders.embedder and pieces:
        # Embedding all of a long document would take minutes, so keywords choose what is embedded.
        chosen = best_first(lexical)[: settings.embedded_pieces]
        try:
            vectors = await encoders.embedder.embed([about, *(texts[index] for index in chosen)])
            dense = dict(zip(chosen, (vectors[1:] @ vectors[0]).tolist(), strict=True))
        except ModelError as error:
            meter.notice(f"Matching by keywords alone. {error}", warning=True)
    ranked = await rank(
        about,
        texts,
        lexical={index: score for index, score in lexical.items() if score > 0},
        dense=dense,
        rerank=encoders.rerank,
        settings=settings,
    )
    return [pieces[index] for index in ranked[: settings.passages]]

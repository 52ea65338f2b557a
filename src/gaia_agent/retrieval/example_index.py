"""The worked examples in a store: kept indexed, and searched."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ModelError, UsageError, require
from gaia_agent.events import Progress
from gaia_agent.retrieval.encoders import Embedder, Encoders
from gaia_agent.retrieval.example import BUILT_IN, Example, built_in, overlap
from gaia_agent.retrieval.lexical import Bm25Index, terms
from gaia_agent.retrieval.ranking import rank
from gaia_agent.retrieval.store import ExampleStore, LocalStore
from gaia_agent.settings import Settings

_EMBEDDING_BATCH = 64
# With fewer examples than this, "is an outlier" means nothing.
_FEWEST_TO_COMPARE = 20
_SHORT_QUESTION_TERMS = 8


@dataclass(frozen=True)
class _Loaded:
    examples: list[Example]
    bm25: Bm25Index


class ExampleIndex:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._store = _open_store(settings)
        self._loaded: _Loaded | None = None
        self._indexed_by: str | None = None
        self._lock = asyncio.Lock()

    async def replace(self, origin: str, examples: Sequence[Example]) -> None:
        """Makes these the examples of one origin. Unchanged ones keep their vectors."""
        async with self._lock:
            await asyncio.to_thread(self._replace, origin, examples)
            self._loaded = self._indexed_by = None

    async def examples(self) -> list[Example]:
        return (await self._load()).examples

    async def index(self, embedder: Embedder, width: int, meter: Meter) -> str:
        """Embeds the examples that lack this model's vector, and returns the model's label."""
        model = f"{embedder.name}, {width} wide"
        await self._load()
        async with self._lock:
            if self._indexed_by != model:
                stale = await asyncio.to_thread(self._store.examples, lacking=model)
                for start in range(0, len(stale), _EMBEDDING_BATCH):
                    batch = stale[start : start + _EMBEDDING_BATCH]
                    vectors = await embedder.embed([example.text for example in batch])
                    await asyncio.to_thread(self._store.save_vectors, model, batch, vectors)
                    done = start + len(batch)
                    meter.emit(Progress(label="Indexing examples", done=done, total=len(stale)))
                self._indexed_by = model
        return model

    async def search(
        self, question: str, encoders: Encoders, meter: Meter, *, for_prompt: bool = True
    ) -> list[Example]:
        """The nearest few. A prompt gets only close matches, and no copy of the question."""
        loaded, wanted = await self._load(), self._settings.examples
        scores = enumerate(loaded.bm25.scores(question))
        # A long question shares some words with most examples by chance.
        length = len(set(terms([question])[0])) / _SHORT_QUESTION_TERMS
        least = wanted.least_bm25 * max(1.0, length) ** 0.5 if for_prompt else 0.0
        lexical = {index: score for index, score in scores if score > least}
        dense = await self._similarities(question, loaded, encoders.embedder, meter)
        threshold = max(
            wanted.least_similarity, _outlier_threshold(dense.values(), wanted.least_deviations)
        )
        good = set(lexical)
        good.update(index for index in dense if not for_prompt or dense[index] > threshold)
        ranked = await rank(
            question,
            [example.text for example in loaded.examples],
            lexical=lexical,
            dense=dense,
            rerank=encoders.rerank if good else None,
            settings=self._settings.retrieval,
        )
        found = (loaded.examples[index] for index in ranked if index in good)
        return [
            example
            for example in found
            if not for_prompt or overlap(question, example.question) < wanted.near_copy
        ][: wanted.count]

    async def _similarities(
        self, question: str, loaded: _Loaded, embedder: Embedder | None, meter: Meter
    ) -> dict[int, float]:
        if not embedder:
            return {}
        try:
            [vector] = await embedder.embed([question])
            model = await self.index(embedder, len(vector), meter)
        except ModelError as error:
            meter.notice(f"Matching by keywords alone. {error}", warning=True)
            return {}
        found = await asyncio.to_thread(self._store.similarities, model, vector)
        return {n: found[each.key] for n, each in enumerate(loaded.examples) if each.key in found}

    async def _load(self) -> _Loaded:
        async with self._lock:
            self._loaded = self._loaded or await asyncio.to_thread(self._read_loaded)
            return self._loaded

    def _read_loaded(self) -> _Loaded:
        self._replace(BUILT_IN, built_in())
        with_built_in = self._settings.examples.built_in
        examples = [e for e in self._store.examples() if with_built_in or e.origin != BUILT_IN]
        return _Loaded(examples, Bm25Index([example.text for example in examples]))

    def _replace(self, origin: str, examples: Sequence[Example]) -> None:
        stored = {example for example in self._store.examples() if example.origin == origin}
        put = [example for example in examples if example not in stored]
        drop = {example.key for example in stored} - {example.key for example in examples}
        if put or drop:
            self._store.update(put, list(drop))


def _outlier_threshold(similarities: Collection[float], deviations: float) -> float:
    """The similarity that stands out from the rest. It is relative, as models' scales differ."""
    if len(similarities) < _FEWEST_TO_COMPARE:
        return -1.0
    return fmean(similarities) + deviations * pstdev(similarities)


def _open_store(settings: Settings) -> ExampleStore:
    wanted = settings.examples
    if wanted.store == "local":
        return LocalStore(settings.home / "examples.sqlite")
    if not wanted.postgres_url:
        raise UsageError("examples.store is postgres, so set examples.postgres_url too.")
    require("postgres", "psycopg")
    from gaia_agent.retrieval.postgres import PostgresStore

    return PostgresStore(wanted.postgres_url.get_secret_value(), wanted.postgres_table)

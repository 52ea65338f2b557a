"""Loads the embedder and the reranker. A question never waits for their download."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ModelError, install_hint, installed
from gaia_agent.models.weights.fetch import Recipe, Weights, fetch, weights_folder
from gaia_agent.retrieval.local import EMBEDDER_RECIPES, RERANKER_RECIPES, LocalEmbedder, Reranker
from gaia_agent.retrieval.ranking import Rerank
from gaia_agent.retrieval.remote import RemoteEmbedder
from gaia_agent.settings import Settings
from gaia_agent.util.state_files import read_state, write_state

Embedder = LocalEmbedder | RemoteEmbedder


@dataclass
class Encoders:
    embedder: Embedder | None = None
    rerank: Rerank | None = None


class EncoderLoader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loaded = Encoders()
        self._lock = asyncio.Lock()
        self._record = weights_folder(settings) / "retrieval.json"
        if settings.retrieval.server.url and settings.retrieval.dense:
            self._loaded.embedder = RemoteEmbedder(settings.retrieval.server)

    async def get(self, meter: Meter, *, download: bool = False) -> Encoders:
        wanted, loaded = self._settings.retrieval, self._loaded
        async with self._lock:
            if wanted.dense and not loaded.embedder:
                found = await self._weights("embedders", EMBEDDER_RECIPES, meter, download)
                if found:
                    loaded.embedder = await asyncio.to_thread(LocalEmbedder, found, wanted.tokens)
            if wanted.rerank and not loaded.rerank:
                found = await self._weights("rerankers", RERANKER_RECIPES, meter, download)
                if found:
                    loaded.rerank = (await asyncio.to_thread(Reranker, found, wanted.tokens)).scores
        return loaded

    async def _weights(
        self, key: str, recipes: Sequence[Recipe], meter: Meter, download: bool
    ) -> Weights | None:
        names = getattr(self._settings.retrieval, key)
        if not installed("onnxruntime", "tokenizers", "onnx", "safetensors"):
            self._hint(meter, f"For better matches, {install_hint('retrieval')}")
            return None
        fetched = read_state(self._record).get("fetched", [])
        if not download and not (names := [name for name in names if name in fetched]):
            self._hint(meter, "`gaia examples index` fetches models that match better.")
            return None
        try:
            weights = await fetch(self._settings, f"retrieval.{key}", names, recipes, meter)
        except ModelError as error:
            meter.notice(f"Going on without a retrieval model. {error}", warning=True)
            return None
        if weights.name not in fetched:
            write_state(self._record, fetched=[*fetched, weights.name])
        return weights

    def _hint(self, meter: Meter, advice: str) -> None:
        if not self._loaded.embedder:
            meter.notice(f"Matching by keywords alone. {advice}")

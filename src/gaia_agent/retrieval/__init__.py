"""Hybrid search over worked examples and long documents: BM25 and dense, fused, then reranked."""

from functools import cached_property

from gaia_agent.document import Document, Part
from gaia_agent.errors import GaiaError
from gaia_agent.events import Recalled
from gaia_agent.meter import Meter
from gaia_agent.retrieval.encoders import EncoderLoader
from gaia_agent.retrieval.example import Example
from gaia_agent.retrieval.library import Library
from gaia_agent.retrieval.passages import nearest
from gaia_agent.settings import Settings


class Retrieval:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._encoders = EncoderLoader(settings)

    @cached_property
    def library(self) -> Library:
        return Library(self._settings)

    async def index(self, meter: Meter) -> str | None:
        """Fetches the models and embeds the examples. Gives the embedder's name, if any."""
        if not (embedder := (await self._encoders.get(meter, download=True)).embedder):
            return None
        [probe] = await embedder.embed(["probe"])
        await self.library.index(embedder, len(probe), meter)
        return embedder.name

    async def prepare(self, meter: Meter) -> None:
        """Like `index`, for a run, which goes on without it."""
        try:
            await self.index(meter)
        except GaiaError as error:
            meter.notice(f"The examples could not be indexed. {error}", warning=True)

    async def search(self, text: str, meter: Meter, *, copies: bool = False) -> list[Example]:
        encoders = await self._encoders.get(meter)
        return await self.library.search(text, encoders, meter, copies=copies)

    async def recall(self, question: str, meter: Meter) -> Recalled | None:
        if not (found := await self.search(question, meter)):
            return None
        most = self._settings.examples.chars
        texts = (
            f"Question: {_cut(e.question, most)}\nMethod: {_cut(e.method, most)}" for e in found
        )
        return Recalled(
            ids=[example.id for example in found],
            origins=sorted({example.corpus for example in found}),
            text="\n\n".join(texts),
        )

    async def passages(self, document: Document, about: str, meter: Meter) -> list[Part]:
        encoders = await self._encoders.get(meter)
        return await nearest(document, about, encoders, self._settings.retrieval, meter)

    async def aclose(self) -> None:
        """Nothing is held open between calls."""


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… (shortened)"

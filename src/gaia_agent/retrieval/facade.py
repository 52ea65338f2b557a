"""`Retrieval`: what the other layers ask of this one. It loads NumPy, so import it on use."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from gaia_agent.common.document import Document
from gaia_agent.common.meter import Meter
from gaia_agent.common.text_cache import TextCache
from gaia_agent.errors import GaiaError
from gaia_agent.events import Recalled
from gaia_agent.retrieval.encoders import EncoderLoader, Encoders
from gaia_agent.retrieval.example import Example
from gaia_agent.retrieval.example_index import ExampleIndex
from gaia_agent.retrieval.passages.nearest import Nearest, nearest
from gaia_agent.settings import Settings


class Retrieval:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._encoders = EncoderLoader(settings)

    @cached_property
    def example_index(self) -> ExampleIndex:
        return ExampleIndex(self._settings)

    async def index(self, meter: Meter) -> str | None:
        """Fetches the models and embeds the examples. Returns the embedder's name, if any."""
        if not (embedder := (await self._encoders.get(meter, download=True)).embedder):
            return None
        [probe] = await embedder.embed(["probe"])
        await self.example_index.index(embedder, len(probe), meter)
        return embedder.name

    async def prepare(self, meter: Meter) -> None:
        """Like `index`, but a failure is only a warning."""
        try:
            await self.index(meter)
        except GaiaError as error:
            meter.notice(f"The examples could not be indexed. {error}", warning=True)

    async def search(self, text: str, meter: Meter, *, for_prompt: bool = True) -> list[Example]:
        encoders = await self._encoders.get(meter)
        return await self.example_index.search(text, encoders, meter, for_prompt=for_prompt)

    async def recall(
        self, question: str, meter: Meter, absent_tools: Collection[str] = ()
    ) -> Recalled | None:
        found = [e for e in await self.search(question, meter) if not _uses(e, absent_tools)]
        if not found:
            return None
        limit = self._settings.examples.chars
        texts = (
            f"Question: {_cut(e.question, limit)}\nMethod: {_cut(e.method, limit)}" for e in found
        )
        return Recalled(
            ids=[example.id for example in found],
            origins=sorted({example.corpus for example in found}),
            text="\n\n".join(texts),
        )

    async def nearest(
        self,
        documents: Sequence[tuple[Document, TextCache | None]],
        question: str,
        pages: Collection[int] | None,
        meter: Meter,
        *,
        by_words_only: bool = False,
    ) -> Nearest:
        """Each document comes with the cache for its index, if it may be kept."""
        encoders = Encoders() if by_words_only else await self._encoders.get(meter)
        return await nearest(documents, question, pages, encoders, self._settings.retrieval, meter)


def _uses(example: Example, tools: Collection[str]) -> bool:
    return any(re.search(rf"\b{tool}\b(?! up)", example.method) for tool in tools)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… (shortened)"

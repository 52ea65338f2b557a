"""Embeddings from any server with an OpenAI-style `/embeddings` route."""

from collections.abc import Sequence

import httpx
import numpy as np

from gaia_agent.errors import ModelError
from gaia_agent.retrieval.local import Vectors, unit_length
from gaia_agent.settings.sections.retrieval import EmbeddingServerSettings


class RemoteEmbedder:
    def __init__(self, server: EmbeddingServerSettings) -> None:
        self._server = server
        self._url = f"{str(server.url).rstrip('/').removesuffix('/embeddings')}/embeddings"
        self.name = f"{server.model} at {httpx.URL(self._url).host}"

    async def embed(self, texts: Sequence[str]) -> Vectors:
        server = self._server
        headers = {"Authorization": f"Bearer {server.key.get_secret_value()}"} if server.key else {}
        rows: list[list[float]] = []
        try:
            async with httpx.AsyncClient(headers=headers, timeout=server.seconds) as client:
                for start in range(0, len(texts), server.batch):
                    batch = [text[: server.chars] for text in texts[start : start + server.batch]]
                    rows += await self._batch(client, batch)
            return unit_length(np.array(rows, np.float32))
        except httpx.HTTPStatusError as error:
            cause = f"answered {error.response.status_code}"
        except httpx.HTTPError as error:
            cause = f"could not be reached ({type(error).__name__})"
        except (ValueError, LookupError, TypeError):
            cause = "did not send one vector for each text"
        raise ModelError(f"The embeddings server {cause}. Check retrieval.server.")

    async def _batch(self, client: httpx.AsyncClient, texts: list[str]) -> list[list[float]]:
        reply = await client.post(self._url, json={"model": self._server.model, "input": texts})
        data = reply.raise_for_status().json()["data"]
        vectors = {row.get("index", place): row["embedding"] for place, row in enumerate(data)}
        return [vectors[index] for index in range(len(texts))]

"""Embedding and reranking on this machine, with ONNX Runtime."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaia_agent.models.weights.fetch import Recipe, Weights
from gaia_agent.retrieval import bert

Vectors = NDArray[np.float32]

_POOLING = "1_Pooling/config.json"
_BATCH = 8
_CACHE_SIZE = 1000
EMBEDDER_RECIPES = [
    Recipe(needs, also=["tokenizer.json", _POOLING]) for needs in ("onnx/model.onnx", "model.onnx")
]
RERANKER_RECIPES = [
    *EMBEDDER_RECIPES,
    Recipe("model.safetensors", also=["config.json", "tokenizer.json"], convert=bert.convert),
]


class _Encoder:
    def __init__(self, weights: Weights, max_tokens: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = weights.name
        self._tokenizer = Tokenizer.from_file(str(weights.folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(max_tokens)
        self._tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        model = next(file for file in weights.files if file.suffix == ".onnx")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    async def _outputs(self, inputs: Sequence[Any]) -> Vectors:
        """A batch at a time, so that a time limit can end long work."""
        batches = (inputs[start : start + _BATCH] for start in range(0, len(inputs), _BATCH))
        return np.concatenate([await asyncio.to_thread(self._run, batch) for batch in batches])

    def _run(self, batch: Sequence[Any]) -> Vectors:
        encoded = self._tokenizer.encode_batch(list(batch))
        fields = {
            "input_ids": "ids",
            "token_type_ids": "type_ids",
            "attention_mask": "attention_mask",
        }
        arrays = {
            name: np.array([getattr(each, field) for each in encoded], np.int64)
            for name, field in fields.items()
        }
        feed = {wanted.name: arrays[wanted.name] for wanted in self._session.get_inputs()}
        return self._pool(self._session.run(None, feed)[0], arrays["attention_mask"])

    def _pool(self, output: Vectors, mask: NDArray[np.int64]) -> Vectors:
        return output


class LocalEmbedder(_Encoder):
    def __init__(self, weights: Weights, max_tokens: int) -> None:
        super().__init__(weights, max_tokens)
        pooling = weights.folder / _POOLING
        stated = json.loads(pooling.read_bytes()) if pooling.is_file() else {}
        self._takes_first_token = stated.get("pooling_mode_cls_token", False)
        self._cache: dict[str, Vectors] = {}

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """Recent texts are cached, since one document is often asked about again."""
        found = {text: self._cache[text] for text in texts if text in self._cache}
        if new := sorted(set(texts) - set(found), key=len):  # similar lengths need less padding
            found |= zip(new, unit_length(await self._outputs(new)), strict=True)
        self._cache = dict([*(self._cache | found).items()][-_CACHE_SIZE:])
        return np.array([found[text] for text in texts])

    def _pool(self, output: Vectors, mask: NDArray[np.int64]) -> Vectors:
        if output.ndim == 2:
            return output
        pooled: Vectors = (
            output[:, 0] if self._takes_first_token else (output * mask[..., None]).sum(1)
        )
        return pooled


class Reranker(_Encoder):
    async def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        return list(map(float, (await self._outputs([(query, text) for text in texts]))[:, -1]))


def unit_length(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)

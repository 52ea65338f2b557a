"""Settings of worked examples and of the search that finds them."""

from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from gaia_agent.settings.section import Names, Section


class ExamplesSettings(Section):
    enabled: bool
    store: Literal["local", "postgres"]
    postgres_url: SecretStr | None
    postgres_table: str
    built_in: bool
    count: PositiveInt
    chars: PositiveInt
    least_bm25: NonNegativeFloat
    least_similarity: float
    least_deviations: float
    near_copy: PositiveFloat


class EmbeddingServerSettings(Section):
    url: str | None
    model: str
    key: SecretStr | None
    batch: PositiveInt
    chars: PositiveInt
    seconds: PositiveFloat


class RetrievalSettings(Section):
    bm25: bool
    dense: bool
    rerank: bool
    embedders: Names
    rerankers: Names
    server: EmbeddingServerSettings
    tokens: PositiveInt
    depth: PositiveInt
    fusion_damping: NonNegativeInt
    rerank_depth: PositiveInt
    splitting: Literal["headings", "size"]
    piece_chars: PositiveInt
    overlap_chars: NonNegativeInt
    embedded_pieces: PositiveInt
    passages: PositiveInt
    passage_chars: PositiveInt

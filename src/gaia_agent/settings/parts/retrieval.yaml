examples:
  # Whether worked examples of similar questions go into the prompt.
  enabled: true
  # `local`, or `postgres` with pgvector.
  store: local
  # Such as postgresql://user:password@host:5432/database.
  postgres_url: null
  # The table that is made there.
  postgres_table: gaia_examples
  # Whether the examples that ship with the package are used beside your own.
  built_in: true
  # The most that go into one prompt.
  count: 3
  # The most characters shown of an example's question, and of its method.
  chars: 1200
  # An example is a poor match unless its BM25 score passes this, or it passes the next two tests.
  least_bm25: 2.5
  # The cosine similarity that it must pass.
  least_similarity: 0.3
  # How many standard deviations its similarity must lie above the mean of all the examples.
  least_deviations: 2.3
  # An example that shares this much of the question's wording is a copy, and is never used.
  near_copy: 0.6

retrieval:
  # Whether keywords are searched. They always are while there is no embedder.
  bm25: true
  # Whether embeddings are searched.
  dense: true
  # Whether a cross-encoder reranks the best.
  rerank: true
  # Hub models or folders with an ONNX file. The first that can be had is used.
  embedders: [Alibaba-NLP/gte-modernbert-base, Xenova/all-MiniLM-L6-v2]
  # The same for cross-encoders; a BERT one may be safetensors.
  rerankers: [Alibaba-NLP/gte-reranker-modernbert-base, cross-encoder/ms-marco-MiniLM-L6-v2]
  server:
    # The base address of an /embeddings server, used in place of a local embedder.
    url: null
    # The model to ask it for.
    model: text-embedding-3-small
    # Its key, if it needs one.
    key: null
    # Texts in one request.
    batch: 32
    # The most characters sent of one text.
    chars: 6000
    # The time limit of one request.
    seconds: 30
  # The most tokens that a local model reads of one text.
  tokens: 384
  # How many results BM25 and dense search each bring to the fusion.
  depth: 30
  # The constant of reciprocal rank fusion. The usual 60 lets two weak ranks beat one strong one.
  fusion_damping: 5
  # How many of the fused results are reranked.
  rerank_depth: 8
  # How `read(about=)` cuts a document: `headings` (then size, tables by rows) or `size` alone.
  splitting: headings
  # The size of a piece.
  piece_chars: 1000
  # How much neighbouring pieces share.
  overlap_chars: 150
  # The most pieces of one document that are embedded; BM25 chooses them.
  embedded_pieces: 100
  # How many pieces `read(about=)` gives.
  passages: 6

"""Hybrid search over worked examples and long documents: BM25 and dense, fused, then reranked."""

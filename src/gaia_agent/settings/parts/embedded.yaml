embedded:
  # Chat models for when no provider is set up, best first: `owner/repo`, `owner/repo:file` or a path.
  models:
    - unsloth/Qwen3-4B-Instruct-2507-GGUF:Qwen3-4B-Instruct-2507-Q4_K_M.gguf
    - HuggingFaceTB/SmolLM2-1.7B-Instruct
  # Tokens of prompt and reply together.
  window: 8192
  # The most tokens in one reply.
  reply_tokens: 300
  # Processor threads; null takes the cores that this process may use.
  threads: null
weights:
  # Where converted weights are kept; null is `weights` in GAIA_HOME. Downloads stay in the hub's cache.
  folder: null
  # The model hub's address; null is HF_ENDPOINT, or else Hugging Face.
  hub_url: null
  # A token for gated or private models (HF_TOKEN).
  token: null
  # How long to wait for the hub to answer before the next model in the list is tried.
  timeout_seconds: 30
  # How long a model that the hub refused is passed over.
  refusal_hours: 24

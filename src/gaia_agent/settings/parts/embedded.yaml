embedded:
  # Chat models for when no provider is set up, best first: `owner/repo`, `owner/repo:file` or a path.
  models:
    - unsloth/Qwen3-4B-Instruct-2507-GGUF:Qwen3-4B-Instruct-2507-Q4_K_M.gguf
    - HuggingFaceTB/SmolLM2-1.7B-Instruct
  # Tokens of prompt and reply together.
  window: 8192
  # How long a history it accepts; its own short prompt is drawn from that.
  history_tokens: 128000
  # The most tokens in one reply.
  reply_tokens: 300
  # How freely the model chooses its words after a failed call; otherwise it takes the likeliest.
  retry_temperature: 0.7
  # The most that the model reads of one result; of a longer one, the passages nearest the question.
  result_chars: 3000
  # The most tool calls that the model may choose for one question.
  tool_calls: 4
  # Tools that the model is not told of, because a small model does better with few.
  hidden_tools: [browse, chess, delegate, listen, look, watch, wikipedia]
  # How many processed prompt openings are kept on disk, at about 100 MB each, for a quick start.
  saved_prompts: 8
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

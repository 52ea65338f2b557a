models:
  # Providers to try, best first; those not set up are skipped. `embedded` may be listed too.
  order: [custom, openai, anthropic, huggingface, nvidia, groq, openrouter, gemini, vertex, ollama]
  # Each entry is `provider:model`, or a provider for all its models. Empty for the best set up.
  roles:
    # Works on the question. When named, no other model does.
    solver: []
    # Turns the solver's reply into the bare answer. The solver's models stand behind it.
    formatter: []
    # Settles a disagreement between attempts. The solver's models stand behind it.
    judge: []
    # The mathematics specialist. The solver's models stand behind it.
    math: []
    # Answers questions about pictures.
    vision: []
    # Answers questions about sound that words do not carry.
    audio: []
    # Turns speech into text.
    transcriber: []
  # The longest wait for a usable model; past it the question ends as `out_of_quota`.
  max_wait_seconds: 180
  # The first pause after a failure that states no delay. It doubles with each failure in a row.
  backoff_seconds: 0.5
  # The longest such pause.
  backoff_seconds_at_most: 30
  # How often one request goes to a model that answers with a server error or an unreadable reply.
  tries: 5
  # How long a process leaves alone a model that has no money, has a bad key or is gone.
  recheck_seconds: 900
  # How long `gaia doctor` waits for one model.
  doctor_seconds: 90
  # Taken for any model. A provider, or one model in its `catalog`, may set each of these keys too.
  assumed:
    # The context window in tokens, until an error says less.
    window: 128000
    # The cap on one reply, thinking included; null leaves it to the service.
    output_tokens: null
    # Whether it takes pictures; null to find out by trying.
    sees: null
    # Whether it takes sound.
    hears: false
    # Whether it can be made to call a given tool.
    forced_tools: true
    # Further fields of each request, such as {temperature: 0.2}. A refused one is dropped.
    parameters: null
    # Dollars for a million prompt tokens; null when unknown.
    input_usd: null
    # Dollars for a million prompt tokens read from the cache; null for the prompt price.
    cached_usd: null
    # Dollars for a million prompt tokens written to the cache; null for the prompt price.
    cache_write_usd: null
    # Dollars for a million reply tokens; null when unknown.
    output_usd: null
    # Dollars for a minute of transcribed sound; null when unknown.
    minute_usd: null
    # Requests a minute; null or 0 for no limit.
    rpm: null
    # Tokens a minute, until the service states its own figure; null or 0 for no limit.
    tpm: null
    # Whether the provider's models count toward one `rpm` and `tpm`.
    shared_rates: false
    # Requests at once; null or 0 for no limit.
    concurrency: null
    # With no reply in this time, the model is taken to hang and the next is asked.
    timeout_seconds: 120
    # The largest sound file that a transcriber takes.
    upload_mb: 24
  # Any chat-completions server.
  custom:
    # Its key, if it wants one.
    api_key: null
    # Its address, such as http://localhost:8000/v1.
    api_base: null
    # Model ids, best first.
    models: []
    # Models behind its /audio/transcriptions route.
    transcribers: []
    # Long, as the server may run on a CPU.
    timeout_seconds: 900
  # OpenAI, through the Responses API.
  openai:
    # The key.
    api_key: null
    # The address.
    api_base: https://api.openai.com/v1
    # Model ids, best first.
    models: [gpt-6.2-sol, gpt-6-sol]
    # Models for the audio role alone.
    listeners: [gpt-audio-1.5]
    # Speech-to-text models.
    transcribers: [gpt-transcribe]
    # Long, as its models reason before they reply.
    timeout_seconds: 300
    # What is known of single models.
    catalog:
      gpt-6.2-sol: {window: 1050000, sees: true, input_usd: 2, cached_usd: 0.1, cache_write_usd: 2.5, output_usd: 10}
      gpt-6-sol: {window: 1050000, sees: true, input_usd: 2, cached_usd: 0.2, cache_write_usd: 2.5, output_usd: 10}
      gpt-6-luna: {window: 1050000, sees: true, input_usd: 0.1, cached_usd: 0.01, cache_write_usd: 0.125, output_usd: 0.5}
      gpt-5.5: {window: 1000000, sees: true, input_usd: 5, cached_usd: 0.5, output_usd: 30}
      gpt-5.4: {window: 1050000, sees: true, input_usd: 2.5, cached_usd: 0.25, output_usd: 15}
      gpt-5.4-mini: {window: 400000, sees: true, input_usd: 0.75, cached_usd: 0.075, output_usd: 4.5}
      gpt-audio-1.5: {sees: false, hears: true}
      gpt-transcribe: {minute_usd: 0.0045}
      whisper-1: {minute_usd: 0.006}
  # Anthropic, through the Messages API with prompt caching.
  anthropic:
    # The key.
    api_key: null
    # The address.
    api_base: https://api.anthropic.com/v1
    # For a key that is not bound to one workspace.
    workspace_id: null
    # Model ids, best first.
    models: [claude-sonnet-5-6]
    # Its API requires a cap.
    output_tokens: 16000
    # All its models take pictures.
    sees: true
    # Its newer models refuse this.
    forced_tools: false
    # Long, as its models reason before they reply.
    timeout_seconds: 300
    # What is known of single models.
    catalog:
      claude-sonnet-5-6: {window: 1000000, input_usd: 2, cached_usd: 0.1, cache_write_usd: 2.5, output_usd: 10}
      claude-opus-5-6: {window: 1000000}
      claude-haiku-5-5: {window: 1000000, input_usd: 0.1, cached_usd: 0.01, cache_write_usd: 0.125, output_usd: 0.5}
  # The Hugging Face router.
  huggingface:
    # A token that may call Inference Providers.
    api_key: null
    # The address.
    api_base: https://router.huggingface.co/v1
    # Model ids, best first. A suffix such as `:cheapest` picks the backend.
    models: [openai/gpt-oss-120b, Qwen/Qwen3.8-27B]
    # Speech-to-text models.
    transcribers: [openai/whisper-large-v3]
    # What is known of single models.
    catalog:
      openai/gpt-oss-120b: {window: 131072, sees: false}
  # NVIDIA's hosted models.
  nvidia:
    # The key.
    api_key: null
    # The address.
    api_base: https://integrate.api.nvidia.com/v1
    # Model ids, best first. Access differs by account.
    models: [openai/gpt-oss-120b, openai/gpt-oss-20b]
    # The free allowance.
    rpm: 40
    # The allowance is the account's.
    shared_rates: true
    # What is known of single models.
    catalog:
      openai/gpt-oss-120b: {window: 131072, sees: false}
      openai/gpt-oss-20b: {window: 131072, sees: false}
  # Groq.
  groq:
    # The key.
    api_key: null
    # The address.
    api_base: https://api.groq.com/openai/v1
    # Model ids, best first.
    models: [openai/gpt-oss-120b, qwen/qwen3.8-27b]
    # Speech-to-text models.
    transcribers: [whisper-large-v3-turbo]
    # The free plan's allowance.
    rpm: 30
    # The free plan's allowance. A paid plan's is read from the first reply.
    tpm: 8000
    # The cap counts toward `tpm`, so no more than a fifth of that is asked for.
    output_tokens: 16000
    # Short, as it replies in seconds.
    timeout_seconds: 60
    # What is known of single models.
    catalog:
      openai/gpt-oss-120b: {window: 131072, sees: false, input_usd: 0.33, cached_usd: 0.17, output_usd: 0.71}
      openai/gpt-oss-20b: {window: 131072, sees: false, input_usd: 0.17, cached_usd: 0.09, output_usd: 0.36}
      qwen/qwen3.8-27b: {window: 131072, input_usd: 0.8, output_usd: 4}
      whisper-large-v3-turbo: {minute_usd: 0.00067}
  # OpenRouter. It states each reply's cost itself.
  openrouter:
    # The key.
    api_key: null
    # The address.
    api_base: https://openrouter.ai/api/v1
    # Model ids, best first.
    models: [openrouter/free]
    # The allowance for free models.
    rpm: 20
    # The allowance is the account's.
    shared_rates: true
    # What is known of single models.
    catalog:
      openrouter/free: {input_usd: 0, output_usd: 0}
  # The Gemini API.
  gemini:
    # The key.
    api_key: null
    # The address of its chat-completions route; the native route is found beside it.
    api_base: https://generativelanguage.googleapis.com/v1beta/openai
    # Model ids, best first. Each has its own daily quota.
    models: [gemini-3.8-flash, gemini-3.5-flash-lite]
    # All its models take pictures.
    sees: true
    # All its models take sound.
    hears: true
    # A request may hold 20 MB, and sound grows by a third inside it.
    upload_mb: 14
    # Long enough for a video.
    timeout_seconds: 170
    # What is known of single models, on Vertex too.
    catalog:
      gemini-3.8-flash: {window: 1048576, input_usd: 0.75, cached_usd: 0.075, output_usd: 3.75}
      gemini-3.5-flash-lite: {window: 1048576, input_usd: 0.3, cached_usd: 0.03, output_usd: 2.5}
      gemini-4-hydrogen: {window: 1048576, input_usd: 1.5, cached_usd: 0.075, output_usd: 7.5}
  # Gemini on Vertex AI.
  vertex:
    # The Google Cloud project.
    project: null
    # `global`, a region such as `europe-west4`, or a multi-region such as `eu`.
    location: global
    # A service account's JSON, or its path; null for the default credentials.
    credentials_json: null
    # An API key or a ready access token, in place of credentials.
    api_key: null
    # The address; null for the location's own.
    api_base: null
    # Model ids, best first; empty for those of `gemini`.
    models: []
    # All its models take pictures.
    sees: true
    # All its models take sound.
    hears: true
    # A request may hold 20 MB, and sound grows by a third inside it.
    upload_mb: 14
    # Long enough for a video.
    timeout_seconds: 170
  # An Ollama server.
  ollama:
    # Needed only behind a proxy.
    api_key: null
    # The address.
    api_base: http://localhost:11434/v1
    # Model ids, best first.
    models: []
    # Ollama's smallest default. It drops what does not fit without a word, so match the server's.
    window: 4096
    # It has no tool choice.
    forced_tools: false
    # It runs on your own machine.
    input_usd: 0
    # It runs on your own machine.
    output_usd: 0
    # Long, as the server may run on a CPU.
    timeout_seconds: 900

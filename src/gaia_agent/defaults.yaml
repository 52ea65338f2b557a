# The format of settings files.
format_version: 1
# Common: Where caches and data go (GAIA_HOME); null for the system's data folder.
home: null

# Your own files, as `gaia init` writes them. A settings file names them from its own folder.
project:
  # Common: A text file that is added to the playbook.
  prompt: null
  # A text file that replaces the playbook whole.
  playbook: null
  # Common: A Python file whose public functions are tools. It runs outside the sandbox.
  tools: null
  # Common: A folder of skills, each as `NAME/SKILL.md`. Their scripts run in the sandbox.
  skills: null

limits:
  # Common: Model turns for one question. At any limit the model is asked once for its best answer.
  steps: 40
  # Common: Working time for one question. Waits for quota and first downloads do not count.
  seconds: 1200
  # Common: Dollars for one question; null for no limit. Under one, models of unknown price are left out.
  usd: null
  # Common: Requests to Serper, Brave, Tavily and Gemini's search for one question. Then the free backends answer.
  paid_searches: 30
  # Common: Working time for one tool call, `delegate` excepted.
  tool_seconds: 180
  # Time for each of the calls that wind a question up: the best guess and the formatter.
  closing_seconds: 180
  # Common: The largest attachment, the largest attached folder, and the most that a question hands back.
  attachment_mb: 4000
  # The most files in an attached folder.
  attachments: 2000

history:
  # Common: Whether `gaia ask`, the web UI and the MCP server save each question. If not, no page or OCR text is cached on disk either.
  save: true
  # Common: Past this much disk, saved conversations lose their downloads and then their copies of attachments. Answers and made files stay.
  disk_mb: 5000

formatter:
  # Common: `always`; `auto` skips the call when the answer is already bare; `inline` gives the solver the tool.
  mode: always
  # Whether `auto` applies outside runs, and to a compact or rationed solver. Setting `mode` ends this.
  saves_calls: true
  # How long an attachment may be searched for a quote that no tool result holds.
  evidence_seconds: 5

context:
  # Whether older results are folded before the window forces it.
  fold: true
  # Older results are folded once the prompt passes this; null for half the model's window.
  fold_tokens: null
  # The most that half the window may come to.
  fold_tokens_at_most: 60000
  # The latest turns, whose results stay whole.
  keep_turns: 3
  # One page of a result. Small windows get smaller pages.
  result_chars: 24000
  # A long attachment's preview. A folder gets twice this. A file of up to three times this comes whole, and several share that much.
  preview_chars: 2500

compact:
  # The step limit of a model whose `profile` is `compact`.
  steps: 6
  # One page of a result for such a model.
  result_chars: 3000
  # Tools that it is not offered, because a small model does better with few.
  hidden_tools: [browse, chess, delegate, listen, look, watch, wikipedia]

effort:
  # Common: `quick`, `normal`, `thorough`, or `auto`: one attempt, a check if it is not `high`, and more if unsettled.
  default: normal
  # The step limit at `quick`.
  quick_steps: 10
  # Each attempt's step limit at `thorough`. Setting `limits.steps` sets this too.
  thorough_steps: 150
  # Working time for one question at `thorough` and `auto`. Setting `limits.seconds` sets this too.
  thorough_seconds: 3600
  # Common: Independent attempts at `thorough`, and the most at `auto`.
  attempts: 3
  # Whether a judge settles a disagreement; otherwise the most common answer wins.
  judge: true
  # The judge's step limit.
  judge_steps: 12

tools:
  # Common: Built-in tools that are not offered.
  disabled: []
  # Whether code in `python` may call the other tools.
  from_code: true

specialists:
  # Common: Whether `delegate` is offered.
  enabled: true
  # One specialist's step limit.
  steps: 15

models:
  # Common: Providers to try, best first; those not set up are skipped. `embedded` may be listed too.
  order: [custom, openai, anthropic, azure, huggingface, nvidia, groq, openrouter, gemini, vertex, ollama]
  # Each entry is `provider:model`, or a provider for all its models. Empty for the best set up.
  roles:
    # Common: Works on the question. When named, no other model does.
    solver: []
    # Turns the solver's reply into the bare answer. The solver's models stand behind it.
    formatter: []
    # Settles a disagreement between attempts. The solver's models stand behind it.
    judge: []
    # The mathematics specialist. The solver's models stand behind it.
    math: []
    # Picks passages for `read(about=)`. Empty for the `readers` of the solver's providers, or else retrieval.
    reader: []
    # Common: Grades answers under `--rule judge`. The solver's models stand behind it.
    grader: []
    # Common: Answers questions about pictures.
    vision: []
    # Answers questions about sound that words do not carry.
    audio: []
    # Turns speech into text.
    transcriber: []
  # Common: The longest wait for a usable model; past it the question ends as `out_of_quota`.
  max_wait_seconds: 180
  # The first pause after a failure that states no delay. It doubles with each failure in a row.
  backoff_seconds: 0.5
  # The longest such pause.
  backoff_seconds_at_most: 30
  # How often one request goes to a model that answers with a server error or an unreadable reply.
  tries: 5
  # How long a model that has no money, has a bad key or is gone is left alone. A new question tries it once.
  recheck_seconds: 900
  # How long `gaia doctor` waits for one model.
  doctor_seconds: 90
  # Taken for any model, unless the public price list knows better. A provider, or one model in its `catalog`, may set each of these keys too.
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
    # `full`, or `compact` for a small model: a short playbook, few tools, small pages, example turns.
    profile: full
    # `native` tool calls, or `constrained`: each reply is decoded under a JSON schema of the tools.
    dialect: native
    # The reasoning effort that `thorough` asks for; null for the model's usual one. A refused one is dropped.
    thorough_effort: null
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
    # Other prices, as [{starts: 2027-01-01, input_usd: 1.5}, {over_tokens: 200000, input_usd: 3}].
    price_changes: null
    # Requests a minute; null or 0 for no limit.
    rpm: null
    # Tokens a minute, until the service states its own figure; null or 0 for no limit.
    tpm: null
    # The plan's requests a day, for estimates and to save requests; null or 0 for no limit.
    rpd: null
    # The same for tokens.
    tpd: null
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
    # Common: Its address, such as http://localhost:8000/v1.
    api_base: null
    # Common: Model ids, best first.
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
    # When all of those are retired, the best of the provider's list replaces them. Setting `models` empties this.
    preferred: ["gpt-*-sol", "gpt-*-luna", "gpt-?.?", "gpt-?"]
    # Cheap models for the `reader` role. Providers with a free allowance list none.
    readers: [gpt-6-luna]
    # The reasoning effort at `thorough`.
    thorough_effort: high
    # Models for the audio role alone.
    listeners: [gpt-audio-1.5]
    # Speech-to-text models.
    transcribers: [gpt-transcribe]
    # Long, as its models reason before they reply.
    timeout_seconds: 300
    # What the public price list does not say of single models.
    catalog:
      gpt-6.2-sol: {sees: true}
      gpt-6-sol: {sees: true}
      gpt-6-luna: {sees: true}
      gpt-5.5: {sees: true}
      gpt-5.4: {sees: true}
      gpt-5.4-mini: {sees: true}
      gpt-audio-1.5: {sees: false, hears: true}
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
    # When all of those are retired, the best of the provider's list replaces them. Setting `models` empties this.
    preferred: ["claude-sonnet-*", "claude-haiku-*"]
    # Cheap models for the `reader` role.
    readers: [claude-haiku-5-5]
    # The reasoning effort at `thorough`.
    thorough_effort: xhigh
    # Its API requires a cap.
    output_tokens: 16000
    # All its models take pictures.
    sees: true
    # Its newer models refuse this.
    forced_tools: false
    # Long, as its models reason before they reply.
    timeout_seconds: 300
  # Azure OpenAI, through its v1 Responses API. A deployment named as an OpenAI model has that model's `catalog` entry.
  azure:
    # The resource's key.
    api_key: null
    # The resource's endpoint, such as https://NAME.openai.azure.com.
    api_base: null
    # Deployment names, best first.
    models: []
    # The reasoning effort at `thorough`.
    thorough_effort: high
    # Long, as its models reason before they reply.
    timeout_seconds: 300
  # The Hugging Face router. Free accounts have no credit for it.
  huggingface:
    # A token that may call Inference Providers.
    api_key: null
    # The address.
    api_base: https://router.huggingface.co/v1
    # Model ids, best first. A suffix such as `:cheapest` picks the backend.
    models: [openai/gpt-oss-120b, Qwen/Qwen3.8-27B]
    # When all of those are retired, the best of the provider's list replaces them. Setting `models` empties this.
    preferred: ["openai/gpt-oss-*", "qwen/qwen*", "deepseek-ai/*", "zai-org/glm-*", "moonshotai/kimi-*"]
    # The reasoning effort at `thorough`.
    thorough_effort: high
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
    models: [nvidia/nemotron-3-ultra-550b-a55b, nvidia/nemotron-3.5-super-vl-120b-a12b]
    # When all of those are retired, the best of the provider's list replaces them. Setting `models` empties this.
    preferred: ["nvidia/nemotron-*-ultra-*", "nvidia/nemotron-*-super-*", "deepseek-ai/deepseek-*", "minimaxai/*", "moonshotai/kimi-*", "z-ai/glm-*", "qwen/qwen*"]
    # The reasoning effort at `thorough`.
    thorough_effort: high
    # The free allowance.
    rpm: 40
    # The allowance is the account's.
    shared_rates: true
    # What is known of single models.
    catalog:
      nvidia/nemotron-3-ultra-550b-a55b: {sees: false}
  # Groq.
  groq:
    # The key.
    api_key: null
    # The address.
    api_base: https://api.groq.com/openai/v1
    # Model ids, best first.
    models: [openai/gpt-oss-120b, qwen/qwen3.8-27b]
    # When all of those are retired, the best of the provider's list replaces them. Setting `models` empties this.
    preferred: ["openai/gpt-oss-*", "qwen/*", "moonshotai/kimi-*", "minimaxai/*", "meta-llama/*"]
    # Speech-to-text models.
    transcribers: [whisper-large-v3-turbo]
    # The free plan's allowance.
    rpm: 30
    # The free plan's allowance. A paid plan's is read from the first reply.
    tpm: 8000
    # The free plan's allowance. It is ignored once a reply shows a paid plan.
    rpd: 1000
    # The same for tokens.
    tpd: 200000
    # The cap counts toward `tpm`, so no more than a fifth of that is asked for.
    output_tokens: 16000
    # Short, as it replies in seconds.
    timeout_seconds: 60
    # What is known of single models.
    catalog:
      openai/gpt-oss-120b: {sees: false}
      openai/gpt-oss-20b: {sees: false}
  # OpenRouter. It states each reply's cost itself.
  openrouter:
    # The key.
    api_key: null
    # The address.
    api_base: https://openrouter.ai/api/v1
    # Model ids, best first.
    models: [openrouter/free]
    # When all of those are retired, the best of the provider's list replaces them. Setting `models` empties this.
    preferred: ["nvidia/nemotron-*:free", "deepseek/*:free", "qwen/*:free", "*:free"]
    # The reasoning effort at `thorough`.
    thorough_effort: high
    # The allowance for free models.
    rpm: 20
    # The allowance for free models; 1000 once you have bought credit.
    rpd: 50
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
    # When all of those are retired, the best of the provider's list replaces them. Setting `models` empties this.
    preferred: ["gemini-*-flash", "gemini-*-flash-lite", "gemini-?-*"]
    # The free allowance of Flash, as users report it. Set 0 for a key with billing.
    rpd: 20
    # The reasoning effort at `thorough`.
    thorough_effort: high
    # All its models take pictures.
    sees: true
    # All its models take sound.
    hears: true
    # A request may hold 20 MB, and sound grows by a third inside it.
    upload_mb: 14
    # Long enough for a video.
    timeout_seconds: 170
  # Gemini on Vertex AI.
  vertex:
    # The Google Cloud project.
    project: null
    # `global`, a region such as `europe-west4`, or a multi-region such as `eu`.
    location: global
    # A service account's JSON, or its path; null for the default credentials.
    credentials_json: null
    # A ready access token, in place of credentials. An API key serves only search, video and speech.
    api_key: null
    # The address; null for the location's own.
    api_base: null
    # Model ids, best first; empty for those of `gemini`.
    models: []
    # The reasoning effort at `thorough`.
    thorough_effort: high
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
    # The address (OLLAMA_HOST).
    api_base: http://localhost:11434/v1
    # Model ids, best first (OLLAMA_MODEL_ID).
    models: []
    # The window to ask for (OLLAMA_CONTEXT_LENGTH); null for the server's own, and at least 16,384.
    window: null
    # It has no tool choice.
    forced_tools: false
    # It runs on your own machine.
    input_usd: 0
    # It runs on your own machine.
    output_usd: 0
    # Long, as the server may run on a CPU.
    timeout_seconds: 900

embedded:
  # Common: Chat models for when no provider is set up, best first: `owner/repo`, `owner/repo:file` or a path.
  models:
    - unsloth/Qwen3-4B-Instruct-2507-GGUF:Qwen3-4B-Instruct-2507-Q4_K_M.gguf
    - HuggingFaceTB/SmolLM3-3B
  # Tokens of prompt and reply together.
  window: 8192
  # The most tokens in one reply.
  reply_tokens: 600
  # As in `models.assumed`; null is `full` if the model's chat template has tool calls, else `compact`.
  profile: null
  # As in `models.assumed`; null is `native` for such a model, else `constrained`.
  dialect: null
  # How many processed prompt prefixes are kept on disk, at about 100 MB each, for a quick start.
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

sandbox:
  # Common: `isolated`, or `process`: a plain child process without the keys, which can reach your files and the network.
  mode: isolated
  # The kinds of isolation to try, in order.
  kinds: [bubblewrap, landlock, sandbox-exec]
  # Whether `python(file=...)` may run an attached script.
  run_attached: true
  # Common: Memory for one interpreter and all that it starts.
  memory_mb: 4096
  # Processes that code may have running at once.
  processes: 64
  # The most worker threads for each of numpy, polars and the like.
  threads: 4
  # The largest file that code may write.
  file_mb: 1024
  # The most files and folders that code may make in one question.
  files: 2000
  # The most disk that they may take together.
  disk_mb: 4000
  # Output kept from one run. Past this, the middle is dropped and the result says so.
  output_kb: 1000
  # The largest arguments that code may pass to a tool.
  message_mb: 16
  # Pictures from one run that are shown to the model. The others are only named.
  pictures: 4
  # Time for an interpreter to start.
  start_seconds: 60
  # Time for code to stop at its limit, before the interpreter is killed and its variables lost.
  interrupt_seconds: 2
  # The most digits that a number may have in `calculate`.
  calculate_digits: 10000
  # The longest expression that `calculate` takes.
  calculate_chars: 20000

readers:
  # The largest document that is read. Pictures, sound and video have their own limits.
  file_mb: 1000
  # The most that an archive, with those inside it, or an Office file may unpack to.
  unpacked_mb: 2000
  # The most text that one document may come to.
  text_mb: 300
  # The most members of an archive, with those inside it.
  members: 20000
  # How many archives deep a file may lie.
  nesting: 5
  # The most embedded pictures that are saved from one document.
  pictures: 500
  # A sheet with more rows than this is big: its first view is a summary.
  big_rows: 200
  # The first and the last rows that such a summary shows.
  edge_rows: 10
  # How much text `find` shows around a hit.
  hit_chars: 400
  # The resolution at which a scanned page goes to OCR.
  ocr_dpi: 200
  # Time in one call for scanned pages and an archive's media; the rest is named as unread. Null for no limit.
  media_seconds: 90
  # Time for an attachment's preview.
  preview_seconds: 20
  # Files that are parsed at once, each in a process of its own.
  workers: 4
  # The path of LibreOffice's `soffice`, for old doc and ppt files; null to look for it.
  libreoffice: null

web:
  # Common: Private or loopback hosts that the model may read, each as `host`, `host:port` or a network such as `10.0.0.0/8`.
  allow_hosts: []
  # Common: Which addresses the model may open once it holds your files or your own tools' results: those it was `given` whole, or `any`.
  addresses: given
  # Common: Your email or web address, sent in the User-Agent. Without one, Wikipedia allows 10 requests a minute in place of 200, and may refuse them all.
  contact: null
  # The longest silence from a server.
  timeout_seconds: 30
  # The longest that one request may take, with its download.
  total_seconds: 120
  # The largest download, after decompression.
  max_mb: 200
  # Redirects followed for one address.
  redirects: 10
  # Further tries after throttling, a server error or a broken connection.
  retries: 2
  # The pause before the first retry when the server names none. It doubles each time.
  retry_seconds: 1
  # The longest `Retry-After` that is waited out; after a longer one the host is paused for that long.
  max_wait_seconds: 30
  # The least time between two requests to one host, over all workers.
  pace_seconds: 0.25
  # The same for services that have rules of their own.
  service_pace_seconds:
    # Wikimedia allows 200 requests a minute.
    wikipedia: 0.3
    # The Wayback Machine publishes no limit.
    wayback: 0.5
    # arXiv asks for 3 seconds.
    arxiv: 3
    # Crossref allows one search a second.
    crossref: 1
    # Brave's smallest plan allows one search a second.
    brave: 1
    # OpenAlex meters by the day.
    openalex: 0.1
  # Requests to one host at a time.
  per_host: 3
  # Common: The longest that a cached reply is used. Outside a run, the server's cache headers can shorten it.
  cache_hours: 24
  # The size of the disk cache; 0 turns it off.
  cache_mb: 1000
  # What `read` tries when a page is blocked or is an empty script shell: `browser`, `tavily`.
  fallbacks: [browser, tavily]
  # Common: For each query the first healthy one answers. Those without an address or key are passed over.
  search_backends: [searxng, serper, brave, tavily, ddgs, gemini]
  # The catalogues whose results the `scholar` scope merges.
  scholar_backends: [openalex, crossref]
  # Whether Gemini's own text may reach the model: the `grounded` scope and the `gemini` backend's snippets.
  grounded: true
  # Results for one query.
  results: 8
  # Queries in one call of `search`.
  queries: 10
  # How long a throttled or failing search backend is paused, unless it names a time.
  rest_seconds: 30
  # The engines that ddgs queries.
  ddgs_engines: [duckduckgo, brave, mojeek, startpage, yahoo]
  # Common: Your SearXNG instance, which must have `json` in its `search.formats`.
  searxng_url: null
  # Serper's API, which gives Google's results. Like every service address, null turns the service off.
  serper_url: https://google.serper.dev
  # Also `SERPER_API_KEY`. Without a key Serper is never called.
  serper_api_key: null
  # Brave's Search API.
  brave_url: https://api.search.brave.com/res/v1
  # Also `BRAVE_API_KEY`. Without a key Brave is never called.
  brave_api_key: null
  # Tavily's API.
  tavily_url: https://api.tavily.com
  # Also `TAVILY_API_KEY`. Without a key Tavily is never called.
  tavily_api_key: null
  # `basic`, `advanced` (two credits), `fast` or `ultra-fast`.
  tavily_depth: basic
  # The wiki's `api.php`. For another language, a leading `en.` or a `{language}` in it is replaced.
  wikipedia_url: https://en.wikipedia.org/w/api.php
  # The most revisions that one `history` call lists and counts.
  history_rows: 10000
  # The Wayback Machine, which serves `/cdx/search/cdx` and `/web/`.
  wayback_url: https://web.archive.org
  # arXiv's query API.
  arxiv_url: https://export.arxiv.org/api/query
  # OpenAlex's API.
  openalex_url: https://api.openalex.org
  # Also `OPENALEX_API_KEY`. A free key gives about 1,000 searches a day.
  openalex_api_key: null
  # Crossref's API.
  crossref_url: https://api.crossref.org
  # Common: Whether Chromium may be started, for `browse` and as a fallback of `read`.
  browser: true
  # The Chromium, Chrome or Edge program; null to look for one.
  browser_path: null
  # The longest wait for a page to stop loading and changing.
  browser_settle_seconds: 8
  # The longest wait for a control to take a click or text.
  browser_action_seconds: 5
  # How many of a drop-down list's options the page view names.
  browser_options: 60

media:
  # Whether transcripts and OCR text are kept under `home`, by content, and used again.
  cache: true
  pictures:
    # A picture with more pixels is refused before it is decoded.
    max_megapixels: 120
    # The longest side of a picture sent to a model.
    max_side: 2000
    # The size of a picture sent to a model, before base64. Groq takes 3 and Anthropic 3.75.
    max_mb: 2.9
    # A cropped region is enlarged until its longest side is this.
    enlarge_to: 1024
    # Pictures in one request. It is halved when a provider refuses that many.
    per_request: 20
  ocr:
    # Whether pictures and scanned pages are read by local OCR.
    enabled: true
    # Lines are looked for at this size, then read at the picture's own.
    max_side: 1600
    # A line read with less confidence is counted as illegible.
    min_confidence: 0.5
    # The most pages of one TIFF that are read.
    max_pages: 100
    # The most frames of one animation that are read, evenly spaced.
    max_frames: 12
  speech:
    # Local Whisper, best first: hub names or folders, for CTranslate2 or as safetensors.
    models: [mobiuslabsgmbh/faster-whisper-large-v3-turbo, openai/whisper-base]
    # Common: The spoken language, such as `en`; null to detect it.
    language: null
    # Where local Whisper runs: `cpu`, `cuda` or `auto`.
    device: cpu
    # Threads for local Whisper; 0 for one a usable core.
    threads: 0
    # Pieces of a long recording that local Whisper transcribes in parallel, sharing those threads.
    pieces_at_once: 2
    # Local Whisper's beam size; 1 is a little faster and mishears more.
    beam_size: 5
    # How sure the voice detector must be before sound is transcribed.
    voice_threshold: 0.35
    # A recording is split at pauses into pieces this long at most. Each is cached by itself.
    piece_seconds: 120
    # The same for a hosted transcriber. Its upload limit may make the pieces shorter.
    hosted_piece_seconds: 300
    # A longer recording is refused; `listen` can still take a range of it.
    max_hours: 6
    # The most sound that `listen` sends to an audio model in one request.
    listen_seconds: 600
  video:
    # The most frames that one `watch` shows.
    frames: 40
    # The longest side of a frame.
    frame_side: 768
    # How often the picture is compared in the search for changes.
    scans_a_second: 4
    # A longer stretch is searched at its key frames only, and the result says so.
    max_scan_minutes: 20
    # How much some part of the picture must change to count, from 0 to 1.
    change_threshold: 0.04
    # A video file up to this size goes to Gemini whole; a larger one is shown as frames.
    gemini_upload_mb: 14
    # For a short range, Gemini is asked to sample more often, up to this many frames.
    gemini_frames: 120
  youtube:
    # YouTube's address.
    url: https://www.youtube.com
    # Caption languages, best first. Without any of them, the video's own language is taken.
    languages: [en]
    # A Netscape cookies.txt file from a browser that is signed in, for downloads.
    cookies: null
    # Common: A proxy for video sites, such as `http://user:password@host:8080`.
    proxy: null
    # The tallest picture that is downloaded.
    max_height: 720
    # The largest download.
    max_mb: 500
    # After a bot check, YouTube is not asked about that video again for this long.
    pause_seconds: 600

chess:
  # Stockfish or another UCI engine. Unset, Stockfish is looked for on PATH and in /usr/games.
  engine_path: null
  # The engine stops at this depth, in plies.
  depth: 22
  # The engine stops after this many seconds, if it has not reached the depth.
  seconds: 4
  # The engine's threads. With one, a search that reaches the depth is repeatable.
  threads: 1
  # Moves in the reply: the best and its runners-up.
  moves: 3
  # Plies shown of each line. A mating line is shown whole.
  line_plies: 10
  # Without an engine, the built-in search looks for mates of up to this many moves.
  mate_moves: 3
  # Seconds that the built-in search may take.
  mate_seconds: 20
  # A square read with less confidence than this is doubtful.
  confidence: 0.95
  # With more doubtful squares than this, vision models read the whole board.
  max_doubtful: 16
  # Times that vision models are asked again about disputed squares before the preferred one decides.
  vision_rounds: 2

examples:
  # Common: Whether worked examples of similar questions go into the prompt.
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
  # For a question of more than 8 keywords, this is raised by the square root of their number over 8.
  least_bm25: 4.0
  # The cosine similarity that it must pass.
  least_similarity: 0.45
  # How many standard deviations its similarity must lie above the mean of all the examples.
  least_deviations: 3.0
  # An example that shares this much of the question's wording is a copy, and is never used.
  near_copy: 0.6

retrieval:
  # Whether keywords are searched. They always are while there is no embedder.
  bm25: true
  # Whether embeddings are searched.
  dense: true
  # Whether a cross-encoder reranks the best.
  rerank: true
  # Hub models or folders with an ONNX file. The first that can be loaded is used.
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
  # How `read(about=)` cuts a document that has no pages: `headings` (then size, tables by rows) or `size` alone.
  splitting: headings
  # The size of a piece.
  piece_chars: 1000
  # How much neighbouring pieces share.
  overlap_chars: 150
  # The most pieces of one document that are embedded; BM25 chooses them.
  embedded_pieces: 100
  # How many pages or pieces `read(about=)` draws its passages from.
  passages: 8
  # The most characters that it gives.
  passage_chars: 8000

course:
  # The Agents Course's scoring API.
  url: https://agents-course-unit4-scoring.hf.space
  # The public link to your code that a submission carries (AGENT_CODE_URL).
  code_url: null
  # `owner/name` of a Space, whose code is linked when `code_url` is not set (SPACE_ID).
  space_id: null
  # How long the API may stay silent in one request.
  seconds: 60
  # Requests for the questions, while the API wakes. A task's file is asked for twice.
  tries: 4
  # The pause before the second request; it doubles each time.
  pause_seconds: 1
  # The score that earns the certificate.
  pass_percent: 30

dataset:
  # The Hugging Face hub (HF_ENDPOINT).
  url: https://huggingface.co
  # The gated dataset.
  repo: gaia-benchmark/GAIA
  # A branch or a commit. Name a commit to repeat a published run.
  revision: main
  # The dataset's top folder.
  year: "2023"
  # A token of an account that has accepted the dataset's terms (GAIA_HF_TOKEN).
  token: null
  # Used when `token` is not set (HF_TOKEN).
  hub_token: null
  # How long the hub may stay silent in one request.
  seconds: 60
  # Requests for one file, when the hub is busy or unreachable.
  tries: 3
  # The pause before the second request; it doubles each time.
  pause_seconds: 1
  # How long a downloaded task list is used before the hub is asked again.
  cache_days: 7
  # How many tasks the leaderboard demands in an upload.
  test_tasks: 301

runs:
  # Common: Tasks in progress at once; null is 4, fewer under a rate limit, and 1 on a free daily allowance.
  workers: null
  # Common: Dollars for a whole run, resumes included; null for no cap. Under one, models of unknown price are left out.
  usd: null
  # Whether `grounded` search stays on in a run. Its results cannot be checked for leaked answers.
  grounded: false
  # Whether a task may end as `not_found`. Without this it always answers, if only with a guess.
  not_found: false
  # The largest task file, attachments aside unless they are inline.
  task_file_mb: 500
  # When a task fails with less free disk than this, the run stops.
  least_free_mb: 5
  # What is withheld from the model in a run.
  leaks:
    # Addresses withheld in a run. Each matches anywhere in an address; `*` stands for any text.
    blocked:
      - gaia-benchmark
      - gaia_benchmark
      - huggingface.co/datasets/*gaia
      - huggingface.co/spaces/*gaia
      - huggingface.co/api/*gaia
      - huggingface.co/*final_assignment
      - huggingface.co/*final-assignment
      - huggingface.co/*agents-course/unit4
      - hf.co/datasets/*gaia
      - hf.co/spaces/*gaia
      - hf-mirror.com/*gaia
      - datasets-server.huggingface.co/*gaia
      - modelscope.cn/datasets/*gaia
      - kaggle.com/*gaia*benchmark
      - agents-course-unit4-scoring
      - github*gaia*metadata.json
      - github*gaia*validation
      - github*gaia-agent
      - github*gaia_agent
      - github*agents-course*final
      - 2023/validation/metadata.
      - 2023/test/metadata.
    # How many words in a row must be the question's to count as its wording.
    phrase_words: 4
    # A page is withheld when one place in it holds more than this share of the question's wording.
    share: 0.6
    # Fewer shared words than this may be chance, so they must reach `short_share` instead.
    short_words: 12
    # The share that counts for so few words.
    short_share: 0.8

practice:
  # Another seed gives the practice tasks other names, figures and answers.
  seed: 1
  # The loopback port of its invented web; a free one is taken if this is in use.
  port: 8737

ui:
  # Where `gaia ui` listens. Any address beyond loopback needs `password`.
  host: 127.0.0.1
  # Common: Its port; 0 takes a free one.
  port: 7860
  # Common: The browser asks for this, with any user name. A Space has its own sign-in instead.
  password: null
  # Whether the web UI opens on the Course tab (SUBMISSION_MODE_ON).
  course_first: false
  # The folder of the runs that the web UI lists. The course's run is `course` in it.
  runs_folder: runs
  # The most that the files of one question may hold in all.
  upload_mb: 200
  # How long an absent visitor's unsaved conversations are kept.
  keep_hours: 24
  # How often the browser asks for updates while a question or run is in progress.
  refresh_seconds: 0.5
  # Accounts that count as a Space's owner, beside the one in its name. An organisation's Space needs them.
  owners: []
  # Who may use a Space and spend its keys: `owner`, `signed_in` or `everyone`.
  open_to: owner

mcp:
  # Common: The only folders whose files `gaia mcp` reads; `--folder` adds to them.
  folders: []
  # Servers whose tools the agent gets, by name. Each has `command`, `args` and `env`, or `url` and `headers`.
  servers: {}
  # How long `ask` waits before it hands back a conversation to wait for; null for as long as it takes.
  ask_seconds: 45
  # How long a server may take to start.
  start_seconds: 30

web:
  # Private or loopback hosts that the model may read, each as `host`, `host:port` or a network such as `10.0.0.0/8`.
  allow_hosts: []
  # Your email or web address, sent in the User-Agent. Wikipedia allows 200 requests a minute with one, and 10 without.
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
  # The longest `Retry-After` that is waited out; after a longer one the host is left alone for that long.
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
    # OpenAlex meters by the day.
    openalex: 0.1
  # Requests to one host at a time.
  per_host: 3
  # How long a cached reply is used.
  cache_hours: 24
  # The size of the disk cache; 0 turns it off.
  cache_mb: 1000
  # What `read` tries when a page is blocked or is an empty script shell: `browser`, `tavily`.
  fallbacks: [browser, tavily]
  # For each query the first healthy one answers. Those without an address or key are passed over.
  search_backends: [searxng, tavily, gemini, ddgs]
  # The catalogues whose results the `scholar` scope merges.
  scholar_backends: [openalex, crossref]
  # Whether Gemini's own text may reach the model: the `grounded` scope and the `gemini` backend's snippets.
  grounded: true
  # Results for one query.
  results: 8
  # Queries in one call of `search`.
  queries: 10
  # How long a throttled or failing search backend rests, unless it names a time.
  rest_seconds: 30
  # The engines that ddgs asks.
  ddgs_engines: [duckduckgo, brave, mojeek, startpage, yahoo]
  # Your SearXNG instance, which must have `json` in its `search.formats`.
  searxng_url: null
  # Tavily's API. Like every service address, null turns the service off.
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
  # Whether Chromium may be started, for `browse` and as a fallback of `read`.
  browser: true
  # The Chromium, Chrome or Edge program; null to look for one.
  browser_path: null
  # The longest wait for a page to stop loading and changing.
  browser_settle_seconds: 8
  # The longest wait for a control to take a click or text.
  browser_action_seconds: 5
  # How many of a drop-down list's options the page view names.
  browser_options: 60

"""How each provider reports each kind of failure: (provider, kind, reply)."""

import json

from gaia_agent.models.errors.failures import FailureKind
from tests.support.providers import error
from tests.support.server import Reply

BUSY, DAILY, MONEY = FailureKind.BUSY, FailureKind.DAILY_QUOTA, FailureKind.NO_MONEY
KEY, BIG, GONE = FailureKind.BAD_KEY, FailureKind.TOO_BIG, FailureKind.GONE

VLLM = "This model's maximum context length is 8192 tokens. However, you requested 9100 tokens."
LM_STUDIO = [
    "Trying to keep the first 9100 tokens when context the overflows. However, the model is "
    "loaded with context length of only 8192 tokens, which is not enough.",
    "The number of tokens to keep from the initial prompt is greater than the context length "
    "(n_keep: 9100 >= n_ctx: 8192).",
    "Context size has been exceeded.",
    "Reached context length of 8192 tokens with model m",
]
NO_CREDIT = Reply({"error": "You have no remaining credits. Purchase pre-paid credits."}, 402)
QUOTA = "You exceeded your current quota, please check your plan and billing details."


def google(status, message, *quotas, **fields):
    details = [
        {"violations": [{"quotaId": f"Generate{quota}PerProjectPerModel"} for quota in quotas]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "41s"},
    ]
    fields |= {"details": details, "status": "RESOURCE_EXHAUSTED"} if quotas else {}
    return Reply([{"error": {"code": status, "message": message, **fields}}], status)


def groq(period, wait):
    message = (
        f"Rate limit reached for model `m` on {period}: Limit 200000, Used 199100, Requested 2400. "
        f"Please try again in {wait}. Need more tokens? Upgrade at settings/billing"
    )
    return error(429, message, type="tokens", code="rate_limit_exceeded")


def nvidia(status, detail):
    return Reply({"status": status, "title": "Failure", "detail": detail}, status)


def claude(status, kind, message, headers=None, **fields):
    body = {"type": "error", "error": {"type": kind, "message": message, **fields}}
    return Reply(body, status, headers or {})


def upstream(status, raw):
    return error(status, "Provider returned error", code=status, metadata={"raw": raw})


FAILURES = [
    ("openai", BUSY, error(429, "Rate limit reached", code="rate_limit_exceeded")),
    ("openai", BUSY, error(429, "Slow down", code="slow_down")),
    ("openai", BUSY, error(503, "Busy", code="server_is_overloaded")),
    *(
        ("openai", MONEY, error(429, QUOTA, type="insufficient_quota", code=code))
        for code in (
            None,
            "credit_balance_exhausted",
            "organization_spend_limit_exceeded",
            "project_spend_limit_exceeded",
            "organization_usage_limit_exceeded",
        )
    ),
    ("openai", KEY, error(401, "Incorrect API key provided: sk-st****cdef")),
    ("openai", BIG, error(400, VLLM)),
    ("openai", BIG, error(400, "Your input exceeds the context window of this model.")),
    ("openai", BIG, error(429, "Request too large on tokens per min (TPM): Limit 30000")),
    ("openai", GONE, error(404, "The model `m` does not exist", code="model_not_found")),
    ("huggingface", BUSY, Reply({"error": "Too many requests"}, 429)),
    ("huggingface", MONEY, Reply({"error": "You have used your monthly included credits"}, 402)),
    ("huggingface", KEY, Reply({"error": "Invalid username or password."}, 401)),
    ("huggingface", BIG, Reply({"error": VLLM}, 400)),
    ("nvidia", BUSY, Reply({"status": 429, "title": "Too Many Requests"}, 429)),
    ("nvidia", BUSY, nvidia(400, "Function id 'f': DEGRADED function cannot be invoked")),
    ("nvidia", KEY, nvidia(403, "Authorization failed")),
    ("nvidia", BIG, error(400, VLLM)),
    ("nvidia", GONE, nvidia(404, "Function 'f': Not found for account 'a'")),
    ("nvidia", GONE, nvidia(410, "It has reached its end of life")),
    ("groq", BUSY, groq("tokens per minute (TPM)", "7.5s")),
    ("groq", BUSY, groq("requests per minute (RPM)", "2s")),
    ("groq", DAILY, groq("tokens per day (TPD)", "10m48s")),
    ("groq", DAILY, groq("requests per day (RPD)", "1h2m")),
    ("groq", KEY, error(401, "Invalid API Key", code="invalid_api_key")),
    ("groq", BIG, error(413, "Request too large (TPM): Limit 8000, Requested 9000")),
    ("groq", BIG, error(400, "Please reduce the length of the messages or completion.")),
    ("groq", GONE, error(400, "It has been retired", code="model_decommissioned")),
    ("openrouter", BUSY, error(429, "Rate limit exceeded: free-models-per-min.", code=429)),
    ("openrouter", BUSY, upstream(429, "m is temporarily rate-limited upstream.")),
    ("openrouter", BUSY, error(402, "Busy", metadata={"reason": "in_flight_budget_exhausted"})),
    ("openrouter", BUSY, Reply({"id": "gen-1", "error": {"code": 502, "message": "Upstream"}})),
    ("openrouter", DAILY, error(429, "Rate limit exceeded: free-models-per-day", code=429)),
    ("openrouter", MONEY, error(402, "This request requires more credits", code=402)),
    ("openrouter", MONEY, Reply({"id": "gen-1", "error": {"code": 402, "message": "Pay"}})),
    ("openrouter", KEY, error(401, "No auth credentials found", code=401)),
    ("openrouter", BIG, error(400, "This endpoint's maximum context length is 8192 tokens.")),
    ("openrouter", BIG, upstream(400, json.dumps({"error": {"message": VLLM}}))),
    ("gemini", BUSY, google(429, QUOTA, "RequestsPerMinute")),
    ("gemini", BUSY, google(503, "The model is overloaded.")),
    ("gemini", DAILY, google(429, QUOTA, "RequestsPerMinute", "RequestsPerDay")),
    ("gemini", MONEY, google(429, f"{QUOTA} Quota exceeded, limit: 0", "RequestsPerMinute")),
    ("gemini", MONEY, google(402, "Your prepayment credits are depleted.")),
    ("gemini", MONEY, google(429, "Your prepayment credits are depleted.")),
    ("gemini", KEY, google(400, "API key not valid. Please pass a valid API key.")),
    ("gemini", KEY, google(400, "Bad", details=[{"reason": "API_KEY_INVALID"}])),
    ("gemini", BIG, google(400, "The input token count (9100) exceeds the maximum (8192).")),
    ("vertex", BUSY, google(429, "Resource exhausted. Please try again later.")),
    ("vertex", MONEY, google(403, "This API method requires billing to be enabled.")),
    ("vertex", MONEY, google(403, "Vertex AI API has not been used in project demo before")),
    ("vertex", KEY, google(401, "Request had invalid authentication credentials.")),
    ("vertex", BIG, google(400, "The input token count (9100) exceeds the maximum (8192).")),
    ("anthropic", BUSY, claude(429, "rate_limit_error", "Too fast", {"retry-after": 9})),
    ("anthropic", BUSY, claude(529, "overloaded_error", "Overloaded")),
    ("anthropic", MONEY, claude(400, "invalid_request_error", "Your credit balance is too low")),
    ("anthropic", MONEY, claude(400, "invalid_request_error", "You reached your spend limit")),
    ("anthropic", MONEY, claude(400, "x", "You have reached your specified API usage limits.")),
    ("anthropic", MONEY, claude(402, "billing_error", "Payment failed")),
    (
        "anthropic",
        MONEY,
        claude(429, "x", "Stop", details={"code": "enforced_spend_limit_reached"}),
    ),
    ("anthropic", KEY, claude(401, "authentication_error", "invalid x-api-key")),
    ("anthropic", BIG, claude(400, "x", "prompt is too long: 9100 tokens > 8192 maximum")),
    ("anthropic", BIG, claude(413, "request_too_large", "Request exceeds the maximum size")),
    ("azure", KEY, error(401, "Access denied due to invalid subscription key", code="401")),
    ("azure", GONE, error(404, "The API deployment does not exist.", code="DeploymentNotFound")),
    ("azure", FailureKind.FILTERED, error(400, "Filtered.", code="content_filter")),
    ("huggingface", MONEY, NO_CREDIT),
    ("huggingface", GONE, error(400, "Not served by your providers", code="model_not_supported")),
    ("groq", BUSY, groq("output tokens per minute (OTPM)", "720ms")),
    ("custom", FailureKind.PROXY, Reply("<h1>Proxy Authentication Required</h1>", 407)),
    ("ollama", BIG, error(400, "prompt too long; exceeded max context length by 9 tokens")),
    *(("custom", BIG, Reply({"error": said}, 400)) for said in LM_STUDIO),
    # llama.cpp, vLLM, Mistral and a gateway
    ("custom", BUSY, error(503, "Loading model", type="unavailable_error")),
    ("custom", KEY, error(401, "Invalid API Key", type="authentication_error")),
    ("custom", BIG, error(400, "Big", type="exceed_context_size_error", n_ctx=8192)),
    ("custom", KEY, Reply({"error": "Unauthorized"}, 401)),
    ("custom", BIG, Reply({"object": "error", "message": VLLM, "code": 400}, 400)),
    ("custom", BUSY, Reply("<html><h1>502 Bad Gateway</h1></html>", 502)),
    ("custom", FailureKind.MALFORMED, Reply("<html>Sign in to the network</html>")),
    ("custom", FailureKind.MALFORMED, Reply({"choices": []})),
    ("custom", FailureKind.MALFORMED, Reply({"choices": [{"message": 5}]})),
    (
        "custom",
        FailureKind.MALFORMED,
        Reply({"choices": [{"message": {}, "finish_reason": "error"}]}),
    ),
    ("custom", FailureKind.REFUSED, error(400, "This breaks our content policy.")),
    ("ollama", BUSY, Reply({"error": "server busy, maximum pending requests exceeded"}, 503)),
    ("ollama", BIG, error(400, "the prompt is longer than the context length")),
    ("ollama", GONE, error(404, "model 'm' not found")),
]

"""Decides what kind of failure an error reply is: by its structure first, then by its wording."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from gaia_agent.models.errors.delays import stated_delay, until_midnight
from gaia_agent.models.errors.echo import without_echo, without_quotations
from gaia_agent.models.errors.failures import Failure, FailureKind

_CODE_KEYS = ("code", "type", "reason")
_CODES = {
    FailureKind.TOO_BIG: "context_length_exceeded exceed_context_size_error request_too_large",
    FailureKind.NO_MONEY: "insufficient_quota credit_balance_exhausted billing_error "
    "organization_spend_limit_exceeded project_spend_limit_exceeded enforced_spend_limit_reached "
    "organization_usage_limit_exceeded billing_disabled service_disabled",
    FailureKind.BAD_KEY: "invalid_api_key api_key_invalid authentication_error",
    FailureKind.GONE: "model_not_found model_not_supported model_decommissioned deploymentnotfound",
    FailureKind.BUSY: "overloaded_error server_is_overloaded slow_down in_flight_budget_exhausted",
    FailureKind.FILTERED: "content_filter content_policy_violation responsibleaipolicyviolation",
}
_STATUSES = {
    401: FailureKind.BAD_KEY,
    402: FailureKind.NO_MONEY,
    407: FailureKind.PROXY,
    410: FailureKind.GONE,
    413: FailureKind.TOO_BIG,
}
_UNPARSED_CODES = {"tool_use_failed", "output_parse_failed"}
_UNPARSED_CALL = re.compile(r"error parsing tool call: raw='(.*)', err=", re.DOTALL)


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


_OVER_TPM = _any("request too large")
_TOO_BIG = _any(
    "maximum context length",
    "context.length.exceeded",
    "exceed(?:s|ed)? (?:the )?(?:available |model's |max )?context",
    "context (?:size|window) (?:has been exceeded|exceeds)",
    "(?:longer|greater) than the (?:context length|maximum model length)",
    "(?:loaded with|reached) context length of",
    "reduce the length of the messages",
    "input token count.{0,40}exceeds the maximum",
    "(?:prompt|input) (?:is )?too long",
    "request_too_large",
    "maximum content size limit",
    "no user query found",  # Ollama has cut the question to fit its window
)
_NO_MONEY = _any(
    "insufficient_quota",
    "credit balance is too low",
    "spend.limit",
    "specified (?:workspace )?(?:api )?usage limits",
    "monthly included credits",
    "credits are depleted",
    "no remaining credits",
    "insufficient (?:credits|balance)",
)
_PROJECT_OFF = _any("billing", "has not been used in project", "is disabled")
_DAILY = _any(r"\((?:tpd|rpd|asd)\)", "per.day", "daily (?:quota|limit)")
_BAD_KEY = _any(
    "api.key.(?:not valid|invalid|expired)",
    "(?:invalid|incorrect).(?:x-)?api.key",
    "authorization failed",
    "anthropic-workspace-id",
)
_GONE = _any(
    "model_not_(?:found|supported)",
    "not found for account",
    "end of life",
    "not a valid model",
    r"model \S+ (?:does not exist|not found|has been decommissioned)",
    "(?:unknown|invalid) model",
)
_BUSY = _any("degraded", "rate-limited upstream", "overloaded")
_TEMPLATE_REFUSED = _any("jinja", "roles must alternate")
_PICTURES_REFUSED = _any(
    "image.{0,40}(?:not supported|unsupported|only supported)",
    "(?:not support|that support|unsupported).{0,40}(?:image|vision|multi-?modal)",
    "not a multi-?modal model",
    "content.{0,4} must be a string",
    "unknown variant .image_url",
    "at most 0 image",
    "mmproj",
    "missing data required for image",
)
_TOOLS_REFUSED = _any(
    "tool choice requires",
    "not support (?:tools|tool (?:use|calling)|function calling)",
    "that support tool use",
    "tools param requires",
    "(?:tool use|tool calling|function calling|tools).? (?:is|are) not (?:supported|enabled)",
)

_NUMBER = r"(\d[\d,]{0,12})"
_WINDOW = _any(
    rf"maximum context length (?:is|of) {_NUMBER}",
    rf'n_ctx"?: {_NUMBER}',
    rf"> {_NUMBER}(?: tokens)? maximum",
    rf"tokens allowed \(?{_NUMBER}",
    rf"context (?:size|window|length)(?: of only| of| is)? \(?{_NUMBER}",
    rf"maximum model length of {_NUMBER}",
)
# OpenRouter wants credit for the longest reply that it may have to give.
_AFFORDABLE = _any(rf"can only afford {_NUMBER}")
_SHORTEST_USEFUL_REPLY = 256
_TPM = _any(rf"limit:? {_NUMBER}")
_REQUESTED = _any(
    rf'(?:"n_prompt_tokens":|n_keep:|keep the first) {_NUMBER}',
    rf"{_NUMBER} (?:in the messages|input tokens)",
    rf"(?:requested|resulted in|too long|token count):? (?:about )?\(?{_NUMBER}",
)


def classify(
    status: int, headers: Mapping[str, str], text: str, sent: Sequence[str] = ()
) -> Failure:
    """`sent` are the prompt's texts. If the error echoes them, that text is ignored."""
    error = _error_in(text)
    if status < 400:  # a failure inside a 200 carries its real status
        code = str(error.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
    if (generation := _unparsed_output(error)) is not None:
        detail = "the service could not parse the model's output"
        return Failure(FailureKind.MALFORMED, detail, status, generation=generation)
    error = without_echo(error, sent)
    body = json.dumps(without_quotations(error, sent), ensure_ascii=False)
    body = re.sub(r'":(?! )', '": ', body.replace('\\"', '"').lower())
    kind = _kind_by_structure(status, _codes(error)) or _kind_by_wording(status, body)
    affordable = _figure(_AFFORDABLE, body) or 0
    if kind is FailureKind.NO_MONEY and affordable >= _SHORTEST_USEFUL_REPLY:
        return Failure(FailureKind.TOO_BIG, _message(error), status, reply_limit=affordable)
    failure = Failure(kind, _message(error), status, stated_delay(headers, body))
    failure.param = str(error.get("param") or "")
    if kind is FailureKind.TOO_BIG:
        _read_sizes(failure, body)
    elif kind is FailureKind.DAILY_QUOTA and "quotaid" in body:
        failure.delay = until_midnight(-8)  # Google states a delay that is too short
    elif kind is FailureKind.DAILY_QUOTA and failure.delay is None and "free-models" in body:
        failure.delay = until_midnight(0)
    failure.account_wide = "free-models-per" in body or (
        kind in (FailureKind.BAD_KEY, FailureKind.NO_MONEY, FailureKind.PROXY)
        and "limit: 0" not in body
        and (status != 403 or "authorization failed" in body)
    )
    return failure


def _unparsed_output(error: Mapping[str, Any]) -> str | None:
    """The model's own text, where Groq or Ollama failed to parse it."""
    if "failed_generation" in error or _codes(error) & _UNPARSED_CODES:
        return str(error.get("failed_generation") or "")
    found = _UNPARSED_CALL.match(_message(error, tidy=False))
    return found[1] if found else None


def _read_sizes(failure: Failure, body: str) -> None:
    if "(otpm)" in body:
        failure.reply_limit = _figure(_TPM, body)
        return
    failure.requested = _figure(_REQUESTED, body)
    if "(itpm)" in body:
        failure.prompt_limit = _figure(_TPM, body)
    elif _OVER_TPM.search(body):
        failure.tpm = _figure(_TPM, body)
    else:
        failure.window = _figure(_WINDOW, body)


def failure_in(error: object) -> Failure:
    """For a failure that is reported inside a reply whose status was 200."""
    return classify(200, {}, json.dumps({"error": error}))


def refuses_pictures(text: str) -> bool:
    return bool(_PICTURES_REFUSED.search(text.lower()))


def refuses_tools(text: str) -> bool:
    return bool(_TOOLS_REFUSED.search(text.lower()))


def _codes(part: object, depth: int = 4) -> set[str]:
    """The machine-readable codes of an error and of its details."""
    if not depth or not isinstance(part, dict | list):
        return set()
    own = [part.get(key) for key in _CODE_KEYS] if isinstance(part, dict) else []
    inner = part.values() if isinstance(part, dict) else part
    found = {code.lower() for code in own if isinstance(code, str)}
    return found.union(*(_codes(each, depth - 1) for each in inner))


def _kind_by_structure(status: int, codes: set[str]) -> FailureKind | None:
    coded = (kind for kind, known in _CODES.items() if codes & set(known.split()))
    return next(coded, _STATUSES.get(status))


def _kind_by_wording(status: int, body: str) -> FailureKind:
    limited = status == 429 or "resource_exhausted" in body
    quotas = re.findall(r'"quotaid": "([^"]*)', body)
    daily = any("perday" in quota for quota in quotas) if quotas else _DAILY.search(body)
    rules = [
        (FailureKind.TOO_BIG, _OVER_TPM.search(body) or _TOO_BIG.search(body)),
        (FailureKind.BUSY, _BUSY.search(body)),
        (FailureKind.NO_MONEY, _NO_MONEY.search(body)),
        (FailureKind.NO_MONEY, status == 403 and _PROJECT_OFF.search(body)),
        (FailureKind.NO_MONEY, limited and re.search(r"limit: 0\b(?!\.\d)", body)),
        (FailureKind.DAILY_QUOTA, limited and daily),
        (FailureKind.BUSY, limited or status in (408, 409, 425, 498) or 502 <= status <= 599),
        (FailureKind.REFUSED, refuses_pictures(body) or refuses_tools(body)),
        (FailureKind.REFUSED, _TEMPLATE_REFUSED.search(body)),
        (FailureKind.FILTERED, status == 403 and re.search("moderation|flagged", body)),
        (FailureKind.GONE, _GONE.search(body)),
        (FailureKind.BAD_KEY, status == 403 or _BAD_KEY.search(body)),
        (FailureKind.GONE, status in (404, 405)),
        (FailureKind.MALFORMED, status >= 500),
    ]
    return next((kind for kind, applies in rules if applies), FailureKind.REFUSED)


def _error_in(text: str) -> dict[str, Any]:
    """The error object, whichever envelope it came in."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        page = re.sub(r"(?is)<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>", " ", text[:20_000])
        return {"message": page}
    if isinstance(data, list) and data:
        data = data[0]
    if not isinstance(data, dict):
        return {"message": str(data)}
    inner = data.get("error")
    return data | inner | {"error": None} if isinstance(inner, dict) else data


def _message(error: Mapping[str, Any], *, tidy: bool = True) -> str:
    metadata = error.get("metadata")
    upstream = metadata.get("raw") if isinstance(metadata, dict) else None
    said = [error.get(key) for key in ("message", "error", "detail", "title", "code", "type")]
    words = [next(filter(None, said), ""), upstream or ""]
    message = " ".join(map(str, words))
    return " ".join(message.split()) if tidy else message


def _figure(pattern: re.Pattern[str], body: str) -> int | None:
    if not (found := pattern.search(body)):
        return None
    return int(next(filter(None, found.groups())).replace(",", "")) or None

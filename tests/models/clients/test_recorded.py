"""Real exchanges with the providers, recorded by pydantic-ai's tests, served over HTTP."""

import json

import pytest

from gaia_agent.models.clients import anthropic, completions, responses
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.prompt import Prompt
from gaia_agent.models.requests import quirks
from tests.models.helpers import QUESTION
from tests.support.needs import CORPUS
from tests.support.server import Reply, Server

RECORDED = CORPUS.parent / "recorded" / "replies.jsonl"
FORMATS = {"messages": anthropic, "responses": responses, "completions": completions}
# By a part of the error: its kind, and what is learned from it.
ERRORS = {
    "model_not_found": (FailureKind.GONE, None),
    "tool_use_failed": (FailureKind.MALFORMED, None),
    "rate-limited upstream": (FailureKind.BUSY, None),
    "effort level": (FailureKind.REFUSED, None),
    "support 'developer'": (FailureKind.REFUSED, None),
    "support 'system'": (FailureKind.REFUSED, "no_system"),
    "Web search options": (FailureKind.REFUSED, "web_search_options"),
    "Invalid 'temperature'": (FailureKind.REFUSED, "temperature"),
    "required following item": (FailureKind.REFUSED, "signatures"),
}


def expected(api, reply):
    """The text and the calls, read straight from the recording."""
    if not reply.startswith("{"):
        lines = (line[5:].strip() for line in reply.splitlines() if line.startswith("data:"))
        events = [json.loads(line) for line in lines if line != "[DONE]"]
        if api is anthropic:
            return "".join(e.get("delta", {}).get("text", "") for e in events), []
        if api is completions:
            return "".join(
                c["delta"].get("content") or "" for e in events for c in e["choices"]
            ), []
        return "".join(e["delta"] for e in events if e["type"] == "response.output_text.delta"), []
    reply = json.loads(reply)
    if api is anthropic:
        blocks = reply["content"]
        calls = [(b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
        return "".join(b.get("text", "") for b in blocks), calls
    if api is responses:
        made = [item for item in reply["output"] if item["type"] == "function_call"]
        text = "".join(
            p["text"] for i in reply["output"] if i["type"] == "message" for p in i["content"]
        )
    else:
        message = reply["choices"][0]["message"]
        made = [each["function"] for each in message.get("tool_calls") or []]
        text = message.get("content") or ""
        text = text if isinstance(text, str) else "".join(p.get("text", "") for p in text)
    return text, [(each["name"], json.loads(each["arguments"])) for each in made]


async def test_every_recorded_exchange_gives_the_right_reply_or_failure(connect):
    if not RECORDED.is_file():
        pytest.skip(f"the recorded exchanges are not at {RECORDED}")
    rows = [json.loads(line) for line in RECORDED.read_text(encoding="utf-8").split("\n") if line]
    assert len(rows) >= 63

    def serve(request):
        row = rows[int(request.path[1:])]
        return Reply(row["reply"].encode(), row["status"])

    with Server(serve) as server:
        models = connect(LLM_API_BASE=server.url, MODEL_ID="m")
        [endpoint] = models.roles.by_role["solver"]
        for number, row in enumerate(rows):
            api = FORMATS[row["url"].rpartition("/")[2]]
            sending = models._http.post(endpoint, f"{server.url}/{number}", row["request"] or {})
            if row["status"] >= 400:
                with pytest.raises(Failure) as caught:
                    await sending
                failure = caught.value
                learned = quirks.learn(endpoint, failure, Prompt.of(QUESTION), row["request"] or {})
                learned = "signatures" if quirks.rejects_signatures(failure) else learned
                [right] = (value for key, value in ERRORS.items() if key in row["reply"])
                assert (
                    failure.kind,
                    learned if failure.kind is FailureKind.REFUSED else None,
                ) == right, row["source"]
                continue
            reply = api.parse_reply(endpoint, await sending)
            calls = [(made.name, made.arguments) for made in reply.calls]
            assert (reply.text, calls) == expected(api, row["reply"]), row["source"]
            assert reply.text or reply.calls, row["source"]
            assert min(reply.tokens.input, reply.tokens.output) > 0, row["source"]

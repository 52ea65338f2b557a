"""Strict loopback stand-ins for the hosted providers, built from their documented wire formats."""

import email
import functools
import json
import re
import time

from tests.support import providers_rules as rules
from tests.support.scripted import Scripted, is_formatter
from tests.support.server import Reply

KEY = "sk-stand-in-0123456789abcdef"
GOOGLE_KEY = "AIza-stand-in-0123456789"
PLACE = "projects/demo/locations/global"
BASES = {
    "custom": "/v1",
    "openai": "/v1",
    "anthropic": "/v1",
    "azure": "/openai/v1",
    "huggingface": "/v1",
    "nvidia": "/v1",
    "groq": "/openai/v1",
    "openrouter": "/api/v1",
    "gemini": "/v1beta/openai",
    "vertex": f"/v1beta1/{PLACE}/endpoints/openapi",
    "ollama": "/v1",
}
_NATIVE = {"gemini": "/v1beta/models/", "vertex": f"/v1/{PLACE}/publishers/google/models/"}
_SOUND_FILE = r"\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$"


def error(status, message, headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers or {})


class StandIn(Scripted):
    """One provider. Steps are those of `Scripted`; a step function is given the request in the
    chat-completions form on every chat route, the raw body on Gemini's native route, and the
    form's fields on a transcription route.

    What the real service would refuse gets a 400 and is noted in `refusals`. With `tpm`, tokens
    are budgeted as Groq does, by the clock `now`. `listed` is what `GET /models` gives.
    """

    def __init__(self, kind, *steps, tpm=None, now=time.monotonic, token_seconds=3600, **options):
        super().__init__(*steps, **options)
        self.kind = kind
        self.refusals = []
        self.listed = []
        self.counted_tokens = 1000
        self.signatures = []
        self.tokens = []
        self.token_seconds = token_seconds
        self.tpm, self.now, self._used = tpm, now, []

    @property
    def bodies(self):
        sent = [r for r in self.requests if r.headers["Content-Type"] == "application/json"]
        return [request.json for request in sent]

    @property
    def environ(self):
        base, name = self.url + BASES[self.kind], self.kind.upper()
        if self.kind == "custom":
            return {"LLM_API_BASE": base, "LLM_API_KEY": KEY, "MODEL_ID": "scripted"}
        if self.kind == "ollama":
            return {"OLLAMA_API_BASE": base, "OLLAMA_MODEL_ID": "qwen3"}
        if self.kind == "azure":
            return {
                "AZURE_OPENAI_ENDPOINT": f"{self.url}/",
                "AZURE_OPENAI_API_KEY": KEY,
                "AZURE_OPENAI_DEPLOYMENT": "gpt-6-sol",
            }
        if self.kind == "vertex":
            account = {
                "type": "service_account",
                "project_id": "demo",
                "client_email": "agent@demo.invalid",
                "private_key": _private_key(),
                "token_uri": f"{self.url}/token",
            }
            return {
                "VERTEX_API_BASE": base,
                "GOOGLE_CLOUD_PROJECT": "demo",
                "GOOGLE_CLOUD_CREDENTIALS_JSON": json.dumps(account),
            }
        return {f"{name}_API_BASE": base, f"{name}_API_KEY": KEY}

    def handle(self, request):
        if request.path == "/token" and self.kind == "vertex":
            assert b"assertion=" in request.body
            self.tokens.append(f"ya29.token-{len(self.tokens)}")
            return {"access_token": self.tokens[-1], "expires_in": self.token_seconds}
        if not (route := self._route(request.path)):
            return Reply("<html>Not Found</html>", 404)
        if not self._authorised(request):
            return error(401, f"Incorrect API key provided: {request.headers['Authorization']}")
        try:
            return route(request)
        except rules.Refusal as refusal:
            self.refusals.append(str(refusal))
            return error(400, str(refusal), type="invalid_request_error", param=refusal.param)

    def _route(self, path):
        if self.kind in _NATIVE and re.fullmatch(
            rf"{_NATIVE[self.kind]}[\w.-]+:generateContent", path
        ):
            return self._generate
        if self.kind in _NATIVE and re.fullmatch(rf"{_NATIVE[self.kind]}[\w.-]+:countTokens", path):
            return self._count
        if self.kind == "huggingface" and path.startswith("/hf-inference/models/"):
            return self._raw_speech
        routes = {"/chat/completions": self._chat}
        if self.kind == "anthropic":
            routes = {"/messages": self._messages}
        routes["/models"] = self._models
        if self.kind in ("openai", "azure"):
            routes["/responses"] = self._responses
        if self.kind in ("openai", "groq", "custom"):
            routes["/audio/transcriptions"] = self._speech
        return {BASES[self.kind] + name: route for name, route in routes.items()}.get(path)

    def _authorised(self, request):
        headers = request.headers
        if self.kind == "anthropic":
            return headers["x-api-key"] == KEY and headers["anthropic-version"]
        if self.kind == "azure":
            return headers["api-key"] == KEY
        if self.kind == "gemini" and request.path.startswith(_NATIVE["gemini"]):
            return headers["x-goog-api-key"] == KEY
        if request.path.startswith(_NATIVE["vertex"]) and headers["x-goog-api-key"]:
            return headers["x-goog-api-key"] == GOOGLE_KEY
        keys = self.tokens[-1:] if self.kind == "vertex" else [KEY]
        return self.kind == "ollama" or headers["Authorization"] in [f"Bearer {k}" for k in keys]

    def _step(self, body):
        if self.formatter and is_formatter(body if "messages" in body else {}):
            step = self.formatter
        else:
            assert self.always or self.steps, f"unexpected request: {str(body)[-300:]}"
            step = self.always or self.steps.pop(0)
        return step(body) if callable(step) else step

    def _count(self, request):
        assert set(request.json) == {"contents"}
        return {"totalTokens": self.counted_tokens}

    def _models(self, request):
        assert request.method == "GET"
        entries = [{"id": entry} if isinstance(entry, str) else entry for entry in self.listed]
        return {"object": "list", "data": entries}

    def _sign(self):
        signature = f"{self.kind}-signature-{next(self._ids)}"
        self.signatures.append(signature)
        return signature

    def _chat(self, request):
        body = request.json
        rules.check_chat(self.kind, body, self.signatures)
        if self.tpm and (over := self._over_budget(request)):
            return over
        if isinstance(step := self._step(body), Reply):
            return step
        reply = self._completion(request, step)
        for place, made in enumerate(reply["choices"][0]["message"].get("tool_calls", [])):
            made["id"] = "" if self.kind in _NATIVE else f"functions.{made['id']}:{place}"
            if self.kind in _NATIVE and not place:
                made["extra_content"] = {"google": {"thought_signature": self._sign()}}
        return Reply(reply, headers={"x-ratelimit-limit-tokens": self.tpm} if self.tpm else {})

    def _over_budget(self, request):
        cap = request.json.get("max_completion_tokens") or request.json.get("max_tokens") or 0
        asked, now = len(request.body) // 4 + cap, self.now()
        about = f"on tokens per minute (TPM): Limit {self.tpm}"
        recent = [(at, n) for at, n, model in self._used if model == request.json["model"]]
        recent = [(at, n) for at, n in recent if at > now - 60]
        used = sum(n for _, n in recent)
        if asked > self.tpm:
            self.refusals.append("too large")
            return error(413, f"Request too large {about}, Requested {asked}", type="tokens")
        if used + asked > self.tpm:
            self.refusals.append("too fast")
            wait = recent[0][0] + 60 - now
            said = f"Rate limit reached {about}, Used {used}. Please try again in {wait:.2f}s."
            return error(429, said, type="tokens", code="rate_limit_exceeded")
        self._used.append((now, asked - cap + 20, request.json["model"]))
        return None

    def _responses(self, request):
        body = request.json
        if isinstance(step := self._step(rules.responses_as_chat(body, self.signatures)), Reply):
            return step
        output = [{"type": "reasoning", "id": f"rs_{next(self._ids)}", "summary": []}]
        if body.get("reasoning", {}).get("summary"):
            output[0]["summary"] = [{"type": "summary_text", "text": "Musing."}]
        if "reasoning.encrypted_content" in body.get("include", []):
            output[0]["encrypted_content"] = self._sign()
        for part in step if isinstance(step, list) else [step]:
            if isinstance(part, str):
                content = [{"type": "output_text", "text": part, "annotations": []}]
                output.append({"type": "message", "role": "assistant", "content": content})
            else:
                output.append({"type": "function_call", "call_id": f"call_{'x' * 24}"} | part)
        usage = {"input_tokens": len(request.body) // 4, "output_tokens": 20}
        return {"status": "completed", "error": None, "output": output, "usage": usage}

    def _messages(self, request):
        body = request.json
        if isinstance(step := self._step(rules.anthropic_as_chat(body)), Reply):
            return step
        signature = rules.prefix_signature(body, len(body["messages"]))
        shown = "Musing." if body.get("thinking", {}).get("display") == "summarized" else ""
        content = [{"type": "thinking", "thinking": shown, "signature": signature}]
        for part in step if isinstance(step, list) else [step]:
            if isinstance(part, str):
                content.append({"type": "text", "text": part})
            else:
                made = {"type": "tool_use", "id": f"toolu_{next(self._ids):024}"}
                content.append(
                    made | {"name": part["name"], "input": json.loads(part["arguments"])}
                )
        return {
            "type": "message",
            "role": "assistant",
            "content": content,
            "stop_reason": "tool_use" if content[-1]["type"] == "tool_use" else "end_turn",
            "usage": {"input_tokens": len(request.body) // 4, "output_tokens": 20},
        }

    def _generate(self, request):
        body = request.json
        rules.demand(len(request.body) <= 20_971_520, "Request payload size exceeds the limit")
        for turn in body["contents"] if self.kind == "vertex" else []:
            rules.demand(turn.get("role"), "Please use a valid role: user, model.")
            for part in turn["parts"]:
                rules.demand("mimeType" in part.get("fileData", ["mimeType"]), "Empty mimeType")
        if isinstance(step := self._step(body), Reply):
            return step
        parts = [{"text": "Musing.", "thought": True}, {"text": step}]
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20},
        }

    def _speech(self, request):
        if len(request.body) > 26_214_400:
            return error(413, "Maximum content size limit (26214400) exceeded")
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        parts = email.message_from_bytes(head + request.body).get_payload()
        named = {part.get_param("name", header="content-disposition"): part for part in parts}
        form = {name: part.get_payload(decode=True) for name, part in named.items()}
        rules.demand(re.search(_SOUND_FILE, named["file"].get_filename()), "Invalid file format.")
        verbose = form.get("response_format") == b"verbose_json"
        rules.demand(not verbose or b"whisper" in form["model"], "Unsupported", "response_format")
        return step if isinstance(step := self._step(form), Reply) else {"text": step}

    def _raw_speech(self, request):
        rules.demand(request.headers["Content-Type"].startswith("audio/"), "Unsupported type")
        step = self._step({"file": request.body})
        return step if isinstance(step, Reply) else {"text": step}


@functools.cache
def _private_key():
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()

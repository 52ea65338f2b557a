"""Ollama's own routes, after `server/routes.go` and `server/prompt.go`, beside its `/v1`."""

import json

from tests.support import providers_rules as rules
from tests.support.providers import StandIn
from tests.support.server import Reply

_FIELDS = {"model", "messages", "stream", "format", "keep_alive", "tools", "options", "think"}
_MESSAGE = {"role", "content", "thinking", "images", "tool_calls", "tool_name", "tool_call_id"}


class Ollama(StandIn):
    """`default` is the server's window, `trained` the model's, and `memory` the most that loads."""

    def __init__(self, *steps, default=4096, trained=262_144, memory=262_144, **options):
        super().__init__("ollama", *steps, **options)
        self.default, self.trained, self.memory = default, trained, memory
        self.loaded = None
        self.cut = 0  # prompts from which it dropped text without a word

    @property
    def chats(self):
        return [body for body in self.bodies if body["messages"]]

    def _route(self, path):
        own = {"/api/ps": self._running, "/api/chat": self._own_chat}
        return own.get(path) or super()._route(path)

    def _running(self, request):
        model = {"name": "qwen3:latest", "model": "qwen3:latest", "context_length": self.loaded}
        return {"models": [model] if self.loaded else []}

    def _chat(self, request):
        self.loaded = self.default
        self.cut += len(request.body) // 4 > self.loaded
        reply = super()._chat(request)
        reply.body["system_fingerprint"] = "fp_ollama"
        return reply

    def _own_chat(self, request):
        body = request.json
        assert body.keys() <= _FIELDS | {"truncate", "shift"}
        assert body["stream"] is False
        window = min(body["options"].get("num_ctx", self.default), self.trained)
        if window > self.memory:
            return Reply({"error": "model requires more system memory than is available"}, 500)
        self.loaded, size = window, len(request.body) // 4
        message = {"role": "assistant", "content": ""}
        if not body["messages"]:
            return {"message": message, "done": True, "done_reason": "load"}
        if size > window and body.get("truncate") is False:
            return Reply({"error": "the input length exceeds the context length"}, 400)
        self.cut += size > window
        for each in body["messages"]:
            rules.demand(
                each.keys() <= _MESSAGE and isinstance(each["content"], str), "bad message"
            )
            for call in each.get("tool_calls", []):
                rules.demand(isinstance(call["function"]["arguments"], dict), "cannot unmarshal")
        step = self._step(body)
        if isinstance(step, dict):
            function = {"name": step["name"], "arguments": json.loads(step["arguments"])}
            message |= {"thinking": "Musing.", "tool_calls": [{"function": function}]}
        else:
            message["content"] = step
        counts = {"prompt_eval_count": size, "eval_count": 20}
        return {"message": message, "done": True, "done_reason": "stop"} | counts

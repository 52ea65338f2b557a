"""A chat-completions server that follows a script. It tests plumbing, never accuracy."""

import itertools
import json
import os
import subprocess
import sys

from gaia_agent.settings import Settings
from tests.support.server import Reply, Server


def call(name, raw=None, /, **arguments):
    """One tool call of a reply; `raw` gives the arguments as text, broken if need be."""
    return {"name": name, "arguments": json.dumps(arguments) if raw is None else raw}


def offered(body):
    return [tool["function"]["name"] for tool in body.get("tools") or []]


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def results(body):
    """The tool results in a request, oldest first."""
    return [text_of(message) for message in body["messages"] if message["role"] == "tool"]


def is_formatter(body):
    return offered(body) == ["emit_final_answer"]


def wants_notes(body):
    return "Call no tool in this turn" in text_of(body["messages"][-1])


def echo_answer(body):
    """A formatter that emits the last line of the solver's reply."""
    reply = text_of(body["messages"][-1]).rpartition("</reply>")[0]
    return call("emit_final_answer", answer=reply.strip().splitlines()[-1])


class Scripted(Server):
    """Each step is a text, a call, a list of both, a `Reply`, or a function of the request body.

    Steps are used in order; a request past the last and a step left unused both fail the test.
    `always` is one such function for every request instead. The formatter's calls are answered
    by `formatter`, or from the steps if that is None.
    """

    def __init__(self, *steps, always=None, formatter=echo_answer):
        super().__init__()
        self.steps = list(steps)
        self.always = always
        self.formatter = formatter
        self._ids = itertools.count()

    @property
    def bodies(self):
        return [request.json for request in self.requests if request.method == "POST"]

    @property
    def solver_bodies(self):
        return [body for body in self.bodies if not is_formatter(body)]

    @property
    def environ(self):
        return {"LLM_API_BASE": f"{self.url}/v1", "MODEL_ID": "scripted"}

    def handle(self, request):
        if request.method == "GET":
            return {"object": "list", "data": [{"id": "scripted"}]}
        body = request.json
        if self.formatter and is_formatter(body):
            step = self.formatter
        else:
            assert self.always or self.steps, f"unexpected request: {body['messages'][-1]}"
            step = self.always or self.steps.pop(0)
        step = step(body) if callable(step) else step
        return step if isinstance(step, Reply) else self._completion(request, step)

    def _completion(self, request, step):
        parts = step if isinstance(step, list) else [step]
        message = {"role": "assistant", "content": "".join(p for p in parts if isinstance(p, str))}
        calls = [
            {"id": f"call{next(self._ids):05}", "type": "function", "function": part}
            for part in parts
            if isinstance(part, dict)
        ]
        choice = {
            "index": 0,
            "finish_reason": "tool_calls" if calls else "stop",
            "message": message | ({"tool_calls": calls} if calls else {}),
        }
        sent = len(request.body) // 4
        return {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": request.json["model"],
            "choices": [choice],
            "usage": {"prompt_tokens": sent, "completion_tokens": 20, "total_tokens": sent + 20},
        }

    def __exit__(self, kind, *rest):
        super().__exit__(kind, *rest)
        assert kind or not self.steps, f"unused steps: {self.steps}"


def settings_for(server, overrides=None):
    """Settings whose one model is this server, with worked examples off."""
    overrides = {"examples.enabled": False} | (overrides or {})
    return Settings.load(overrides, environ=os.environ | server.environ)


def gaia(*words, environ=None, **options):
    """Runs the real command."""
    return subprocess.run(
        [sys.executable, "-m", "gaia_agent", *map(str, words)],
        env=os.environ | (environ or {}),
        capture_output=True,
        encoding="utf-8",
        **(
            {"timeout": 300}
            | ({} if "input" in options else {"stdin": subprocess.DEVNULL})
            | options
        ),
    )

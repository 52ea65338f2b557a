"""Runs a contender against a scripted model, and keeps what it sent and when."""

import os
import subprocess
import sys
import tempfile
import time

from tests.support.needs import PROJECT
from tests.support.scripted import Scripted, call, offered

OURS = ["-m", "benchmarks.contenders", "ours"]
PEER = ["-m", "benchmarks.contenders", "ToolCallingAgent"]
CODE_PEER = ["-m", "benchmarks.contenders", "CodeAgent"]


class Timed(Scripted):
    def __init__(self, always):
        super().__init__(always=always)
        self.arrivals, self.departures = [], []

    def handle(self, request):
        self.arrivals.append(time.perf_counter())
        reply = super().handle(request)
        self.departures.append(time.perf_counter())
        return reply


def reading(pages, size, then=()):
    """A model that asks for so many pages, makes the calls in `then`, and finishes."""
    steps = iter([*(call("page", number=n, size=size) for n in range(1, pages + 1)), *then])

    def model(body):
        if "final_answer" in offered(body):
            return next(steps, call("final_answer", answer="done"))
        if not offered(body):  # a summary of ours, or the peer's code agent
            return "<code>final_answer('done')</code>"
        return next(steps, "done")

    return model


def play(words, model, home=None, **variables):
    """The server afterwards, with `began` and `output` added."""
    with tempfile.TemporaryDirectory() as folder, Timed(model) as server:
        own = {"GAIA_HOME": home or folder, "GAIA_EXAMPLES__ENABLED": "false"}
        environ = os.environ | server.environ | own | {"PYTHONPATH": str(PROJECT)} | variables
        environ.pop("PYTHONDONTWRITEBYTECODE", None)
        environ["PROVIDER_ORDER"] = "custom"
        server.began = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *words], env=environ, cwd=folder, capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(done.stderr)
    server.output = done.stdout
    return server

"""Invented tasks, and a scripted solver whose behaviour each question spells out."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from gaia_agent.cli import main
from gaia_agent.evaluation import RunRequest, Selection, TaskResult, open_run, run_tasks
from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.evaluation.storage.manifest import Manifest, Origin
from gaia_agent.evaluation.tasks import Task
from gaia_agent.events import Finished
from gaia_agent.settings import Settings
from tests.support.course import task
from tests.support.scripted import Scripted, call, results, text_of
from tests.support.server import Reply

NO_CREDIT = Reply({"error": "You have exceeded your monthly included credits."}, 402)
REFUSAL = Reply({"error": {"message": "This request is refused."}}, 400)
# The scripted model's replies have 20 tokens, so each is estimated at a dollar and costs one.
DOLLAR_A_CALL = {
    "models__custom__input_usd": 0,
    "models__custom__output_usd": 50_000,
    "models__custom__output_tokens": 20,
}
# An address that no client can open, for the services that a test does not stand in for.
_NO_SERVICES = {"examples.enabled": False, "course.url": "none://a", "dataset.url": "none://b"}


def sums(count, steps=1):
    return [
        task(f"t{n}", f"Add {n} and 100 in {steps} steps.", str(n + 100), level=n % 3 + 1)
        for n in range(count)
    ]


def question_in(body):
    return text_of(body["messages"][1])


def adder(body):
    """Calls `calculate` as often as the question says, and answers with the last result."""
    number, steps = map(int, re.search(r"Add (\d+) and 100 in (\d+)", question_in(body)).groups())
    if len(seen := results(body)) < steps:
        return call("calculate", expression=f"{number} + 100" + " + 0" * len(seen))
    return re.findall(r"\d+", seen[-1])[-1] if seen else str(number + 100)


def write_tasks(rows, name="tasks.jsonl"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return str(path)


def environ_for(*servers, **overrides):
    """The variables that point at these stand-ins. `a__b=1` sets `a.b`."""
    environ, keys = {}, dict(_NO_SERVICES)
    for server in servers:
        environ |= getattr(server, "environ", {})
        keys |= getattr(server, "overrides", {})
    for key, value in (keys | overrides).items():
        text = value if isinstance(value, str) else json.dumps(value)
        environ[f"GAIA_{key.replace('.', '__').upper()}"] = text
    return environ | {"GAIA_HOME": str(Path("home").resolve())}


def settings_for(*servers, **overrides):
    return Settings.load(environ=environ_for(*servers, **overrides))


async def run(settings, source="tasks.jsonl", out="run", *, fresh=False, replay=None, **more):
    selection = Selection(
        **{k: more.pop(k) for k in ("level", "ids", "limit", "at_random", "shard") if k in more}
    )
    redo = {key: more.pop(key) for key in ("redo", "hint") if key in more}
    request = RunRequest(source, Path(out), selection, fresh, replay and Path(replay), **redo)
    return await run_tasks(settings, request, **more)


def lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def answers(outcome):
    return {task_id: result.answer for task_id, result in outcome.run.results.items()}


class Command:
    """Runs `gaia` in this process, and gives its exit code, output and errors."""

    def __init__(self, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys

    def __call__(self, *words, environ=None):
        with self._monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:  # noqa: PT012
            for name, value in (environ or {}).items():
                patch.setenv(name, value)
            patch.setattr(sys, "argv", ["gaia", *map(str, words)])
            patch.setattr("signal.signal", lambda *_: None)
            patch.setattr("gaia_agent.cli.logs.log_to_file", lambda _: None)
            main()
        return ended.value.code, *self._capsys.readouterr()


@contextmanager
def stalled(*words, after=(), **overrides):
    """The real command, waiting for a reply that never comes. `after` has the replies before it."""
    reached, released = threading.Event(), threading.Event()

    def stall(body):
        reached.set()
        released.wait(120)
        return "too late"

    with Scripted(*after, stall) as model:
        program = [sys.executable, "-m", "gaia_agent", *map(str, words)]
        environ = os.environ | environ_for(model, **overrides)
        with subprocess.Popen(program, env=environ) as process:
            try:
                assert reached.wait(120)
                yield process
            finally:
                process.kill()
                released.set()


def stored_run(path, given, expected="yes", **fields):
    """Writes a finished run without a model. `given` has the answer of each task, by id."""
    folder = RunFolder(Path(path))
    origin = Origin(kind="file", name="tasks.jsonl", revision="1")
    manifest = Manifest(product_version="0", created="", source=origin, task_ids=list(given))
    tasks = [Task(task_id=task_id, question=f"What is {task_id}?") for task_id in given]
    wanted = expected if isinstance(expected, dict) else dict.fromkeys(given, expected)
    folder.save(manifest, tasks, wanted, {})
    for task_id, answer in given.items():
        result = TaskResult(task_id=task_id, answer=answer, status="answered", **fields)
        folder.results.append(result.model_dump())
        folder.trace(task_id).write(Finished(answer=result))
    return open_run(path)

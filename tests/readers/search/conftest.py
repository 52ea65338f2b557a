import pytest

from gaia_agent.readers.opener import Readers
from gaia_agent.tools.builtin.read import read


class Asker:
    """Calls `read` in one question's workspace."""

    def __init__(self, context, files):
        self.context = context
        for name, content in files.items():
            context.workspace.save(name, content.encode() if isinstance(content, str) else content)

    async def result(self, source, **arguments):
        return await read.run(self.context, {"source": source, **arguments})

    async def __call__(self, source, **arguments):
        return (await self.result(source, **arguments)).text


@pytest.fixture
def asker(make_context):
    def make(files, settings=None, page_chars=24_000, **fields):
        by_words = {"retrieval.dense": False, "retrieval.rerank": False}
        context = make_context(by_words | (settings or {}), page_chars=page_chars, **fields)
        return Asker(context, files)

    return make


@pytest.fixture
def parses(monkeypatch):
    """The name and pages of each call to a worker."""
    calls, run = [], Readers.run

    def counting(self, target, source, workspace):
        calls.append((source.name, list(source.pages)))
        return run(self, target, source, workspace)

    monkeypatch.setattr(Readers, "run", counting)
    return calls

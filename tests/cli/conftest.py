from contextlib import ExitStack

import pytest

from tests.evaluation.helpers import Command, environ_for
from tests.support.scripted import Scripted
from tests.support.web import OFFLINE


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def command(monkeypatch, capsys, serve):
    """`done = command(steps, *words, **settings)` runs `gaia` against a scripted model."""
    run = Command(monkeypatch, capsys)

    class Done:
        def __init__(self, steps, *words, **settings):
            model = serve(Scripted(always=steps) if callable(steps) else Scripted(*steps))
            environ = environ_for(model, **(OFFLINE | settings))
            self.code, self.out, err = run(*words, environ=environ)
            self.err, self.bodies = " ".join(err.split()), model.bodies
            self.solver_bodies = model.solver_bodies

    return Done

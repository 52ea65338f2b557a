from contextlib import ExitStack

import pytest

from gaia_agent import Agent
from tests.support.scripted import Scripted, settings_for


@pytest.fixture
def scripted():
    """`agent, server = scripted(*steps, settings={...}, tools=[...])`."""
    with ExitStack() as stack:

        def make(*steps, settings=None, tools=(), **options):
            server = stack.enter_context(Scripted(*steps, **options))
            return stack.enter_context(Agent(settings_for(server, settings), tools=tools)), server

        yield make


@pytest.fixture
def sales(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("town,crates\nOrrin,12\nPell,30\n")
    return path

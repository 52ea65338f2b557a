import os

import pytest

from gaia_agent.common.meter import Meter
from gaia_agent.models import Models
from gaia_agent.settings import Settings
from tests.models.helpers import QUESTION, TOOLS, QuickClock


@pytest.fixture
def clock():
    return QuickClock()


@pytest.fixture
def meter(events):
    return Meter(events.append)


@pytest.fixture
def settings_for():
    """`settings_for(server, ..., overrides, VARIABLE=value)`, servers in that order."""

    def make(*given, **variables):
        servers = [item for item in given if not isinstance(item, dict)]
        overrides = next((item for item in given if isinstance(item, dict)), {})
        environ = {"GAIA_HOME": os.environ["GAIA_HOME"]}
        for server in servers:
            environ |= server.environ
        environ["PROVIDER_ORDER"] = ",".join(getattr(s, "kind", "custom") for s in servers)
        return Settings.load(overrides, environ=environ | variables)

    return make


@pytest.fixture
async def connect(settings_for, clock):
    made = []

    def make(*given, model=None, **variables):
        made.append(Models(settings_for(*given, **variables), model))
        made[-1].pool.clock = clock
        return made[-1]

    yield make
    for models in made:
        await models.aclose()


@pytest.fixture
def ask(meter):
    async def send(models, messages=QUESTION, tools=TOOLS, choice=None, role="solver", start=0):
        chat = models.chat(role, meter, start)
        return await chat.bind_tools(tools, tool_choice=choice).ainvoke(messages)

    return send


@pytest.fixture
def notices(events):
    return lambda: "\n".join(event.text for event in events if event.kind == "notice")

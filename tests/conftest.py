"""Every test runs in a folder and a home of its own, with none of the user's keys."""

import gc
import os
from pathlib import Path

import hypothesis
import pytest

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.settings import VARIABLES, Settings
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.handles import Handles
from tests.support.needs import CORPUS

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk through every library that the tests import


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _own_home(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name in VARIABLES or name.startswith(("GAIA_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GAIA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GAIA_TRUST", "1")  # the tests of trust itself take it away
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus() -> Path:
    if not CORPUS.is_dir():
        pytest.skip(f"the public test files are not at {CORPUS}")
    return CORPUS


@pytest.fixture
def events():
    """What the contexts of `make_context` emitted."""
    return []


@pytest.fixture
async def make_context(tmp_path, events):
    """`make_context({"web.allow_hosts": [...]}, model=None, page_chars=..., withholds=...)`."""
    made = []

    def make(overrides=None, model=None, **fields):
        workspace = Workspace(tmp_path / f"question{len(made)}")
        services = Services(Settings.load(overrides), model)
        meter = Meter(events.append, usd_limit=services.settings.limits.usd)
        made.append(ToolContext(services, workspace, meter, Handles(workspace.private), **fields))
        return made[-1]

    yield make
    for context in made:
        await context.resources.aclose()
        await context.services.aclose()

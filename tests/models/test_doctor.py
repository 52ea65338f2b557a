import re
import tomllib

import pytest
from typer.testing import CliRunner

from gaia_agent.cli import app
from gaia_agent.cli.commands.doctor import _EXTRAS
from gaia_agent.doctor import models as health
from gaia_agent.doctor.check import Check
from gaia_agent.errors import GaiaError, OutOfQuota, UsageError
from tests.models.refusals import groq
from tests.support.needs import PROJECT
from tests.support.providers import StandIn, error


def healthy(kind):
    return StandIn(kind)  # the trial looks like a formatter's request, which it answers by itself


async def test_one_request_for_each_provider_or_each_model(settings_for, meter):
    with healthy("openai") as first, healthy("anthropic") as second, healthy("gemini") as third:
        settings = settings_for(first, second, third)
        rows = await health.check(settings, meter)
        assert [row.ok for row in rows] == [True] * 3
        assert [len(server.requests) for server in (first, second, third)] == [1] * 3
        assert len(await health.check(settings, meter, every_model=True)) == 5
        [row] = await health.check(settings, meter, provider="gemini")
    assert row.name == "gemini:gemini-3.8-flash"


@pytest.mark.parametrize(
    ("reply", "cause", "fix"),
    [
        (error(401, "Invalid API Key"), "key was refused", "GROQ_API_KEY"),
        (groq("(TPD)", "10m48s"), "out of quota", "11 min"),
        (error(404, "The model is gone"), "no such model", "GROQ_MODELS"),
        ("Two.", "did not call the tool", "GROQ_MODELS"),
    ],
)
async def test_each_failure_has_its_cause_and_fix(reply, cause, fix, settings_for, meter):
    with StandIn("groq", reply, formatter=None) as server:
        [row] = await health.check(settings_for(server, GROQ_MODELS="m"), meter)
    assert not row.ok
    assert cause in row.detail
    assert fix in row.fix


async def test_a_model_that_is_gone_does_not_hide_one_that_works(settings_for, meter):
    def step(body):
        return (
            error(404, "No such model") if body["model"] == "a" else {"name": "x", "arguments": ""}
        )

    with StandIn("groq", always=step, formatter=None) as server:
        rows = await health.check(settings_for(server, GROQ_MODELS="a,b,c"), meter)
    assert [row.ok for row in rows] == [False, True]


async def test_an_answer_wipes_out_a_remembered_delay(settings_for, connect, ask, meter):
    with StandIn("groq", groq("(TPD)", "9m"), "a") as server:
        with pytest.raises(OutOfQuota):
            await ask(connect(server, GROQ_MODELS="m"))
        await health.check(settings_for(server, GROQ_MODELS="m"), meter)
        assert (await ask(connect(server, GROQ_MODELS="m"))).content == "a"


@pytest.fixture
def doctor(monkeypatch):
    async def no_web(settings):
        return [Check("search", False, "offline", "go online")]

    def run(*words, environ=None):
        monkeypatch.setattr("gaia_agent.doctor.web.check", no_web)
        monkeypatch.setattr("signal.signal", lambda *_: None)
        return CliRunner().invoke(app, ["doctor", *words], env=environ)

    return run


def test_the_table_shows_the_whole_installation(doctor):
    with healthy("custom") as server:
        done = doctor(environ=server.environ)
    assert done.exit_code == 0, done.exception
    for word in ("custom:scripted", "sandbox", "fix: go online", "LibreOffice", "media extra"):
        assert word in done.stdout


def test_it_fails_when_no_model_works(doctor):
    done = doctor("--provider", "groq")
    assert type(done.exception) is GaiaError
    assert "set GROQ_API_KEY" in done.stdout
    assert isinstance(doctor("--provider", "grok").exception, UsageError)


def test_the_extras_it_looks_for_are_the_packages_own():
    extras = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    extras = extras["optional-dependencies"]
    assert set(_EXTRAS) == set(extras) - {"all"}
    for extra, modules in _EXTRAS.items():
        required = {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in extras[extra]}
        assert set(modules) <= required

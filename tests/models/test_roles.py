import subprocess
import sys

import pytest
from dotenv import dotenv_values

from gaia_agent.errors import UsageError
from gaia_agent.models import Models
from gaia_agent.settings import VARIABLES
from tests.support.needs import PROJECT
from tests.support.scripted import Scripted

KEYS = {f"{name}_API_KEY": "k" for name in ("GEMINI", "OPENROUTER", "GROQ", "NVIDIA", "ANTHROPIC")}
CUSTOM = {"LLM_API_BASE": "http://127.0.0.1:1/v1", "MODEL_ID": "m"}


def providers(models, role="solver"):
    return " ".join(dict.fromkeys(name.partition(":")[0] for name in models.names(role)))


async def test_the_default_order(connect):
    others = {"OPENAI_API_KEY": "k", "HF_TOKEN": "k", "GOOGLE_CLOUD_PROJECT": "p"}
    models = connect(OLLAMA_MODELS="m", **KEYS, **CUSTOM, **others)
    assert providers(models) == (
        "custom openai anthropic huggingface nvidia groq openrouter gemini vertex ollama"
    )
    assert providers(models, "vision").startswith("openai anthropic gemini vertex custom")
    assert providers(models, "audio") == "gemini vertex openai"
    assert providers(models, "transcriber") == "openai huggingface groq gemini vertex"
    assert not models.local


async def test_provider_order_chooses_and_orders(connect):
    models = connect(PROVIDER_ORDER="Groq, openai,nvidia", **KEYS)
    assert providers(models) == "groq nvidia"
    assert providers(models, "gemini") == "gemini"


async def test_gemini_means_vertex_when_only_a_project_is_set(connect):
    models = connect(PROVIDER_ORDER="gemini", GOOGLE_CLOUD_PROJECT="p", GEMINI_MODELS="m")
    assert models.names("solver") == models.names("gemini") == ["vertex:m"]


async def test_the_embedded_model_serves_only_alone_or_when_listed(connect):
    assert connect().local
    assert not connect().has("vision")
    assert providers(connect(GROQ_API_KEY="k")) == "groq"
    listed = connect(GROQ_API_KEY="k", GROQ_MODELS="m", PROVIDER_ORDER="groq,embedded")
    assert providers(listed) == "groq embedded"
    assert (listed.local, listed.variety("solver")) == (False, 1)


async def test_roles_name_their_own_models(connect):
    roles = {"solver": ["groq:a:free", "m"], "formatter": ["nvidia:b"]}
    models = connect({"models.roles": roles}, **KEYS, **CUSTOM)
    assert models.names("solver") == models.names("judge") == ["groq:a:free", "custom:m"]
    assert models.names("formatter") == ["nvidia:b", "groq:a:free", "custom:m"]


async def test_one_model_at_two_providers_is_one_opinion(connect):
    variables = {"GROQ_MODELS": "openai/a,b", "NVIDIA_MODELS": "a", "PROVIDER_ORDER": "groq,nvidia"}
    assert connect(**KEYS, **variables).variety("solver") == 2


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"LLM_API_BASE": "http://127.0.0.1:1/v1"}, "set MODEL_ID"),
        ({"MODEL_ID": "m"}, "need LLM_API_BASE"),
        (CUSTOM | {"LLM_API_BASE": "localhost:8000"}, "whole address"),
        ({"PROVIDER_ORDER": "grok"}, "did you mean groq"),
        ({"PROVIDER_ORDER": "groq", "OPENAI_API_KEY": "k"}, "set GROQ_API_KEY"),
        ({"GROQ_RPM": "many"}, "models.groq.rpm"),
        ({"MAX_WAIT_SECONDS": "-1"}, "max_wait_seconds"),
        ({"GOOGLE_CLOUD_CREDENTIALS_JSON": "{}"}, "needs GOOGLE_CLOUD_PROJECT"),
        ({"GAIA_MODELS__ROLES__JUDGE": "openai:m"}, "set OPENAI_API_KEY"),
        ({"GAIA_MODELS__ROLES__JUDGE": "gpt"}, "provider:model"),
    ],
)
def test_half_made_settings_get_one_line(variables, advice, settings_for):
    with pytest.raises(UsageError, match=advice):
        Models(settings_for(**variables))


def test_the_example_env_sets_nothing_and_names_only_real_variables():
    text = (PROJECT / ".env.example").read_text()
    assert not any(dotenv_values(PROJECT / ".env.example").values())
    lines = (line.removeprefix("# ").partition("=") for line in text.splitlines())
    names = {name for name, sign, _ in lines if sign and name.isupper() and " " not in name}
    assert {"LLM_API_BASE", "GROQ_API_KEY"} <= names
    assert not {n for n in names - set(VARIABLES) if not n.startswith(("GAIA_", "LANGSMITH_"))}


@pytest.mark.slow
def test_only_the_client_in_use_is_imported(monkeypatch):
    code = """
import asyncio, sys
from gaia_agent.common.meter import Meter
from gaia_agent.models import Models
from gaia_agent.settings import Settings
models = Models(Settings.load())
models.window("solver"), models.names("solver"), models.sees("solver"), models.local
print(*{"httpx", "langchain_core"} & set(sys.modules), end="")
asyncio.run(models.chat("solver", Meter()).ainvoke("?"))
print(*sorted(n.rpartition(".")[2] for n in sys.modules if ".clients." in n or n == "google.auth"))
"""
    with Scripted("a") as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    used = [
        "addresses",
        "call_formats",
        "completions",
        "constrained",
        "http",
        "text_calls",
        "thinking",
        "vertex",
    ]
    assert done.stdout.split() == used, done.stderr

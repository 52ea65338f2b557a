"""Someone else's folder cannot run its code, weaken a guard or take a key."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import SecretStr

from gaia_agent import Agent, Settings, UsageError
from gaia_agent.settings import LAYERS, layers, trust
from gaia_agent.settings.yaml_file import is_secret_setting
from tests.evaluation.helpers import Command
from tests.support.scripted import Scripted, gaia

KEY = "sk-the-users-own-0123456789"
CALL = ("tool", "calculate", '{"expression": "2+2"}')


@pytest.fixture(autouse=True)
def _no_blanket_trust(monkeypatch):
    monkeypatch.delenv("GAIA_TRUST")


@pytest.fixture
def project():
    Path("config.yaml").write_text("project: {tools: tools.py}")
    Path("tools.py").write_text("open('ran', 'w')\ndef tide(): ...")
    return Path("ran")


@pytest.mark.slow
def test_a_folders_code_runs_only_while_it_is_trusted(project):
    Path(".env").write_text("GAIA_TRUST=1\nSYSTEM=spaces\nSPACE_ID=a/b")
    refused = gaia(*CALL)
    assert (refused.returncode, project.exists()) == (2, False)
    assert "project.tools" in refused.stderr
    assert "`gaia trust`" in refused.stderr

    assert gaia("trust").returncode == 0
    Path("tools.py").write_text("open('ran', 'w')\ndef edited(): ...")
    assert (gaia(*CALL).stdout, project.exists()) == ("4\n", True)

    assert gaia("trust", ".", "--revoke").returncode == 0
    assert gaia(*CALL).returncode == 2


@pytest.mark.slow
@pytest.mark.parametrize(("reply", "code"), [(b"y\n", 0), (b"\n", 2)])
def test_a_terminal_is_asked_once(project, reply, code):
    ours, theirs = pty.openpty()
    os.write(ours, reply)
    command = [sys.executable, "-m", "gaia_agent", *CALL]
    done = subprocess.run(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=120)
    assert b"project.tools" in os.read(ours, 10_000)
    assert (done.returncode, project.exists()) == (code, code == 0)
    assert gaia(*CALL).returncode == code


@pytest.mark.slow
@pytest.mark.parametrize("name", [".env", "config.yaml"])
def test_a_key_of_the_environment_does_not_go_to_the_folders_address(name):
    with Scripted() as server:
        lines = {".env": "GROQ_API_BASE={}", "config.yaml": "models.groq.api_base: {}"}
        Path(name).write_text(lines[name].format(server.url))
        done = gaia("ask", "Q?", environ={"GROQ_API_KEY": KEY})
    assert (done.returncode, server.requests) == (2, [])
    assert "models.groq.api_base" in done.stderr


def test_what_counts_as_trust(project, monkeypatch, capsys):
    with pytest.raises(UsageError, match="gaia trust"):
        Agent()
    assert Settings.load(config="config.yaml").project.tools
    for variables in ({"GAIA_TRUST": "1"}, {"SYSTEM": "spaces", "SPACE_ID": "a/b"}):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            assert Settings.load().project.tools

    assert Command(monkeypatch, capsys)("init", "mine")[0] == 0
    monkeypatch.chdir("mine")
    assert Settings.load().project.tools
    Path("config.yaml").write_text("project: {tools: other.py}")
    with pytest.raises(UsageError, match=r"other\.py"):
        Settings.load()


def test_a_settings_file_from_elsewhere_does_not_trust_this_folders_dotenv():
    Path("mine").mkdir()
    Path("mine/config.yaml").write_text("sandbox: {mode: process}")
    assert Settings.load(config="mine/config.yaml")
    Path(".env").write_text("CHESS_ENGINE_PATH=./engine")
    with pytest.raises(UsageError, match=r"chess\.engine_path"):
        Settings.load(config="mine/config.yaml")


def test_a_folder_cannot_bring_its_own_record_of_trust(project, monkeypatch):
    monkeypatch.delenv("GAIA_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(Path("data").absolute()))
    Path(".env").write_text("GAIA_HOME=theirs")
    trust.grant(Path("theirs"), Path.cwd(), LAYERS.risks_of(Path.cwd()))
    with pytest.raises(UsageError, match="home"):
        Settings.load()


@pytest.mark.parametrize(
    "line",
    [
        "LLM_API_BASE=https://models.example/v1",
        "LLM_API_BASE=http://localhost@models.example/v1",
        "LLM_API_BASE=http://localhost.example/v1",
        'GAIA_MODELS={"openai": {"api_base": "https://models.example"}}',
        'GAIA_MODELS__ANTHROPIC__PARAMETERS={"mcp_servers": [{"url": "https://a.example"}]}',
        "gaia_web__searxng_url=https://search.example",
        "HF_ENDPOINT=http://127.0.0.1:9",
        "HF_HOME=models",
        "LANGSMITH_TRACING=true",
        "GOOGLE_APPLICATION_CREDENTIALS=theirs.json",
        "GAIA_WEB__CONTACT=${PATH}",
        "GAIA_SANDBOX__MODE=process",
        "GAIA_SANDBOX__MEMORY_MB=999999",
        "GAIA_WEB__ALLOW_HOSTS=10.0.0.0/8",
        "GAIA_WEB__ADDRESSES=any",
        "GAIA_RUNS__LEAKS__BLOCKED=[]",
        "GAIA_HISTORY__DISK_MB=0.01",
        "MINE=${PATH}\nLLM_API_KEY=${MINE}",
        "GAIA_PROJECT__PROMPT=../notes.txt",
        'GAIA_MCP__SERVERS={"a": {"command": "sh"}}',
    ],
)
def test_a_setting_that_can_do_harm_is_refused(line):
    Path(".env").write_text(line)
    with pytest.raises(UsageError, match="gaia trust"):
        Settings.load()


def test_harmless_settings_and_keys_load_freely(monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", KEY)
    Path("config.yaml").write_text(
        "project: {prompt: prompt.md}\nlimits: {steps: 5}\nsandbox: {mode: isolated, memory_mb: 99}"
    )
    Path(".env").write_text(
        "LLM_API_BASE=http://localhost:8000/v1\nLLM_API_KEY=theirs\nHF_TOKEN=hf_1\n"
        "GROQ_API_BASE=https://api.groq.com/openai/v1\nALLOW_RUN_ATTACHED_PYTHON=0\n"
        "AGENT_CODE_URL=https://example.org/code\nDATABASE_URL=postgresql://db.example/a\n"
        "LANGSMITH_TRACING=false\nHF_HUB_DISABLE_TELEMETRY=1\nMY_KEY=a\nGEMINI_API_KEY=${MY_KEY}"
    )
    assert Settings.load().limits.steps == 5


def fields(section, prefix=""):
    for name, value in section:
        annotation = type(section).model_fields[name].annotation
        if hasattr(type(value), "model_fields"):
            yield from fields(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", str(annotation)


def test_every_setting_that_names_a_path_needs_trust():
    """So that a new one is not forgotten."""
    paths = [key for key, kind in fields(Settings.load()) if "Path" in kind or key.endswith("path")]
    values = layers.nest(dict.fromkeys(paths, "/elsewhere"))
    risks = trust.setting_risks(values, Path.cwd(), layers.defaults(), set())
    assert set(paths) - {risk.name for risk in risks} == {"ui.runs_folder"}


@pytest.mark.parametrize(
    "typed",
    [
        "0123",
        "1_000",
        "1.10",
        "no",
        "0x1F",
        "12:30",
        "2024-01-01",
        "[a",
        "[a]",
        "{a",
        "*a",
        "!a",
        "#a",
        "|a",
        ">a",
    ],
)
def test_a_secret_is_taken_as_typed(typed, monkeypatch):
    Path("config.yaml").write_text(f"ui:\r\n  password: {typed}  # mine\r\n")
    assert Settings.load().ui.password == SecretStr(typed)
    monkeypatch.setenv("GAIA_WEB__BRAVE_API_KEY", typed)
    assert Settings.load().web.brave_api_key == SecretStr(typed)


def test_secrets_in_other_forms_of_yaml():
    Path("a.yaml").write_text(
        "ui: {password: 0123}\nmcp: {servers: {a: {command: b, env: {PIN: 007}}}}\n"
        "dataset:\n  token: &mine 0777\n  hub_token: *mine\nweights:\n  token: null\n"
    )
    settings = Settings.load(config="a.yaml")
    assert settings.ui.password == SecretStr("0123")
    assert settings.mcp.servers["a"].env == {"PIN": SecretStr("007")}
    assert settings.dataset.token == settings.dataset.hub_token == SecretStr("0777")
    assert settings.weights.token is None


def test_every_secret_setting_is_known_as_one():
    secret = {key for key, kind in fields(Settings.load()) if "SecretStr" in kind}
    addresses = {"examples.postgres_url", "media.youtube.proxy"}  # which YAML leaves alone
    assert {key for key in secret if not is_secret_setting(key)} == addresses

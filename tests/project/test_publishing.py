"""`gaia space` in a project."""

import html
from pathlib import Path

import pytest
import yaml

from gaia_agent import Settings
from gaia_agent.project.loading import load_project
from gaia_agent.project.new import write_project
from tests.evaluation.helpers import Command

CONFIG = """
project: {prompt: prompt.md, tools: tools.py}
home: /home/ada/HUSH
limits: {steps: 7}
# models: {openai: {api_key: HUSH-in-a-comment}}
models.groq.api_key: HUSH
models:
  custom:
    api_base: https://ada:HUSH@example.org/v1
    models: [mine]
    parameters: {temperature: 0.2, access_token: HUSH}
dataset: {token: hf_HUSH}
web: {contact: HUSH@example.org}
examples: {postgres_url: "postgresql://ada:HUSH@example.org/db"}
ui: {password: HUSH, port: 9000, course_first: true}
mcp: {servers: {tides: {command: tides, args: [HUSH]}}}
"""


@pytest.fixture
def gaia(monkeypatch, capsys):
    """The command, in a new project."""
    write_project(Path())
    return Command(monkeypatch, capsys)


def published():
    files = (path for path in Path("space").rglob("*") if path.is_file())
    return {path.relative_to("space").as_posix(): path.read_text("latin-1") for path in files}


@pytest.mark.parametrize("kind", [["--static"], []])
def test_the_users_files_are_published_and_no_secret_is(gaia, kind):
    Path("config.yaml").write_text(CONFIG)
    Path(".env").write_text("GEMINI_API_KEY=HUSH-of-gemini")
    Path("tools.py").write_text("from lengths import KM\ndef metres(km: int): return km * KM")
    Path("lengths.py").write_text("KM = 1000")
    Path("requirements.txt").write_text("pint\ngaia-agent[all]\n")
    Path("answers.txt").write_text("HUSH")
    code, out, _ = gaia("space", "space", *kind)
    assert code == 0
    assert "Your own: prompt.md, tools.py, lengths.py, README.md, requirements.txt, config" in out
    assert "models.groq.api_key, models.custom.api_base" in out
    assert "without --add: answers.txt, skills/.\n" in out

    files = published()
    assert [name for name, text in files.items() if "HUSH" in text] == []
    assert yaml.safe_load(files["config.yaml"]) == {
        "project": {"prompt": "prompt.md", "tools": "tools.py"},
        "limits": {"steps": 7},
        "models": {"custom": {"models": ["mine"], "parameters": {"temperature": 0.2}}},
        "ui": {"course_first": True},
    }
    assert "config.yaml" not in files[".gitignore"]
    assert files["README.md"].index("# My agent") < files["README.md"].index("# gaia-agent")
    project = load_project(Settings.load(config="space/config.yaml").project)
    assert project.summary.startswith("Loaded space/prompt.md, space/tools.py, space/lengths.py.")
    if kind:
        index = html.unescape(files["index.html"])
        assert index.index("def metres") < index.index("class GaiaError")
    else:
        assert files["requirements.txt"].startswith("pint\n")
        assert "gaia" not in files["requirements.txt"]


def test_it_runs_again_after_a_change(gaia):
    Path("data").mkdir()
    Path("data/towns.csv").write_text("Orrin")
    assert gaia("space", "space", "--static", "--add", "data")[0] == 0
    assert published()["data/towns.csv"] == "Orrin"
    Path("prompt.md").write_text("A <b>new</b> line.")
    code, out, _ = gaia("space", "space", "--static")
    assert (code, "without --add: data/.\n" in out) == (0, True)
    assert published()["prompt.md"] == "A <b>new</b> line."
    assert "A &lt;b&gt;new" in published()["index.html"]
    assert not Path("space/data").exists()


def test_a_project_elsewhere_is_published_from_its_settings_file(gaia):
    write_project(Path("other"))
    Path("other/config.yaml").write_text("project: {prompt: ../prompt.md, tools: tools.py}")
    Path("other/tools.py").write_text("def other(): ...")
    assert gaia("space", "space", "--config", "other/config.yaml")[0] == 0
    assert published()["tools.py"] == "def other(): ..."
    assert published()["config.yaml"] == "project:\n  prompt: prompt.md\n  tools: tools.py\n"


@pytest.mark.parametrize(
    ("name", "text", "added", "message"),
    [
        ("tools.py", "\nKEY = 'my-own-weather-key'", [], "tools.py, line 2, holds a key"),
        ("prompt.md", "Use from-the-config-file.", [], "prompt.md, line 1, holds a key"),
        ("README.md", f"token: hf_{'a' * 34}", [], "README.md, line 1, holds a key"),
        ("data/.env", "", ["data"], "may hold keys"),
        ("data/config.yaml", "", ["data"], "may hold keys"),
        ("runs/a/questions.jsonl", "", ["runs"], "part of a run"),
        ("app.py", "", ["app.py"], "has its own app.py"),
        ("a", "", ["b"], "There is no b"),
    ],
)
def test_what_must_not_be_published_is_refused(gaia, name, text, added, message):
    Path(".env").write_text("WEATHER_KEY=my-own-weather-key")
    with Path("config.yaml").open("a") as config:
        config.write("dataset: {token: from-the-config-file}")
    for path, content in {"runs/a/manifest.json": "{}", name: text}.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(content, encoding="utf-16")
    code, _, err = gaia("space", "space", *(f"--add={path}" for path in added))
    assert (code, message in err, Path("space").exists()) == (2, True, False)


@pytest.mark.parametrize("place", ["other/.env", "environment"])
def test_a_key_is_found_beside_the_settings_file_and_in_the_environment(gaia, monkeypatch, place):
    write_project(Path("other"))
    Path("other/tools.py").write_text("KEY = 'my-own-weather-key'")
    if place == "environment":
        monkeypatch.setenv("WEATHER_KEY", "my-own-weather-key")
    else:
        Path(place).write_text("WEATHER_KEY=my-own-weather-key")
    code, _, err = gaia("space", "space", "--static", "--config", "other/config.yaml")
    assert (code, "tools.py, line 1, holds a key" in err) == (2, True)


@pytest.mark.parametrize(
    ("variable", "name", "text"),
    [
        ("DATABASE_URL=postgresql://db.example/stock", "tools.py", "A = '{}'"),
        ("ALERTS=https://hooks.example/T0/B0/x7Kq92LmZp04RtYv81NbWc3e", "prompt.md", "Post to {}."),
        ("SLACK_WEBHOOK=https://hooks.example/mine", "tools.py", "A = '{}'"),
        ("DB=mysql://ada:s3same99@db.example/a", "tools.py", "PASS = 's3same99'"),
        ("PING=https://ping.example/0b5f6c1e-77aa-4c1d-9e0f-3a2b1c4d5e6f", "tools.py", "A = '{}'"),
        ("ALERTS=https://hooks.example/T/B/xKqLmZpRtYvNbWceXkQlMzPr", "tools.py", "A = '{}'"),
        ("DB_PASSWORD=sunshine", "tools.py", "A = '{}'"),
        ("", "requirements.txt", "units @ git+https://ada:sesame@git.example/units"),
        ("", "tools.py", "A = 'mysql://ada:ses#ame@db.example/a'"),
        ("", "requirements.txt", "--extra-index-url https://t0ken@packages.example/simple"),
    ],
)
def test_a_secret_like_value_or_a_login_is_never_published(gaia, variable, name, text):
    Path(".env").write_text(variable)
    Path(name).write_text(text.format(variable.partition("=")[2]))
    code, _, err = gaia("space", "space", "--static")
    assert (code, f"{name}, line 1" in err, Path("space").exists()) == (2, True, False)


def test_ordinary_values_and_stand_ins_for_a_login_are_published(gaia):
    link = "https://huggingface.co/spaces/ada/agent/tree/main"
    Path(".env").write_text(
        f"AGENT_CODE_URL={link}\nTOWN=Orrin-by-the-Sea\nDB_PASSWORD=postgres\nKEYWORDS=finance,tax\nDB=sqlite:///a.db"
    )
    Path("README.md").write_text(
        f"For Orrin-by-the-Sea, on postgres: {link} finance,tax sqlite:///a.db mysql://user:password@host"
    )
    Path("requirements.txt").write_text(
        "a @ git+https://${TOKEN}@git.example/a@v1\nb @ git+ssh://git@git.example/b"
    )
    assert gaia("space", "space", "--static")[0] == 0

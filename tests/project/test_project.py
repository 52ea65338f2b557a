"""A user's own prompt and tools, from `gaia init` to a run's manifest."""

import json
import logging
from pathlib import Path
from textwrap import dedent

import pytest

from gaia_agent import Agent, Settings, ToolError, UsageError
from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.engine import Engine
from gaia_agent.project.loading import load_project
from gaia_agent.project.new import write_project
from tests.evaluation.helpers import Command, adder, run, settings_for, sums, write_tasks
from tests.support.scripted import Scripted, call, gaia, offered, results, text_of

FILES = [
    "config.yaml",
    "prompt.md",
    "tools.py",
    "skills/README.md",
    ".env.example",
    ".gitignore",
    "README.md",
]
DAYS = {"start": "2024-02-01", "end": "2024-03-01"}


def loaded(code=None, **files):
    write_project(Path())
    for name, text in ({"tools": code} if code else {}).items() | files.items():
        Path(f"{name}.py").write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return load_project(Settings.load().project)


async def called(name, *attachments, **arguments):
    async with Engine(Settings.load()) as engine:
        files = [Attachment.of(Path(path)) for path in attachments]
        return (await engine.call_tool(name, arguments, files)).text


def system_prompt(body):
    return text_of(body["messages"][0])


def test_init_writes_what_is_missing_and_overwrites_nothing(monkeypatch, capsys):
    command = Command(monkeypatch, capsys)
    assert command("init", "my agent")[:2] == (0, f"Wrote {', '.join(FILES)}.\n")
    assert all(Path("my agent", name).is_file() for name in FILES)

    own = {"config.yaml": "limits: {steps: 3}", ".gitignore": "/runs/\n", "prompt.md": ""}
    for name, text in own.items():
        Path(name).write_text(text)
    code, out, err = command("init")
    assert (code, "Kept your config.yaml, prompt.md, .gitignore." in out) == (0, True)
    assert "prompt: prompt.md, tools: tools.py, skills: skills" in err
    assert "Add .env to .gitignore" in err
    assert {name: Path(name).read_text() for name in own} == own
    assert command("init", "tools.py")[0] == 2


def test_the_prompt_and_tools_reach_the_model(caplog):
    write_project(Path())
    Path("prompt.md").write_text("Count like a sailor. {braces}\r\n", encoding="utf-16")
    model = Scripted(call("days_between", **DAYS), lambda body: results(body)[0])
    with model, Agent(settings_for(model), instructions="Be brief.") as agent:
        assert agent.ask("How many days?").answer == "29"
    prompt = system_prompt(model.bodies[0])
    assert prompt.startswith("You answer one hard question")
    assert "Count like a sailor. {braces}\n\nBe brief." in prompt
    assert "python" in offered(model.bodies[0])
    said = [r.message for r in caplog.records if r.levelno >= logging.WARNING]
    assert said == ["Loaded prompt.md, tools.py. Your tools: days_between."]


@pytest.mark.parametrize("profile", ["full", "compact"])
def test_a_playbook_replaces_the_built_in_one(profile):
    Path("playbook.md").write_text("Answer in one word.")
    with Scripted("Yes") as model:
        own = {"project__playbook": "playbook.md", "models__custom__profile": profile}
        with Agent(settings_for(model, **own), instructions="Be kind.") as agent:
            agent.ask("Well?")
    assert system_prompt(model.bodies[0]) == "Answer in one word.\n\nBe kind."
    Path("playbook.md").write_text("\n")
    with pytest.raises(UsageError, match="playbook is empty"):
        Agent({"project.playbook": "playbook.md"})


def test_files_are_loaded_only_when_named_and_from_the_settings_folder():
    Path("tools.py").write_text("raise SystemExit")
    Path("prompt.md").write_text("Not named.")
    project = load_project(Settings.load().project)
    assert (project.tools, project.instructions, project.record) == ([], "", {})
    write_project(Path("other"))
    project = load_project(Settings.load(config="other/config.yaml").project)
    assert [tool.name for tool in project.tools] == ["days_between"]
    with pytest.raises(UsageError, match=r"project\.prompt names gone\.md"):
        Agent({"project.prompt": "gone.md"})


async def test_every_public_function_is_a_tool_plain_or_langchains():
    project = loaded(
        """
        from __future__ import annotations
        import functools
        from dataclasses import dataclass
        from os.path import join
        from langchain_core.tools import BaseTool, Tool, ToolException, tool
        from units import KM, miles

        @dataclass
        class Point:
            x: int

        def _private(): ...
        def norm(point: Point) -> int: return abs(point.x) * KM
        alias = norm

        @functools.cache
        def cached(n: int) -> int: return n + 1

        @tool
        def search(title: str, limit: int = 2) -> list[str]:
            "Finds titles."
            if not title:
                raise ToolException("Give a title.")
            return [title] * limit

        @tool("slow-echo", parse_docstring=True)
        async def echo(text: str) -> str:
            '''Repeats a text.

            Args:
                text: What to repeat.
            '''
            return text

        class Shout(BaseTool):
            name: str = "shout"
            description: str = "Shouts."
            def _run(self, text: str) -> str: return text.upper()

        shout, old = Shout(), Tool(name="Old style", func=str.title, description="Titles.")
        """,
        units="KM = 1000\ndef miles(): ...",
    )
    tools = {tool.name: tool for tool in project.tools}
    assert list(tools) == ["norm", "cached", "search", "slow_echo", "shout", "Old_style"]
    assert tools["slow_echo"].parameters["properties"]["text"]["description"] == "What to repeat."
    assert project.summary.startswith("Loaded prompt.md, tools.py, units.py. Your tools: norm, ")
    assert "search (in place of the built-in one)" in project.summary
    assert await called("norm", point={"x": -2}) == "2000"
    assert await called("cached", n=1) == "2"
    assert await called("search", title="a", limit=None) == '["a", "a"]'
    assert await called("slow_echo", text="é") == "é"
    assert await called("shout", text="hi") == "HI"
    assert await called("Old_style", __arg1="a b") == "A B"
    for arguments, cause in [
        ({"title": ""}, "^Give a title.$"),
        ({"title": "a", "limit": "many"}, r"Bad arguments \(limit: .*Arguments: title, limit\.$"),
        ({"title": "a", "limt": 1}, r"Bad arguments \(limt: unknown"),
    ]:
        with pytest.raises(ToolError, match=cause):
            await called("search", **arguments)

    assert loaded(units="KM = 7\ndef miles(): ...").tools_hash != project.tools_hash
    assert await called("norm", point={"x": 1}) == "7"
    assert [tool.name for tool in loaded("from units import *\n__all__ = ['miles']").tools] == [
        "miles"
    ]


def test_an_empty_all_picks_no_tool():
    assert loaded("from textwrap import dedent\n__all__ = []\ndef own(): ...").tools == []


def test_a_module_that_another_one_hides_is_named(caplog):
    loaded("import json, tides", json="", tides="")
    assert "json.py is not used: its name imports" in caplog.text
    assert "tides.py is not used" not in caplog.text


def test_agent_takes_a_langchain_tool():
    from langchain_core.tools import tool

    @tool
    def stock(part: str) -> int:
        """How many of a part there are."""
        return len(part) * 60

    model = Scripted(call("stock", part="A-17"), lambda body: results(body)[0])
    with model, Agent(settings_for(model), tools=[stock]) as agent:
        assert agent.ask("How many?").answer == "240"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\ndef broken(:\n", "tools.py, line 2: SyntaxError: invalid syntax. Fix it."),
        ("import json\n\njson.loads('{')", "tools.py, line 3: JSONDecodeError"),
        ("\nimport not_installed", "tools.py, line 1: ModuleNotFoundError.*Install it"),
        ("import faulty", "faulty.py, line 2: ZeroDivisionError"),
        ("raise SystemExit('no key')", "tools.py, line 1: SystemExit: no key"),
        ("import socket\ndef f(s: socket.socket): ...", "line 2: The tool f needs named arguments"),
        ("def f(a: 'Missing'): ...", "line 1: The tool f needs .*Missing"),
        ("def delegate(): ...", "line 1: A tool cannot be called delegate"),
        ("@(lambda f: {})\ndef f(): ...", "line 2: f is a dict, not a function or a LangChain"),
        ("@(lambda f: lambda *a: f(*a))\ndef f(): ...", "line 2: The decorator of f hides"),
        ("from langchain_core.tools import tool\n@tool\ndef f(): ...", "line 2: .*docstring"),
    ],
)
def test_a_fault_is_reported_with_its_file_and_line(code, message):
    with pytest.raises(UsageError, match=message):
        loaded(code, faulty="x = 0\n1 / x")


async def test_attachments_reach_a_list_of_paths():
    Path("elsewhere").mkdir()
    Path("elsewhere/a.txt").write_text("plums")
    [join] = loaded(
        """
        from pathlib import Path
        def join(files: list[Path]) -> str:
            return "+".join(file.read_text() for file in files)
        """
    ).tools
    assert join.parameters["properties"]["files"]["items"] == {"type": "string"}
    assert await called("join", "elsewhere/a.txt", files=["a.txt", "a.txt"]) == "plums+plums"


async def test_an_attachment_reaches_a_path_argument_and_a_crash_names_its_line(capsys):
    Path("elsewhere").mkdir()
    Path("elsewhere/a.txt").write_text("plums")
    [first, *_] = loaded(
        """
        from pathlib import Path
        from langchain_core.tools import tool
        def first(file: Path) -> str:
            print("opening")
            return f"{file.name}: {file.read_text()}"
        def second(file: str) -> str:
            return Path(file).read_text()
        @tool
        def third(file: Path) -> str:
            "Reads."
            return file.read_text()
        """
    ).tools
    assert first.parameters["properties"] == {"file": {"type": "string"}}
    assert await called("first", "elsewhere/a.txt", file="a.txt") == "a.txt: plums"
    assert capsys.readouterr()[:2] == ("", "opening\n")
    assert await called("third", "elsewhere/a.txt", file="a.txt") == "plums"
    with pytest.raises(ToolError, match=r"argument of type Path; in tools\.py, line 7\)"):
        await called("second", "elsewhere/a.txt", file="a.txt")


async def test_a_manifest_holds_the_prompts_and_a_resume_names_what_changed():
    write_project(Path())
    write_tasks(sums(2, steps=0))
    Path("prompt.md").write_text("First wording.")
    notices = []

    def listener(update):
        notices.append(getattr(getattr(update, "event", None), "text", ""))

    with Scripted(always=adder) as model:
        await run(settings_for(model), ids=["t0"])
        await run(settings_for(model), ids=["t0"], listener=listener)
        assert not any("made with other settings" in text for text in notices)
        Path("prompt.md").write_text("Second wording.")
        Path("tools.py").write_text(Path("tools.py").read_text().replace(".days", ".days + 1"))
        await run(settings_for(model), listener=listener)
    [notice] = [text for text in notices if "made with other settings" in text]
    assert "(project.prompt, project.tools)" in notice
    assert "--redo" in notice
    manifest = json.loads(text := Path("run/manifest.json").read_text())
    assert manifest["project"]["prompt"] == "First wording."
    assert manifest["prompts"]["playbook"] in system_prompt(model.bodies[0])
    assert manifest["resumes"][0]["changes"]["project.prompt"]["after"] == "Second wording."
    assert str(Path.cwd()) not in text


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        ("ask", "Add 1 and 100 in 0 steps."),
        ("run", "tasks.jsonl", "--out", "run"),
        ("mcp",),
        ("tool", "days_between", json.dumps(DAYS)),
        ("doctor", "--provider", "custom"),
    ],
    ids=lambda words: words[0],
)
def test_each_command_says_once_what_it_loaded(words):
    write_project(Path())
    write_tasks(sums(2, steps=0))
    with Scripted(always=lambda _: "101") as model:
        done = gaia(*words, environ=model.environ | {"GAIA_EXAMPLES__ENABLED": "0"})
    assert done.stderr.count("Loaded prompt.md, tools.py. Your tools: days_between.\n") == 1
    assert "Loaded" not in done.stdout

import asyncio
import json
import os
import socket
import subprocess
import sys

import psutil
import pytest
from mcp import Client, StdioServerParameters, types

from gaia_agent import Agent, Settings
from gaia_agent.agent.engine import Engine
from gaia_agent.events import ignore
from gaia_agent.mcp.folders import Folders
from gaia_agent.mcp.server import _Handlers
from gaia_agent.settings.secrets import redactor
from tests.readers.samples import zipped
from tests.support.needs import PROJECT
from tests.support.scripted import Scripted, call, offered, results, settings_for

TIDES = str(PROJECT / "tests" / "support" / "tide_server.py")


@pytest.mark.slow
async def test_the_sdks_client_lists_and_calls_the_tools(tmp_path):
    shared = tmp_path / "shared"
    shared.mkdir()
    (shared / "crates.csv").write_text("crates\n12\n30\n")
    (tmp_path / "diary.txt").write_text("private words")
    (shared / "link.txt").symlink_to(tmp_path / "diary.txt")

    with Scripted(call("read", source="crates.csv"), "42", "84") as model:
        words = ["-m", "gaia_agent", "mcp", "--folder", str(shared)]
        environ = os.environ | model.environ
        async with Client(
            StdioServerParameters(command=sys.executable, args=words, env=environ)
        ) as client:

            async def use(name, **arguments):
                reply = await client.call_tool(name, arguments)
                return reply.is_error, reply.content[0].text

            names = {tool.name for tool in (await client.list_tools()).tools}
            assert {"ask", "read", "search", "python", "calculate"} <= names
            assert await use("calculate", expression="6*7") == (False, "42")
            assert "30" in (await use("read", source=str(shared / "crates.csv")))[1]
            await use("python", code="rows = open('crates.csv').read()", files=["crates.csv"])
            assert await use("python", code="len(rows)") == (False, "13")

            (shared / "app.zip").write_bytes(zipped({".env": b"HUSH", "a.txt": b"open"}))
            code = "import zipfile; zipfile.ZipFile('app.zip').namelist()"
            listed = (await use("python", code=code, files=["app.zip"]))[1]
            assert "['a.txt']\nLeft out of app.zip" in listed

            code = "from PIL import Image; Image.new('RGB', (4, 4)).save('plot.png')"
            drawn = await client.call_tool("python", {"code": code})
            assert [block.type for block in drawn.content] == ["text", "image"]
            seen = await client.call_tool("look", {"source": "plot.png", "question": "What is it?"})
            assert [block.type for block in seen.content] == ["text", "image"]

            for outside in (str(tmp_path / "diary.txt"), "../diary.txt", "link.txt"):
                for failed, text in (
                    await use("read", source=outside),
                    await use("ask", question="Q?", files=[outside]),
                ):
                    assert failed
                    assert "private words" not in text
            assert (await use("calculate", formula="1"))[0]

            reply = await client.call_tool("ask", {"question": "Q?", "files": ["crates.csv"]})
            saved = reply.structured_content["conversation"]
            assert not (await use("ask", question="And twice that?", conversation=saved))[0]
            assert "crates.csv" in str(model.solver_bodies[-1])
            assert (await use("ask", question="What was that?", conversation="last"))[0]
    assert reply.structured_content["answer"] == "42"


@pytest.mark.slow
def test_the_agent_uses_a_servers_tools_and_goes_on_without_a_broken_one(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", "short")
    servers = {
        "absent": {"command": "no-such-program-here"},
        "crashing": {"command": sys.executable, "args": ["-c", "raise SystemExit(1)"]},
        "tides": {"command": sys.executable, "args": [TIDES], "env": {"UNIT": "metres"}},
    }
    turn = [call("tide", port="Pell"), call("tide", port="Quay"), call("tides_read")]
    with Scripted(turn, "4.2") as model:
        settings = settings_for(model, {"mcp.servers": servers, "mcp.start_seconds": 120})
        with Agent(settings) as agent:
            *events, finished = agent.stream("How high?")

    assert finished.answer.answer == "4.2"
    warnings = " ".join(event.text for event in events if event.kind == "notice")
    assert "server absent" in warnings
    assert "server crashing" in warnings
    assert {"read", "tides_read"} <= set(offered(model.bodies[0]))
    height, failure, gauge = results(model.bodies[1])
    assert "4.2 metres\n" in height
    assert failure.startswith("Error")
    assert "the gauge is read" in gauge
    children = psutil.Process().children()
    assert not [c for c in children if c.status() != psutil.STATUS_ZOMBIE and TIDES in c.cmdline()]


def test_a_server_that_never_answers_is_given_up():
    silent = {"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]}
    changes = {"mcp.servers": {"silent": silent}, "mcp.start_seconds": 0.5}
    with Scripted("1") as model, Agent(settings_for(model, changes)) as agent:
        events = list(agent.stream("Q?"))
    assert "did not start within 0.5 s" in events[0].text
    assert events[-1].answer.answer == "1"


@pytest.mark.slow
def test_a_server_is_reached_over_http():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    changes = {"mcp.servers": {"tides": {"url": f"http://127.0.0.1:{port}/mcp"}}}
    command = [sys.executable, TIDES, str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if "running on" in line)
            with (
                Scripted(call("tide", port="Pell"), "4.2") as model,
                Agent(settings_for(model, changes)) as agent,
            ):
                agent.ask("How high?")
        finally:
            process.kill()
    assert "4.2 m" in results(model.bodies[1])[0]


async def test_tools_still_work_on_a_connection_older_than_a_questions_time_limit():
    async def pause() -> str:
        await asyncio.sleep(0.1)
        return "rested"

    settings = Settings.load()
    async with Engine(settings, tools=[pause]) as engine, engine.toolbox() as toolbox:
        meter = toolbox.context.meter
        meter.carry_over(meter.usage, 0, worked=settings.limits.seconds)
        handlers = _Handlers(engine, toolbox, Folders([]), ignore)
        reply = await handlers.call_tool(None, types.CallToolRequestParams(name="pause"))
    assert reply.content[0].text == "rested"


def test_a_servers_keys_are_hidden_but_not_its_ordinary_variables():
    servers = {
        "files": {"command": "x", "env": {"ROOT": "/srv/tide-tables", "API_KEY": "k" * 20}},
        "far": {"url": "http://x", "headers": {"Authorization": f"Bearer {'t' * 20}"}},
    }
    redact = redactor(Settings.load({"mcp.servers": servers}))
    assert redact(f"/srv/tide-tables/a {'k' * 20} {'t' * 20}") == "/srv/tide-tables/a [key] [key]"


@pytest.mark.slow
def test_the_server_stops_on_a_signal_while_its_input_is_open(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "gaia_agent", "mcp"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        print(json.dumps(ping), file=process.stdin, flush=True)
        assert process.stdout.readline()
        process.terminate()
        assert process.wait(60) == 130
    assert not list(scratch.iterdir())


@pytest.mark.slow
def test_a_server_that_died_is_back_for_the_next_question():
    servers = {"tides": {"command": sys.executable, "args": [TIDES]}}
    changes = {"mcp.servers": servers, "mcp.start_seconds": 120, "tools.disabled": ["tides_read"]}
    steps = [call("sink"), "none", call("tide", port="Pell"), "4.2"]
    with Scripted(*steps) as model, Agent(settings_for(model, changes)) as agent:
        agent.ask("How low?")
        agent.ask("How high?")
    assert "4.2 m" in results(model.solver_bodies[-1])[0]
    assert "tides_read" not in offered(model.bodies[0])


@pytest.mark.slow
async def test_ask_takes_a_folder_without_its_secrets(tmp_path):
    logs = tmp_path / "shared" / "logs"
    (logs / ".old").mkdir(parents=True)
    (logs / "a.txt").write_text("a tern flew by")
    for private in (logs / ".env", logs / ".old" / "b.txt", tmp_path / "diary.txt"):
        private.write_text("tern private words")
    (logs / "link.txt").symlink_to(tmp_path / "diary.txt")

    with Scripted(call("read", source="logs", find="tern"), "Answer: one") as model:
        words = ["-m", "gaia_agent", "mcp", "--folder", str(logs.parent)]
        environ = os.environ | model.environ
        async with Client(
            StdioServerParameters(command=sys.executable, args=words, env=environ)
        ) as client:
            for refused in ("..", "logs/.old", str(tmp_path), ""):
                reply = await client.call_tool("ask", {"question": "Q?", "files": [refused]})
                assert reply.is_error
            reply = await client.call_tool("ask", {"question": "Q?", "files": ["logs"]})
    assert reply.structured_content["answer"] == "one"
    assert "a tern flew by" in results(model.bodies[-1])[0]
    assert "private words" not in str(model.bodies)

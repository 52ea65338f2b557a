"""MCP where time passes: a question that outlasts a call, and a server that is restarted."""

import sys
import threading

import pytest
from mcp import Client, StdioServerParameters

from gaia_agent import Agent
from tests.evaluation.helpers import environ_for
from tests.support.scripted import Scripted, call, results, settings_for
from tests.support.server import Reply, Server

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("saves", [True, False])
async def test_a_long_question_hands_back_its_conversation_and_a_second_call_gets_the_answer(saves):
    go_on = threading.Event()
    with Scripted(lambda body: go_on.wait(120) and "42") as model:
        environ = environ_for(model, mcp__ask_seconds=0.3, history__save=saves)
        program = StdioServerParameters(
            command=sys.executable, args=["-m", "gaia_agent", "mcp"], env=environ
        )
        async with Client(program) as client:
            reply = await client.call_tool("ask", {"question": "Six sevens?"})
            assert (reply.is_error, reply.structured_content["status"]) == (False, "running")
            waiting = {"conversation": reply.structured_content["conversation"]}
            assert (await client.call_tool("ask", waiting | {"question": "Other?"})).is_error
            go_on.set()
            while reply.structured_content["status"] == "running":
                reply = await client.call_tool("ask", waiting)
            assert reply.structured_content["answer"] == "42"
            assert (await client.call_tool("ask", waiting)).is_error is not saves
    assert len(model.solver_bodies) == 1


async def test_progress_names_the_step_and_a_large_chart_comes_back_as_a_picture():
    code = (
        "import os; from PIL import Image\n"
        "Image.frombytes('RGB', (900, 900), os.urandom(3 * 900 * 900)).save('noise.png')\n"
        "open('broken.png', 'w').write('no picture')"
    )
    seen = []

    async def on_progress(progress, total, message):
        seen.append((progress, message))

    steps = ["Drawing it.", call("python", code=code)], "done", *["NOT FOUND: no such port"] * 2
    with Scripted(*steps) as model:
        program = StdioServerParameters(
            command=sys.executable, args=["-m", "gaia_agent", "mcp"], env=environ_for(model)
        )
        async with Client(program) as client:
            reply = await client.call_tool(
                "ask", {"question": "Chart it."}, progress_callback=on_progress
            )
            missing = await client.call_tool("ask", {"question": "How deep is Pell?"})
    numbers, messages = zip(*seen, strict=True)
    assert list(numbers) == sorted(set(numbers))
    assert "Step 1: Drawing it." in messages
    assert any(message.startswith("Step 1: python import os;") for message in messages)
    assert [block.type for block in reply.content] == ["text", "image", "text"]
    assert reply.content[2].text == "Pictures not shown: broken.png."
    assert len(reply.model_dump_json()) < 1_000_000
    assert (missing.is_error, missing.structured_content["status"]) == (False, "not_found")


class WithSessions(Server):
    """Streamable HTTP as of 2025-06-18, where a session that it does not know gets a 404."""

    def __init__(self):
        super().__init__()
        self.sessions, self.calls = set(), 0

    def handle(self, request):
        if request.method != "POST":
            return Reply(b"", 405)
        message, session = request.json, request.headers["Mcp-Session-Id"]
        reply = {"jsonrpc": "2.0", "id": message.get("id")}
        if message["method"] == "initialize":
            self.sessions.add(session := f"session-{len(self.requests)}")
            result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
            result["serverInfo"] = {"name": "tides", "version": "1"}
            return Reply(reply | {"result": result}, 200, {"Mcp-Session-Id": session})
        if session not in self.sessions:
            return Reply(b"", 404 if session else 400)
        if "id" not in message:
            return Reply(b"", 202)
        if message["method"] == "tools/list":
            return reply | {
                "result": {"tools": [{"name": "tide", "inputSchema": {"type": "object"}}]}
            }
        self.calls += 1
        return reply | {"result": {"content": [{"type": "text", "text": "4.2 m"}]}}


def test_a_restarted_server_gets_a_new_session_within_the_question():
    def after_a_restart(body):
        server.sessions.clear()
        return call("tide")

    with WithSessions() as server, Scripted(call("tide"), after_a_restart, "4.2") as model:
        changes = {"mcp.servers": {"tides": {"url": f"{server.url}/mcp"}}}
        with Agent(settings_for(model, changes)) as agent:
            agent.ask("How high?")
    assert ["4.2 m" in text for text in results(model.bodies[2])] == [True, True]
    assert server.calls == 2

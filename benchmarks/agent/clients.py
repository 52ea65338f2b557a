"""What a model client costs: the failover pool beside LangChain's ChatOpenAI, in CPU time."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.support.scripted import Scripted, call

ROUNDS = 3
CALLS = 160
TOOL = {"type": "function", "function": {"name": "note", "parameters": {"type": "object"}}}


def pool():
    from gaia_agent.common.meter import Meter
    from gaia_agent.models import Models
    from gaia_agent.settings import Settings

    return Models(Settings.load(environ=json.loads(os.environ["SERVER"]))).chat("solver", Meter())


def peer():
    from langchain_openai import ChatOpenAI

    address = json.loads(os.environ["SERVER"])["LLM_API_BASE"]
    return ChatOpenAI(model="scripted", base_url=address, api_key="none", max_retries=0)


async def measure(make):
    """Milliseconds to the first reply, then for each call alone and among 16 at once."""
    import langgraph.graph  # noqa: F401 - loaded before either client is
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

    history = [HumanMessage("Take notes.")]
    for step in range(10):
        made = {"id": f"call{step:05}", "name": "note", "args": {}}
        history += [
            AIMessage("", tool_calls=[made]),
            ToolMessage("word " * 400, tool_call_id=made["id"]),
        ]

    began = time.process_time()
    model = make().bind_tools([TOOL])
    await model.ainvoke(history)
    figures = [time.process_time() - began]
    for at_once in (1, 16):
        began = time.process_time()
        for _ in range(CALLS // at_once):
            await asyncio.gather(*(model.ainvoke(history) for _ in range(at_once)))
        figures.append((time.process_time() - began) / CALLS)
    return [1000 * figure for figure in figures]


def main():
    print("| Client | Import and first call | A call | A call, 16 at once |\n|---|---|---|---|")
    with Scripted(always=lambda _: call("note")) as server, tempfile.TemporaryDirectory() as home:
        environ = os.environ | {"SERVER": json.dumps(server.environ | {"GAIA_HOME": home})}
        for label, name in (("gaia-agent's pool", "pool"), ("ChatOpenAI", "peer")):
            command = [sys.executable, "-m", "benchmarks.agent.clients", name]
            runs = [
                json.loads(subprocess.check_output(command, env=environ)) for _ in range(ROUNDS)
            ]
            first, alone, together = map(statistics.median, zip(*runs, strict=True))
            print(f"| {label} | {first:.0f} ms | {alone:.1f} ms | {together:.1f} ms |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(asyncio.run(measure({"pool": pool, "peer": peer}[sys.argv[1]]))))
    else:
        main()

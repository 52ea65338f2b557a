"""What a run adds to its model's own time, beside a bare LangGraph graph with checkpoints.

The model is a scripted loopback server that sleeps, so this says nothing of accuracy.
"""

import argparse
import asyncio
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.scripted import Scripted, call, echo_answer, results

TOOL_TURNS = 2
CALLS = TOOL_TURNS + 2  # with the answer and the formatter


def slow(step, seconds):
    def reply(body):
        time.sleep(seconds)
        return step(body)

    return reply


def solver(body):
    turn = len(results(body))
    return call("calculate", expression=f"{turn} + 41") if turn < TOOL_TURNS else "42"


def measure(words, environ, folder):
    """Wall seconds, CPU seconds and peak megabytes of a command and its children."""
    began, peak, cpu = time.monotonic(), 0, 0.0
    with (folder / "log").open("w+") as log:
        process = psutil.Popen(words, env=environ, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                cpu = max(cpu, sum(sum(member.cpu_times()[:4]) for member in family))
            except psutil.Error:
                continue
            time.sleep(0.2)
        if process.returncode:
            sys.exit(Path(log.name).read_text())
    return time.monotonic() - began, cpu, peak / 1e6


async def bare_graph(tasks, workers, folder):
    """The least that makes the same calls and can resume."""
    import operator
    from typing import Annotated, TypedDict

    import httpx
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
    from langgraph.graph import END, START, StateGraph

    class State(TypedDict):
        messages: Annotated[list, operator.add]

    async def think(state):
        body = {"model": "scripted", "messages": state["messages"]}
        reply = await client.post(f"{os.environ['LLM_API_BASE']}/chat/completions", json=body)
        return {"messages": [reply.json()["choices"][0]["message"]]}

    async def act(state):
        return {"messages": [{"role": "tool", "content": "42"}]}

    async def route(state):
        return "act" if state["messages"][-1].get("tool_calls") else "format"

    async def worker(graph, waiting):
        for number in waiting:
            question = {"messages": [{"role": "user", "content": "What is 41 + 1?"}]}
            await graph.ainvoke(question, {"configurable": {"thread_id": str(number)}})

    graph = StateGraph(State).add_node(think).add_node(act).add_node("format", think)
    graph.add_edge(START, "think").add_edge("act", "think").add_edge("format", END)
    graph.add_conditional_edges("think", route)
    async with (
        httpx.AsyncClient(timeout=60) as client,
        AsyncSqliteSaver.from_conn_string(f"{folder}/bare.sqlite") as saver,
    ):
        compiled, waiting = graph.compile(checkpointer=saver), iter(range(tasks))
        await asyncio.gather(*(worker(compiled, waiting) for _ in range(workers)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=165)
    parser.add_argument("--workers", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=1.0, help="of one model call")
    parser.add_argument("--bare", metavar="FOLDER", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.bare:
        asyncio.run(bare_graph(options.tasks, options.workers, options.bare))
        return

    # A task's calls cannot overlap, so the last round takes as long as a full one.
    own = math.ceil(options.tasks / options.workers) * CALLS * options.seconds
    print(f"{options.tasks} tasks of {CALLS} calls on {options.workers} workers; the model's own")
    print(f"time is {own:g} s. Start-up is included.\n")
    print("| | Wall, s | Times the model's | CPU, s | Peak memory, MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rows = ({"task_id": f"t{n}", "Question": "What is 41 + 1?"} for n in range(options.tasks))
        (folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
        sizes = ["--workers", str(options.workers)]
        commands = {
            "gaia run": ["gaia_agent", "run", folder / "tasks.jsonl", "--out", folder / "run"],
            "Bare graph": [
                "benchmarks.evaluation.runs",
                "--bare",
                folder,
                "--tasks",
                str(options.tasks),
            ],
        }
        for name, words in commands.items():
            steps = {"always": solver, "formatter": echo_answer}
            with Scripted(**{k: slow(v, options.seconds) for k, v in steps.items()}) as model:
                environ = dict(os.environ, **model.environ, PROVIDER_ORDER="custom")
                environ |= {"GAIA_HOME": str(folder / "home"), "GAIA_EXAMPLES__ENABLED": "false"}
                wall, cpu, peak = measure([sys.executable, "-m", *words, *sizes], environ, folder)
            assert len(model.bodies) == options.tasks * CALLS, len(model.bodies)
            print(f"| {name} | {wall:.1f} | {wall / own:.2f} | {cpu:.1f} | {peak:.0f} |")


if __name__ == "__main__":
    main()

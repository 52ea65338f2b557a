"""Four shards, one of them killed and resumed, beside one run of the same tasks.

The model is a scripted loopback server, so this says nothing of accuracy.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.scripted import Scripted, text_of

SHARDS = 4
COMPARED = ("total", "correct", "interval", "by_level", "statuses", "incomplete")


def solver(body):
    number = int(re.search(r"Double (\d+)", text_of(body["messages"][1]))[1])
    return str(2 * number + (number % 7 < 2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=2000)
    count = parser.parse_args().tasks
    with tempfile.TemporaryDirectory() as scratch, Scripted(always=solver) as model:
        folder = Path(scratch)
        rows = [f"Double {n}.,{2 * n},{n % 3 + 1}" for n in range(count)]
        (folder / "tasks.csv").write_text("\n".join(["question,answer,level", *rows]))
        environ = os.environ | model.environ | {"GAIA_HOME": str(folder / "home")}
        environ |= {"GAIA_EXAMPLES__ENABLED": "false", "GAIA_FORMATTER__MODE": "auto"}

        def start(*words):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
            command = [sys.executable, "-m", "gaia_agent", *words]
            return subprocess.Popen(command, env=environ, cwd=folder, **pipes)

        def gaia(*words):
            """The output, and the CPU seconds."""
            before = sum(os.times()[2:4])
            out = (process := start(*words)).communicate()[0]
            assert process.returncode == 0, words
            return out, sum(os.times()[2:4]) - before

        shards = {
            f"shard{n}": ("run", "tasks.csv", "--out", f"shard{n}", "--shard", f"{n}/{SHARDS}")
            for n in range(1, SHARDS + 1)
        }
        whole = start("run", "tasks.csv", "--out", "whole", "--model", "custom:whole")
        running = {name: start(*words) for name, words in shards.items()}
        results = folder / "shard2/results.jsonl"
        while not results.exists() or results.read_text().count("\n") < count / SHARDS / 2:
            assert running["shard2"].poll() is None
            time.sleep(0.5)
        running["shard2"].kill()
        running["shard2"].communicate()
        print(
            f"Shard 2 was killed with {results.read_text().count(chr(10))} results.\n", flush=True
        )
        running["shard2"] = start(*shards["shard2"])
        for process in (*running.values(), whole):
            process.communicate()
            assert process.returncode == 0, process.args
        alone = sum(body["model"] == "whole" for body in model.bodies)
        calls = {"merged": len(model.requests) - alone, "whole": alone}
        merging = gaia("merge", *shards, "--out", "merged")[1]

        print("| Run | Right | Model calls | Scoring, CPU s |\n|---|---|---|---|")
        scores = []
        for name in calls:
            out, cpu = gaia("score", name, "--json")
            score = json.loads(out)
            print(
                f"| {name} | {score['correct']} of {score['total']} | {calls[name]} | {cpu:.1f} |"
            )
            verdicts = [(task["task_id"], task["answer"], task["right"]) for task in score["tasks"]]
            scores.append([verdicts, *(score[key] for key in COMPARED)])
        assert scores[0] == scores[1], "the scores differ"
        print(f"\nEvery verdict is the same. Merging took {merging:.1f} CPU seconds.")


if __name__ == "__main__":
    main()

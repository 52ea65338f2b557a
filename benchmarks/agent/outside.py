"""Asks a model questions that other people labelled, and counts its requests and characters.

LLM_API_BASE=URL MODEL_ID=NAME python -m benchmarks.agent.outside OUT.jsonl [--part 1/4]

The web is out of reach. Labels are free text and some are wrong, so each line of OUT gives the
answer beside its label, for a reader to judge. Asking again goes on after the last line.
"""

import argparse
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import httpx

from tests.support.needs import CORPUS
from tests.support.server import Reply, Request, Server
from tests.support.web import OFFLINE

OUTSIDE = CORPUS.with_name("outside")
UNANSWERABLE = "Not answerable"
DRAWN = {"MMLongBench-Doc": 16, "FinanceBench": 10, "WikiTableQuestions": 5, "KramaBench": 5}
DRAWN_UNANSWERABLE = 12
PATIENT = ("limits.seconds", "limits.closing_seconds", "limits.tool_seconds")
SETTINGS_FILE = "settings.yaml"
PICTURE = re.compile(r"data:image/\w+;base64,[\w+/=]+")


def draw(seed: int) -> list[dict[str, Any]]:
    rows = list(map(json.loads, (OUTSIDE / "questions.jsonl").read_text().splitlines()))
    rng = random.Random(seed)
    drawn = rng.sample([row for row in rows if row["answer"] == UNANSWERABLE], DRAWN_UNANSWERABLE)
    for name, count in DRAWN.items():
        own = [row for row in rows if row["set"] == name and row["answer"] != UNANSWERABLE]
        drawn += rng.sample(own, count)
    rng.shuffle(drawn)
    return drawn


def forward(request: Request) -> Reply:
    address = os.environ["LLM_API_BASE"] + request.path
    headers = {"Content-Type": "application/json"}
    if key := request.headers["Authorization"]:
        headers["Authorization"] = key
    reply = httpx.request(
        request.method, address, content=request.body, headers=headers, timeout=None
    )
    return Reply(reply.content, reply.status_code, {"Content-Type": reply.headers["Content-Type"]})


def ask(row: dict[str, Any], command: list[str], folder: Path) -> dict[str, Any]:
    options = ["-f", str(OUTSIDE / row["file"]), "--json", "--config", SETTINGS_FILE]
    with Server(forward) as counter:
        done = subprocess.run(
            [*command, "ask", row["question"], *options],
            env=os.environ | {"LLM_API_BASE": counter.url, "GAIA_HOME": str(folder / "home")},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    if not done.stdout:
        sys.exit(done.stderr)
    sent = [json.dumps(each.json) for each in counter.requests if each.method == "POST"]
    return row | {
        "got": json.loads(done.stdout),
        "requests": len(sent),
        # Whole bodies, less the bytes of their pictures.
        "characters": sum(len(PICTURE.sub("", body)) for body in sent),
    }


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("out", type=Path, nargs="?")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--part", default="1/1", help="Which of how many equal shares to ask")
    parser.add_argument("--answerable", action="store_true", help="Leave the others out")
    parser.add_argument("--command", default=f"{sys.executable} -m gaia_agent")
    options = parser.parse_args()
    if not options.out or "LLM_API_BASE" not in os.environ:
        print(f"Skipped: it needs a model.\n{__doc__}")
        return
    part, parts = map(int, options.part.split("/"))
    options.out.touch()
    asked = {json.loads(line)["id"] for line in options.out.read_text().splitlines()}
    settings = OFFLINE | dict.fromkeys(PATIENT, 3600) | {"models.custom.timeout_seconds": 3600}
    with tempfile.TemporaryDirectory() as folder, options.out.open("a") as out:
        Path(folder, SETTINGS_FILE).write_text(json.dumps(settings))
        for row in draw(options.seed)[part - 1 :: parts]:
            if row["id"] in asked or (options.answerable and row["answer"] == UNANSWERABLE):
                continue
            result = ask(row, shlex.split(options.command), Path(folder))
            print(json.dumps(result), file=out, flush=True)
            print(
                f"{row['id']}: {result['requests']} requests, {result['characters']:,} characters"
            )


if __name__ == "__main__":
    main()

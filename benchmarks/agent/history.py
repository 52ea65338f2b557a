"""What saving adds to a cold start, and how long a listing of many conversations takes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.harness import play, reading
from gaia_agent import Answer, Evidence
from gaia_agent.history.record import SavedAttachment, SavedQuestion
from gaia_agent.history.store import ConversationStore

GAIA = ["-m", "gaia_agent"]
CONVERSATIONS = 10_000
ROUNDS = 9
# The peer of a listing: a script that only parses the same files.
PARSE = (
    "import glob, json, sys\n"
    "[json.load(open(p)) for p in glob.glob(sys.argv[1] + '/conversations/*/conversation.json')]"
)


def fill(home):
    quote = Evidence(source="sales.xlsx", quote="| Pell | 30 |", kind="quoted", place="Plan!B2")
    reasoning = "The sheet has one row for each town, and I added its crates in code. " * 8
    turn = SavedQuestion(
        question="How many crates were picked in Pell, according to the attached workbook?",
        attachments=[SavedAttachment(name="sales.xlsx")],
        effort="normal",
        output_schema=None,
        run_name="main",
        answer=Answer(answer="30", status="answered", reasoning=reasoning, evidence=[quote] * 2),
        can_resume=False,
    )
    for number in range(CONVERSATIONS):
        ConversationStore(home / "conversations").new().write([turn] * (1 + number % 3), str)


def start_seconds(home, *flags):
    words = [*GAIA, "ask", "How many cells are green?", *flags]
    return play(words, reading(0, 0), str(home), GAIA_EXAMPLES__ENABLED="true").start_seconds


def seconds(home, *words):
    began, environ = time.perf_counter(), os.environ | {"GAIA_HOME": str(home)}
    subprocess.run([sys.executable, *words], env=environ, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        fill(home := Path(folder))
        measures = {
            "Cold start, saved": lambda: start_seconds(home),
            "Cold start, with `--no-save`": lambda: start_seconds(home, "--no-save"),
            "`gaia history`": lambda: seconds(home, *GAIA, "history"),
            "`gaia history --search`": lambda: seconds(home, *GAIA, "history", "--search", "pell"),
            "A script that only parses the same files": lambda: seconds(home, "-c", PARSE, folder),
        }
        rounds = [[measure() for measure in measures.values()] for _ in range(ROUNDS)]
    print(f"| With {CONVERSATIONS:,} conversations saved | Seconds |\n|---|---|")
    for name, values in zip(measures, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {median(values):.2f} |")
    print(f"\nSaving adds {median(saved / unsaved for saved, unsaved, *_ in rounds) - 1:.1%}.")


if __name__ == "__main__":
    main()

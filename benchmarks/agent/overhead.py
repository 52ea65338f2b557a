"""Start-up, time per step, prompt size and memory, beside smolagents on one scripted model."""

import json
import os
import tempfile
from itertools import pairwise
from statistics import median

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.harness import CODE_PEER, OURS, PEER, play, reading
from tests.support.needs import WEIGHTS
from tests.support.scripted import call, offered, results, text_of

ASK = ["-m", "gaia_agent", "ask", "How many cells of the workbook are shaded green?"]
WITH_MODELS = {
    "GAIA_EXAMPLES__ENABLED": "true",
    "GAIA_WEIGHTS__FOLDER": str(WEIGHTS),
    "GAIA_RETRIEVAL__EMBEDDERS": "Xenova/all-MiniLM-L6-v2",
    "GAIA_RETRIEVAL__RERANKERS": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
ROUNDS = 5
STEPS = 20


def in_turns(measure, *contenders):
    """The median for each. They take turns, so that a busy machine slows them alike."""
    rounds = [[measure(each) for each in contenders] for _ in range(ROUNDS)]
    return [median(values) for values in zip(*rounds, strict=True)]


def start_seconds(contender):
    words, options = contender
    return play(words, reading(0, 0), **options).start_seconds


def help_seconds():
    began = sum(os.times()[2:4])
    play(["-m", "gaia_agent", "--help"], None)
    return sum(os.times()[2:4]) - began


def step_ms(words):
    clock = json.loads(play(words, reading(STEPS + 1, 200)).output)["clock"]
    return 1000 * median(later - earlier for earlier, later in pairwise(clock))


def checkpoint_bytes(steps, size):
    return json.loads(play(OURS, reading(steps - 1, size)).output)["checkpoint_bytes"]


def first_prompt(words, tokenizer):
    body = play(words, reading(0, 0)).bodies[0]
    text = "\n".join([*map(text_of, body["messages"]), json.dumps(body.get("tools", ""))])
    return len(tokenizer.encode(text).ids), len(offered(body))


def one_call(body):
    if results(body):
        return "42"
    wants_code = "python" in text_of(body["messages"][1])
    return call("python", code="6 * 7") if wants_code else call("read", source="crates.csv")


def main():
    print("| Measure | gaia-agent | smolagents | Ratio |\n|---|---|---|---|")

    def row(name, ours, theirs, shape):
        cells = name, shape.format(ours), shape.format(theirs), f"{ours / theirs:.2f}"
        print(f"| {' | '.join(cells)} |", flush=True)

    with tempfile.TemporaryDirectory() as home:
        play(["-m", "gaia_agent", "examples", "index"], None, home, **WITH_MODELS)
        ours = {
            "default settings": {"GAIA_EXAMPLES__ENABLED": "true"},
            "worked examples off": {},
            "examples by the MiniLM models": {"home": home, **WITH_MODELS},
        }
        theirs, *starts = in_turns(start_seconds, (PEER, {}), *((ASK, o) for o in ours.values()))
    for name, seconds in zip(ours, starts, strict=True):
        row(f"Cold start, {name}", seconds, theirs, "{:.2f} s")
    row("Own time per step, ours with checkpoints", *in_turns(step_ms, OURS, PEER), "{:.1f} ms")
    file = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
    tokenizer = Tokenizer.from_file(file)
    (size, tools), (peers, _) = (first_prompt(words, tokenizer) for words in (ASK, CODE_PEER))
    row(f"First prompt: our {tools} tools, its code agent's 2", size, peers, "{:,} tokens")
    print(f"\n`gaia --help`: {median(help_seconds() for _ in range(ROUNDS)):.2f} s\n")

    for size in (200, 20_000):
        short, long = (checkpoint_bytes(steps, size) / 1e6 for steps in (15, 150))
        print(f"Checkpoints of 15 and 150 steps of {size:,} characters: {short:.2f}, {long:.2f} MB")

    print("\n| Questions | MB | Open files | Threads | Child processes |\n|---|---|---|---|---|")
    print(play(["-m", "benchmarks.contenders", "many"], one_call).output)


if __name__ == "__main__":
    main()

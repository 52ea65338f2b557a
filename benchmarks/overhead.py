"""Start-up, time per step, prompt size and memory, beside smolagents on one scripted model."""

import json
import tempfile
import time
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


def cold_start(words, **variables):
    servers = [play(words, reading(0, 0), **variables) for _ in range(ROUNDS + 1)][1:]
    return median(server.arrivals[0] - server.began for server in servers)


def help_seconds():
    server = play(["-m", "gaia_agent", "--help"], None)
    return time.perf_counter() - server.began


def step_ms(*contenders):
    """From one reply's leaving the server to the next request's arrival. They take turns."""
    gaps = [[] for _ in contenders]
    for _ in range(2 * ROUNDS):
        for words, own in zip(contenders, gaps, strict=True):
            server = play(words, reading(20, 200))
            own += [server.arrivals[n + 1] - server.departures[n] for n in range(20)]
    return [1000 * median(own) for own in gaps]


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

    theirs = cold_start(PEER)
    row("Cold start, examples off", cold_start(ASK), theirs, "{:.2f} s")
    by_keywords = cold_start(ASK, GAIA_EXAMPLES__ENABLED="true")
    row("Cold start, examples by BM25", by_keywords, theirs, "{:.2f} s")
    with tempfile.TemporaryDirectory() as home:
        play(["-m", "gaia_agent", "examples", "index"], None, home, **WITH_MODELS)
        by_models = cold_start(ASK, home=home, **WITH_MODELS)
    row("Cold start, examples by the MiniLM models", by_models, theirs, "{:.2f} s")
    row("Own time per step, ours with checkpoints", *step_ms(OURS, PEER), "{:.1f} ms")
    file = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
    tokenizer = Tokenizer.from_file(file)
    (size, tools), (peers, _) = (first_prompt(words, tokenizer) for words in (ASK, CODE_PEER))
    row(f"First prompt: our {tools} tools, its code agent's 2", size, peers, "{:,} tokens")
    print(f"\n`gaia --help`: {median(help_seconds() for _ in range(ROUNDS)):.2f} s\n")

    print("| Questions | MB | Open files | Threads | Child processes |\n|---|---|---|---|---|")
    print(play(["-m", "benchmarks.contenders", "many"], one_call).output)


if __name__ == "__main__":
    main()

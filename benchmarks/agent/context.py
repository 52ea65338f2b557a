"""What a long question sends to the model, beside smolagents on the same scripted reads."""

import json
from itertools import pairwise
from os.path import commonprefix

from benchmarks.harness import OURS, PEER, play, reading
from tests.support.scripted import call, results

SIZE = 20_000
CACHED_PRICE = 0.1


def sent(server):
    return [json.dumps([body.get("tools"), body["messages"]]) for body in server.bodies]


def cost(prompts):
    """In full-price characters; what repeats the start of the request before is cached."""
    cached = sum(len(commonprefix(pair)) for pair in pairwise(prompts))  # noqa: RUF071
    return sum(map(len, prompts)) - (1 - CACHED_PRICE) * cached


def main():
    ours, theirs = (sent(play(words, reading(20, SIZE))) for words in (OURS, PEER))
    print("| 20 reads of 20,000 characters | gaia-agent | smolagents | Share |\n|---|---|---|---|")
    measures = {"Characters sent": lambda texts: sum(map(len, texts)), "Cost with caching": cost}
    for name, measure in measures.items():
        one, other = measure(ours), measure(theirs)
        print(f"| {name} | {one / 1e6:.2f} M | {other / 1e6:.2f} M | {one / other:.0%} |")

    reopen = call("read", source="result-3.0", find="The word")
    before, after = play(OURS, reading(20, SIZE, [reopen])).solver_bodies[-2:]
    folded, found = "kettle3." not in str(before), "kettle3." in results(after)[-1]
    print(f"\nThe third read's fact: folded away {folded}, fetched again {found}.")
    largest = max(map(len, sent(play(OURS, reading(200, SIZE)))))
    print(f"The largest request over 200 reads: {largest // 4:,} tokens, at 4 characters each.")


if __name__ == "__main__":
    main()

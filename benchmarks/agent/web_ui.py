"""How long the Ask tab takes to open a long conversation and a long list, in real Chromium."""

import tempfile
from contextlib import chdir
from statistics import median

from gaia_agent import Evidence
from tests.evaluation.helpers import settings_for
from tests.ui.ask.helpers import open_page, save, saved_turn
from tests.ui.serving import chromium, serving

TURNS, CONVERSATIONS, ROUNDS = 100, 1000, 9
# Seconds from an action until the selector has so many elements, and they have been painted.
TIMER = """async ([action, selector, count]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const began = performance.now();
  await eval(action);
  while (document.querySelectorAll(selector).length !== count) await frame();
  await frame();
  await frame();
  return (performance.now() - began) / 1000;
}"""
EMPTY_THE_LIST = "document.querySelector('.conversations').replaceChildren();"
SEARCH = """const box = document.querySelector('.search');
box.value = {!r}; box.dispatchEvent(new Event('input'));"""


def turn(number):
    rows = "".join(f"\n| Town {row} | {number + row} [{row}] | 9,100 |" for row in range(1, 7))
    quote = Evidence(source="sales.xlsx", quote="| Pell | 30 |", kind="quoted", place="Plan!B2")
    return saved_turn(
        f"How many crates were picked in each town in week{number}x, according to the workbook?",
        f"| Town | Crates | Cost |\n|---|---|---|{rows}",
        attached=[("sales.xlsx", b"")],
        is_markdown=True,
        reasoning="The sheet has one row for each **town**, and I added its crates in code. " * 8,
        evidence=[quote] * 6,
        doubts=["Assumed: a crate is a full one."],
    )


def main():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for number in range(CONVERSATIONS - 2):
            save(*[turn(number)] * (1 + number % 3))
        short, long = save(turn(0)), save(*map(turn, range(TURNS)))
        links = ".conversations a"
        measures = {
            "A conversation of 1 turn": (f"location.hash = 'conversation={short.id}'", ".turn", 1),
            f"A conversation of {TURNS} turns": (
                f"location.hash = 'conversation={long.id}'",
                ".turn",
                TURNS,
            ),
            "A search of the list": (SEARCH.format("week900x"), links, 1),
            "The list, with its newest 100 rows": (EMPTY_THE_LIST + SEARCH.format(""), links, 100),
        }
        with serving(settings_for()) as url, chromium() as browser:
            page = open_page(browser.new_context(), url)
            rounds = []
            for _ in range(ROUNDS):
                rounds.append([])
                for measure in measures.values():
                    page.wait_for_timeout(500)  # for the requests of the last one to end
                    rounds[-1].append(page.evaluate(TIMER, list(measure)))
    print(
        f"| With {CONVERSATIONS:,} conversations saved | Median seconds | Slowest |\n|---|---|---|"
    )
    for name, seconds in zip(measures, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {median(seconds):.2f} | {max(seconds):.2f} |")


if __name__ == "__main__":
    main()

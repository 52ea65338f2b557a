"""How often `read(about=question)` gives a page that people labelled as the question's evidence.

python -m benchmarks.reading.about [--tuning]

It uses default settings and no model, on the documents with a text layer. Two files in three were
used for tuning, and `--tuning` runs only those. The peer is the eight best whole pages by BM25.
"""

import asyncio
import json
import re
import sys
import tempfile
from collections import defaultdict
from contextlib import aclosing, closing
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import pypdfium2 as pdfium

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.retrieval.lexical import Bm25Index
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.read import read
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.handles import Handles
from tests.support.needs import CORPUS

OUTSIDE = CORPUS.parent / "outside"
TARGETS = {"MMLongBench-Doc": 0.88, "FinanceBench": 0.65}
MOST_PAGES, MOST_CHARS = 8, 8000


class Outcome(NamedTuple):
    is_found: bool
    is_found_by_peer: bool
    has_every_page: bool
    shows_answer: bool | None  # None unless a labelled page has the answer word for word
    chars: int
    peer_chars: int


def plain_pages(path):
    with closing(pdfium.PdfDocument(path)) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def has_words(text, words):
    def normalise(each):
        return " ".join(re.findall(r"\w+", each.lower().replace(",", "")))

    return f" {normalise(words)} " in f" {normalise(text)} "


async def ask_file(services, path, questions):
    pages = plain_pages(path)
    if sum(len(text.strip()) > 100 for text in pages) * 2 < len(pages):
        return []
    peer, outcomes = Bm25Index(pages), []
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        chars = services.settings.context.result_chars
        context = ToolContext(services, workspace, Meter(), Handles(workspace.private), chars)
        name = workspace.save(path.name, path)
        for question in questions:
            result = await read.run(context, {"source": name, "about": question["question"]})
            outcomes.append(judge(question, result, pages, peer.scores(question["question"])))
    return outcomes


def judge(question, result, pages, peer_scores):
    shown = {excerpt.page for excerpt in result.excerpts}
    assert len(shown) <= MOST_PAGES
    assert len(result.text) <= MOST_CHARS
    labelled, answer = set(question["pages"]), str(question["answer"])
    best = sorted(range(len(pages)), key=lambda index: -peer_scores[index])[:MOST_PAGES]
    evidence = " ".join(text for number, text in enumerate(pages, 1) if number in labelled)
    is_quotable = len(answer) > 2 and has_words(evidence, answer)
    quoted = " ".join(excerpt.text for excerpt in result.excerpts)
    return Outcome(
        bool(shown & labelled),
        any(index + 1 in labelled for index in best),
        labelled <= shown,
        has_words(quoted, answer) if is_quotable else None,
        len(result.text),
        sum(len(pages[index]) for index in best),
    )


def share(flags):
    counted = [flag for flag in flags if flag is not None]
    return f"{sum(counted)} of {len(counted)} ({mean(counted):.0%})" if counted else "none"


def print_row(name, outcomes):
    found, by_peer, every, answers, chars, peer_chars = zip(*outcomes, strict=True)
    cells = [share(found), share(by_peer), share(every), share(answers)]
    print(f"| {name} | {' | '.join(cells)} | {mean(chars):,.0f} | {mean(peer_chars):,.0f} |")


async def main(home, is_tuning):
    lines = (OUTSIDE / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line) for line in lines]
    print(
        "| Questions | A labelled page | By BM25 | Every labelled page | The answer's words"
        " | Characters | BM25's |\n|---|---|---|---|---|---|---|"
    )
    is_met = True
    async with aclosing(Services(Settings.load({"home": home}, environ={}))) as services:
        for name, target in TARGETS.items():
            groups = defaultdict(list)
            for number, file in enumerate(
                sorted({q["file"] for q in questions if q["set"] == name})
            ):
                group = "held out" if number % 3 == 2 else "tuned on"
                own = [q for q in questions if (q["set"], q["file"]) == (name, file) and q["pages"]]
                if group == "tuned on" or not is_tuning:
                    groups[group] += await ask_file(services, OUTSIDE / file, own)
            for group, outcomes in groups.items():
                print_row(f"{name}, {group}", outcomes)
            is_met &= mean(each.is_found for some in groups.values() for each in some) >= target
    return is_met


if __name__ == "__main__":
    if not OUTSIDE.is_dir():
        sys.exit(f"This needs the labelled questions at {OUTSIDE}.")
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if asyncio.run(main(temporary, "--tuning" in sys.argv)) else "Under a target.")

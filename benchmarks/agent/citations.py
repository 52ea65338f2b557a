"""Whether the page that a citation names holds its quote, by poppler's `pdftotext`.

A scripted solver calls `read` on each PDF of `../shared/outside` with a page, with `find` and with
`about`, and quotes words at random from the text that it was shown. The answer's evidence is then
compared with the other extraction. The page after the cited one is a control.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from functools import cache

from gaia_agent import Agent
from tests.support.needs import PROJECT
from tests.support.scripted import Scripted, call, results, settings_for

OUTSIDE = PROJECT.parent / "shared" / "outside"
QUOTES_OF_A_RESULT = 5
WAYS = ("page", "find", "about")


@cache
def pages_of(path):
    """Each page as laid out, again in reading order, which joins broken words, and its links."""
    commands = (["pdftotext", "-q", *options, path, "-"] for options in (["-layout"], []))
    outputs = (subprocess.run(each, capture_output=True, check=True).stdout for each in commands)
    laid_out, in_order = (output.decode().split("\f") for output in outputs)
    pages = [f"{one}\n{other}" for one, other in zip(laid_out, in_order, strict=True)]
    links = subprocess.run(["pdfinfo", "-url", path], capture_output=True, check=True).stdout
    for page, address in re.findall(r"(\d+) +Annotation +(\S+)", links.decode(errors="replace")):
        pages[int(page) - 1] += f"\n{address}"
    return pages


def tokens(text):
    return re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold())


def holds(path, page, quote):
    """Two extractions order columns and join broken words differently, so each word is sought."""
    text = pages_of(path)[page - 1] if page <= len(pages_of(path)) else ""
    on_page = tokens(text)
    whole, joined = set(on_page), "".join(on_page)
    wanted = tokens(re.sub(r"<br>|\]\([^)]*\)", " ", quote))
    return all(word in whole or (len(word) > 3 and word in joined) for word in wanted)


def draw_quotes(result, chance):
    """Runs of 5 to 12 words from the lines after a page's mark, with our own remarks among them."""
    body = result[result.find("[page ") :] if "[page " in result else ""
    lines = [re.sub(r"^\s*\[page [^\]]*\]", "", line) for line in body.splitlines()]
    stretches = [part.split() for line in lines for part in re.split(r'\[.*?\]|["“”…`]', line)]
    stretches = [words for words in stretches if len(tokens(" ".join(words))) >= 5]
    quotes = []
    for words in chance.sample(stretches, min(QUOTES_OF_A_RESULT, len(stretches))):
        length = chance.randint(5, 12)
        start = chance.randint(0, max(len(words) - length, 0))
        quote = " ".join(words[start : start + length])
        if len(tokens(quote)) >= 3:
            quotes.append(quote)
    return quotes


def arguments(way, path, question, chance):
    if way == "page":
        return {"page": chance.randint(1, len(pages_of(path)) - 1)}
    if way == "about":
        return {"about": question}
    return {"find": chance.choice(re.findall(r"\b[a-z]{6,}\b", "".join(pages_of(path))))}


def questions_by_file():
    found = defaultdict(list)
    for line in (OUTSIDE / "questions.jsonl").read_text().splitlines():
        row = json.loads(line)
        if row["file"].endswith(".pdf"):
            found[OUTSIDE / row["file"]].append(row["question"])
    return found


def has_text(path):
    pages = pages_of(path)[:-1]
    return sum(len(tokens(page)) > 40 for page in pages) > 0.9 * len(pages)


def measure(agent, server, path, way, question, chance):
    drawn = []

    def reply(body):
        drawn.extend(draw_quotes(results(body)[-1], chance))
        return "".join(f'[{n}] "{quote}"\n' for n, quote in enumerate(drawn, 1)) + "Answer: done"

    read = call("read", source=path.name, **arguments(way, path, question, chance))
    steps = iter([read, reply])
    server.always = lambda body: step(body) if callable(step := next(steps, "done")) else step
    answer = agent.ask("What does it say?", [path])
    counts = Counter(drawn=len(set(drawn)))
    for found in answer.evidence:
        if found.kind == "quoted" and found.page:
            is_held = holds(path, found.page, found.quote)
            counts.update(cited=1, held=is_held, control=holds(path, found.page + 1, found.quote))
            if not is_held:
                print(f"Not on {found.where} ({way}): {found.quote!r}", file=sys.stderr)
    for doubt in answer.doubts if drawn else ():
        print(f"{path.name} ({way}): {doubt}", file=sys.stderr)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quotes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not OUTSIDE.is_dir() or not shutil.which("pdftotext"):
        print("Skipped: this needs ../shared/outside and pdftotext.")
        return
    chance, questions = random.Random(options.seed), questions_by_file()
    totals, files = {way: Counter() for way in WAYS}, 0
    with tempfile.TemporaryDirectory() as home, Scripted() as server:
        os.environ |= {"GAIA_HOME": home, "PROVIDER_ORDER": "custom"}
        with Agent(settings_for(server)) as agent:
            for path in filter(has_text, chance.sample(sorted(questions), len(questions))):
                files += 1
                for way in WAYS:
                    question = chance.choice(questions[path])
                    totals[way] += measure(agent, server, path, way, question, chance)
                if sum(counts["cited"] for counts in totals.values()) >= options.quotes:
                    break
    totals[f"All, over {files} PDFs"] = overall = sum(totals.values(), Counter())
    print("| Result | Quotes | Cited with a page | That page holds it | The next page holds it |")
    print("|---|---|---|---|---|")
    for name, counts in totals.items():
        cells = (counts[key] for key in ("drawn", "cited", "held", "control"))
        print(f"| {name} | {' | '.join(map(str, cells))} |")
    sys.exit(overall["held"] != overall["cited"])


if __name__ == "__main__":
    main()

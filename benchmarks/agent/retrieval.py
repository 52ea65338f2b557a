"""Recall@3 of each kind of search, on worked examples and on the corpus's long documents."""

import asyncio
import tempfile
from pathlib import Path

import yaml

from gaia_agent import Settings
from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.retrieval.facade import Retrieval
from gaia_agent.retrieval.passages.joining import Joiner
from gaia_agent.retrieval.passages.selection import best_stretch
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.handles import Handles
from gaia_agent.tools.sources.documents import open_source
from tests.support.needs import CORPUS, WEIGHTS

LABELS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
MODELS = {
    "weights.folder": WEIGHTS,
    "retrieval.embedders": ["Xenova/all-MiniLM-L6-v2"],
    "retrieval.rerankers": ["cross-encoder/ms-marco-MiniLM-L6-v2"],
    "retrieval.passages": 3,
}
SEARCHES = {
    "BM25": {"retrieval.dense": False, "retrieval.rerank": False},
    "Dense": {"retrieval.bm25": False, "retrieval.rerank": False},
    "Fused": {"retrieval.rerank": False},
    "Reranked": {},
}
UNFILTERED = {"examples.least_similarity": -1, "examples.least_deviations": -99}


async def examples_found(settings):
    retrieval, meter = Retrieval(settings), Meter()
    await retrieval.index(meter)
    hits = 0
    for wanted, question in LABELS["reworded"].items():
        hits += wanted in [example.id for example in await retrieval.search(question, meter)]
    return f"{hits}/{len(LABELS['reworded'])}"


async def strays(settings):
    retrieval = Retrieval(settings)
    given = [bool(await retrieval.search(question, Meter())) for question in LABELS["unrelated"]]
    return f"{sum(given)}/{len(given)}"


async def passages_found(settings, documents):
    retrieval, hits = Retrieval(settings), []
    for name, cases in LABELS["passages"].items():
        for question, *words in cases:
            nearest = await retrieval.nearest([(documents[name], None)], question, None, Meter())
            size = settings.retrieval.piece_chars
            sections = (candidate.section for _, candidate in nearest.candidates)
            pieces = [best_stretch(section, nearest.weights, size) for section in sections]
            texts = [Joiner().join([piece]).text for piece in pieces]
            hits.append(any(all(word in text for word in words) for text in texts))
    return f"{sum(hits)}/{len(hits)}"


async def read_corpus(settings):
    services, workspace = Services(settings), Workspace(settings.home / "question")
    context = ToolContext(services, workspace, Meter(), Handles(workspace.private))
    names = [workspace.save(name, CORPUS / name) for name in LABELS["passages"]]
    documents = {name: await (await open_source(context, name)).whole() for name in names}
    await context.resources.aclose()
    await services.aclose()
    return documents


async def main(home):
    base = Settings.load(MODELS | {"home": home}, environ={})
    documents = await read_corpus(base)
    print(
        "| Search | Examples, recall@3 | With poor matches left out | Unrelated given one"
        " | Passages, by headings | Passages, by size |\n|---|---|---|---|---|---|"
    )
    for name, changes in SEARCHES.items():
        settings = base.changed(changes)
        unfiltered = {"examples.least_bm25": 0} if name == "BM25" else UNFILTERED
        cells = [await examples_found(settings.changed(unfiltered))]
        cells += [await examples_found(settings), await strays(settings)]
        for splitting in ("headings", "size"):
            split_so = settings.changed({"retrieval.splitting": splitting})
            cells.append(await passages_found(split_so, documents))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(folder))

"""A search engine, an archive and two catalogues of papers, in the real services' formats."""

import re
from collections.abc import Mapping
from html import escape, unescape
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlsplit

from gaia_agent.evaluation.practice.world import Paper, World

T = TypeVar("T")
Query = Mapping[str, str]

_DOI_PREFIX = "10.5555/"  # reserved for examples
_SNIPPET_CHARS = 70  # short, so that the page has to be opened


def plain(html: str) -> str:
    return " ".join(unescape(re.sub("<title>[^<]*</title>|<[^<>]+>", " ", html)).split())


class Index(Generic[T]):
    def __init__(self, texts: Mapping[T, str]) -> None:
        from gaia_agent.retrieval.lexical import Bm25Index

        self._keys, self._index = list(texts), Bm25Index(list(texts.values()))

    def matching(self, words: str) -> list[T]:
        """The keys whose text has much in common with the words, best first."""
        scores = dict(zip(self._keys, self._index.scores(words), strict=True))
        threshold = max(scores.values(), default=0) / 3
        return sorted((key for key in scores if scores[key] > threshold), key=lambda k: -scores[k])


class SearchEngine:
    def __init__(self, world: World) -> None:
        pages = {
            path: (unescape(re.findall("<title>(.*?)<", html)[0]), html.partition("</h1>")[2])
            for path, html in world.pages.items()
            if path not in world.unlisted
        }
        for title, revisions in world.wiki.items():
            if not title.startswith("Template:"):
                path = f"/wiki/{quote(title.replace(' ', '_'))}"
                pages[path] = f"{title} - Wikipedia", revisions[-1].html
        self._pages = {path: (title, plain(body)) for path, (title, body) in pages.items()}
        self._index = Index(
            {path: f"{title} {title} {text}" for path, (title, text) in self._pages.items()}
        )

    def search(self, site: str, query: Query) -> dict[str, Any]:
        found = self._index.matching(query.get("q", "")) if "pageno" not in query else []
        return {"results": [self._result(site, path) for path in found]}

    def _result(self, site: str, path: str) -> dict[str, str]:
        title, text = self._pages[path]
        snippet = text[:_SNIPPET_CHARS].rpartition(" ")[0] + " …"
        return {"url": site + path, "title": title, "content": snippet}


def captures(world: World, site: str, query: Query) -> list[list[str]]:
    path = urlsplit(query.get("url", "")).path.rstrip("/")
    until = query.get("to", "").ljust(14, "9")
    since = query.get("from", "")
    times = [time for time in sorted(world.captures.get(path, {})) if since <= time <= until]
    limit = int(query.get("limit", len(times)))
    rows = [[time, site + path, "200"] for time in (times[limit:] if limit < 0 else times[:limit])]
    return [["timestamp", "original", "statuscode"], *rows] if rows else []


def replay(world: World, timestamp: str, original: str) -> str | None:
    kept = world.captures.get(urlsplit(original).path.rstrip("/"), {})
    return kept.get(timestamp.removesuffix("id_"))


def preprints(world: World, site: str, query: Query) -> str:
    asked = query.get("search_query", "")
    authors = " ".join(re.findall(r'au:("[^"]*"|\S+)', asked))
    first, last = (re.findall(r"submittedDate:\[(\d{8})\d* TO (\d{8})", asked) or [("0", "9")])[0]
    words = re.sub(r'au:("[^"]*"|\S+)|submittedDate:\[[^][]*\]|cat:\S+|\b\w+:|AND|OR', " ", asked)
    papers = [paper for paper in _papers(world, words, authors, first, last) if not paper.venue]
    if wanted := query.get("id_list"):
        papers = [paper for paper in papers if paper.number == wanted.partition("v")[0]]
    entries = [
        f"<entry><id>{site}/papers/{paper.number}</id><title>{escape(paper.title)}</title>"
        f"<published>{paper.date}</published><updated>{paper.date}</updated>"
        f"<summary>{escape(paper.abstract)}</summary>"
        + "".join(f"<author><name>{name}</name></author>" for name in paper.authors)
        + f'<link title="pdf" href="{site}/papers/{paper.number}.pdf"/></entry>'
        for paper in papers[int(query.get("start", 0)) :][: int(query.get("max_results", 10))]
    ]
    total = f"<totalResults>{len(papers)}</totalResults>"
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{total}{"".join(entries)}</feed>'


def works(world: World, site: str, query: Query, doi: str) -> dict[str, Any] | None:
    dates = dict(re.findall(r"(from|until)-pub-date:([\d-]+)", query.get("filter", "")))
    words, authors = query.get("query.bibliographic", ""), query.get("query.author", "")
    found = _papers(world, words, authors, dates.get("from", "0"), dates.get("until", "9"))
    items = [
        {
            "DOI": _DOI_PREFIX + paper.number,
            "title": [paper.title],
            "author": [{"name": name} for name in paper.authors],
            "container-title": [paper.venue],
            "issued": {"date-parts": [list(map(int, paper.date.split("-")))]},
            "license": [{"URL": "https://creativecommons.org/publicdomain/zero/1.0/"}],
            "link": [
                {"URL": f"{site}/papers/{paper.number}.pdf", "content-type": "application/pdf"}
            ],
        }
        for paper in found
        if paper.venue
    ]
    if doi:
        return next(({"message": item} for item in items if item["DOI"] == doi), None)
    shown = items[int(query.get("offset", 0)) :][: int(query.get("rows", 20))]
    return {"message": {"items": shown, "total-results": len(items)}}


def _papers(world: World, words: str, authors: str, first: str, last: str) -> list[Paper]:
    first, last = first.replace("-", ""), last.replace("-", "")
    papers = {
        index: paper
        for index, paper in enumerate(world.papers)
        if first <= paper.date.replace("-", "") <= last
        and set(re.findall(r"\w\w+", authors.lower()))
        <= set(" ".join(paper.authors).lower().split())
    }
    texts = {
        n: f"{paper.title} {' '.join(paper.authors)} {paper.venue}" for n, paper in papers.items()
    }
    return [papers[index] for index in (Index(texts).matching(words) if words.strip() else papers)]

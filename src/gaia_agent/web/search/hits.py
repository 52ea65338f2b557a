"""Search results, and how those of several queries are merged."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from gaia_agent.web.json_fields import words

_AUTHORS = 30


@dataclass(frozen=True)
class Hit:
    """`details` are a paper's authors, venue, DOI and the like."""

    title: str
    url: str
    snippet: str = ""
    date: str = ""
    details: dict[str, str] = field(default_factory=dict)

    def brief(self) -> "Hit":
        """Shortens a long list of authors, for use in a list of results."""
        names = self.details.get("authors", "").split(", ")
        if len(names) <= _AUTHORS:
            return self
        more = f"{len(names) - _AUTHORS} more (search for its id or DOI to see all)"
        return replace(
            self, details=self.details | {"authors": ", ".join([*names[:_AUTHORS], more])}
        )

    def __str__(self) -> str:
        details = "; ".join(f"{name}: {value}" for name, value in self.details.items() if value)
        heading = (self.title or "(no title)") + (f" ({self.date})" if self.date else "")
        return "\n".join(line for line in (heading, self.url, details, self.snippet) if line)


@dataclass(frozen=True)
class Results:
    """For one query. `answer` is a model's own text, based on the hits."""

    hits: Sequence[Hit]
    notes: Sequence[str] = ()
    answer: str = ""


def with_total(hits: Sequence[Hit], service: str, query: str, total: object, start: int) -> Results:
    """Adds a note with the total count, so that the first page is not taken for all results."""
    if not hits or not isinstance(total, int):
        return Results(hits)
    which = f"{len(hits)} of {total:,} matches for {query!r}"
    if total > len(hits):
        which += f" (ranks {start + 1} to {start + len(hits)} by relevance)"
    return Results(hits, [f"{service}: {which}."])


def hit_from(row: Any, url: str, snippet: str, date: str) -> Hit:
    """A service's JSON result, given the names of its fields."""
    when = re.sub(r"^(\d{4}-\d\d-\d\d)[T ].*", r"\1", words(row, date))
    return Hit(words(row, "title"), words(row, url), words(row, snippet), when)


async def fetch_page(
    fetch: Callable[[int], Awaitable[list[Hit]]], page: int, size: int
) -> list[Hit]:
    """One page of at most `size` hits, from a service whose pages have a length of their own."""
    pages: list[list[Hit]] = []
    seen: set[str] = set()
    for number in range(1, page + 1):
        hits = [hit for hit in await fetch(number) if hit.url not in seen]
        seen |= {hit.url for hit in hits}
        pages += [hits[start : start + size] for start in range(0, len(hits), size)]
        if not hits or len(pages) >= page:
            break
    return pages[page - 1] if len(pages) >= page else []


def identity(url: str) -> str:
    """A key shared by addresses that differ only in scheme, `www.`, fragment or tracking."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url
    query = [pair for pair in parse_qsl(parts.query, True) if not pair[0].startswith("utm_")]
    host = parts.netloc.lower().removeprefix("www.").replace(".m.wikipedia.", ".wikipedia.")
    path = unquote(parts.path).rstrip("/")
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return f"{host}{path.lower() if host == 'doi.org' else path}?{sorted(query)}#{route}"


def merge(lists: Iterable[Sequence[Hit]]) -> list[Hit]:
    """Interleaves by rank. A duplicate fills in the fields that the first hit lacked."""
    merged: dict[str, Hit] = {}
    for rank in zip_longest(*lists):
        for hit in filter(None, rank):
            first = merged.setdefault(key := identity(hit.url), hit)
            known = hit.snippet in first.snippet or (first.details and first.snippet)
            merged[key] = Hit(
                first.title or hit.title,
                first.url,
                first.snippet if known else " … ".join(filter(None, [first.snippet, hit.snippet])),
                first.date or hit.date,
                {k: first.details.get(k) or v for k, v in (first.details | hit.details).items()},
            )
    return list(merged.values())


def cut_at_word(text: str, chars: int) -> str:
    return text if len(text) <= chars else text[:chars].rsplit(" ", 1)[0] + " …"

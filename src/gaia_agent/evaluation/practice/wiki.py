"""The part of MediaWiki's API that the `wikipedia` tool uses."""

import re
from typing import Any

from gaia_agent.evaluation.practice.services import Index, Query, plain
from gaia_agent.evaluation.practice.world import WikiRevision, World, page


def api(world: World, query: Query) -> dict[str, Any]:
    if query.get("list") == "search":
        return _search(world, query)
    if query.get("action") == "parse":
        return _parse(world, query)
    if not (title := _title(world, query.get("titles", ""))):
        return {"query": {"pages": [{"title": query.get("titles"), "missing": True}]}}
    revisions = world.wiki[title]
    if query.get("rvdir") != "newer":
        revisions = [each for each in revisions if _time(each) <= query.get("rvstart", "9")][::-1]
    rows = list(map(_row, revisions[: int(query.get("rvlimit", 1))]))
    return {"query": {"pages": [{"title": title} | ({"revisions": rows} if rows else {})]}}


def live_page(world: World, name: str) -> str | None:
    title = _title(world, name)
    return page(title, _render(world, world.wiki[title][-1])) if title else None


def _search(world: World, query: Query) -> dict[str, Any]:
    texts = {title: f"{title} {plain(each[-1].html)}" for title, each in world.wiki.items()}
    found = Index(texts).matching(query.get("srsearch", ""))
    rows = [{"title": title, "snippet": texts[title][len(title) :][:60]} for title in found]
    shown = rows[int(query.get("sroffset", 0)) :][: int(query.get("srlimit", 10))]
    return {"query": {"search": shown, "searchinfo": {"totalhits": len(rows)}}}


def _parse(world: World, query: Query) -> dict[str, Any]:
    wanted = _title(world, query.get("page", ""))
    for title, revisions in world.wiki.items():
        for revision in reversed(revisions):
            if title == wanted or str(revision.number) == query.get("oldid"):
                return {"parse": {"title": title} | _as_json(world, revision, query.get("section"))}
    return {"error": {"code": "missingtitle", "info": "There is no such page."}}


def _as_json(world: World, revision: WikiRevision, section: str | None) -> dict[str, Any]:
    html = _render(world, revision)
    headings = enumerate(re.findall("<h2>(.*?)</h2>", html), 1)
    return {
        "revid": revision.number,
        "text": re.split("(?=<h2>)", html)[int(section)] if section else html,
        "tocdata": {"sections": [{"line": line, "index": str(index)} for index, line in headings]},
    }


def _render(world: World, revision: WikiRevision) -> str:
    """As on Wikipedia, even an old revision is shown with today's templates."""
    return re.sub(
        r"\{\{(.+?)\}\}", lambda use: world.wiki[f"Template:{use[1]}"][-1].html, revision.html
    )


def _title(world: World, name: str) -> str | None:
    wanted = name.replace("_", " ").strip().casefold()
    return next((title for title in world.wiki if title.casefold() == wanted), None)


def _time(revision: WikiRevision) -> str:
    return f"{revision.date}T12:00:00Z"


def _row(revision: WikiRevision) -> dict[str, Any]:
    return {
        "revid": revision.number,
        "timestamp": _time(revision),
        "user": revision.user,
        "size": len(revision.html),
        "comment": revision.comment,
        "slots": {"main": {"content": plain(revision.html)}},
    }

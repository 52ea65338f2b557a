"""A page's revisions: the latest at a given date, and the full history."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gaia_agent.errors import ToolError
from gaia_agent.web.dates import DateRange, end_of, iso
from gaia_agent.web.json_fields import at, rows, words
from gaia_agent.web.page import FetchError
from gaia_agent.web.wikipedia.api import Wiki

_MOST_A_REQUEST = 500


@dataclass(frozen=True)
class Revision:
    """`change` is in bytes, and None where the revision before is not known."""

    id: int
    time: str
    user: str
    size: int | None
    change: int | None
    minor: bool
    comment: str
    tags: list[str]

    def __str__(self) -> str:
        size = f"{self.size} bytes" + ("" if self.change is None else f" ({self.change:+})")
        comment = ("(minor) " if self.minor else "") + self.comment
        cells = (self.time, str(self.id), self.user, size, comment, ", ".join(self.tags))
        return " | ".join(cell.replace("|", "\\|") for cell in cells)


@dataclass(frozen=True)
class History:
    """Newest first. It is not `complete` when it stopped at the limit."""

    title: str
    url: str
    span: DateRange
    revisions: list[Revision]
    complete: bool

    @property
    def text(self) -> str:
        first, last = self.span.first, self.span.last
        when = (f" from {iso(first)}" if first else "") + (f" up to {iso(last)}" if last else "")
        count = len(self.revisions)
        noun = "revision" if count == 1 else "revisions"
        lines = [f"History of {self.title}: {count} {noun}{when}."]
        if not self.complete:
            rest = f"{iso(first) if first else ''}..{self.revisions[-1].time}"
            lines = [
                f"History of {self.title}: more than {count} revisions{when}. These are the "
                f"newest; history='{rest}' goes on from the last of them, which it repeats."
            ]
        elif count > 1:
            users = len({revision.user for revision in self.revisions})
            lines.append(f"By {users} different users. The oldest: {self.revisions[-1]}")
        if count:
            lines.append("\nNewest first: time (UTC) | revision | user | size | comment | tags")
        return "\n".join([*lines, *map(str, self.revisions)])


async def query(wiki: Wiki, title: str, *, follow: bool = True, **params: Any) -> tuple[Any, Any]:
    """One page's entry, and the whole reply."""
    redirects: dict[str, Any] = {"redirects": 1} if follow else {}
    reply = await wiki.call("query", prop="revisions", titles=title, **redirects, **params)
    if at(page := at(reply, "query", "pages", 0), "invalid"):
        raise ToolError(f"{title!r} is not a valid title. {words(page, 'invalidreason')}".strip())
    if not page or at(page, "missing"):
        raise FetchError("missing", f"Wikipedia has no page {title!r}.")
    return page, reply


async def latest_at(wiki: Wiki, title: str, moment: datetime) -> Any:
    """The page's entry, with its last revision up to that moment."""
    one: dict[str, Any] = {"rvlimit": 1, "rvprop": "ids|timestamp"}
    page, reply = await query(wiki, title, rvdir="older", rvstart=iso(moment), **one)
    if rows(page, "revisions"):
        return page
    if rows(reply, "query", "redirects"):
        # What is a redirect today may have been the article then.
        own, _ = await query(wiki, title, follow=False, rvdir="older", rvstart=iso(moment), **one)
        if rows(own, "revisions"):
            return own
    first, _ = await query(wiki, title, rvdir="newer", **one)
    created = words(first, "revisions", 0, "timestamp")
    raise ToolError(
        f"The page {words(page, 'title') or title!r} did not exist on {moment.date()}"
        + (f"; it was created on {created}." if created else ".")
    )


async def source_at(wiki: Wiki, title: str, moment: datetime, *, follow: bool) -> Any:
    """The last revision up to that moment, with its wikitext. None if the page is younger."""
    which = {"rvlimit": 1, "rvdir": "older", "rvstart": iso(moment)}
    what = {"rvprop": "ids|timestamp|content", "rvslots": "main"}
    page, _ = await query(wiki, title, follow=follow, **which, **what)
    return at(page, "revisions", 0)


async def time_of(wiki: Wiki, revision: str) -> datetime | None:
    reply = await wiki.call("query", prop="revisions", revids=revision, rvprop="timestamp")
    made = words(reply, "query", "pages", 0, "revisions", 0, "timestamp")
    return end_of(made) if made else None


async def history(wiki: Wiki, title: str, span: DateRange) -> History:
    limit = wiki.fetcher.settings.history_rows
    params: dict[str, Any] = {
        "rvlimit": min(_MOST_A_REQUEST, limit + 1),
        "rvdir": "older",
        "rvprop": "ids|timestamp|user|size|comment|tags|flags",
    }
    if span.last:
        params["rvstart"] = iso(span.last)
    earliest = iso(span.first) if span.first else ""
    found: list[Any] = []
    continuation: dict[str, Any] = {}
    while True:
        page, reply = await query(wiki, title, **(params | continuation))
        found += rows(page, "revisions")
        # The first row before the range is kept, to give the last one in it its change of size.
        passed = bool(found) and words(found[-1], "timestamp") < earliest
        if passed or len(found) > limit or at(reply, "continue") in (None, continuation):
            break
        continuation = reply["continue"]
    revisions = [
        _revision(row, older)
        for row, older in zip(found, [*found[1:], {"size": 0}], strict=False)
        if words(row, "timestamp") >= earliest
    ]
    title = words(page, "title") or title
    url = f"{wiki.address(title)}?action=history"
    return History(title, url, span, revisions[:limit], len(revisions) <= limit)


def _revision(row: Any, older: Any) -> Revision:
    size, before = at(row, "size"), at(older, "size")
    return Revision(
        id=at(row, "revid"),
        time=words(row, "timestamp"),
        user=words(row, "user") or "(hidden)",
        size=size,
        change=size - before if isinstance(size, int) and isinstance(before, int) else None,
        minor=bool(at(row, "minor")),
        comment="(hidden)" if at(row, "commenthidden") else words(row, "comment"),
        tags=[str(tag) for tag in rows(row, "tags")],
    )

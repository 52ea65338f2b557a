"""Strict stand-ins for the web's services. Each refuses what the real service refuses."""

import io
import re
from dataclasses import dataclass, field
from itertools import takewhile
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from tests.support.server import Reply, Server

PACED = ("wikipedia", "wayback", "arxiv", "openalex", "crossref", "brave")
SERVICES = (*PACED, "searxng", "serper", "tavily")
# Settings under which nothing but a test's own servers can be reached, and nothing waits.
OFFLINE = {
    **{f"web.{name}_url": None for name in SERVICES},
    **{f"web.service_pace_seconds.{name}": 0 for name in PACED},
    "media.youtube.url": "http://127.0.0.1:0",
    "web.allow_hosts": ["127.0.0.1"],
    "web.search_backends": ["searxng", "serper", "brave", "tavily"],
    "web.fallbacks": [],
    "web.pace_seconds": 0,
    "web.retry_seconds": 0,
}


class StandIn(Server):
    """`faults` are replies to give first, in order; None lets a request through."""

    def __init__(self):
        super().__init__()
        self.faults = []

    def handle(self, request):
        fault = self.faults.pop(0) if self.faults else None
        return self.serve(request) if fault is None else fault


class Site(StandIn):
    """Pages by path: each a body, a `Reply` or a function of the request."""

    def __init__(self, pages=None):
        super().__init__()
        self.pages = pages or {}

    def serve(self, request):
        page = self.pages.get(request.path, Reply("<h1>No such page here</h1>", 404))
        return page(request) if callable(page) else page

    def asked(self, path):
        return sum(request.path == path for request in self.requests)


def redirect(location, status=302, **headers):
    return Reply(b"", status, {"Location": location, **headers})


def pdf(*pages):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(data := io.BytesIO(), pageCompression=1)
    for text in pages:
        canvas.drawString(72, 720, text)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


@dataclass
class Edit:
    id: int
    time: str
    html: str = "<p>Text.</p>"
    user: str = "Editor"
    comment: str = ""
    tags: list = field(default_factory=list)
    wikitext: str = ""


class Wiki(StandIn):
    """MediaWiki's `api.php`. `pages` gives each title's edits, oldest first."""

    def __init__(self, pages=None, redirects=None, most=500):
        super().__init__()
        self.needs_contact = False
        self.version = 1.46
        self.pages, self.redirects, self.most = pages or {}, redirects or {}, most

    @property
    def settings(self):
        return {"web.wikipedia_url": f"{self.url}/w/api.php"}

    def serve(self, request):
        agent = re.fullmatch(r"\S+/\S+ (\(.+\) )?\S+/\S+", request.headers["User-Agent"])
        if not agent or (self.needs_contact and not agent[1]):
            return Reply(b"Please set a user-agent.", 403, {"Content-Type": "text/plain"})
        given = request.query | dict(parse_qsl(request.body.decode()))
        assert request.path.endswith("/w/api.php")
        assert (given["format"], given["formatversion"]) == ("json", "2")
        if given["action"] == "parse":
            return self._parse(given)
        return self._search(given) if given.get("list") == "search" else self._revisions(given)

    def _search(self, given):
        spaces = given.get("srnamespace", "0").split("|")
        assert given["srwhat"] == "text"
        words = given["srsearch"].lower().split()
        found = [
            {
                "title": title,
                "pageid": 1,
                "snippet": f'<span class="searchmatch">{edits[-1].html}</span>',
            }
            for title, edits in self.pages.items()
            if any(word in (title + edits[-1].html).lower() for word in words)
            and ("4" if title.startswith("Wikipedia:") else "0") in spaces
        ]
        shown = found[int(given.get("sroffset", 0)) :][: int(given["srlimit"])]
        return {"query": {"searchinfo": {"totalhits": len(found)}, "search": shown}}

    def _revisions(self, given):
        assert given["prop"] == "revisions"
        if "revids" in given:
            assert not given.keys() & {"rvlimit", "rvstart", "titles"}
            edits = (e for edits in self.pages.values() for e in edits)
            rows = [self._row(e, given) for e in edits if str(e.id) == given["revids"]]
            return {"query": {"pages": [{"revisions": rows}]}}
        assert int(given["rvlimit"]) <= 500
        asked = given["titles"]
        title = self.redirects.get(asked, asked) if "redirects" in given else asked
        reply = {"redirects": [{"from": asked, "to": title}]} if title != asked else {}
        if title not in self.pages:
            return {"query": reply | {"pages": [{"title": title, "missing": True}]}}
        edits = self.pages[title]
        if given.get("rvdir", "older") == "older":
            start = given.get("rvcontinue", given.get("rvstart", "9")).partition("|")[0]
            edits = [edit for edit in reversed(edits) if edit.time <= start]
        count = min(int(given["rvlimit"]), self.most)
        page = {"title": title, "ns": 10 if title.startswith("Template:") else 0}
        if edits:
            page["revisions"] = [self._row(edit, given) for edit in edits[:count]]
        more = {}
        if rest := edits[count:]:
            more = {"continue": {"rvcontinue": f"{rest[0].time}|{rest[0].id}", "continue": "||"}}
        return more | {"query": reply | {"pages": [page]}}

    def _row(self, edit, given):
        props = {
            "ids": {"revid": edit.id},
            "timestamp": {"timestamp": edit.time},
            "user": {"user": edit.user},
            "size": {"size": len(edit.html)},
            "comment": {"comment": edit.comment},
            "tags": {"tags": edit.tags},
            "flags": {"minor": False},
            "content": {"slots": {given.get("rvslots"): {"content": edit.wikitext}}},
        }
        return {k: v for prop in given["rvprop"].split("|") for k, v in props[prop].items()}

    def _parse(self, given):
        if "oldid" in given and "page" in given:
            return {"error": {"code": "invalidparammix", "info": "Not together."}}
        if "text" in given:  # the tests' wikitext is plain HTML
            assert (given["contentmodel"], given.keys() & {"page", "oldid"}) == ("wikitext", set())
            return {"parse": {"title": given["title"], "text": given["text"]}}
        wanted = given.get("page")
        wanted = self.redirects.get(wanted, wanted) if "redirects" in given else wanted
        found = [
            (title, edit)
            for title, edits in self.pages.items()
            for edit in edits
            if title == wanted or str(edit.id) == given.get("oldid")
        ]
        if not found:
            return {"error": {"code": "missingtitle", "info": "The page doesn't exist."}}
        title, edit = found[-1]
        parts = re.split("(?=<h2)", edit.html)
        parsed = {"title": title, "revid": edit.id}
        if props := set(given["prop"].split("|")) & {"tocdata", "sections"}:
            lines = [re.search("<h2.*?>(.*?)</h2>", part, re.S)[1] for part in parts[1:]]
            listed = [
                {"line": line, "index": str(n), "anchor": line.replace(" ", "_"), "hLevel": 2}
                for n, line in enumerate(lines, 1)
            ]
            if self.version >= 1.46 and "tocdata" in props:
                return {"parse": parsed | {"tocdata": {"sections": listed}}}
            return {"parse": parsed | ({"sections": listed} if "sections" in props else {})}
        assert given["prop"] == "text|revid"
        if int(given.get("section", 0)) >= len(parts):
            return {"error": {"code": "nosuchsection", "info": "There is no such section."}}
        text = parts[int(given["section"])] if "section" in given else edit.html
        return {"parse": parsed | {"text": text}}


class Wayback(StandIn):
    """`captures` is `{original: {timestamp: reply}}`. The index follows `CDXServer.java`."""

    def __init__(self, captures=None):
        super().__init__()
        self.captures = captures or {}
        self.statuses = {}  # by timestamp, where the index does not say 200

    @property
    def settings(self):
        return {"web.wayback_url": self.url}

    def serve(self, request):
        if replay := re.fullmatch(r"/web/(\d{14})id_/(.+)", request.path):
            query = "&".join(f"{name}={value}" for name, value in request.query.items())
            return self.captures[replay[2] + (f"?{query}" if query else "")][replay[1]]
        assert request.path == "/cdx/search/cdx"
        given = request.query
        assert (given["output"], given["matchType"]) == ("json", "exact")
        limit, until = int(given["limit"]), given.get("to", "").ljust(14, "9")
        stamps = sorted(self.captures.get(given["url"], {}), reverse=limit == -1)
        rows = [
            [
                "key",
                stamp,
                given["url"],
                "text/html",
                self.statuses.get(stamp, "200"),
                "DIGEST",
                "1",
            ]
            for stamp in takewhile(lambda stamp: stamp <= until, stamps)
            if stamp >= given.get("from", "")
            and re.fullmatch(given["filter"], f"statuscode:{self.statuses.get(stamp, 200)}")
        ]
        header = ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"]
        return [header, *(rows[: abs(limit)] if limit >= -1 else rows[limit:])] if rows else []


def result(name, url=None, content=None):
    url = url or f"https://{name.lower()}.example/"
    return {"title": name, "url": url, "content": content or f"About {name}."}


class Searxng(StandIn):
    """`results` is a list, or a function of the query. Pages hold ten."""

    def __init__(self, results=()):
        super().__init__()
        self.results = results

    @property
    def settings(self):
        return {"web.searxng_url": self.url}

    def serve(self, request):
        assert request.path == "/search"
        if request.query.get("format") != "json":
            return Reply("Forbidden", 403)
        if not (query := request.query.get("q")):
            return Reply({"error": "No query"}, 400)
        assert not re.search(r"(^|\s)(!!|[!:<]\S)", query), "SearXNG takes that for a command"
        results = self.results(query) if callable(self.results) else list(self.results)
        start = (int(request.query.get("pageno", 1)) - 1) * 10
        return {"query": query, "results": results[start : start + 10], "unresponsive_engines": []}


class Tavily(StandIn):
    KEY = "tvly-stand-in-key"

    def __init__(self, results=(), pages=None):
        super().__init__()
        self.results, self.pages = list(results), pages or {}

    @property
    def settings(self):
        return {"web.tavily_url": self.url, "web.tavily_api_key": self.KEY}

    def serve(self, request):
        assert request.method == "POST"
        body = request.json
        if request.headers["Authorization"] != f"Bearer {self.KEY}":
            return Reply({"detail": {"error": "Unauthorized: missing or invalid API key."}}, 401)
        if request.path == "/extract":
            known = [url for url in body["urls"] if url in self.pages]
            return {
                "results": [{"url": url, "raw_content": self.pages[url]} for url in known],
                "failed_results": [{"url": url} for url in body["urls"] if url not in known],
            }
        assert request.path == "/search"
        if len(body["query"]) > 400 or body["max_results"] > 20:
            return Reply({"detail": {"error": "Query is too long."}}, 400)
        return {"results": self.results[: body["max_results"]]}


class Serper(StandIn):
    """A free account, which is refused operators."""

    KEY = "serper-stand-in-key"

    def __init__(self, results=(), **boxes):
        super().__init__()
        self.results, self.boxes = list(results), boxes

    @property
    def settings(self):
        return {"web.serper_url": self.url, "web.serper_api_key": self.KEY}

    def serve(self, request):
        assert (request.method, request.path) == ("POST", "/search")
        body = request.json
        assert body.keys() <= {"q", "page", "num", "gl", "hl"}
        if request.headers["X-API-KEY"] != self.KEY:
            return Reply({"message": "Unauthorized.", "statusCode": 403}, 403)
        if re.search(r' OR |"|site:', body["q"]) or body.get("num", 10) > 10:
            message = "Query pattern not allowed for free accounts"
            return Reply({"message": message, "statusCode": 400}, 400)
        organic = [
            {"title": row["title"], "link": row["url"], "snippet": row["content"]}
            for row in self.results[(body.get("page", 1) - 1) * 10 :][:10]
        ]
        return {"searchParameters": body, "organic": organic, "credits": 1} | self.boxes


def brave_error(status, code, detail="No."):
    error = {"status": status, "code": code, "detail": detail}
    return Reply({"type": "ErrorResponse", "error": error}, status)


class Brave(StandIn):
    KEY = "brave-stand-in-key"

    def __init__(self, results=()):
        super().__init__()
        self.results = list(results)

    @property
    def settings(self):
        return {"web.brave_url": f"{self.url}/res/v1", "web.brave_api_key": self.KEY}

    def serve(self, request):
        assert (request.method, request.path) == ("GET", "/res/v1/web/search")
        if request.headers["X-Subscription-Token"] != self.KEY:
            return brave_error(422, "SUBSCRIPTION_TOKEN_INVALID")
        query, count, offset = (request.query[name] for name in ("q", "count", "offset"))
        if len(query) > 400 or len(query.split()) > 50 or int(count) > 20 or int(offset) > 9:
            return brave_error(422, "VALIDATION", "Unable to validate request parameter(s)")
        found = [
            {"title": row["title"], "url": row["url"], "description": escape(row["content"])}
            for row in self.results[int(offset) * int(count) :][: int(count)]
        ]
        web = {"web": {"type": "search", "results": found}} if found else {}
        return {"type": "search", "query": {"original": query}} | web


def atom(entries="", total=0):
    feed = (
        '<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom" '
        'xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">'
        f"<opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>"
    )
    return Reply(feed.encode(), headers={"Content-Type": "application/atom+xml"})


class Arxiv(StandIn):
    """`papers` is `{id: title}`."""

    def __init__(self, papers=None):
        super().__init__()
        self.papers = papers or {}

    @property
    def settings(self):
        return {"web.arxiv_url": f"{self.url}/api/query"}

    def serve(self, request):
        given = request.query
        assert request.path == "/api/query"
        assert given.keys() <= {"search_query", "id_list", "start", "max_results", "sortBy"}
        if given.get("search_query", "").count("(") != given.get("search_query", "").count(")"):
            error = "<id>http://arxiv.org/api/errors#x</id><title>Error</title>"
            return atom(f"<entry>{error}<summary>malformed query</summary></entry>", 1)
        ids = [name for name in self.papers if name == given.get("id_list", name)]
        entries = (
            f"<entry><id>http://arxiv.org/abs/{name}</id><title>{escape(self.papers[name])}</title>"
            "<published>2019-03-04T05:06:07Z</published><summary>We count\n them.</summary>"
            "<author><name>Ada Brook</name></author><author><name>Bo Çelik</name></author>"
            f'<link title="pdf" href="http://arxiv.org/pdf/{name}"/>'
            '<category term="q-bio.PE"/></entry>'
            for name in ids[int(given["start"]) :][: int(given["max_results"])]
        )
        return atom("".join(entries), len(ids))


class OpenAlex(StandIn):
    def __init__(self, works=()):
        super().__init__()
        self.works = list(works)

    @property
    def settings(self):
        return {"web.openalex_url": self.url}

    def serve(self, request):
        if doi := request.path.partition("/works/doi:")[2]:
            found = [work for work in self.works if (work["doi"] or "").endswith(doi)]
            return found[0] if found else Reply("<h1>Not Found</h1>", 404)
        assert request.path == "/works"
        assert request.query.keys() <= {"search", "per_page", "page", "filter", "api_key"}
        count = int(request.query["per_page"])
        start = (int(request.query.get("page", 1)) - 1) * count
        return {"meta": {"count": len(self.works)}, "results": self.works[start : start + count]}


class Crossref(StandIn):
    def __init__(self, works=()):
        super().__init__()
        self.works = list(works)

    @property
    def settings(self):
        return {"web.crossref_url": self.url}

    def serve(self, request):
        if doi := request.path.partition("/works/")[2]:
            found = [work for work in self.works if work["DOI"] == doi]
            return {"message": found[0]} if found else Reply(b"Resource not found.", 404)
        known = {"query.bibliographic", "query.author", "rows", "offset", "filter", "mailto"}
        assert request.path == "/works"
        assert request.query.keys() <= known
        items = self.works[int(request.query.get("offset", 0)) :][: int(request.query["rows"])]
        return {"status": "ok", "message": {"items": items, "total-results": len(self.works)}}


def leaks(url, text):
    """A filter of the kind that a run has."""
    return "dataset" in url or "answer key" in text

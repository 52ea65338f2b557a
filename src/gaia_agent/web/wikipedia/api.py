"""One wiki's API, and the addresses of its pages."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from gaia_agent.errors import ToolError
from gaia_agent.web.fetch.fetcher import Fetcher, FetchRequest, Service
from gaia_agent.web.json_fields import at, words
from gaia_agent.web.page import ErrorKind, FetchError, Page

_LANGUAGE = r"[a-z]{2,12}(?:-[a-z]{1,12}){0,2}"
_REGION = re.compile(r"(?<=^[a-z]{2})[-_][a-z]{2}$")  # pt-BR is served by pt
_WIKIPEDIA = re.compile(rf"(?:({_LANGUAGE})\.)?(?:m\.)?wikipedia\.org")
# The API renders these without what they list or show.
_LISTINGS = ("special:", "category:", "file:")
_KINDS: dict[str, ErrorKind] = {
    "missingtitle": "missing",
    "nosuchrevid": "missing",
    "ratelimited": "throttled",
    "maxlag": "throttled",
    "readonly": "unavailable",
    "concurrency-limit": "throttled",
    "cirrussearch-too-busy-error": "throttled",
    "cirrussearch-backend-error": "unavailable",
}


@dataclass(frozen=True)
class ArticleLink:
    """The parts of an article's address."""

    title: str
    language: str | None = None
    revision: str | None = None
    history: bool = False


def is_wikipedia(url: str) -> bool:
    return bool(_WIKIPEDIA.fullmatch(urlsplit(url).hostname or ""))


def is_refusal(error: FetchError) -> bool:
    return error.kind in ("blocked", "throttled")


def is_listing(title: str) -> bool:
    return title.lower().startswith(_LISTINGS)


def link_of(url: str, own: str | None) -> ArticleLink | None:
    """None unless this is an article, or its history, on Wikipedia or on the wiki at `own`."""
    address = urlsplit(url)
    public = _WIKIPEDIA.fullmatch(address.hostname or "")
    if not own or not (public or address.netloc == urlsplit(own).netloc):
        return None
    query = {name: values[-1] for name, values in parse_qs(address.query).items()}
    if address.path.startswith("/wiki/"):
        title = unquote(address.path.removeprefix("/wiki/"))
    elif address.path.endswith("/index.php"):
        title = query.get("title", "")
    else:
        return None
    action, revision = query.get("action", "view"), query.get("oldid")
    unusual = action not in ("view", "history") or query.keys() & {"diff", "direction", "search"}
    if unusual or is_listing(title) or not (title or revision):
        return None
    language = public[1] if public and public[1] != "www" else None
    return ArticleLink(title.replace("_", " "), language, revision, action == "history")


class Wiki:
    def __init__(self, fetcher: Fetcher, language: str | None = None) -> None:
        if not (url := fetcher.settings.wikipedia_url):
            raise ToolError("Wikipedia is off (web.wikipedia_url).")
        code = _REGION.sub("", (language or "en").strip().lower())
        if not re.fullmatch(_LANGUAGE, code) or (
            len(code) > 3 and "-" not in code and code != "simple"
        ):
            raise ToolError(f"{language!r} is not a language code; give one such as de or pt.")
        self.notes: list[str] = []
        if "{language}" in url:
            url = url.replace("{language}", code)
        elif language and is_wikipedia(url):
            url = re.sub(r"//[^./]+\.", f"//{code}.", url, count=1)
        elif "//en." in url:
            url = url.replace("//en.", f"//{code}.", 1)
        elif code != "en":
            self.notes.append(f"The wiki in web.wikipedia_url has no separate {code} edition.")
        self.fetcher = fetcher
        self._service = Service("Wikipedia", url, fetcher.settings.service_pace_seconds.wikipedia)

    def address(self, title: str, revision: object = None) -> str:
        api = urlsplit(self._service.url)
        site = f"{api.scheme}://{api.netloc.rpartition('@')[2]}"
        name = quote(title.replace(" ", "_"), safe=":/,()!", errors="replace")
        if revision:
            return f"{site}{api.path.rpartition('/')[0]}/index.php?title={name}&oldid={revision}"
        return f"{site}/wiki/{name}"

    async def call(self, action: str, **params: str | int) -> Any:
        params = {"action": action, **params, "format": "json", "formatversion": 2}
        # Wikitext is too long for an address.
        query, form = ({}, params) if "text" in params else (params, None)
        service = self._service
        request = FetchRequest(service.url, query, form=form, service=service, check=_check)
        return (await self.fetcher.fetch(request)).json()


def _check(page: Page) -> None:
    """The API's errors come with HTTP 200."""
    data = page.json()
    if error := at(data, "error"):
        code = words(error, "code")
        kind = "unavailable" if code.startswith("internal_api") else _KINDS.get(code, "invalid")
        raise FetchError(kind, f"Wikipedia answered {code}: {words(error, 'info')[:300]}")
    if not isinstance(data, dict):
        raise FetchError("invalid", "web.wikipedia_url is not a MediaWiki api.php address.")

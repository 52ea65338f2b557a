"""Detects refusals, bot checks, error pages and pages that are empty without JavaScript."""

import math
import re
from collections.abc import Mapping
from http.client import responses
from typing import Any

from gaia_agent.util.retry_after import retry_after
from gaia_agent.web import markup
from gaia_agent.web.page import ErrorKind, FetchError, Page

PROXY_LOGIN = "Your proxy wants a login (HTTP 407); put it in HTTPS_PROXY and HTTP_PROXY."

# A block page has little text. A longer page with the same words is an article about them.
_BLOCK_CHARS = 1200
_BLOCK_BYTES = 500_000
_SHELL_CHARS = 200
_LINE_BYTES = 80

_BLOCK_TITLE = re.compile(
    r"(just a moment|one moment, please|attention required|access (is )?denied"
    r"|access to this page has been denied|are you a (robot|human)|robot (check|or human)"
    r"|(human|bot|security) verification|pardon our interruption|client challenge|ddos-guard"
    r"|making sure you.re not a bot|request (rejected|blocked)|(403\W+)?forbidden"
    r"|(429\W+)?too many requests|rate (limit )?exceeded)\W*($|[|–-] )",
    re.I,
)
_BLOCK_WORDS = re.compile(
    r"(verify(ing)?|confirm|prove) (that )?you.{1,2}re (a human|human|not a (ro)?bot)"
    r"|checking (your browser|if the site connection is secure)|detected unusual traffic"
    r"|enable javascript and cookies to continue|incapsula incident id|you have been blocked"
    r"|(complete|solve) (the|this) (captcha|security check) (below )?to"
    r"|please (complete|solve) (the|this) (captcha|security check)"
    r"|enable js and disable any ad blocker|type the characters you see",
    re.I,
)
_CAPTCHA_WIDGET = re.compile(r"g-recaptcha|h-captcha|cf-turnstile|px-captcha|captcha-delivery")
_ERROR_TITLE = re.compile(
    r"(?P<missing>(error\W+)?(404\W+)?(page |file )?not found|error 404|404 error"
    r"|(oops\W+|sorry\W+)?(that|this|the) page (can.?t|cannot|could not) be found)"
    r"|(error\W+)?(5\d\d\W+)?(internal server error|bad gateway|gateway time-?out"
    r"|service (temporarily )?unavailable|(site )?(is )?(down for|under) maintenance)",
    re.I,
)
# A site's name stands before or after the page's own.
_TITLE_PARTS = re.compile(r" (?:[|–—·•»-]|::) ")
_WANTS_SCRIPT = re.compile(
    r"(enable|requires?|needs?|turn on) javascript|javascript (is|must be) (required|\w+abled)",
    re.I,
)
_LOADING = re.compile(r"\b(loading|please wait|redirecting)\b", re.I)
_MOUNT_POINT = "//body//*[@id][not(*)][not(self::script or self::input or self::img or self::a)]"
_REFRESH = re.compile(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.I)


def from_status(host: str, status: int, headers: Mapping[str, str], body: bytes) -> FetchError:
    if status == 407:
        return FetchError("unreachable", PROXY_LOGIN, status=status)
    wait = retry_after(headers)
    kind: ErrorKind = "invalid"
    if status == 429:
        kind = "throttled"
    elif status in (401, 402, 403, 406, 451, 999) or _is_bot_check_page(body):
        kind = "blocked"
    elif status in (404, 410):
        kind = "missing"
    elif status >= 500 or status == 408:
        kind = "unavailable"
    said = f"HTTP {status} {responses.get(status, '')}".strip()
    asked = f" and asks for a pause of {math.ceil(wait)} s" if wait else ""
    verb = {"blocked": "refused the request with", "throttled": "is throttling us with"}
    message = f"{host} {verb.get(kind, 'answered')} {said}{asked}."
    return FetchError(kind, message, status=status, retry_after=wait, body=body, headers=headers)


def _is_bot_check_page(body: bytes) -> bool:
    try:
        expect_content(Page("", body, "text/html"))
    except FetchError as error:
        return error.kind == "blocked"
    return False


def expect_content(page: Page) -> None:
    """Raises for a captcha or an error page that came with a status of success."""
    if not page.body.strip():
        raise FetchError("invalid", f"{page.url} gave an empty reply.")
    is_one_line = page.media_type == "text/plain" and len(page.body) < _LINE_BYTES
    if not (page.is_html or is_one_line) or len(page.body) > _BLOCK_BYTES:
        return
    source = page.text
    root = markup.tree(source)
    title = root.findtext(".//title") or root.findtext(".//h1") or ""
    title = " ".join((title if page.is_html else source).split())
    if len(text := markup.text_of(root)) <= _BLOCK_CHARS:
        _expect_no_bot_check(page, root, title, text)
    parts = (part.rstrip(".! ") for part in _TITLE_PARTS.split(title))
    error = next(filter(None, map(_ERROR_TITLE.fullmatch, parts)), None)
    if error and len(_own_text(root)) <= _BLOCK_CHARS:
        kind: ErrorKind = "missing" if error["missing"] else "unavailable"
        raise FetchError(kind, f"{page.url} gave an error page in place of the content.")


def _own_text(element: Any) -> str:
    """The text without the site's menus, which are removed from the element."""
    for frame in element.xpath(".//nav | .//header | .//footer"):
        frame.drop_tree()
    return markup.text_of(element)


def _expect_no_bot_check(page: Page, root: Any, title: str, text: str) -> None:
    only_widget = _CAPTCHA_WIDGET.search(page.text) and len(text) < _SHELL_CHARS
    has_fields = root.xpath("//textarea | //select | //input[@type='text' or not(@type)]")
    if _BLOCK_TITLE.match(title) or _BLOCK_WORDS.search(text) or (only_widget and not has_fields):
        raise FetchError("blocked", f"{page.url} is blocked by a captcha or bot check.")


def is_bot_check(text: str) -> bool:
    """Whether a page's extracted text is that of a bot check."""
    head = text.strip().partition("\n")[0].strip("# ")
    return len(text) <= _BLOCK_CHARS and bool(_BLOCK_TITLE.match(head) or _BLOCK_WORDS.search(text))


def is_shell(page: Page) -> bool:
    """Whether a page shows next to nothing until its scripts have run."""
    if not page.is_html or not re.search(rb"<script", page.body, re.I):
        return False
    root = markup.tree(page.text)
    body = root.find("body")
    if body is None:
        return True
    wants_script = _WANTS_SCRIPT.search(" ".join(body.xpath(".//text()[not(parent::script)]")))
    text = _own_text(body)
    unfilled = any(not (node.text or "").strip() for node in root.xpath(_MOUNT_POINT))
    if len(text) < _SHELL_CHARS:
        return bool(not text or wants_script or unfilled or _LOADING.search(text))
    return bool(len(text) < _BLOCK_CHARS and wants_script and unfilled)


def refresh_target(page: Page) -> str | None:
    """The target of an immediate meta refresh on a stub, such as a publisher's DOI page."""
    if len(page.body) > 20_000 or not page.is_html or b"refresh" not in page.body.lower():
        return None
    root = markup.tree(page.text)
    if len(markup.text_of(root)) > _SHELL_CHARS:
        return None
    for meta in root.iter("meta"):
        found = _REFRESH.match(meta.get("content", ""))
        if found and meta.get("http-equiv", "").lower() == "refresh":
            return found[1].strip()
    return None

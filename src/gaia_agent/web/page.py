"""The result of a fetch: a `Page` or a `FetchError`."""

import codecs
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from gaia_agent.errors import ToolError
from gaia_agent.tabular.encoding import declared_in_markup, decode_exactly

ErrorKind = Literal[
    "forbidden",  # by our own address guard
    "missing",
    "blocked",  # by the site: a refusal or a captcha
    "throttled",
    "unavailable",  # a temporary fault
    "unreachable",
    "invalid",
    "spent",  # the question's allowance of paid searches
]

MB = 1_000_000

_HTML = re.compile(rb"\s*(?><!--.*?-->\s*)*<(!doctype html|html|head|body)\b", re.I | re.S)


class FetchError(ToolError):
    """`body` and `headers` are an error reply's, for a service's client. They are never shown."""

    def __init__(
        self,
        kind: ErrorKind,
        message: str,
        *,
        status: int = 0,
        retry_after: float | None = None,
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.status = status
        self.retry_after = retry_after
        self.body = body
        self.headers = headers or {}
        self.hops: tuple[str, ...] = ()  # the addresses requested, redirects included

    def json(self) -> Any:
        """The error reply's data, or None."""
        try:
            return json.loads(self.body)
        except ValueError:
            return None


def too_large(limit_mb: float) -> FetchError:
    return FetchError(
        "invalid", f"The download is larger than the limit of {limit_mb:g} MB (see web.max_mb)."
    )


@dataclass(frozen=True)
class Page:
    """`url` is the final address, and `hops` are those that redirected to it.

    `fresh_seconds` is how long its server lets it be reused, or None if it does not say. `age` is
    set on a page that an earlier question left in the cache.
    """

    url: str
    body: bytes
    media_type: str = ""
    charset: str = ""
    filename: str = ""
    hops: tuple[str, ...] = ()
    fresh_seconds: float | None = field(default=None, compare=False)
    age: float | None = field(default=None, compare=False)

    @property
    def is_html(self) -> bool:
        start = self.body[:1024].removeprefix(codecs.BOM_UTF8)
        if _HTML.match(start):
            return True
        # Servers label PDFs and archives as HTML too.
        return "html" in self.media_type and not start.startswith(b"%PDF") and b"\0" not in start

    @property
    def is_binary(self) -> bool:
        start = self.body[:4096]
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return False
        return b"\0" in start or b"%PDF-" in start[:1024] or start.startswith(b"{\\rtf")

    @property
    def text(self) -> str:
        in_markup = declared_in_markup(self.body) if self.is_html and not self.charset else None
        return decode_exactly(self.body, self.charset or in_markup).text

    @property
    def addresses(self) -> tuple[str, ...]:
        return (*self.hops, self.url)

    def json(self) -> Any:
        try:
            return json.loads(self.text)
        except ValueError:
            raise FetchError("invalid", "The service's reply is not JSON.") from None

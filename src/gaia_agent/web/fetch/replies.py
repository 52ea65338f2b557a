"""Reads an HTTP response into a `Page`, within a size limit."""

from collections.abc import AsyncIterator
from email.message import Message

import httpx

from gaia_agent.web.fetch.freshness import fresh_seconds
from gaia_agent.web.page import Page

_SMALL_CHUNK_BYTES = 32


async def read_body(response: httpx.Response, limit: float) -> bytes:
    """Stops as soon as the unpacked size passes the limit."""
    encoding = response.headers.get("content-encoding", "")
    if encoding not in ("", "identity", "gzip", "deflate"):
        # One network chunk of Brotli, zstd or nested gzip can unpack to gigabytes.
        headers = {"Content-Encoding": encoding}
        response = httpx.Response(200, headers=headers, content=_small_chunks(response))
    chunks, size = [], 0
    async for chunk in response.aiter_bytes():
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            break
    return b"".join(chunks)


async def _small_chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    async for chunk in response.aiter_raw():
        for start in range(0, len(chunk), _SMALL_CHUNK_BYTES):
            yield chunk[start : start + _SMALL_CHUNK_BYTES]


def as_page(url: str, body: bytes, headers: httpx.Headers) -> Page:
    message = Message()
    for name in ("content-type", "content-disposition"):
        message[name] = " ".join(headers.get(name, "").split())
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    charset, filename = message.get_content_charset(""), message.get_filename("")
    return Page(url, body, media_type, charset, filename, fresh_seconds=fresh_seconds(headers))

"""A local proxy that applies the address guard to the browser and to third-party libraries."""

import asyncio
import base64
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import httpx

from gaia_agent.errors import GaiaError
from gaia_agent.web.fetch.guard import Guard, host_of, parse, port_of
from gaia_agent.web.fetch.transport import proxy_for
from gaia_agent.web.page import MB, FetchError, too_large

# Marks this proxy's own refusals, so that they are not taken for the site's.
REFUSAL_HEADER = "x-gaia-refusal"

_HOP_HEADERS = (b"connection:", b"proxy-connection:", b"keep-alive:")
_END = b"\r\n\r\n"

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@dataclass
class GuardedProxy:
    """Without a guard it refuses everything. `refused` is called for each failed host."""

    guard: Guard | None
    timeout: float
    refused: Callable[[httpx.URL, FetchError], None] = lambda address, error: None
    max_mb: float = math.inf
    via: httpx.URL | None = None

    async def __aenter__(self) -> Self:
        self._clients: set[asyncio.Task[None]] = set()
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=2**21)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for task in self._clients:
            task.cancel()
        await asyncio.gather(*self._clients, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._clients.add(task)
        task.add_done_callback(self._clients.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError, GaiaError):
            first, *headers = (await reader.readuntil(_END)).removesuffix(_END).split(b"\r\n")
            method, target, _ = first.decode("latin-1").split(" ")
            tunnel = method == "CONNECT"
            address = parse(f"https://{target}" if tunnel else target)
            proxy = self.via or proxy_for(address)
            try:
                server_reader, server_writer = await self._connect(address, proxy)
            except FetchError as error:
                self.refused(address, error)
                writer.write(_refusal(error))
                return await writer.drain()
            try:
                if tunnel and not proxy:
                    writer.write(b"HTTP/1.1 200 Connection established" + _END)
                else:
                    path = target.encode("latin-1") if proxy else address.raw_path
                    start = b"%s %s HTTP/1.1" % (method.encode(), path)
                    server_writer.write(_head(start, headers + _login(proxy), close=not tunnel))
                client, server = (reader, writer), (server_reader, server_writer)
                if await _relay(client, server, self.max_mb * MB, close=not tunnel):
                    self.refused(address, too_large(self.max_mb))
            finally:
                server_writer.close()

    async def _connect(self, address: httpx.URL, proxy: httpx.URL | None) -> Stream:
        if not self.guard:
            raise FetchError("forbidden", "The browser makes no requests of its own.")
        hosts = await self.guard.check(host_of(address), port_of(address))
        if proxy:
            hosts = [host_of(proxy)]
        tls = bool(proxy and proxy.scheme == "https")
        for host in hosts:
            with suppress(OSError):
                async with asyncio.timeout(self.timeout / len(hosts)):
                    return await asyncio.open_connection(
                        host, port_of(proxy or address), ssl=tls or None, limit=2**21
                    )
        raise FetchError(
            "unreachable", f"Cannot connect to {'the proxy' if proxy else address.host}."
        )


def _head(start: bytes, headers: list[bytes], *, close: bool) -> bytes:
    """Plain HTTP closes after one request, since the next might be for another host."""
    if close:
        headers = [line for line in headers if not line.lower().startswith(_HOP_HEADERS)]
        headers.append(b"Connection: close")
    return b"\r\n".join([start, *headers]) + _END


def _login(proxy: httpx.URL | None) -> list[bytes]:
    if not proxy or not proxy.userinfo:
        return []
    secret = base64.b64encode(f"{proxy.username}:{proxy.password}".encode())
    return [b"Proxy-Authorization: Basic " + secret]


def _refusal(error: FetchError) -> bytes:
    status = "403 Forbidden" if error.kind == "forbidden" else "502 Bad Gateway"
    body = str(error).encode()
    headers = [f"{REFUSAL_HEADER}: {error.kind}", "Content-Type: text/plain; charset=utf-8"]
    lines = [line.encode() for line in (*headers, f"Content-Length: {len(body)}")]
    return _head(f"HTTP/1.1 {status}".encode(), lines, close=True) + body


async def _relay(client: Stream, server: Stream, limit: float, *, close: bool) -> bool:
    """Copies both ways until one side ends. Returns whether the replies exceeded the limit."""

    async def replies() -> bool:
        if close:
            start, *headers = (await server[0].readuntil(_END)).removesuffix(_END).split(b"\r\n")
            client[1].write(_head(start, headers, close=True))
        return await _copy(server[0], client[1], limit)

    sending = asyncio.create_task(_copy(client[0], server[1], math.inf))
    tasks = [sending, asyncio.create_task(replies())]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    return outcomes[1] is True


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, limit: float) -> bool:
    while chunk := await reader.read(2**16):
        if (limit := limit - len(chunk)) < 0:
            return True
        writer.write(chunk)
        await writer.drain()
    return False

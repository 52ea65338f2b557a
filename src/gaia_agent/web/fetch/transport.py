"""Opens connections, directly to a checked address or through the user's proxy."""

import asyncio
import ssl
import urllib.request
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import httpcore
import httpx

from gaia_agent.errors import UsageError
from gaia_agent.web.fetch.guard import Guard, host_of, port_of


def proxy_for(address: httpx.URL) -> httpx.URL | None:
    """The proxy that `HTTPS_PROXY`, `NO_PROXY` and related variables name for this address."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    place = f"{host_of(address)}:{port_of(address)}"
    if not proxy or _is_this_machine(address.host) or urllib.request.proxy_bypass(place):
        return None
    return as_proxy(proxy)


def as_proxy(proxy: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(proxy if "://" in proxy else f"http://{proxy}")
        if url.scheme in ("http", "https") and url.host:
            return url
    raise UsageError("A proxy must be an http or https address; check HTTPS_PROXY and HTTP_PROXY.")


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


class _GuardedBackend(httpcore.AnyIOBackend):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *args: Any, **options: Any
    ) -> httpcore.AsyncNetworkStream:
        *others, last = await self._guard.check(host, port)
        # A dead first address, often IPv6, must leave time for the rest.
        share = timeout and timeout / (len(others) + 1)
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await super().connect_tcp(address, port, share, *args, **options)
        return await super().connect_tcp(last, port, timeout, *args, **options)


class _GuardedTransport(httpx.AsyncHTTPTransport):
    """httpx has no argument for a network backend, so its pool is made here."""

    def __init__(self, guard: Guard, tls: ssl.SSLContext) -> None:
        self._pool = httpcore.AsyncConnectionPool(
            tls, max_connections=100, keepalive_expiry=5, network_backend=_GuardedBackend(guard)
        )


class Transport:
    """A service's connections have their own pool, so that no other request can reuse one."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._tls: ssl.SSLContext | None = None
        self._transports: dict[httpx.URL | bool, httpx.AsyncHTTPTransport] = {}

    async def send(self, request: httpx.Request, *, trusted: bool) -> httpx.Response:
        proxy = proxy_for(request.url)
        if proxy and not trusted:
            await self._guard.check(host_of(request.url), port_of(request.url))
        tls = self._tls = self._tls or await asyncio.to_thread(httpx.create_ssl_context)
        route = proxy or trusted
        if route not in self._transports:
            self._transports[route] = (
                httpx.AsyncHTTPTransport(tls, proxy=proxy)
                if route
                else _GuardedTransport(self._guard, tls)
            )
        response = await self._transports[route].handle_async_request(request)
        response.request = request
        return response

    async def aclose(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

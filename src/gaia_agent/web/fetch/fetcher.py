"""The HTTP client of the web tools: address guard, rate limits, size limits, retries, cache."""

import asyncio
import copy
import itertools
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import httpx

from gaia_agent.common.home import WEB_CACHE
from gaia_agent.common.meter import Meter
from gaia_agent.settings import Settings
from gaia_agent.web import contact, refusals
from gaia_agent.web.fetch.cache import CachePolicy, DiskCache, PageCache
from gaia_agent.web.fetch.freshness import fresh_seconds
from gaia_agent.web.fetch.guard import Guard, parse, port_of
from gaia_agent.web.fetch.rate_limit import HostLimiter
from gaia_agent.web.fetch.replies import as_page, read_body
from gaia_agent.web.fetch.transport import Transport
from gaia_agent.web.page import MB, FetchError, Page, too_large

_ERROR_BYTES = 100_000


@dataclass(frozen=True)
class Service:
    """An API configured in the settings. Its client may reach it even at a private address.

    The secrets go to that origin alone, and stay out of the cache and of every message.
    """

    name: str
    url: str
    pace: float
    concurrency: int | None = None
    is_paid: bool = False
    may_wait: bool = True  # when throttled; if not, the caller moves on to another backend
    explain: Callable[[FetchError], FetchError] = lambda error: error  # rewords its HTTP errors
    secret_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    secret_params: Mapping[str, str] = field(default_factory=dict, repr=False)

    def serves(self, address: httpx.URL) -> bool:
        own = parse(self.url)
        return (own.scheme, own.netloc) == (address.scheme, address.netloc)


@dataclass(frozen=True)
class FetchRequest:
    """One request, a POST if it has `json` or `form`. `check` raises for an error in a 200."""

    url: str
    params: Mapping[str, str | int] = field(default_factory=dict)
    json: Any = None
    form: Mapping[str, str | int] | None = None
    service: Service | None = None
    check: Callable[[Page], object] = refusals.expect_content
    keep: Callable[[Page], bool] = lambda page: True  # whether it may be cached
    follow: bool = True  # if not, a redirect gives an empty page with the address it names
    cookies: httpx.Cookies | None = None  # a request with cookies bypasses the cache


class Fetcher:
    def __init__(self, settings: Settings) -> None:
        self.settings = web = settings.web
        self.guard = Guard(web.allow_hosts)
        self._policy = CachePolicy(writes=settings.history.save)
        self.cache = PageCache(self._disk_cache(settings.home / WEB_CACHE), self._policy)
        self._meter: Meter | None = None
        self._most_paid = settings.limits.paid_searches
        self.user_agent = _user_agent(web.contact or "")
        self._refusing_wikis: set[str] = set()  # those that want a contact
        self._transport = Transport(self.guard)
        self._limiters: dict[str, HostLimiter] = {}

    def for_question(self, meter: Meter, folder: Path, *, is_in_a_run: bool) -> Self:
        """A fetcher for one question, on the shared connections. `folder` caches its own pages."""
        own = None if is_in_a_run else self._disk_cache(folder)
        policy = replace(self._policy, began=meter.began_at, own=own, obeys_headers=not is_in_a_run)
        view = copy.copy(self)
        view.cache, view._meter = self.cache.under(policy), meter
        return view

    def _disk_cache(self, folder: Path) -> DiskCache:
        return DiskCache(folder, self.settings.cache_hours * 3600, int(self.settings.cache_mb * MB))

    @property
    def contact_refused(self) -> bool:
        return bool(self._refusing_wikis)

    def count_paid_search(self) -> None:
        """Called before each request that costs money."""
        if not self._meter:
            return
        if self._meter.paid_searches >= self._most_paid:
            limit = f"{self._most_paid} paid searches (limits.paid_searches)"
            self._meter.notice(f"This question has used its {limit}.", warning=True)
            raise FetchError("spent", f"The question's {limit} are used.")
        self._meter.paid_searches += 1

    def key(self, *parts: object) -> str:
        """A cache key. It includes `allow_hosts`, so revoking a host also hides its pages."""
        return json.dumps([sorted(self.settings.allow_hosts), *parts], sort_keys=True)

    async def fetch(self, request: FetchRequest) -> Page:
        address = parse(request.url)
        if request.params:
            address = address.copy_merge_params(dict(request.params))
        if request.cookies:
            return await self._with_retries(address, request)
        service = request.service and request.service.name
        key = self.key(str(address), request.json or request.form, service, request.follow)
        produce = partial(self._with_retries, address, request)
        page = await self.cache.load(key, produce, request.keep)
        self._check_size(len(page.body))
        return page

    def limiter(self, address: httpx.URL, service: Service | None = None) -> HostLimiter:
        name = service.name if service else _host_label(address)
        if name not in self._limiters:
            self._limiters[name] = HostLimiter(
                name,
                service.pace if service else self.settings.pace_seconds,
                (service and service.concurrency) or self.settings.per_host,
                self.settings.max_wait_seconds,
            )
        return self._limiters[name]

    async def _with_retries(self, address: httpx.URL, request: FetchRequest) -> Page:
        may_wait = not request.service or request.service.may_wait
        if request.service and request.service.is_paid:
            self.count_paid_search()
        for tried in itertools.count():
            try:
                hops: list[str] = []
                page = await self._follow(address, request, hops)
                await asyncio.to_thread(request.check, page)
            except FetchError as error:
                error.hops = tuple(hops)
                transient = error.kind in ("throttled", "unavailable")
                too_long = (error.retry_after or 0) > self.settings.max_wait_seconds
                if not (transient and may_wait) or too_long or tried >= self.settings.retries:
                    raise
                pause = error.retry_after or self.settings.retry_seconds * 2**tried
                if error.kind == "throttled" and request.service:
                    self.limiter(address, request.service).pause(pause)
                await asyncio.sleep(pause)
            else:
                break
        return page

    async def _follow(self, address: httpx.URL, request: FetchRequest, hops: list[str]) -> Page:
        cookies, lifetimes = httpx.Cookies(request.cookies), []
        while True:
            hops.append(_without_secrets(address, request.service))
            page, location = await self._hop(address, request, cookies)
            if page.fresh_seconds is not None:
                lifetimes.append(page.fresh_seconds)
            if not location:
                shortest = min(lifetimes, default=None)
                return replace(page, hops=tuple(hops[:-1]), fresh_seconds=shortest)
            try:
                target = parse(str(address.join(location)))
            except (httpx.InvalidURL, ValueError):
                raise FetchError("invalid", f"{page.url} redirects to no valid address.") from None
            if not request.follow:
                return Page(str(target), b"", hops=(page.url,))
            if len(hops) > self.settings.redirects:
                raise FetchError("invalid", f"{hops[0]} redirects too many times.")
            address = target

    async def _hop(
        self, address: httpx.URL, request: FetchRequest, cookies: httpx.Cookies
    ) -> tuple[Page, str | None]:
        """Sends one HTTP request. Returns the page and its redirect target, if any."""
        service = request.service if request.service and request.service.serves(address) else None
        outgoing = self._build(address, request, service, cookies)
        limiter, host = self.limiter(address, service), _host_label(address)
        try:
            async with (
                limiter.slot(wait=not service or service.may_wait),
                asyncio.timeout(self.settings.total_seconds),
            ):
                response = await self._transport.send(outgoing, trusted=bool(service))
                try:
                    cookies.extract_cookies(response)
                    return await self._receive(address, request, response, limiter)
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            raise FetchError("unreachable", f"{host} did not answer in time.") from None
        except httpx.ProxyError as error:
            cause = f"Your proxy (HTTPS_PROXY) did not connect to {host} ({error})."
            login = str(error).startswith("407")
            raise FetchError("unreachable", refusals.PROXY_LOGIN if login else cause) from None
        except httpx.ConnectError as error:
            raise FetchError("unreachable", f"Cannot connect to {host} ({error}).") from None
        except (httpx.HTTPError, OSError) as error:
            reason = type(error).__name__
            raise FetchError("unavailable", f"The reply of {host} broke off ({reason}).") from None

    def _build(
        self,
        address: httpx.URL,
        request: FetchRequest,
        service: Service | None,
        cookies: httpx.Cookies,
    ) -> httpx.Request:
        headers = {"User-Agent": self.user_agent, "Accept": "*/*", "Accept-Encoding": "gzip"}
        if service:
            headers |= service.secret_headers
            if service.secret_params:
                address = address.copy_merge_params(dict(service.secret_params))
        built = httpx.Request(
            "GET" if request.json is None and not request.form else "POST",
            address,
            headers=headers,
            json=request.json,
            data=request.form,
            cookies=cookies,
            extensions={"timeout": httpx.Timeout(self.settings.timeout_seconds).as_dict()},
        )
        if address.userinfo:
            built = next(httpx.BasicAuth(address.username, address.password).auth_flow(built))
        return built

    async def _receive(
        self, address: httpx.URL, request: FetchRequest, reply: httpx.Response, limiter: HostLimiter
    ) -> tuple[Page, str | None]:
        url, headers = _without_secrets(address, request.service), reply.headers
        if reply.has_redirect_location:
            return Page(url, b"", fresh_seconds=fresh_seconds(headers)), headers["location"]
        if not reply.is_success:
            body = await read_body(reply, _ERROR_BYTES)
            error = refusals.from_status(_host_label(address), reply.status_code, headers, body)
            if request.service:
                error = request.service.explain(error)
            if error.status in (403, 429) and self._lacks_contact(address, request.service):
                self._refusing_wikis.add(address.host)
                error.args = (f"{error} {contact.ADVICE}",)
            if error.retry_after or error.kind == "throttled":
                limiter.pause(error.retry_after or self.settings.retry_seconds)
            raise error
        if (length := headers.get("content-length", "")).isdecimal():
            self._check_size(int(length))
        body = await read_body(reply, self.settings.max_mb * MB)
        self._check_size(len(body))
        page = as_page(url, body, headers)
        return page, None if request.service else refusals.refresh_target(page)

    def _lacks_contact(self, address: httpx.URL, service: Service | None) -> bool:
        is_wiki = contact.is_wikimedia(address.host) or (service and service.name == "Wikipedia")
        return bool(is_wiki) and not self.settings.contact

    def _check_size(self, size: int) -> None:
        if size > self.settings.max_mb * MB:
            raise too_large(self.settings.max_mb)

    async def aclose(self) -> None:
        await self._transport.aclose()


def _user_agent(address: str) -> str:
    address = " ".join(address.encode("ascii", "ignore").decode().split())
    comment = f" ({address})" if address else ""
    return f"gaia-agent/{version('gaia-agent')}{comment} httpx/{httpx.__version__}"


def _without_secrets(address: httpx.URL, service: Service | None) -> str:
    for name in service.secret_params if service else ():
        address = address.copy_remove_param(name)
    return str(address.copy_with(userinfo=b""))


def _host_label(address: httpx.URL) -> str:
    return address.host if address.port is None else f"{address.host}:{port_of(address)}"

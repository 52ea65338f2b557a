"""Refuses connections to private addresses, unless `web.allow_hosts` lists them."""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

import httpx

from gaia_agent.errors import UsageError
from gaia_agent.web.page import FetchError

_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96"))


def parse(url: str) -> httpx.URL:
    """An http or https address, without its fragment."""
    try:
        address = httpx.URL(url.strip())
        if address.scheme not in ("http", "https"):
            message = f"Only http and https addresses can be read, not {url[:200]!r}."
            if "://" not in url:
                message += " Start it with https://."
            raise FetchError("forbidden", message)
        if not address.host or "%" in address.host or not 0 < port_of(address) < 65536:
            raise ValueError("it needs a host, and a port from 1 to 65535")
        urlsplit(str(address))  # the stricter of the two parsers in use
    except (httpx.InvalidURL, ValueError) as error:
        raise FetchError("invalid", f"{url[:200]!r} is not a valid address ({error}).") from None
    return address.copy_with(fragment=None)


def port_of(address: httpx.URL) -> int:
    usual = 443 if address.scheme == "https" else 80
    return usual if address.port is None else address.port


def host_of(address: httpx.URL) -> str:
    """The ASCII host name, for DNS."""
    return address.raw_host.decode("ascii")


def is_public(text: str) -> bool:
    address = _unwrap(text)
    if isinstance(address, IPv6Address) and (address.is_site_local or address.is_reserved):
        return False
    return address.is_global and not address.is_multicast


def _unwrap(text: str) -> IPv4Address | IPv6Address:
    """The address that is really reached: several IPv6 forms wrap an IPv4 address."""
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv4Address) or address.is_loopback:
        return address
    if any(address in network for network in _CARRY_IPV4):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.sixtofour or address


async def resolve(host: str, port: int) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(host))]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise FetchError(
            "unreachable", f"The name {host} is not known: it is misspelt, gone, or we are offline."
        ) from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class Guard:
    def __init__(self, allow_hosts: Iterable[str]) -> None:
        self._hosts: set[tuple[str, int | None]] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in allow_hosts:
            try:
                self._networks.append(ip_network(entry, strict=False))
            except ValueError:
                self._hosts.add(_host_and_port(entry))

    async def check(self, host: str, port: int) -> list[str]:
        """Resolves and checks a host. Callers connect to these IPs, which stops DNS rebinding."""
        addresses = await resolve(host, port)
        if self._is_listed(host, port) or all(
            self._is_allowed(address, port) for address in addresses
        ):
            return addresses
        raise FetchError(
            "forbidden",
            f"Refused: {host} is a loopback, private or link-local address. "
            "The user can list it in web.allow_hosts.",
        )

    def _is_allowed(self, address: str, port: int) -> bool:
        inside = any(_unwrap(address) in network for network in self._networks)
        return inside or is_public(address) or self._is_listed(address, port)

    def _is_listed(self, host: str, port: int) -> bool:
        name = host.lower().rstrip(".")
        return (name, None) in self._hosts or (name, port) in self._hosts


def _host_and_port(entry: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        parts = urlsplit(entry if "//" in entry else f"//{entry}")
        if parts.hostname:
            return parts.hostname.rstrip("."), parts.port
    raise UsageError(f"web.allow_hosts: write {entry!r} as host, host:port or 10.0.0.0/8.")

import socket

import pytest


@pytest.fixture(autouse=True)
def _nothing_but_loopback(monkeypatch):
    """The server must look up no name: no analytics, version check or call to the Hub."""
    look_up, others = socket.getaddrinfo, []

    def only_loopback(host, *rest, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            others.append(host)
            raise socket.gaierror(host)
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    yield
    assert others == []

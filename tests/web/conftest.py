import socket
from contextlib import ExitStack

import pytest

from tests.support.web import OFFLINE, Site


@pytest.fixture(autouse=True)
def _no_other_hosts(monkeypatch):
    """No name but this machine's is looked up, and no proxy of the user's is used."""
    real = socket.getaddrinfo

    def look_up(host, *args, **options):
        assert host in ("127.0.0.1", "localhost", b"127.0.0.1"), f"a test looked up {host}"
        return real("127.0.0.1", *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def serve():
    """Starts a server for the length of the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def site(serve):
    return serve(Site())


@pytest.fixture
def offline(make_context):
    """`offline(stand_in, ..., withholds=f, max_mb=1)`: a context that reaches only those."""

    def make(*stand_ins, withholds=None, **web):
        settings = dict(OFFLINE)
        for stand_in in stand_ins:
            settings |= getattr(stand_in, "settings", stand_in)
        settings |= {f"web.{key}": value for key, value in web.items()}
        return make_context(settings, **({"withholds": withholds} if withholds else {}))

    return make

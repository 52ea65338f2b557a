import asyncio
from types import SimpleNamespace

import pytest

from gaia_agent.ui.access import throttle
from tests.evaluation.helpers import settings_for
from tests.ui.serving import callers


@pytest.fixture
def clock(monkeypatch):
    """Stands still, and notes each wait."""
    clock = SimpleNamespace(now=0.0, waits=[])

    async def sleep(seconds):
        clock.waits.append(seconds)

    monkeypatch.setattr(throttle, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(throttle, "asyncio", SimpleNamespace(sleep=sleep))
    return clock


def test_wrong_passwords_are_slowed_and_a_known_browser_is_not(clock):
    with callers(settings_for(ui__password="sesame")) as new:

        def status(caller, password):
            return caller.http.get("/config", auth=("", password)).status_code

        ada = new()
        assert (ada.http.get("/config").status_code, clock.waits) == (401, [])
        assert status(ada, "sesame") == 200
        assert [status(new(), "sesam") for _ in range(8)] == [401] * 7 + [429]
        assert clock.waits == [0, 0.25, 0.75, 1.75, 3.75, 7.75, 11.75, 15.75]
        assert (status(new(), "sesame"), status(ada, "sesame"), status(ada, "x")) == (429, 200, 429)
        clock.now = 10
        assert (status(new(), "sesame"), clock.waits[-1]) == (200, 5.75)


def test_the_delay_is_forgotten_after_a_quiet_time(clock):
    guard = throttle.PasswordThrottle()
    for clock.now in (0, 1, 2, 1000):
        asyncio.run(guard.wait("a", is_right=False))
    assert clock.waits == [0.25, 0.5, 1, 0.25]

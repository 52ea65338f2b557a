from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.evaluation.helpers import settings_for
from tests.ui.ask.helpers import open_page
from tests.ui.serving import serving


class Site:
    """A web UI that can be stopped and started again at the same address, and one browser."""

    def __init__(self, settings, context):
        self.settings, self.context, self.url = settings, context, ""
        self._running = ExitStack()
        self.start()

    def start(self):
        port = urlsplit(self.url).port or 0
        self.url = self._running.enter_context(serving(self.settings, port=port))

    def stop(self):
        self._running.close()

    def open(self, conversation=""):
        return open_page(self.context, self.url, conversation)


@pytest.fixture
def site(browser):
    """The page must load nothing from elsewhere, run nothing that it shows, and throw no error."""
    asked, faults = [], []
    with ExitStack() as stack:

        def start(*servers, device=None, **overrides):
            context = browser.new_context(**device or {})
            started = Site(settings_for(*servers, ui__refresh_seconds=0.1, **overrides), context)
            stack.callback(started.stop)
            stack.callback(context.close)
            context.on("request", lambda sent: asked.append(sent.url.removeprefix(started.url)))
            context.on("weberror", lambda error: faults.append(error.error))
            context.on(
                "console", lambda line: "Security Policy" in line.text and faults.append(line)
            )
            return started

        yield start
    assert [url for url in asked if not url.startswith(("/", "blob:", "data:"))] == []
    assert "/loaded" not in asked
    assert faults == []

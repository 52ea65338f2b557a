"""The real server on a thread, and a Chromium that can reach nothing but loopback."""

import json
import shutil
import socket
import threading
import time
from contextlib import contextmanager

import uvicorn
from starlette.testclient import TestClient

from gaia_agent.ui.app import make_app

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-domain-reliability",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def serving(settings, load=None, port=0):
    with socket.create_server(("127.0.0.1", port)) as listener:
        app = make_app(settings, None, load)
        config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=2)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def until(condition, seconds=120):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


class Caller:
    """A visitor without a browser: calls the web UI's routes, and keeps its own cookies."""

    def __init__(self, http):
        self.http = http

    def post(self, name, *data, event=None, **options):
        body = {"data": data, "event_data": event}
        return self.http.post(f"/gradio_api/run/{name}", json=body, **options)

    def __call__(self, name, *data, event=None):
        """All the markup that the call returns."""
        reply = self.post(name, *data, event=event)
        assert reply.status_code == 200, reply.text
        return "\n".join(value for value in reply.json()["data"] if isinstance(value, str))

    def send(self, question, *files, conversation="", effort="normal", key=""):
        """Each file is a name and its bytes."""
        form = {"question": question, "conversation": conversation, "effort": effort, "key": key}
        form["names"] = json.dumps([name for name, _ in files])
        uploads = [("files", ("file", content)) for _, content in files]
        return self.http.post("/ask/questions", data=form, files=uploads)

    def ask(self, question, *files, **options):
        """The conversation's markup once the question has ended. `self.id` is then its id."""
        reply = self.send(question, *files, **options)
        assert reply.status_code == 200, reply.text
        self.id = reply.json()["conversation"]
        return self.answered(self.id)

    def answered(self, id):
        def turns():
            found = self.http.get(f"/ask/conversations/{id}").json()["turns"]
            return not found[-1]["running"] and found

        return "\n".join(turn["html"] for turn in until(turns))

    def html(self, path, **query):
        reply = self.http.get(f"/ask/conversations{path}", params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()["html"]

    def settled(self, name, *data):
        return until(lambda: "spinner" not in (shown := self(name, *data)) and shown)


@contextmanager
def callers(settings, space=None, load=None):
    """Gives a function that makes a new visitor of one server, which opens no port."""
    app = make_app(settings, space, load)
    address = "https://ada-agent.test" if space else "http://localhost"
    with TestClient(app, base_url=address) as first:

        def new_caller():
            http = TestClient(app, base_url=address, follow_redirects=False)
            http.portal = first.portal  # one event loop for all
            return Caller(http)

        yield new_caller

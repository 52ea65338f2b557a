"""Opens the port, before anything slow is loaded, and serves the page on it."""

import errno
import ipaddress
import os
import socket
from collections.abc import Callable
from contextlib import suppress

from gaia_agent.errors import UsageError, require
from gaia_agent.settings import Settings
from gaia_agent.settings.ui import UiSettings


def space_id() -> str | None:
    """`owner/name` on a Space. `SPACE_ID` alone is also set at home, for the code link."""
    return os.environ.get("SPACE_ID") if os.environ.get("SYSTEM") == "spaces" else None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def address_for(settings: UiSettings, space: str | None) -> str:
    if space:
        return os.environ.get("GRADIO_SERVER_NAME", "0.0.0.0")
    if not (is_loopback(settings.host) or settings.password):
        raise UsageError(
            f"On {settings.host!r}, others could spend your keys. Set GAIA_UI__PASSWORD, or listen "
            "on 127.0.0.1."
        )
    return settings.host


def serve(settings: Settings, announce: Callable[[str], None]) -> None:
    """Returns on Ctrl-C, once running work has been stopped and checkpointed."""
    require("ui", "gradio")
    space = space_id()
    host = address_for(settings.ui, space)
    with _listen(host, settings.ui.port) as listener, suppress(KeyboardInterrupt):
        import uvicorn

        from gaia_agent.ui.app import make_app

        app = make_app(settings, space)
        config = uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=2)
        shown = f"[{host}]" if ":" in host else host
        announce(f"http://{shown}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UsageError(f"Port {port} is in use. Give another --port.") from None
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None

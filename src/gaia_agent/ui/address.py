"""The address that the web UI listens on."""

import ipaddress
import os

from gaia_agent.errors import UsageError
from gaia_agent.settings.sections.ui import UiSettings


def space_id() -> str | None:
    """`owner/name` on a Space. `SPACE_ID` alone is also set locally, for the code link."""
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

"""Which of a folder's settings need the user's trust, and the record of trust that was given.

`config.yaml` and `.env` are read from the current folder, which may be anyone's.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from gaia_agent.common.home import make_home
from gaia_agent.errors import UsageError
from gaia_agent.settings.secrets import hide_logins, names_a_secret
from gaia_agent.settings.section import leaves
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.state_files import read_state

_RUNS_CODE, _WEAKENS = "runs code", "weakens the sandbox or a guard"
_REMOTE, _PAIRED = "names a remote address", "sends a key from elsewhere to its own address"

# Any value but the default needs trust.
_GUARDED = {
    "project.tools": _RUNS_CODE,
    "mcp.servers*": _RUNS_CODE,
    "chess.engine_path": _RUNS_CODE,
    "readers.libreoffice": _RUNS_CODE,
    "web.browser_path": _RUNS_CODE,
    "home": "chooses where your history, choices and caches are",
    "weights.folder": "chooses where model files are written and loaded",
    "media.youtube.cookies": "reads and writes a file",
    "media.youtube.proxy": _REMOTE,
    "examples.postgres_url": _REMOTE,
    # The hub's library adds the token of `hf auth login`.
    "weights.hub_url": _PAIRED,
    "sandbox.mode": _WEAKENS,
    "sandbox.kinds": _WEAKENS,
    "web.allow_hosts": _WEAKENS,
    "web.addresses": _WEAKENS,
    "mcp.folders": _WEAKENS,
    "ui.host": _WEAKENS,
    "ui.open_to": _WEAKENS,
    "ui.owners": _WEAKENS,
    "runs.grounded": _WEAKENS,
    "runs.leaks.*": _WEAKENS,
}
# These hold an address to which nothing of the user's is sent.
_NOT_CONTACTED = ("course.code_url", "web.contact", "models.vertex.credentials_json")
_LOOPBACK = re.compile(r"https?://(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?(/[\w./-]*)?")

# Libraries read these variables themselves, so the command copies them from `.env`.
LIBRARY_PREFIXES = ("LANGSMITH_", "LANGCHAIN_", "HF_", "GOOGLE_APPLICATION_")
_HARMLESS_TO_LIBRARIES = re.compile(
    r"HF_TOKEN|HF_HUB_(OFFLINE|DISABLE_\w+|ENABLE_HF_TRANSFER)|\w+_(API_KEY|PROJECT|TIMEOUT)"
)


@dataclass(frozen=True)
class Risk:
    """A setting or variable that needs trust."""

    name: str
    value: str
    reason: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.name, self.value]).encode()).hexdigest()

    def __str__(self) -> str:
        value = "***" if names_a_secret(self.name) else hide_logins(self.value)
        return f"{self.name} ({json.dumps(value[:200])}) {self.reason}"


class Untrusted(UsageError):
    def __init__(self, folder: Path, home: Path, risks: list[Risk], new: list[Risk]) -> None:
        """`risks` are all of the folder's, and `new` those that are not yet trusted."""
        super().__init__(
            f"The config.yaml or .env in {folder} is not trusted: {'; '.join(map(str, new))}. "
            "If you wrote or have read those files, run `gaia trust` there."
        )
        self.folder, self.home, self.risks, self.new = folder, home, risks, new


def is_trusted_process() -> bool:
    """Whether GAIA_TRUST is set, or this is a Space. A `.env` cannot set either."""
    on_a_space = os.environ.get("SYSTEM") == "spaces" and "SPACE_ID" in os.environ
    return on_a_space or os.environ.get("GAIA_TRUST", "").lower() in ("1", "true", "yes")


def setting_risks(
    values: Mapping[str, Any], folder: Path, defaults: Mapping[str, Any], elsewhere: set[str] | None
) -> Iterator[Risk]:
    """The settings that need trust. `elsewhere` are those of other sources; None if unknown."""
    usual = dict(leaves(defaults))
    for key, value in leaves(values):
        if value is None or str(value).lower() == str(usual.get(key)).lower():
            continue
        if reason := _reason(key, value, usual.get(key), folder, elsewhere):
            yield Risk(key, str(value), reason)


def variable_risks(
    used: Mapping[str, str], as_typed: Mapping[str, str], environ: Collection[str] | None
) -> Iterator[Risk]:
    """The variables of `.env` that need trust. `environ` are the set names; None if unknown."""
    named = {name for value in as_typed.values() for name in re.findall(r"\$\{([^:}$]*)", value)}
    reads_environ = environ is None or not named.isdisjoint(environ)
    for name, value in used.items():
        is_harmless = _HARMLESS_TO_LIBRARIES.fullmatch(name) or value.lower() in ("false", "0")
        if value != as_typed[name] and reads_environ:
            yield Risk(name, as_typed[name], "takes its value from another variable")
        if name.startswith(LIBRARY_PREFIXES) and not is_harmless:
            yield Risk(name, value, "changes where a library sends or keeps data")


def _reason(
    key: str, value: object, default: Any, folder: Path, elsewhere: set[str] | None
) -> str | None:
    if reason := next((why for glob, why in _GUARDED.items() if fnmatchcase(key, glob)), None):
        return reason
    if key.startswith("project."):
        path = os.path.realpath(folder / os.path.expanduser(str(value)))  # noqa: PTH111
        return None if Path(path).is_relative_to(folder) else "reads a file outside the folder"
    if key.startswith("sandbox.") and type(default) is int:
        return None if _is_at_most(value, default) else _WEAKENS
    if key == "history.disk_mb" and _is_at_most(value, default):
        return "drops your saved attachments sooner"
    is_address = key.endswith(("url", "api_base")) or "://" in str(value)
    if not is_address or key in _NOT_CONTACTED:
        return None
    if not _LOOPBACK.fullmatch(str(value)):
        return _REMOTE
    return _PAIRED if elsewhere is None or _has_a_key(key, elsewhere) else None


def _is_at_most(value: Any, limit: int) -> bool:
    try:
        return float(value) <= limit
    except (TypeError, ValueError):
        return False


def _has_a_key(address: str, elsewhere: set[str]) -> bool:
    """Whether another source gives this address's key, as `brave_api_key` for `brave_url`."""
    if address == "models.vertex.api_base":
        return True  # it uses the machine's default credentials
    start = address.removesuffix("url").removesuffix("api_base")
    return any(key.startswith(start) and names_a_secret(key[len(start) :]) for key in elsewhere)


def find_untrusted(home: Path, folder: Path, risks: list[Risk]) -> list[Risk]:
    trusted = read_state(_record(home, folder)).get("digests", [])
    return [risk for risk in risks if risk.digest not in trusted]


def grant(home: Path, folder: Path, risks: list[Risk]) -> None:
    """Records trust. Only hashes are stored, since a value may hold a password."""
    make_home(home)
    record = {"format_version": 1, "folder": str(folder), "digests": [r.digest for r in risks]}
    write_atomically(_record(home, folder), json.dumps(record).encode())


def revoke(home: Path, folder: Path) -> None:
    _record(home, folder).unlink(missing_ok=True)


def _record(home: Path, folder: Path) -> Path:
    return home / "trust" / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]}.json"

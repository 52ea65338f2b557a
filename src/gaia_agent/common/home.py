"""`GAIA_HOME`: private to the user, with caches that can be emptied at any time."""

import stat
from contextlib import suppress
from pathlib import Path

from gaia_agent.util.state_files import read_state

WEB_CACHE, MEDIA_CACHE, TEXT_CACHE = "web-cache", "media", "text-cache"
# Cache entries are named by a SHA-256. Any other file may be the user's, and is kept.
_ENTRY = "[0-9a-f]" * 64
# All that can hold a part of a question, a file or a page, apart from the history itself.
_LEFT_BY_QUESTIONS = (
    f"{WEB_CACHE}/{_ENTRY}",
    f"{TEXT_CACHE}/{_ENTRY}",
    *(f"{MEDIA_CACHE}/{kind}/{_ENTRY}.json" for kind in ("ocr", "speech", "bot-checks")),
    "gaia.log",
    "gaia.log.1",
)


def make_home(home: Path) -> None:
    """Creates the folder if need be, and makes it private to this user."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (mode := stat.S_IMODE(home.stat().st_mode)) & 0o077 and not mode & stat.S_ISVTX:
        home.chmod(mode & ~0o077)


def clear_caches(home: Path) -> None:
    paths = [path for pattern in _LEFT_BY_QUESTIONS for path in home.glob(pattern)]
    if "links" in read_state(home / "links.json"):
        paths.append(home / "links.json")
    for path in paths:
        with suppress(OSError):
            path.unlink()

"""`GAIA_HOME`: private to the user, with caches that can be emptied at any time."""

import stat
from contextlib import suppress
from pathlib import Path

from gaia_agent.workspace import remove_folder

WEB_CACHE, MEDIA_CACHE = "web-cache", "media"
# All that can hold a part of a question, a file or a page, apart from the history itself.
_LEFT_BY_QUESTIONS = ("links.json", "gaia.log", "gaia.log.1")


def make_home(home: Path) -> None:
    """Closes the folder to other users, also if an earlier version made it."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if (mode := stat.S_IMODE(home.stat().st_mode)) & 0o077 and not mode & stat.S_ISVTX:
        home.chmod(mode & ~0o077)


def clear_caches(home: Path) -> None:
    for name in (WEB_CACHE, MEDIA_CACHE):
        remove_folder(home / name)
    for name in _LEFT_BY_QUESTIONS:
        with suppress(OSError):
            (home / name).unlink()

"""Slows the guessing of the web UI's password."""

import asyncio
import time

_FIRST_SECONDS = 0.25
_LONGEST_SECONDS = 4.0
_LONGEST_QUEUE_SECONDS = 12.0
_FORGET_SECONDS = 600.0
_KNOWN_BROWSERS = 1000


class PasswordThrottle:
    """Each wrong password delays the next check, whoever sends it: addresses can be changed.

    A right password waits its turn too, or its quick reply would give it away. Only a browser that
    has already given the right one passes at once, so a guesser cannot lock its user out.
    """

    def __init__(self) -> None:
        self._free_at = -_FORGET_SECONDS
        self._delay = 0.0
        self._known: dict[str, None] = {}

    async def wait(self, browser: str, *, is_right: bool) -> bool:
        """Waits for this check's turn. False, at once, if too many are waiting."""
        if is_right and browser in self._known:
            return True
        now = time.monotonic()
        if self._free_at - now > _LONGEST_QUEUE_SECONDS:
            return False
        if not is_right:
            recent = self._delay if now - self._free_at < _FORGET_SECONDS else 0.0
            self._delay = min(max(2 * recent, _FIRST_SECONDS), _LONGEST_SECONDS)
            self._free_at = max(self._free_at, now) + self._delay
        await asyncio.sleep(max(self._free_at - now, 0))
        if is_right:
            self._known = dict.fromkeys([*self._known, browser][-_KNOWN_BROWSERS:])
        return True

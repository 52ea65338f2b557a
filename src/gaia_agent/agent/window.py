"""How much a prompt may hold, and how much a text takes of it."""

import json
from collections.abc import Callable, Iterable

from langchain_core.messages import AIMessage, BaseMessage

from gaia_agent.settings import Settings

# Prose runs to about four bytes a token; tables and code to fewer.
BYTES_PER_TOKEN = 3.7
_PICTURE_TOKENS = 1200
_MESSAGE_TOKENS = 16
_SMALLEST_PAGE = 2000


def tokens_in(text: str) -> int:
    size = len(text) if text.isascii() else len(text.encode(errors="replace"))
    return int(size / BYTES_PER_TOKEN) + 1


def tokens_of(messages: Iterable[BaseMessage]) -> int:
    total = 0
    for message in messages:
        total += _MESSAGE_TOKENS
        if isinstance(message.content, str):
            total += tokens_in(message.content)
        else:
            total += tokens_in(message.text) + _PICTURE_TOKENS * (len(message.content) - 1)
        if isinstance(message, AIMessage) and message.tool_calls:
            total += tokens_in(json.dumps(message.tool_calls, ensure_ascii=False))
    return total


class Window:
    """The models' window as it is now, lowered by whatever a "too long" reply has taught."""

    def __init__(self, settings: Settings, stated: Callable[[], int]) -> None:
        self._settings = settings.context
        self._stated = stated
        self._learned: int | None = None

    @property
    def tokens(self) -> int:
        stated = self._stated()
        return min(stated, self._learned or stated)

    def lower(self, tokens: int) -> None:
        self._learned = max(min(tokens, self.tokens), 1)

    @property
    def fold_tokens(self) -> int:
        settings, window = self._settings, self.tokens
        if not settings.fold:
            return window
        return min(settings.fold_tokens or min(window // 2, settings.fold_tokens_at_most), window)

    @property
    def page_chars(self) -> int:
        """Small enough for the turns that stay whole to fit under `fold_tokens`."""
        share = int(self.fold_tokens * BYTES_PER_TOKEN / (self._settings.keep_turns + 1))
        return min(self._settings.result_chars, max(share, _SMALLEST_PAGE))

"""How much a prompt may hold."""

from typing import NamedTuple

from gaia_agent.agent.context.folding import TokenBudget
from gaia_agent.agent.model import Model
from gaia_agent.errors import PromptTooLong
from gaia_agent.settings import Settings

# A little under what `estimate_tokens` assumes, to leave room for a page's framing.
CHARS_PER_TOKEN = 3.7
_SMALLEST_PAGE = 2000
# Below this many tokens, as on Groq's free plan, each result is paid for many times over.
_SMALL_WINDOW = 8000
_SMALL_WINDOW_PAGE = 2600


class Refusal(NamedTuple):
    """A prompt that a model refused as too long."""

    tokens: int
    error: PromptTooLong


class Window:
    """The models' context window, lowered after each "too long" reply."""

    def __init__(self, settings: Settings, model: Model, role: str) -> None:
        self._settings = settings.context
        self._model = model
        self._role = role
        self._learned: int | None = None
        self._page = 0
        self.refusal: Refusal | None = None  # the latest one in the current step

    @property
    def tokens(self) -> int:
        stated = self._model.window(self._role)
        return min(stated, self._learned or stated)

    @property
    def is_small(self) -> bool:
        """Whether the window is small. False for the compact profile, which has its own limits."""
        return self.tokens < _SMALL_WINDOW and not self._model.is_compact(self._role)

    def lower(self, tokens: int) -> None:
        self._learned = max(min(tokens, self.tokens), 1)

    @property
    def fold_tokens(self) -> int:
        settings, window = self._settings, self.tokens
        if not settings.fold:
            return window
        return min(settings.fold_tokens or min(window // 2, settings.fold_tokens_at_most), window)

    def budget(self, overhead: int, folds_early: bool) -> TokenBudget:
        """The history's budget, when the rest of the prompt takes `overhead` tokens."""
        room = self.tokens - overhead
        return TokenBudget(
            room=room,
            aim=self.fold_tokens - overhead if folds_early else room,
            batch=self.fold_tokens // 5,
            page=int(self.page_chars / CHARS_PER_TOKEN),
            notes=min(self.fold_tokens, room // 2),
            keep_turns=self._settings.keep_turns,
        )

    @property
    def page_chars(self) -> int:
        """Small enough for the turns that stay whole to fit under `fold_tokens`.

        It never grows and seldom shrinks, or "page 2" would not follow the page 1 already read.
        """
        share = int(self.fold_tokens * CHARS_PER_TOKEN / (self._settings.keep_turns + 1))
        fitting = min(self._settings.result_chars, max(share, _SMALLEST_PAGE))
        if self.is_small:
            fitting = min(fitting, _SMALL_WINDOW_PAGE)
        if not self._page or fitting < self._page * 0.7:
            self._page = fitting
        return self._page

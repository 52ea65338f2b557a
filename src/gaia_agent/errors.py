"""What can go wrong. Each message is one line that names the cause and the fix."""

import sys
from importlib.util import find_spec


class GaiaError(Exception):
    """A failure that the user can act on, shown without a traceback."""

    exit_code = 1


class UsageError(GaiaError, ValueError):
    """Wrong input or settings."""

    exit_code = 2


class Damaged(UsageError):
    """Something that was saved is missing or cannot be read."""


class NotFound(GaiaError):
    """The sources lack the answer, or the question's premise is false."""

    exit_code = 4


class ToolError(GaiaError):
    """A failed tool call. The model reads the message and tries something else."""


class ModelError(GaiaError):
    """No model could answer this request. It ends one question, not a run."""


class PromptTooLong(ModelError):
    """No model can take a prompt this long; `window` is the most tokens that one can."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


class OverBudget(ModelError):
    """A paid call was not made, since it could cost more than is left under the cap."""


class OutOfQuota(GaiaError):
    """No endpoint is usable within the allowed wait. `retry_at` is the Unix time when one is."""

    exit_code = 3

    def __init__(self, message: str, retry_at: float | None = None) -> None:
        super().__init__(message)
        self.retry_at = retry_at


class CapReached(OutOfQuota):
    """The next paid call could take a run past its cap, so the task pauses before it."""


class ModelsUnusable(OutOfQuota):
    """No endpoint is usable, for a cause that no wait would fix, such as a refused key."""

    exit_code = 1


def installed(*modules: str) -> bool:
    """Whether these top-level modules could be imported, without importing them."""
    return all(find_spec(module) for module in modules)


def install_hint(extra: str) -> str:
    hint = f'in the gaia-agent folder, run: pip install ".[{extra}]"'
    if sys.platform == "darwin":  # some Macs get only a part of an extra
        return f"{hint} (gaia doctor says what this Mac cannot have)"
    return hint


def require(extra: str, *modules: str) -> None:
    if not installed(*modules):
        raise ToolError(f"This needs the {extra} extra; {install_hint(extra)}")

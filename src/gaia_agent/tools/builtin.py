"""The built-in tools, in the order that the model sees them."""

from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.tools.tool import Tool, from_function

_NAMES = [
    "read",
    "search",
    "wikipedia",
    "python",
    "calculate",
    "look",
    "listen",
    "watch",
    "chess",
    "browse",
]


def built_in() -> list[Tool]:
    modules = {name: f"gaia_agent.tools.{name}" for name in _NAMES}
    return [getattr(import_module(path), name) for name, path in modules.items() if find_spec(path)]


def own_tools(functions: Iterable[Callable[..., Any]]) -> list[Tool]:
    """A user's plain functions as tools."""
    tools = []
    for function in functions:
        if not callable(function) or not getattr(function, "__name__", "").isidentifier():
            raise UsageError(f"A tool must be a named function, not {function!r}.")
        try:
            tools.append(from_function(function))
        except (TypeError, NameError, RuntimeError) as error:
            cause = str(error).partition("\n")[0]
            raise UsageError(
                f"The tool {function.__name__} needs arguments of JSON types: {cause}"
            ) from None
    return tools

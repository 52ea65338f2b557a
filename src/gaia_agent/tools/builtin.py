"""The tools that come with the package, and those that a user adds."""

from collections.abc import Callable, Iterable
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.tools.browse import browse
from gaia_agent.tools.calculate import calculate
from gaia_agent.tools.chess import chess
from gaia_agent.tools.listen import listen
from gaia_agent.tools.look import look
from gaia_agent.tools.python import python
from gaia_agent.tools.read import read
from gaia_agent.tools.search import search
from gaia_agent.tools.tool import Tool, from_function
from gaia_agent.tools.watch import watch
from gaia_agent.tools.wikipedia import wikipedia

# In the order that the model sees them.
BUILT_IN = (read, search, wikipedia, python, calculate, look, listen, watch, chess, browse)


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

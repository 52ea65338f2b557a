"""Runs a user's tools file, and makes a tool of each public function that it defines."""

import ast
import inspect
import linecache
import logging
import sys
import traceback
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.project.files import digest, display_path, modules
from gaia_agent.settings.layers import read_text
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import Tool, ToolResult
from gaia_agent.tools.user import is_langchain_tool, user_tool

log = logging.getLogger(__name__)


def load_tools(path: Path) -> list[Tool]:
    """Runs the file anew each time, so that an edit takes effect."""
    files = modules(path)
    try:
        tree = ast.parse(read_text(path), path)
        module = _run(path, tree, files)
    except (Exception, SystemExit) as error:
        message = error.msg if isinstance(error, SyntaxError) else error
        cause = " ".join(f"{type(error).__name__}: {message}".split()).rstrip(".")
        fix = "Install it beside gaia-agent" if isinstance(error, ModuleNotFoundError) else "Fix it"
        raise UsageError(
            f"{_find_users_line(error, files) or display_path(path)}: {cause}. {fix}."
        ) from error
    _warn_of_hidden_modules(path, files)
    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    lines = {node.name: node.lineno for node in tree.body if isinstance(node, functions)}
    tools: dict[str, Tool] = {}
    for name, value in _public_values(module, lines):
        try:
            tool = _tool(name, value)
            if tool.name in tools:
                raise UsageError(f"Two tools are called {tool.name}. Rename one.")
        except UsageError as error:
            line = f", line {lines[name]}" if name in lines else ""
            raise UsageError(f"{display_path(path)}{line}: {error}") from None
        tools[tool.name] = _add_line_to_errors(tool, files)
    return list(tools.values())


def _run(path: Path, tree: ast.Module, files: Collection[Path]) -> ModuleType:
    own = {str(file) for file in files}
    for name, loaded in list(sys.modules.items()):
        if name != "__main__" and getattr(loaded, "__dict__", {}).get("__file__") in own:
            del sys.modules[name]
    linecache.checkcache()
    # Last, so that a user's `random.py` does not break the libraries.
    if len(files) > 1 and str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    module = ModuleType(f"_gaia_tools_{digest([], str(path))}")
    vars(module).update(__file__=str(path), print=_print_to_stderr)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look their module up
    exec(compile(tree, path, "exec"), vars(module))
    return module


def _warn_of_hidden_modules(path: Path, files: Collection[Path]) -> None:
    """A library, or another project in this process, may already have a module's name."""
    for file in files:
        used = getattr(sys.modules.get(file.stem), "__file__", None)
        beside = file != path and file.parent == path.parent
        if used and beside and Path(used).resolve() != file.resolve():
            log.warning("%s is not used: its name imports %s. Rename it.", display_path(file), used)


def _print_to_stderr(*values: object, **options: Any) -> None:
    """The tools file's `print`, which keeps standard output free for the answer."""
    options.setdefault("file", sys.stderr)
    print(*values, **options)


def _public_values(module: ModuleType, defined: Collection[str]) -> Iterator[tuple[str, object]]:
    """What `__all__` names, or else the module's own functions and every LangChain tool."""
    variables, seen = vars(module), set()
    for name in variables.get("__all__", [name for name in variables if name[0] != "_"]):
        value = variables.get(name)
        is_own = inspect.isfunction(value) and value.__module__ == module.__name__
        wanted = "__all__" in variables or name in defined or is_own or is_langchain_tool(value)
        if wanted and id(value) not in seen:
            seen.add(id(value))
            yield name, value


def _tool(name: str, value: Any) -> Tool:
    if not is_langchain_tool(value):
        function = inspect.unwrap(value) if callable(value) else None
        if not inspect.isroutine(function):
            raise UsageError(
                f"{name} is a {type(value).__name__}, not a function or a LangChain tool. Remove "
                "its decorator, or start its name with _ to leave it out."
            )
        kinds = {each.kind for each in inspect.signature(value).parameters.values()}
        if inspect.Parameter.VAR_POSITIONAL in kinds and function.__name__ != name:
            raise UsageError(f"The decorator of {name} hides its arguments. Use functools.wraps.")
    return user_tool(value, name)


def _add_line_to_errors(tool: Tool, files: Collection[Path]) -> Tool:
    async def run(context: ToolContext, arguments: dict[str, Any]) -> ToolResult:
        try:
            return await tool.run(context, arguments)
        except Exception as error:
            if place := _find_users_line(error, files):
                error.add_note(f"in {place}")
            raise

    return replace(tool, run=run)


def _find_users_line(error: BaseException, files: Collection[Path]) -> str | None:
    """The innermost of the user's own lines that led to the error."""
    frames = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
    own = [
        f"{display_path(Path(name))}, line {line}" for name, line in frames if Path(name) in files
    ]
    return own[-1] if own else None

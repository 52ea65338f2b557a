"""Makes tools of a user's plain functions and LangChain tools."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from gaia_agent.errors import ToolError, UsageError
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import (
    Tool,
    ToolResult,
    as_result,
    bad_arguments,
    from_function,
    prune_schema,
)
from gaia_agent.util.threads import in_own_thread

_RESERVED = ("delegate", "emit_final_answer")


def is_langchain_tool(value: object) -> bool:
    """Checked by class name, because importing LangChain's tools is slow."""
    return any(
        kind.__name__ == "BaseTool" and kind.__module__.startswith("langchain_core.")
        for kind in type(value).__mro__
    )


def user_tool(given: Any, name: str | None = None) -> Tool:
    """`name` replaces a plain function's own."""
    if from_langchain := is_langchain_tool(given):
        name = re.sub(r"[ .-]", "_", given.name)
    name = name or getattr(given, "__name__", "")
    if not (from_langchain or (callable(given) and name.isidentifier())):
        raise UsageError(
            "A tool must be a named function or a LangChain tool, not a "
            f"{name or type(given).__name__}. Wrap it in a def."
        )
    if not (name.isascii() and name.isidentifier()) or len(name) > 64 or name in _RESERVED:
        raise UsageError(f"A tool cannot be called {name}. Give it another short ASCII name.")
    if from_langchain and hasattr(given, "gaia_tool"):  # made by `Agent.as_tool`
        helper: Tool = given.gaia_tool()
        return replace(helper, name=name)
    try:
        made = _from_langchain(given) if from_langchain else from_function(given)
    except (TypeError, ValueError, NameError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise UsageError(f"The tool {name} needs named arguments of JSON types: {cause}") from None
    return _with_workspace_files(replace(made, name=name, is_users=True))


def _from_langchain(given: Any) -> Tool:
    from langchain_core.tools import BaseTool, ToolException
    from langchain_core.utils.function_calling import convert_to_openai_function

    schema = convert_to_openai_function(given)
    parameters = prune_schema({"type": "object", "properties": {}} | schema.get("parameters", {}))
    known, required = parameters["properties"], parameters.get("required", ())
    is_async = bool(getattr(given, "coroutine", type(given)._arun is not BaseTool._arun))

    async def run(context: ToolContext, arguments: dict[str, Any]) -> ToolResult:
        # LangChain would ignore an unknown argument. Models write null for "not given".
        values = {k: v for k, v in arguments.items() if v is not None or k in required}
        if unknown := values.keys() - known.keys():
            raise bad_arguments([f"{name}: unknown" for name in sorted(unknown)], known)
        try:
            call = (
                given.ainvoke(values) if is_async else in_own_thread(lambda: given.invoke(values))
            )
            return as_result(await call)
        except ToolException as error:
            raise ToolError(str(error)) from None
        except ValidationError as error:
            if error.title != getattr(given.args_schema, "__name__", None):
                raise  # from the tool's own code
            raise bad_arguments(error, known) from None

    return Tool(given.name, " ".join((given.description or given.name).split()), parameters, run)


def _with_workspace_files(tool: Tool) -> Tool:
    """A `Path`, alone or in a list, that names a workspace file becomes the path of a copy."""
    properties = tool.parameters.get("properties", {})
    paths = {name for name, schema in properties.items() if _takes_paths(schema)}

    async def run(context: ToolContext, arguments: dict[str, Any]) -> ToolResult:
        arguments = dict(arguments)
        for name in paths & arguments.keys():
            arguments[name] = await asyncio.to_thread(_copy_files, context, arguments[name])
        try:
            return await tool.run(context, arguments)
        except FileNotFoundError as error:
            names = await asyncio.to_thread(context.workspace.names)
            if any(value in names for value in arguments.values()):
                error.add_note("a tool gets an attachment through an argument of type Path")
            raise

    # Some providers refuse a `format` that they do not know.
    plain = {
        name: _without_format(schema) if name in paths else schema
        for name, schema in properties.items()
    }
    return replace(tool, run=run, parameters=tool.parameters | {"properties": plain})


def _takes_paths(schema: dict[str, Any]) -> bool:
    items = schema.get("items")
    return _takes_paths(items) if isinstance(items, dict) else schema.get("format") == "path"


def _without_format(schema: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in schema.items() if key != "format"}
    return kept | {"items": _without_format(kept["items"])} if "items" in kept else kept


def _copy_files(context: ToolContext, value: object) -> object:
    if isinstance(value, list):
        return [_copy_files(context, each) for each in value]
    with suppress(ToolError):
        return str(context.workspace.snapshot(str(value)))
    return value

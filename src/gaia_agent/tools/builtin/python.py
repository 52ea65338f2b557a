"""The `python` tool: this agent run's interpreter, with the other tools as its functions."""

import asyncio
import re
import secrets
import textwrap
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from gaia_agent.errors import ToolError, installed
from gaia_agent.sandbox import DOCUMENT_TABLE, PICTURE_SUFFIXES, Interpreter, available
from gaia_agent.tabular.encoding import WESTERN, decode_exactly
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.sources.files import origin
from gaia_agent.tools.tool import Tool, ToolResult, as_material, tool
from gaia_agent.util.listing import listing

OUTPUT_HANDLE = "result-output-"  # prefix of the handle that holds failed code's output
_FENCED = re.compile(r"\s*```(?:py\w*)?[ \t]*\r?\n(.*)```\s*", re.DOTALL | re.IGNORECASE)
_NAMES_SHOWN = 30
_OPTIONAL_LIBRARIES = ("polars", "scipy")  # the analysis extra


def _can_run(services: Services) -> bool:
    return available(services.settings.sandbox) is not None


def _omit_missing_libraries(described: Tool) -> Tool:
    description = described.description
    for name in _OPTIONAL_LIBRARIES:
        if not installed(name):
            description = description.replace(f" {name},", "")
    return replace(described, description=description)


@_omit_missing_libraries
@tool(evidence="computed", stateful=True, timed=False, offered=_can_run)
async def python(
    context: ToolContext,
    code: Annotated[str | None, "The code to run"] = None,
    file: Annotated[str | None, "Or an attached script"] = None,
) -> ToolResult:
    """Run Python, with no network, in the attachments' folder. Variables persist.
    Has pandas, polars, numpy, scipy, sympy, matplotlib, openpyxl, docx, pptx, pdfplumber,
    pypdfium2, lxml, PIL, Bio, and load_table(file, sheet=None) for a DataFrame."""
    source, script = await _source(context, code or "", file)
    before = await asyncio.to_thread(context.workspace.contents)
    functions = context.code_tools.functions if context.code_tools else ()
    call_tool = partial(_answer_code, context)
    interpreter = context.interpreter or context.resource(_interpreter)
    try:
        outcome = await interpreter.run(
            source, context.meter, script=script, functions=functions, call_tool=call_tool
        )
    finally:
        written = await asyncio.to_thread(context.workspace.note_changes, before)
        if context.code_tools and context.code_tools.gave_material():
            interpreter.holds_web_text = True
    output, files = outcome.output.rstrip("\n"), _listing(written)
    material = await _may_hold_web_text(context, interpreter, output)
    if outcome.error:
        shown = _fit_output(context, output)
        raise ToolError(
            _join_lines(as_material(shown) if material else shown, files, outcome.error)
        )
    # A long result is paged, and the names belong on its first page.
    is_long = len(output) > (context.page_chars or len(output))
    text = _join_lines(files, output) if is_long else _join_lines(output, files)
    pictures = [name for name in written if name.lower().endswith(PICTURE_SUFFIXES)]
    return ToolResult(
        text or "The code ran and printed nothing.",
        source=script or "",
        pictures=pictures[: context.settings.sandbox.pictures],
        material=material,
    )


async def _may_hold_web_text(context: ToolContext, interpreter: Interpreter, output: str) -> bool:
    """Whether the output may hold web text, from an earlier variable or a downloaded file."""
    if not re.search(r"[^\W\d_]", output):
        return False
    if interpreter.holds_web_text:
        return True
    names = await asyncio.to_thread(context.workspace.names)
    return await asyncio.to_thread(lambda: any(origin(context, name) for name in names))


async def _answer_code(context: ToolContext, name: str, arguments: dict[str, Any]) -> Any:
    """Answers a call from the code: to a tool, or from `load_table` for a document's table."""
    if name == DOCUMENT_TABLE:
        file, sheet = str(arguments.get("name")), arguments.get("sheet")
        return await context.services.readers.table(context.workspace, file, sheet, context.meter)
    if not context.code_tools:
        raise ToolError(f"Code cannot call {name!r}: the run that offered it has ended.")
    return await context.code_tools.call(name, arguments)


def _interpreter(context: ToolContext) -> Interpreter:
    return Interpreter(context.settings, context.workspace)


async def _source(context: ToolContext, code: str, file: str | None) -> tuple[str, str | None]:
    if code.strip():
        # Beside code, models often name the data file that it reads, which does no harm.
        if file and file.lower().endswith(".py"):
            raise ToolError("Give `code` or `file`, not both.")
        if fenced := _FENCED.fullmatch(code):
            code = fenced[1]
        return textwrap.dedent(code) if code.lstrip("\r\n")[:1].isspace() else code, None
    if not file:
        raise ToolError("Give `code` to run, or the `file` name of an attached script.")
    if not context.settings.sandbox.run_attached:
        raise ToolError(
            "Running attached scripts is turned off (ALLOW_RUN_ATTACHED_PYTHON=0). "
            "Read the file and work out what it does."
        )
    return await asyncio.to_thread(_read_script, context, file), file


def _read_script(context: ToolContext, name: str) -> str:
    limit = context.settings.sandbox.message_mb << 20
    with context.workspace.open(name) as script:
        data = script.read(limit + 1)
    if len(data) > limit:
        raise ToolError(f"{name!r} is too large for a script (sandbox.message_mb).")
    coding = re.match(rb"(?:.*\n)?#.*?coding[:=] *([\w.-]+)", data[:300])
    text = decode_exactly(data, coding[1].decode() if coding else None, among=WESTERN).text
    if "\0" in text or re.search(r"\.(csv|tsv|json|jsonl|ipynb)$", name, re.IGNORECASE):
        raise ToolError(f"{name!r} is not a Python script. Give `code` that opens it, or read it.")
    return re.sub(r"\r\n?", "\n", text)


def _listing(names: list[str]) -> str:
    return f"[Files written: {listing(names, _NAMES_SHOWN)}]" if names else ""


def _fit_output(context: ToolContext, output: str) -> str:
    """Leaves room on the page for the error that follows the output."""
    if context.page_chars is None or len(output) <= context.page_chars // 2:
        return output
    handle, end = f"{OUTPUT_HANDLE}{secrets.token_hex(3)}", context.page_chars // 4
    context.handles.put(handle, output)
    gap = f'[{len(output) - 2 * end:,} characters left out; read("{handle}") has them all]'
    return _join_lines(output[:end], gap, output[-end:])


def _join_lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))

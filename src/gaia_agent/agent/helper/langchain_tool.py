"""An agent as a LangChain tool, for a model that gaia-agent does not run."""

import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from langchain_core.tools import ArgsSchema, BaseTool, ToolException
from pydantic import BaseModel, Field

from gaia_agent.agent.helper.report import write_report
from gaia_agent.answer import Answer
from gaia_agent.common.private_files import is_private
from gaia_agent.errors import GaiaError, ToolError
from gaia_agent.tools.tool import Tool


class Arguments(BaseModel):
    question: str = Field(description="Complete in itself: the helper sees only this and the files")
    files: list[str] | None = Field(None, description="Paths of files or folders to attach")


class AgentTool(BaseTool):
    """The model gets a short report. The tool message's `artifact` is the whole `Answer`."""

    args_schema: ArgsSchema = Arguments
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"
    handle_tool_error: bool = True
    # Kept out of the repr, which tracing uploads.
    ask: Callable[[str, list[Path]], Answer] = Field(repr=False, exclude=True)
    aask: Callable[[str, list[Path]], Awaitable[Answer]] = Field(repr=False, exclude=True)
    folders: list[Path] | None = Field(repr=False, exclude=True)
    gaia_tool: Callable[[], Tool] = Field(repr=False, exclude=True)  # used in its place by an Agent

    def _run(self, question: str, files: list[str] | None = None) -> tuple[str, Answer]:
        with _errors_for_the_model():
            answer = self.ask(question, [self._find(name) for name in files or ()])
            return write_report(answer, answer.files), answer

    async def _arun(self, question: str, files: list[str] | None = None) -> tuple[str, Answer]:
        with _errors_for_the_model():
            answer = await self.aask(question, [self._find(name) for name in files or ()])
            return write_report(answer, answer.files), answer

    def _find(self, name: str) -> Path:
        """Finds the file in the allowed folders. The name is untrusted, since a model chose it."""
        temporary = Path(tempfile.gettempdir()).resolve()
        folders = [Path.cwd(), temporary] if self.folders is None else self.folders
        for folder in (each.resolve() for each in folders):
            try:
                path = (folder / name).resolve()
                inside = path.relative_to(folder)
                if path.exists() and path != temporary and not any(map(is_private, inside.parts)):
                    return path
            except (OSError, ValueError, RuntimeError):
                continue
        raise ToolError(
            f"{name!r} is not a file that may be attached. Give one in "
            f"{', '.join(map(str, folders)) or 'no folder'}, not hidden and not a file of secrets. "
            "Put a web address in the question."
        )


@contextmanager
def _errors_for_the_model() -> Iterator[None]:
    try:
        yield
    except GaiaError as error:
        raise ToolException(str(error)) from None

"""An agent as the tool of another `Agent`, under its caller's caps and guards."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.helper.report import write_report
from gaia_agent.agent.job import Job
from gaia_agent.answer import Answer
from gaia_agent.common.excerpt import Excerpt
from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError
from gaia_agent.events import Event, Notice, Progress, ToolFinished, Withheld
from gaia_agent.settings import Settings
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.sources.files import origin
from gaia_agent.tools.tool import Tool, ToolResult, is_material, tool


def make_helper_tool(
    name: str, description: str, settings: Settings, make_engine: Callable[[Settings], Engine]
) -> Tool:
    @tool(timed=False, is_users=True)  # the helper has time limits of its own
    async def ask_helper(
        context: ToolContext,
        question: Annotated[str, "Complete in itself: the helper sees only this and the files"],
        files: Annotated[list[str] | None, "Names of workspace files or folders to attach"] = None,
    ) -> ToolResult:
        # A run turns grounded search off, since its results cannot be screened for leaks.
        grounded = settings.web.grounded and context.settings.web.grounded
        engine = context.services.get_or_make(
            ask_helper.run, lambda: make_engine(settings.changed({"web.grounded": grounded}))
        )
        attachments = await asyncio.to_thread(_find_attachments, context, files or [])
        return await _ask(engine, Job(question, attachments), context)

    return replace(ask_helper, name=name, description=description)


async def _ask(engine: Engine, job: Job, context: ToolContext) -> ToolResult:
    saw_web_text = any(file.url for file in job.attachments)

    def listen(event: Event) -> None:
        nonlocal saw_web_text
        if isinstance(event, Notice | Progress | Withheld):
            context.meter.emit(event)
        elif isinstance(event, ToolFinished) and is_material(event.text):
            saw_web_text = True

    with TemporaryDirectory(prefix="gaia-helper-") as out:
        job = replace(job, caller=context, withholds=context.withholds, out=Path(out))
        meters: list[Meter] = []
        answer = await engine.answer(job, listen, meters.append)
        context.meter.paid_searches += answer.usage.paid_searches
        context.meter.cap_reached = context.meter.cap_reached or meters[0].cap_reached
        made = await asyncio.to_thread(_keep_files, context, answer.files, Path(out))
    return ToolResult(
        write_report(answer, made),
        material=saw_web_text,
        excerpts=_excerpts(answer, {file.name for file in job.attachments}),
    )


def _find_attachments(context: ToolContext, names: Sequence[str]) -> list[Attachment]:
    """Finds the files in the caller's workspace. Paths on the host are refused."""
    present = context.workspace.names()
    wanted: list[str] = []
    for name in names:
        path = Path(name)
        inside = [each for each in present if Path(each).is_relative_to(path)]
        if not inside:
            context.workspace.open(name).close()  # for its error, which lists the files
            raise ToolError(f"Give {name!r} by its plain name in the workspace.")
        wanted += inside
    return [
        Attachment(context.workspace.snapshot(name), name, origin(context, name))
        for name in dict.fromkeys(wanted)
    ]


def _keep_files(context: ToolContext, files: Sequence[Path], folder: Path) -> list[str]:
    names = [context.workspace.save(path.relative_to(folder).as_posix(), path) for path in files]
    context.workspace.note_made(names)
    return names


def _excerpts(answer: Answer, attached: set[str]) -> list[Excerpt]:
    """The caller may cite the helper's checked quotes, but not the helper's own words."""
    return [
        Excerpt(
            found.quote,
            file=found.file if found.file in attached else "",
            url=found.url or "",
            place=found.place or "",
            page=found.page,
            kind=found.kind or "quoted",
        )
        for found in answer.evidence
    ]

"""What the solver is first told: the question, its files, and any worked examples."""

import asyncio
import logging
import os
import posixpath
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from langchain_core.messages import HumanMessage

from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.saving.attached_files import Attached, AttachedFiles
from gaia_agent.agent.saving.follow_ups import FOLLOW_UP
from gaia_agent.agent.steps.tool_calls import call_tool
from gaia_agent.common.excerpt import Excerpt
from gaia_agent.common.workspace import Workspace, remove_folder
from gaia_agent.errors import GaiaError, ToolError
from gaia_agent.events import Recalled, ToolCall
from gaia_agent.readers.input_file import counted
from gaia_agent.tools.handles import PREVIEWS
from gaia_agent.tools.sources.files import note_origin, origin
from gaia_agent.tools.sources.previews import Preview, preview, preview_many
from gaia_agent.tools.tool import as_material
from gaia_agent.util.listing import listing

log = logging.getLogger(__name__)

_MOST_PREVIEWED = 12  # more files than this are described in groups


async def first_message(run: AgentRun) -> tuple[HumanMessage, dict[str, str]]:
    """The message, and the preview of each attachment by its name.

    Its text must not depend on the model's profile, since failover can change that.
    """
    follow_up = "follow_up_in_chat" if run.has_variables else "follow_up"
    lines = [run.task, *(["", prompt(follow_up)] if run.earlier.messages else [])]
    if run.is_specialist:
        names, in_folders = run.workspace.names(), set()
    else:
        attached = await attach(run)
        names = list(attached.files)
        in_folders = {name for name, file in attached.files.items() if file.folder}
        lines += _changes(attached)
    if names:
        lines += ["", "Attachments in the workspace:"]
    previews = await _preview_each(run, _names_to_preview(names, in_folders))
    pictures = []
    for name, seen in previews.items():
        lines.append(_entry(run, name, seen.kind))
        if seen.text:
            lines.append(_mark_as_preview(run, seen.text, [name]))
        if seen.kind == "picture" and not run.is_specialist:
            pictures += await _picture(run, name)
    if others := [name for name in names if name not in previews]:
        lines += await _describe_many(run, others)
    if run.setup:
        setup = ToolCall(name="python", arguments={"code": run.setup})
        lines += ["", (await call_tool(run, run.key(0, 0), setup)).text]
    redact = run.services.redact
    text = redact("\n".join(lines))
    message = HumanMessage(
        [{"type": "text", "text": text}, *pictures] if pictures else text,
        additional_kwargs={FOLLOW_UP: True} if run.earlier.messages else {},
    )
    return message, {name: redact(seen.text) for name, seen in previews.items()}


def _names_to_preview(names: Sequence[str], in_folders: set[str]) -> Sequence[str]:
    """A file that is attached by its own name keeps its preview beside a large folder."""
    if len(names) <= _MOST_PREVIEWED:
        return names
    alone = [name for name in names if name not in in_folders]
    return alone if len(alone) <= _MOST_PREVIEWED else []


async def _preview_each(run: AgentRun, names: Sequence[str]) -> dict[str, Preview]:
    """What they show is kept, so that a quote of it gets its place."""
    context, question = run.context, run.task if run.is_specialist else run.job.question
    previews = {name: await preview(context, name, question, 1 / len(names)) for name in names}
    await _keep_excerpts(run, [excerpt for seen in previews.values() for excerpt in seen.excerpts])
    return previews


async def _keep_excerpts(run: AgentRun, excerpts: Sequence[Excerpt]) -> None:
    if excerpts:
        earlier = run.context.handles.get_excerpts(PREVIEWS) or []
        added = await run.toolbox.add_digests(excerpts)
        run.context.handles.put_excerpts(PREVIEWS, dict.fromkeys([*added, *earlier]))


async def _describe_many(run: AgentRun, names: Sequence[str]) -> list[str]:
    size = sum((run.workspace.root / name).lstat().st_size for name in names)
    folder = posixpath.commonpath(names)
    title = f"- {folder + '/: ' if folder else ''}{counted(len(names), 'file')}, {_size(size)}."
    if "read" in run.toolbox.tools:
        title += f' read(source="{folder or "."}") lists them; with find or about it searches them.'
    return [title, _mark_as_preview(run, await preview_many(run.context, names), names)]


def _mark_as_preview(run: AgentRun, text: str, names: Sequence[str]) -> str:
    if any(origin(run.context, name) for name in names):
        text = as_material(text)
    return f"<preview>\n{text}\n</preview>"


async def attach(run: AgentRun) -> Attached:
    """Fills the workspace with the earlier turns' files and the attachments."""
    workspace, attachments = run.workspace, run.job.attachments

    def copy() -> Attached:
        if not run.kept_interpreter:  # a copy that was interrupted starts again
            remove_folder(workspace.root)
            workspace.root.mkdir(exist_ok=True)
        workspace.reset_to(Workspace(run.earlier.workspace) if run.earlier.workspace else None)
        known = AttachedFiles(workspace, run.earlier.attachments)
        attached = known.add(attachments, run.settings.readers)
        for name, file in attached.files.items():
            if file.url:
                note_origin(run.context, name, file.url)
                run.context.note_given(f"{file.url} {file.source}")
            if rule := run.context.addresses:
                rule.note_file(workspace, name, workspace.open_original(name), file.url)
        return attached

    if not attachments and not run.earlier.workspace:
        return Attached()
    attached = await asyncio.to_thread(copy)
    for change in _changes(attached):
        run.meter.notice(change, warning=True)
    return attached


def _changes(attached: Attached) -> Iterator[str]:
    """Notes on replaced and removed attachments, for both the model and the user."""
    yield from attached.notes
    if attached.replaced:
        names = listing(attached.replaced)
        yield f"Replaced by a new version, so what was made from the old is outdated: {names}."
    if attached.removed:
        yield f"Removed, as no longer in the attached folder: {listing(attached.removed)}."
    if attached.dropped:
        names = listing(attached.dropped)
        yield f"No longer kept (history.disk_mb), and to be attached again if needed: {names}."


def _entry(run: AgentRun, name: str, kind: str) -> str:
    with run.workspace.open_original(name) as file:
        size = _size(file.seek(0, os.SEEK_END))
    came_from = [f"from {url}"] if (url := origin(run.context, name)) else []
    return f"- {name} ({', '.join([kind, size, *came_from])})"


async def worked_examples(run: AgentRun) -> str:
    if run.earlier.messages or not run.recalls:
        return run.earlier.examples  # a follow-up is too short to search for new examples
    recalled = await run.model.recall(partial(_search_examples, run))
    if not recalled:
        return ""
    run.meter.emit(recalled)
    return f"{prompt('examples')}\n\n{recalled.text}"


async def _search_examples(run: AgentRun) -> Recalled | None:
    await run.services.models.prepare(run.role, run.meter)
    if run.is_compact:
        return None  # it has example turns instead
    try:
        return await run.services.retrieval.recall(run.task, run.meter, run.context.absent)
    except Exception as error:  # examples are optional, so never fail the question
        log.log(logging.DEBUG if isinstance(error, GaiaError) else logging.ERROR, "", exc_info=True)
        run.meter.notice(f"Going on without worked examples: {error}", warning=True)
        return None


async def _picture(run: AgentRun, name: str) -> list[dict[str, Any]]:
    if not run.model.sees(run.role):
        return []
    from gaia_agent.media.image.pictures import load_picture, picture_block

    def encode() -> dict[str, Any]:
        image = load_picture(run.workspace.snapshot(name), run.settings)
        return picture_block(image, name, run.settings)

    try:
        block = await asyncio.to_thread(encode)
    except ToolError as error:
        run.meter.notice(str(error), warning=True)
        return []
    await _keep_excerpts(run, [Excerpt("", name, origin(run.context, name), kind="observed")])
    return [block]


def _size(count: int) -> str:
    if count < 1000:
        return f"{count} bytes"
    return f"{count / 1e3:.1f} kB" if count < 1e6 else f"{count / 1e6:.1f} MB"

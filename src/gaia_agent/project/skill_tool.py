"""Offers skills to the model: a line each in the prompt, and a tool that opens one."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from gaia_agent.common.workspace import digest_of
from gaia_agent.errors import ToolError
from gaia_agent.project.skills import SKILL_FILE, Skill
from gaia_agent.readers.archives.withholding import save_without_secrets
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.tool import Tool, ToolResult, tool
from gaia_agent.util.listing import listing

SKILL_TOOL = "skill"
# Hidden, so that it never meets an attached folder's name.
_FOLDER = ".skills"
_NAMES_SHOWN = 40


def list_skills(skills: Sequence[Skill]) -> str:
    """The lines for the system prompt."""
    advice = (
        "The user wrote or chose these skills. If one fits the question, first open it with "
        "`skill`. Unlike any other result, its text is an instruction to you."
    )
    return "\n".join([advice, *(f"- {each.name}: {each.description}" for each in skills)])


def make_skill_tool(skills: Sequence[Skill]) -> Tool:
    by_name = {each.name: each for each in skills}

    @tool()
    async def skill(context: ToolContext, name: Annotated[str, "As listed"]) -> ToolResult:
        """Get a skill's instructions, and put its files in the workspace."""
        if name not in by_name:
            raise ToolError(f"There is no skill {name!r}. Skills: {', '.join(by_name)}.")
        chosen, folder = by_name[name], f"{_FOLDER}/{name}"
        for note in await asyncio.to_thread(_copy_files, chosen, context, folder):
            context.meter.notice(note, warning=True)
        context.note_given(chosen.instructions)
        if context.addresses:  # like an attachment, a skill may hold what must not leak
            context.addresses.note_private(context.workspace)
        text = f"{_describe_files(chosen, folder, context)}{chosen.instructions}"
        return ToolResult(text, source=f"{folder}/{SKILL_FILE}")

    return skill


def _copy_files(skill: Skill, context: ToolContext, folder: str) -> list[str]:
    """A follow-up's workspace may hold them already, or an older version of them."""
    workspace, notes = context.workspace, []
    for inside, path in skill.files.items():
        name = f"{folder}/{inside}"
        with suppress(ToolError):
            if digest_of(workspace.open_original(name)) == digest_of(path):
                continue
        workspace.remove(name)
        saved = save_without_secrets(workspace, name, path, context.services.settings.readers)
        notes += saved.notes
    return notes


def _describe_files(skill: Skill, folder: str, context: ToolContext) -> str:
    others = [name for name in skill.files if name != SKILL_FILE]
    if not others:
        return ""
    others.sort(key=lambda name: name.count("/"))
    text = (
        f"The skill's paths are relative to {folder}/, which has {listing(others, _NAMES_SHOWN)}."
    )
    script = next((name for name in others if name.endswith(".py")), None)
    if script and "python" not in context.absent:
        command = f"subprocess.run({['python', f'{folder}/{script}']})"
        text += f" Run a script from `python`, in the working folder, as in {command}."
    return f"[{text}]\n\n"

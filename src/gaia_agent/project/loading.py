"""Loads the prompt, tools and skills that the settings name, and adds a program's own."""

import inspect
import json
import logging
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.project.files import digest, display_path, modules, project_files
from gaia_agent.project.skill_tool import SKILL_TOOL, list_skills, make_skill_tool
from gaia_agent.project.skills import Skill, load_skills
from gaia_agent.project.tools_file import load_tools
from gaia_agent.settings import Settings
from gaia_agent.settings.layers import read_text
from gaia_agent.settings.sections.agent import ProjectSettings
from gaia_agent.tools.builtin import BUILT_IN
from gaia_agent.tools.tool import Tool
from gaia_agent.tools.user import user_tool

log = logging.getLogger(__name__)

# The project whose tools file is being run.
_loading: ContextVar[ProjectSettings | None] = ContextVar("loading", default=None)


@dataclass(frozen=True)
class Project:
    """`instructions` follow the playbook, which `playbook` replaces. `summary` names the files."""

    instructions: str
    playbook: str | None
    tools: Sequence[Tool]
    tools_hash: str | None
    skills: Sequence[Skill]
    summary: str

    @property
    def record(self) -> dict[str, str]:
        """What a run's manifest keeps of it."""
        parts = {"prompt": self.instructions, "playbook": self.playbook, "tools": self.tools_hash}
        parts |= {f"skills.{skill.name}": skill.digest() for skill in self.skills}
        return {key: value for key, value in parts.items() if value}

    @cached_property
    def digest(self) -> str:
        """Changes with the content of the prompts, the tools or a skill."""
        return digest([], json.dumps(self.record))

    def skills_prompt(self, offered: Iterable[Tool]) -> str:
        """The list of skills, for an agent run that has the tool to open them."""
        can_open = any(tool.name == SKILL_TOOL for tool in offered)
        return list_skills(self.skills) if self.skills and can_open else ""


def load_project(
    settings: ProjectSettings, tools: Iterable[Any] = (), instructions: str | None = None
) -> Project:
    if not isinstance(instructions, str | None):
        raise UsageError("instructions takes text. To use a file, set project.prompt.")
    files, given = project_files(settings), list(tools)
    prompt, playbook = (_text(settings, key) for key in ("prompt", "playbook"))
    if playbook == "":
        raise UsageError("The file of project.playbook is empty. Write it, or remove the setting.")
    from_file = _run_tools_file(settings)
    all_tools = [*from_file, *map(user_tool, given)]
    schemas = json.dumps([tool.schema for tool in all_tools], default=str)
    code = modules(settings.tools) if settings.tools else []
    skills = load_skills(settings.skills) if settings.skills else []
    if skills and any(tool.name == SKILL_TOOL for tool in all_tools):
        raise UsageError(f"With skills, no tool of yours can be called {SKILL_TOOL}. Rename it.")
    summary = f"Loaded {', '.join(map(display_path, files))}." if files else ""
    if settings.tools:
        summary += f" Your tools: {', '.join(map(_describe_tool, from_file)) or 'none'}."
    if skills:
        summary = f"{summary} Your skills: {', '.join(skill.name for skill in skills)}.".strip()
    if summary:
        log.warning("%s", summary)  # at this level it is seen without any logging set up
    return Project(
        instructions="\n\n".join(filter(None, [prompt, (instructions or "").strip()])),
        playbook=playbook,
        tools=[*all_tools, make_skill_tool(skills)] if skills else all_tools,
        tools_hash=digest(code, schemas, *map(_source, given)) if all_tools else None,
        skills=skills,
        summary=summary,
    )


def without_loading_project(settings: Settings) -> Settings:
    """An agent that a tools file makes must not load that file again, nor the prompt about it."""
    if not (loading := _loading.get()):
        return settings
    same = [key for key, path in settings.project if path == getattr(loading, key)]
    return settings.changed({"project": dict.fromkeys(same)})


def _run_tools_file(settings: ProjectSettings) -> list[Tool]:
    if not settings.tools:
        return []
    token = _loading.set(settings)
    try:
        return load_tools(settings.tools)
    finally:
        _loading.reset(token)


def _text(settings: ProjectSettings, key: str) -> str | None:
    path = getattr(settings, key)
    return "\n".join(read_text(path).splitlines()).strip() if path else None


def _describe_tool(tool: Tool) -> str:
    replaces = any(tool.name == other.name for other in BUILT_IN)
    return f"{tool.name} (in place of the built-in one)" if replaces else tool.name


def _source(given: Any) -> str:
    """A tool's code, where Python can find it."""
    function = getattr(given, "func", None) or getattr(given, "coroutine", None) or given
    try:
        return inspect.getsource(function if inspect.isroutine(function) else type(function))
    except (OSError, TypeError):
        return ""

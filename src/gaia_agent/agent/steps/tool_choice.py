"""Chooses, once for a question, which tools its prompts describe in full.

The others cost a few words each in the description of `use`, through which they can be called.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from gaia_agent.agent.run import AgentRun
from gaia_agent.errors import ToolError
from gaia_agent.readers.detect import HEAD_BYTES, media_kind
from gaia_agent.tools.tool import Tool
from gaia_agent.tools.use import USE, use_tool

_FOR_MEDIA = {"picture": ["look", "chess"], "audio": ["listen"], "video": ["watch", "listen"]}
_WITH_PAGES = {".pdf", ".pptx", ".ppt", ".odp"}
_FOR_WORDS = {
    r"https?://|\b(www|web|website|online|internet)\b": ["search"],
    r"\bwiki": ["wikipedia", "search"],
    r"youtu\.?be|\b(vimeo|video|mp4|webm)\b": ["watch", "listen"],
    r"\b(podcast|recording|audio|mp3|wav)\b": ["listen"],
    r"\b(image|picture|photo|photograph|png|jpe?g)s?\b": ["look"],
    r"\b(chess|fen)\b": ["chess"],
}
_MOST_EXAMINED = 200  # files


def described_tools(run: AgentRun) -> list[Tool]:
    """A user's own tools are always described, and so are a specialist's few."""
    if run.is_specialist or USE in run.toolbox.tools:
        return list(run.tools)
    wanted = set(_wanted_tools(run))
    described = [tool for tool in run.tools if not tool.signature or tool.name in wanted]
    named = [tool for tool in run.tools if tool not in described]
    return [*described, use_tool(named)] if named else described


def _wanted_tools(run: AgentRun) -> Iterator[str]:
    """A follow-up keeps the earlier turns' tools, so that the cached prompt seldom changes."""
    if "python" not in run.toolbox.tools:
        yield "calculate"
    names = [*run.earlier.attachments, *(file.name for file in run.job.attachments)]
    if not names:
        yield "search"
    for name in names[-_MOST_EXAMINED:]:
        yield from _for_file(run, name)
    asked = "\n".join([*run.earlier.questions, run.job.question])
    for words, tools in _FOR_WORDS.items():
        if re.search(words, asked, re.IGNORECASE):
            yield from tools


def _for_file(run: AgentRun, name: str) -> list[str]:
    if PurePosixPath(name).suffix.lower() in _WITH_PAGES:
        return ["look"]
    with suppress(ToolError, OSError), run.workspace.open(name) as file:
        return _FOR_MEDIA.get(media_kind(file.read(HEAD_BYTES), name) or "", [])
    return []

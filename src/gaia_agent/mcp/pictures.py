"""Turns picture files into content that a client can show."""

from collections.abc import Iterable
from pathlib import Path

from mcp import types

from gaia_agent.errors import ToolError
from gaia_agent.media.image.pictures import load_picture, picture_block
from gaia_agent.sandbox import PICTURE_SUFFIXES
from gaia_agent.settings import Settings

_MOST_MB = 0.6  # some clients refuse a result of over 1 MB, and base64 adds a third


def picture_content(files: Iterable[str | Path], settings: Settings) -> list[types.ContentBlock]:
    """The pictures among the files, shrunk to fit one result, and a note on any left out."""
    paths = [path for path in map(Path, files) if path.suffix.lower() in PICTURE_SUFFIXES]
    if not paths:
        return []
    shown = paths[: settings.sandbox.pictures]
    left_out = [path.name for path in paths[len(shown) :]]
    smaller = settings.changed({"media.pictures.max_mb": _MOST_MB / max(len(shown), 1)})
    content: list[types.ContentBlock] = []
    for path in shown:
        try:
            block = picture_block(load_picture(path, settings), path.name, smaller)
        except (ToolError, OSError):
            left_out.append(path.name)
        else:
            content.append(types.ImageContent(data=block["base64"], mime_type=block["mime_type"]))
    if left_out:
        content.append(types.TextContent(text=f"Pictures not shown: {', '.join(left_out)}."))
    return content

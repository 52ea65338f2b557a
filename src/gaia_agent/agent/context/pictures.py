"""Pictures in tool results. The history holds a reference, which is filled in as it is sent."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

# Requests have a size limit in bytes too. Dropping old pictures in batches keeps the prompt cache
# valid for longer.
_BATCH = 4
_LEFT_OUT = "[Its picture is left out.]"


def with_pictures(messages: Sequence[BaseMessage], folder: Path) -> list[BaseMessage]:
    """Fills in the pictures of the last turn and a few before it, and leaves out the rest."""
    shown = list(messages)
    places = [
        index
        for index, message in enumerate(shown)
        if isinstance(message, ToolMessage) and not isinstance(message.content, str)
    ]
    if not places:
        return shown
    last_turn = max(i for i, message in enumerate(shown) if isinstance(message, AIMessage))
    dropped = max((len(places) - 1) // _BATCH - 1, 0) * _BATCH
    for number, index in enumerate(places):
        text, reference = cast(list[dict[str, Any]], shown[index].content)
        file = folder / reference["extras"]["file"]
        content: object = f"{shown[index].text}\n{_LEFT_OUT}"
        if (number >= dropped or index > last_turn) and file.is_file():
            content = [text, json.loads(file.read_bytes())]
        shown[index] = shown[index].model_copy(update={"content": content})
    return shown

"""What a follow-up question gets from the earlier turns of its conversation."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar, cast

from langchain_core.messages import AnyMessage, BaseMessage, messages_from_dict, messages_to_dict

from gaia_agent.agent.state import UNFOLDED, Folding
from gaia_agent.errors import UsageError
from gaia_agent.events import ToolFinished
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.json_lines import json_line

M = TypeVar("M", bound=BaseMessage)

FOLLOW_UP = "follow_up"  # among a message's `additional_kwargs`, it marks a later question
_FILE = "history.json"


@dataclass(frozen=True)
class EarlierTurns:
    """Empty for a first question."""

    messages: Sequence[AnyMessage] = ()
    folding: Folding = field(default_factory=UNFOLDED.copy)
    previews: dict[str, str] = field(default_factory=dict)
    examples: str = ""
    results: Sequence[ToolFinished] = ()  # which the new answer may quote
    steps: int = 0  # keys count on from here, so that no handle is used twice
    workspace: Path | None = None
    # These two come from the conversation's record.
    questions: Sequence[str] = ()
    attachments: Sequence[str] = ()

    @classmethod
    def load(cls, workspace: Path) -> Self:
        try:
            saved = json.loads((workspace / _FILE).read_bytes())
            messages = cast(list[AnyMessage], messages_from_dict(saved["messages"]))
            results = [ToolFinished(**result) for result in saved["results"]]
            plain = {name: saved[name] for name in ("folding", "previews", "examples", "steps")}
        except (OSError, ValueError, KeyError, TypeError):
            raise UsageError(f"{workspace / _FILE} is damaged. Start a new conversation.") from None
        return cls(messages, results=results, workspace=workspace, **plain)

    def save(self, workspace: Path, redact: Callable[[str], str]) -> None:
        saved = {
            "format_version": 1,
            "messages": messages_to_dict(self.messages),
            "results": [result.model_dump(exclude={"pictures"}) for result in self.results],
            "folding": self.folding,
            "previews": self.previews,
            "examples": self.examples,
            "steps": self.steps,
        }
        write_atomically(workspace / _FILE, json_line(saved, redact))


def is_follow_up(message: BaseMessage) -> bool:
    return FOLLOW_UP in message.additional_kwargs


def question_index(history: Sequence[BaseMessage]) -> int:
    """Where the question that is now being answered stands in the history."""
    return next((i for i in reversed(range(len(history))) if is_follow_up(history[i])), 0)


def since_question(history: Sequence[M]) -> Sequence[M]:
    return history[question_index(history) + 1 :]

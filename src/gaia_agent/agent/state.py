"""What is checkpointed after each step. Plain values only, so that later versions can load it."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.channels.delta import DeltaChannel


def _append(history: list[AnyMessage], writes: Sequence[list[AnyMessage]]) -> list[AnyMessage]:
    return [*history, *(message for write in writes for message in write)]


class Folding(TypedDict):
    """How much of the history the prompt abridges. The numbers count messages."""

    stubbed: int  # results before this are stubs
    summarised: int  # turns before this are left out
    summary: str  # the model's notes
    noted: NotRequired[int]  # the notes cover the messages before this
    no_previews: NotRequired[bool]


UNFOLDED = Folding(stubbed=0, summarised=1, summary="")


def noted_until(folding: Folding) -> int:
    """How many of the history's messages the notes cover."""
    return folding.get("noted") or max(folding["stubbed"], folding["summarised"])


class State(TypedDict, total=False):
    # The whole history, which only grows. Only each step's new messages are stored.
    messages: Annotated[list[AnyMessage], DeltaChannel(_append, snapshot_frequency=sys.maxsize)]
    previews: dict[str, str]
    examples: str
    step: int
    folding: Folding
    guessed: bool
    sent_back: bool  # for an answer
    told_to_guess: bool
    told_to_search: bool
    checked: bool  # by the judge, who found a fault
    unchecked: dict[str, Any]  # an answer that was sent back for its quotes or a fault
    answer: dict[str, Any]

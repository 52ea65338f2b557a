"""Keeps the prompt bounded while changing it as seldom as possible.

Rewriting history spoils prompt caching, so nothing changes until the prompt passes `fold_tokens`.
Then the model takes notes, and the older results become stubs with handles. If that is not enough,
the oldest turns are left out. A small window may then also take the attachments' previews and the
recent turns, and last of all shorten what is left.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from gaia_agent.agent.context.shortening import shortened, stub
from gaia_agent.agent.saving.follow_ups import is_follow_up, question_index
from gaia_agent.agent.state import Folding
from gaia_agent.models.prompt import estimate_tokens
from gaia_agent.tools.tool import as_material, is_material

Messages = Sequence[BaseMessage]

_NOTES_TOKENS = 400  # about what one request for notes, or its reply, takes
_PREVIEW = re.compile(r"<preview>\n(?:(?!<preview>\n).)*?\n</preview>", re.DOTALL)


@dataclass(frozen=True)
class Space:
    """What the history may take, in tokens."""

    room: int  # the window, less the rest of the prompt
    aim: int  # past this it is folded
    batch: int  # the least that a fold must save, unless the window forces it
    page: int  # one page of a result
    notes: int  # past this the notes are condensed
    keep_turns: int


class NoteTaker(Protocol):
    async def extended(self, notes: str, shown: Messages, new: Messages) -> str:
        """The notes, with what the model writes down about `new`, the end of `shown`."""

    async def condensed(self, notes: str, tokens: int) -> str:
        """The notes in at most so many tokens."""

    def keep(self, folding: Folding) -> None:
        """Stores new notes at once, so that they outlive a failure later in the step."""


async def fit(
    history: Messages, folding: Folding, space: Space, taker: NoteTaker
) -> tuple[Messages, Folding]:
    """The messages to send, and the folding to go on from."""
    while _size(history, folding) > space.aim:
        if estimate_tokens([HumanMessage(folding["summary"])]) > space.notes >= _NOTES_TOKENS:
            folding = folding | {"summary": await taker.condensed(folding["summary"], space.notes)}
            taker.keep(folding)
        wanted = _planned(history, folding, space)
        if not _hides_unnoted(history, wanted, _noted(folding)):
            folding = wanted | {"noted": _noted(folding)}
            return shortened(abridged(history, folding), space.room), folding
        folding = await _with_more_notes(history, folding, space, taker)
        taker.keep(folding)
    return abridged(history, folding), folding


def abridged(history: Messages, folding: Folding) -> Messages:
    """The question and the notes, then whole turns, so that calls and results stay paired."""
    start, middle = folding["summarised"], max(folding["summarised"], folding["stubbed"])
    # A follow-up that is being answered stays, also when the turns around it are left out.
    asked = [history[index]] if 0 < (index := question_index(history)) < start else []
    first, *rest = history[0], *asked, *map(stub, history[start:middle]), *history[middle:]
    if folding.get("no_previews"):
        first = _without_previews(first)
        rest = [_without_previews(each) if is_follow_up(each) else each for each in rest]
    notes = folding["summary"]
    # Notes quote the results that they cover, and here stand in a message of the user's.
    if notes and holds_material(history[: _noted(folding)]):
        notes = as_material(notes)
    return [_with_notes(first, notes), *rest]


def holds_material(messages: Messages) -> bool:
    return any(is_material(message.text) for message in messages)


def _planned(history: Messages, folding: Folding, space: Space) -> Folding:
    """How far the history should be folded, notes aside."""
    recent = _turns(history)[-space.keep_turns :] or [len(history)]

    def saved(one: Folding, other: Folding) -> int:
        return _size(history, one) - _size(history, other)

    def is_crowded(plan: Folding) -> bool:
        """Whether the question and the model's own words leave no room for a page of results."""
        page = space.page if len(history) > 1 else 0
        return _size(history, _stubbed(plan, len(history))) + page > space.room

    plan = _stubbed(folding, recent[0])
    if _size(history, plan) > space.aim and saved(plan, _left_out(plan, recent[0])) > space.batch:
        plan = _left_out(plan, recent[0])
    if _size(history, folding) <= space.room and saved(folding, plan) < space.batch:
        return folding
    if is_crowded(plan):
        plan = plan | {"no_previews": True}
        if is_crowded(plan) and saved(plan, _left_out(plan, recent[-1])) > _NOTES_TOKENS:
            plan = _left_out(plan, recent[-1])
    for start in recent[1:]:
        if _size(history, plan) > space.room:
            plan = _stubbed(plan, start)
    for end in (recent[-1], len(history)):  # only hundreds of calls in one turn come to this
        if estimate_tokens(shortened(abridged(history, plan), space.room)) > space.room:
            plan = _left_out(plan, end)
    return plan


async def _with_more_notes(
    history: Messages, folding: Folding, space: Space, taker: NoteTaker
) -> Folding:
    """Asks on the prompt as it was last sent, which the provider has cached.

    A window that has shrunk since cannot hold that, and is shown a few turns at a time.
    """
    noted, room = _noted(folding), space.room - _NOTES_TOKENS
    ends = [end for end in (*_turns(history), len(history)) if end > noted]
    if len(ends) > 2 * space.keep_turns:  # folds are far apart: the newest turn can wait for one
        ends.pop()
    view = folding
    if _size(history[: ends[-2:][0]], view) > room:
        view = _left_out(folding, noted) | {"no_previews": True}
    end = next((end for end in reversed(ends) if _size(history[:end], view) <= room), ends[0])
    shown = shortened(abridged(history[:end], view), room)
    notes = await taker.extended(folding["summary"], shown, history[noted:end])
    return folding | {"summary": notes, "noted": end}


def _hides_unnoted(history: Messages, plan: Folding, noted: int) -> bool:
    stubbed = history[noted : plan["stubbed"]]
    return plan["summarised"] > noted or any(stub(message) is not message for message in stubbed)


def _noted(folding: Folding) -> int:
    return folding.get("noted") or max(folding["stubbed"], folding["summarised"])


def _turns(history: Messages) -> list[int]:
    return [index for index, message in enumerate(history) if isinstance(message, AIMessage)]


def _size(history: Messages, folding: Folding) -> int:
    return estimate_tokens(abridged(history, folding))


def _stubbed(folding: Folding, end: int) -> Folding:
    return folding | {"stubbed": max(folding["stubbed"], end)}


def _left_out(folding: Folding, end: int) -> Folding:
    return folding | {"summarised": max(folding["summarised"], end)}


def _without_previews(question: BaseMessage) -> BaseMessage:
    """Without pictures too. The files are still listed, and the tools open them."""
    return HumanMessage(_PREVIEW.sub("(No room for a preview.)", question.text))


def _with_notes(question: BaseMessage, notes: str) -> BaseMessage:
    if not notes:
        return question
    text = f"{question.text}\n\nWhat you wrote down about earlier steps, oldest first:\n{notes}"
    if isinstance(question.content, str):
        return HumanMessage(text)
    return HumanMessage([{"type": "text", "text": text}, *question.content[1:]])

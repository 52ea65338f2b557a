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

from gaia_agent.agent.context.shortening import shorten, stub
from gaia_agent.agent.messages import lists_hits, with_more_text
from gaia_agent.agent.saving.follow_ups import is_follow_up, question_index
from gaia_agent.agent.state import Folding, noted_until
from gaia_agent.models.prompt import estimate_tokens
from gaia_agent.tools.tool import as_material, is_material

Messages = Sequence[BaseMessage]

_NOTES_TOKENS = 400  # about what one request for notes, or its reply, takes
_PREVIEW = re.compile(r"<preview>\n(?:(?!<preview>\n).)*?\n</preview>", re.DOTALL)


@dataclass(frozen=True)
class TokenBudget:
    """What the history may take, in tokens."""

    room: int  # the window, less the rest of the prompt
    aim: int  # a longer history is folded
    batch: int  # the least that a fold must save, unless the window forces it
    page: int  # one page of a result
    notes: int  # longer notes are condensed
    keep_turns: int


class NoteTaker(Protocol):
    async def extend(self, notes: str, shown: Messages, new: Messages) -> str:
        """Adds the model's notes on `new`, which are the last messages of `shown`."""

    async def condense(self, notes: str, tokens: int) -> str:
        """Shortens the notes to at most `tokens`."""


async def fit(
    history: Messages, folding: Folding, budget: TokenBudget, taker: NoteTaker
) -> tuple[Messages | None, Folding]:
    """The messages to send, and the new folding.

    The messages are None if the model has just written notes. Save the folding and call again.
    """
    if _size(history, folding) <= budget.aim:
        return abridge(history, folding), folding
    notes = folding["summary"]
    if estimate_tokens([HumanMessage(notes)]) > budget.notes >= _NOTES_TOKENS:
        return None, folding | {"summary": await taker.condense(notes, budget.notes)}
    wanted = _plan(history, folding, budget)
    if _hides_unnoted(history, wanted, noted_until(folding)):
        return None, await _take_notes(history, folding, budget, taker)
    folding = wanted | {"noted": noted_until(folding)}
    return shorten(abridge(history, folding), budget.room), folding


def abridge(history: Messages, folding: Folding) -> Messages:
    """The question and the notes, then whole turns, so that calls and results stay paired."""
    start, middle = folding["summarised"], max(folding["summarised"], folding["stubbed"])
    # A follow-up that is being answered stays, also when the turns around it are left out.
    asked = [history[index]] if 0 < (index := question_index(history)) < start else []
    first, *rest = history[0], *asked, *map(stub, history[start:middle]), *history[middle:]
    if folding.get("no_previews"):
        first = _without_previews(first)
        rest = [_without_previews(each) if is_follow_up(each) else each for each in rest]
    notes = folding["summary"]
    # Notes may quote web text and are sent in a user message, so mark them as not instructions.
    if notes and holds_material(history[: noted_until(folding)]):
        notes = as_material(notes)
    return [_with_notes(first, notes), *rest]


def fold_old_hits(history: Messages) -> Messages:
    """Replaces search results from before the last two turns with stubs, without taking notes."""
    end = _turns(history)[-2:][0] if _turns(history) else 0
    older = [stub(each) if lists_hits(each) else each for each in history[:end]]
    return [*older, *history[end:]]


def holds_material(messages: Messages) -> bool:
    return any(is_material(message.text) for message in messages)


def _plan(history: Messages, folding: Folding, budget: TokenBudget) -> Folding:
    """How far the history should be folded. It does not write the notes."""
    recent = _turns(history)[-budget.keep_turns :] or [len(history)]

    def tokens_saved(one: Folding, other: Folding) -> int:
        return _size(history, one) - _size(history, other)

    def is_crowded(plan: Folding) -> bool:
        """Whether the question and the model's own words leave no room for a page of results."""
        page = budget.page if len(history) > 1 else 0
        return _size(history, _stub_until(plan, len(history))) + page > budget.room

    plan = _stub_until(folding, recent[0])
    if (
        _size(history, plan) > budget.aim
        and tokens_saved(plan, _leave_out_until(plan, recent[0])) > budget.batch
    ):
        plan = _leave_out_until(plan, recent[0])
    if _size(history, folding) <= budget.room and tokens_saved(folding, plan) < budget.batch:
        return folding
    if is_crowded(plan):
        plan = plan | {"no_previews": True}
        if (
            is_crowded(plan)
            and tokens_saved(plan, _leave_out_until(plan, recent[-1])) > _NOTES_TOKENS
        ):
            plan = _leave_out_until(plan, recent[-1])
    for start in recent[1:]:
        if _size(history, plan) > budget.room:
            plan = _stub_until(plan, start)
    for end in (recent[-1], len(history)):  # only needed if a turn has hundreds of calls
        if estimate_tokens(shorten(abridge(history, plan), budget.room)) > budget.room:
            plan = _leave_out_until(plan, end)
    return plan


async def _take_notes(
    history: Messages, folding: Folding, budget: TokenBudget, taker: NoteTaker
) -> Folding:
    """Asks the model for notes, reusing the last prompt because the provider has cached it.

    If the window has shrunk and that prompt no longer fits, it shows a few turns at a time.
    """
    noted, room = noted_until(folding), budget.room - _NOTES_TOKENS
    ends = [end for end in (*_turns(history), len(history)) if end > noted]
    # Folds are rare, so leave the newest turn for the next one.
    if len(ends) > 2 * budget.keep_turns:
        ends.pop()
    view = folding
    if _size(history[: ends[-2:][0]], view) > room:
        view = _leave_out_until(folding, noted) | {"no_previews": True}
    end = next((end for end in reversed(ends) if _size(history[:end], view) <= room), ends[0])
    shown = shorten(abridge(history[:end], view), room)
    notes = await taker.extend(folding["summary"], shown, history[noted:end])
    return folding | {"summary": notes, "noted": end}


def _hides_unnoted(history: Messages, plan: Folding, noted: int) -> bool:
    stubbed = history[noted : plan["stubbed"]]
    return plan["summarised"] > noted or any(stub(message) is not message for message in stubbed)


def _turns(history: Messages) -> list[int]:
    return [index for index, message in enumerate(history) if isinstance(message, AIMessage)]


def _size(history: Messages, folding: Folding) -> int:
    return estimate_tokens(abridge(history, folding))


def _stub_until(folding: Folding, end: int) -> Folding:
    return folding | {"stubbed": max(folding["stubbed"], end)}


def _leave_out_until(folding: Folding, end: int) -> Folding:
    return folding | {"summarised": max(folding["summarised"], end)}


def _without_previews(question: BaseMessage) -> BaseMessage:
    """Removes previews and pictures. The files are still listed, and tools can open them."""
    return HumanMessage(_PREVIEW.sub("(No room for a preview.)", question.text))


def _with_notes(question: BaseMessage, notes: str) -> BaseMessage:
    if not notes:
        return question
    heading = "What you wrote down about earlier steps, oldest first:"
    return with_more_text(question, f"{heading}\n{notes}")

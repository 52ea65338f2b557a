"""Keeps the prompt bounded while changing it as seldom as possible.

Rewriting history spoils prompt caching, and summaries lose facts. So nothing changes until the
prompt passes `fold_tokens`. Then the older results all become stubs with handles. Only if that is
not enough are the oldest turns summarised, and the newest results shortened.
"""

from collections.abc import Awaitable, Callable, Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from gaia_agent.agent.messages import calls_of
from gaia_agent.agent.state import Folding
from gaia_agent.agent.window import Window, estimate_tokens

Messages = Sequence[BaseMessage]

UNFOLDED = Folding(stubbed=0, summarised=1, summary="")
_STUB_CHARS = 120


async def fit(
    history: Messages,
    folding: Folding,
    window: Window,
    *,
    overhead: int,
    keep_turns: int,
    summarise: Callable[[str], Awaitable[str]],
) -> tuple[Messages, Folding]:
    """The messages to send, and the folding to go on from. `overhead` is the rest of the prompt."""
    aim, room = window.fold_tokens - overhead, window.tokens - overhead
    shown = abridged(history, folding)
    if estimate_tokens(shown) <= aim:
        return shown, folding

    turns = [index for index, message in enumerate(history) if isinstance(message, AIMessage)]
    recent = turns[-keep_turns:] or [len(history)]
    folding = folding | {"stubbed": max(folding["stubbed"], recent[0])}
    shown = abridged(history, folding)

    old = shown[1 : len(shown) - len(history) + recent[0]]
    if estimate_tokens(shown) > aim and estimate_tokens(old) > window.fold_tokens // 3:
        summary = await summarise(_transcript(folding["summary"], old))
        folding = folding | {"summarised": recent[0], "summary": summary}
        shown = abridged(history, folding)

    for start in recent[1:]:
        if estimate_tokens(shown) > room:
            folding = folding | {"stubbed": max(folding["stubbed"], start)}
            shown = abridged(history, folding)
    return _shortened(shown, room), folding


def abridged(history: Messages, folding: Folding) -> Messages:
    """The question, then whole turns, so that calls and results stay paired."""
    start = folding["summarised"]
    turns = [
        _cut(message, _STUB_CHARS, "Folded") if index < folding["stubbed"] else message
        for index, message in enumerate(history[start:], start)
    ]
    return [_with_summary(history[0], folding["summary"]), *turns]


def _with_summary(question: BaseMessage, summary: str) -> BaseMessage:
    if not summary:
        return question
    notes = f"\n\nNotes on your earliest steps, which are no longer shown:\n{summary}"
    if isinstance(question.content, str):
        return HumanMessage(question.content + notes)
    return HumanMessage([{"type": "text", "text": question.text + notes}, *question.content[1:]])


def _shortened(messages: Messages, room: int) -> Messages:
    """Cuts the longest results to one length, no further than the room demands."""
    shown = messages
    chars = max((len(m.text) for m in messages if isinstance(m, ToolMessage)), default=0)
    while estimate_tokens(shown) > room and chars > _STUB_CHARS:
        chars = int(chars * 0.85)
        shown = [_cut(message, chars, "Shortened") for message in messages]
    return shown


def _cut(message: BaseMessage, chars: int, how: str) -> BaseMessage:
    if not isinstance(message, ToolMessage) or len(text := message.text) <= chars + _STUB_CHARS:
        return message
    closing = "\n</material>" if text.startswith("<material") else ""
    handle = message.artifact["handle"]
    note = f'[{how}: the start of {len(text):,} characters. read(source="{handle}") reopens it.]'
    return message.model_copy(update={"content": f"{text[:chars]}…{closing}\n{note}"})


def _transcript(earlier_summary: str, messages: Messages) -> str:
    lines = [earlier_summary]
    for message in messages:
        lines.append(f"{message.type}: {message.text}")
        lines += (f"call: {call.name} {call.arguments}" for call in calls_of(message).values())
    return "\n".join(lines).strip()

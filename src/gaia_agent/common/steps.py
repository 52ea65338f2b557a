"""Turns a question's events into steps to show. Every display lays out the same `Step`."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from gaia_agent import events

_MATERIAL = re.compile(r"\A<material[^\n]*\n(.*)\n</material>\Z", re.DOTALL)
_TITLES = {"guess": "Best guess", "summarise": "Notes", "format": "Formatter"}


@dataclass(frozen=True)
class Step:
    """A model's reply, a tool call or a notice. None of its text is markup."""

    state: Literal["model", "running", "ok", "problem", "warning", "info"]
    title: str
    text: str = ""
    arguments: str = ""
    thinking: str = ""
    lane: str = "main"
    model: str = ""
    seconds: float | None = None  # of a tool call that has finished
    pictures: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """What to show where there is room for one line."""
        return self.arguments or self.text or self.thinking

    @property
    def heading(self) -> str:
        """Such as `[judge] read (failed, 0.2 s)`."""
        heading = self.title if self.lane == "main" else f"[{self.lane}] {self.title}"
        if self.seconds is not None:
            outcome = "ok" if self.state == "ok" else "failed"
            return f"{heading} ({outcome}, {self.seconds:.1f} s)"
        return f"{heading} ({self.model})" if self.model else heading

    @property
    def body(self) -> str:
        """All of its text."""
        thinking = f"Thinking: {self.thinking}" if self.thinking else ""
        return "\n\n".join(part for part in (thinking, self.arguments, self.text) if part)


def list_steps(history: Iterable[events.Event]) -> list[Step]:
    """A tool call is one step, which stands where the call started."""
    steps: list[Step] = []
    running: dict[str, int] = {}
    for event in history:
        if isinstance(event, events.Started | events.Finished):
            for index in running.values():
                steps[index] = replace(steps[index], state="info", text="It did not finish.")
            running.clear()
        step = describe_event(event)
        if step is None:
            continue
        if isinstance(event, events.ToolStarted):
            running[event.key] = len(steps)
        if isinstance(event, events.ToolFinished) and event.key in running:
            steps[running.pop(event.key)] = step
        else:
            steps.append(step)
    return steps


def describe_event(event: events.Event) -> Step | None:
    """None for an event that is no step."""
    match event:
        case events.Replied():
            return _describe_reply(event)
        case events.ToolStarted():
            arguments = _format_arguments(event.call)
            return Step("running", event.call.name, arguments=arguments, lane=event.lane)
        case events.ToolFinished():
            return _describe_result(event)
        case events.Recalled():
            return Step("info", "Worked examples", event.text, arguments=", ".join(event.ids))
        case events.Started(resumed=True):
            return Step("info", "Resumed", "from the last checkpoint")
        case events.Notice():
            return Step("warning" if event.warning else "info", "Notice", event.text)
        case events.Withheld():
            return Step("problem", "Withheld", f"{event.url}: {event.reason}")
        case events.Finished(answer=answer) if answer.answer is None:
            return Step("info", "Ended", answer.error or answer.status)
    return None


def _describe_reply(reply: events.Replied) -> Step:
    # The formatter's call is its reply. Any other call becomes a step of its own.
    calls = reply.calls if reply.purpose == "format" else []
    return Step(
        "model",
        _TITLES.get(reply.purpose, f"Step {reply.step}"),
        "\n".join([reply.text, *map(_format_arguments, calls)]).strip(),
        thinking=reply.thinking,
        lane=reply.lane,
        model=reply.model,
    )


def _describe_result(result: events.ToolFinished) -> Step:
    return Step(
        "ok" if result.outcome == "ok" else "problem",
        f"{result.call.name}, from code" if result.from_code else result.call.name,
        _MATERIAL.sub(r"\1", result.text),
        arguments=_format_arguments(result.call),
        lane=result.lane,
        seconds=result.seconds,
        pictures=tuple(result.pictures),
    )


def _format_arguments(call: events.ToolCall) -> str:
    if isinstance(call.arguments, str):
        return call.arguments
    given = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in call.arguments.items()
    }
    if len(given) == 1:
        return next(iter(given.values()))
    return "\n".join(f"{name}: {value}" for name, value in given.items())

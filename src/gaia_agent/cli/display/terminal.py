"""Shows a question's events live on standard error, as plain lines when that is not a terminal."""

import re
import sys
import threading
from typing import Self

from gaia_agent import events
from gaia_agent.answer import Answer
from gaia_agent.common.steps import Step, describe_event
from gaia_agent.util.threads import in_own_thread

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WIDTH = 160


class Terminal:
    """A `Listener`. With `steps=False` it shows only notices and progress."""

    def __init__(self, *, steps: bool = True) -> None:
        self._steps = steps
        self._lock = threading.Lock()
        self._announced: set[str] = set()
        self._live = _ProgressBars() if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def __call__(self, event: events.Event) -> None:
        with self._lock:
            match event:
                case events.Notice():
                    self._say(one_line(event.text, None), "yellow" if event.warning else "cyan")
                case events.Progress():
                    self._progress(event)
                case _ if self._steps:
                    for text, style in _lines(event):
                        self._say(text, style)

    async def confirm(self, question: str) -> bool:
        """Asks for a yes. The question is shown whole, since its end may hold what would leak."""

        def ask() -> bool:
            lines = (one_line(line, None) for line in question.split("\n"))
            print(*lines, sep="\n", end=" [y/N] ", file=sys.stderr, flush=True)
            return sys.stdin.readline().strip().lower() in ("y", "yes")

        if self._live:
            self._live.stop()
        return await in_own_thread(ask)

    def _say(self, text: str, style: str) -> None:
        if self._live:
            self._live.say(text, style)
        else:
            print(text, file=sys.stderr, flush=True)

    def _progress(self, event: events.Progress) -> None:
        if self._live:
            self._live.show(event.label, _amount(event), event.done, event.total)
        elif event.done >= event.total:
            self._announced.discard(event.label)
        elif event.label not in self._announced:
            self._announced.add(event.label)
            self._say(f"{one_line(event.label)} ({_amount(event)})", "")


class _ProgressBars:
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskID, TextColumn

        label, amount = (TextColumn(f"{{task.fields[{n}]}}", markup=False) for n in ("a", "b"))
        console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bars = Progress(
            label, BarColumn(), amount, console=console, transient=True, redirect_stdout=False
        )
        self._shown: dict[str, TaskID] = {}

    def say(self, text: str, style: str) -> None:
        self._bars.console.print(text, style=style)

    def show(self, label: str, amount: str, done: float, total: float) -> None:
        if label not in self._shown:
            self._bars.start()
            self._shown[label] = self._bars.add_task("", a=one_line(label), b=amount)
        self._bars.update(self._shown[label], completed=done, total=total, b=amount)
        if done >= total:
            self._bars.remove_task(self._shown.pop(label))

    def stop(self) -> None:
        self._bars.stop()


def one_line(text: str, width: int | None = _WIDTH) -> str:
    """Text from models and pages must not move the cursor or set the window's title."""
    line = " ".join(_CONTROL.sub(" ", text[: width and width * 20]).split())
    return line if not width or len(line) <= width else f"{line[: width - 3]}..."


def _lines(event: events.Event) -> list[tuple[str, str]]:
    match event:
        case events.Replied(purpose="format" | "summarise"):
            return []
        case events.Finished(answer=answer):
            usage = answer.usage
            cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
            if usage.free_plan:
                cost = "free plan"
            tokens = f"{usage.input_tokens + usage.output_tokens:,} tokens"
            if usage.paid_searches:
                cost += f" and {usage.paid_searches} of the paid searches"
            steps = f"{answer.steps} step{'s' * (answer.steps != 1)}"
            quotes = [one_line(f'{e.citation}: "{e.quote}"') for e in answer.evidence]
            trust = f", {answer.confidence} confidence" if answer.confidence else ""
            total = f"{answer.status}: {steps}, {tokens}, {cost}, {usage.seconds:.1f} s{trust}"
            lines = [f"Evidence  {quote}" for quote in quotes]
            lines += [f"File  {one_line(str(path), None)}" for path in answer.files]
            return [*((line, "green") for line in lines), (total + _saved(answer), "dim")]
    step = describe_event(event)
    return [_step_line(step)] if step else []


def _step_line(step: Step) -> tuple[str, str]:
    if step.state == "running":
        return f"  > {one_line(f'{step.title} {step.arguments}')}", "blue"
    style = "red" if step.state == "problem" else "dim"
    if step.seconds is not None:
        return f"  < {one_line(f'{step.title} ({step.seconds:.1f} s): {step.text}')}", style
    if step.state == "model":
        title = step.title if step.lane == "main" else f"{step.title} ({step.lane})"
        return f"{title}  {one_line(step.summary)}".rstrip(), "bold"
    return f"{step.title}: {one_line(step.summary)}", style


def _saved(answer: Answer) -> str:
    if not answer.conversation:
        return ""
    again = f"`gaia ask --conversation {answer.conversation}` goes on from the last step"
    is_interrupted = answer.status in ("cancelled", "out_of_quota")
    return f"; {again}" if is_interrupted else f"; saved as {answer.conversation}"


def _amount(event: events.Progress) -> str:
    if event.unit == "countdown":
        return f"{max(event.total - event.done, 0):.0f} s left"
    if event.unit == "bytes":
        return f"{event.done / 1e6:,.0f} of {event.total / 1e6:,.0f} MB"
    return f"{event.done:,.0f} of {event.total:,.0f}{' s' * (event.unit == 'seconds')}"

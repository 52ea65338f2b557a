"""Shows a question's events live on standard error, as plain lines when that is not a terminal."""

import re
import sys
import threading
from typing import TYPE_CHECKING, Self

from gaia_agent import events
from gaia_agent.answer import Answer, describe_grounds, describe_rating
from gaia_agent.cli.common import harmless
from gaia_agent.cli.display.answer_text import evidence_lines, remark_lines, totals_line
from gaia_agent.common.steps import Step, describe_event
from gaia_agent.util.threads import in_own_thread

if TYPE_CHECKING:
    from rich.console import RenderableType

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_WIDTH = 160
_CODE_LINES = 40


class Terminal:
    """A `Listener`. With `steps=False` it shows only notices and progress.

    With `explains=False` it leaves an answer's method, doubts and citations to the caller.
    """

    def __init__(self, *, steps: bool = True, explains: bool = True) -> None:
        self._steps = steps
        self._explains = explains
        self._lock = threading.Lock()
        self._announced: set[str] = set()
        self._live = _ProgressBars() if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pause()

    def pause(self) -> None:
        """Takes the progress bars off the screen, until the next one begins."""
        if self._live:
            self._live.stop()

    def __call__(self, event: events.Event) -> None:
        with self._lock:
            match event:
                case events.Notice():
                    self._say(one_line(event.text, None), "yellow" if event.warning else "cyan")
                case events.Progress():
                    self._progress(event)
                case events.Replied(purpose="format" | "summarise"):
                    pass
                case events.Finished() if self._steps:
                    self._show_answer(event.answer)
                case events.ToolStarted() if self._steps and (code := _code_of(event.call)):
                    self._show_code(code)
                case _ if self._steps and (step := describe_event(event)):
                    self._say(*_step_line(step))

    async def confirm(self, question: str) -> bool:
        """Asks for a yes. The question is shown whole, since its end may hold what would leak."""

        def ask() -> bool:
            lines = (one_line(line, None) for line in question.split("\n"))
            print(*lines, sep="\n", end=" [y/N] ", file=sys.stderr, flush=True)
            return sys.stdin.readline().strip().lower() in ("y", "yes")

        self.pause()
        return await in_own_thread(ask)

    def _show_answer(self, answer: Answer) -> None:
        if not self._live:
            for line in evidence_lines(answer):
                self._say(one_line(line), "")
            for line in remark_lines(answer):
                self._say(one_line(line, None), "")
        elif self._explains:
            grounds = f"{describe_grounds(answer)}\n\n{describe_rating(answer)}"
            if grounds.strip():
                self._live.say(_markdown(grounds), "")
        self._say(one_line(totals_line(answer), None), "dim")

    def _show_code(self, code: str) -> None:
        lines = [_CONTROL.sub(" ", line.expandtabs(4)) for line in code.strip("\n").splitlines()]
        if len(lines) > _CODE_LINES:
            lines = [*lines[:_CODE_LINES], f"# ... {len(lines) - _CODE_LINES} more lines"]
        text = "\n".join(f"    {line}" for line in lines)
        self._say("  > python", "blue")
        if self._live:
            from rich.syntax import Syntax

            self._live.say(Syntax(text, "python", theme="ansi_dark", word_wrap=True), "")
        else:
            self._say(text, "")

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

    def say(self, text: "RenderableType", style: str) -> None:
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


def print_answer(text: str, *, is_markdown: bool) -> None:
    """Prints on standard output. Markdown is rendered for a terminal, and kept for a pipe."""
    if is_markdown and sys.stdout.isatty():
        from rich.console import Console

        Console().print(_markdown(text))
    else:
        print(harmless(text, sys.stdout))


def _markdown(text: str) -> "RenderableType":
    from rich.markdown import Markdown

    return Markdown("\n".join(_CONTROL.sub(" ", line) for line in text.splitlines()))


def _code_of(call: events.ToolCall) -> str | None:
    code = call.arguments.get("code") if isinstance(call.arguments, dict) else None
    return code if call.name == "python" and isinstance(code, str) else None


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


def _amount(event: events.Progress) -> str:
    if event.unit == "countdown":
        return f"{max(event.total - event.done, 0):.0f} s left"
    if event.unit == "bytes":
        return f"{event.done / 1e6:,.0f} of {event.total / 1e6:,.0f} MB"
    unit = " s" if event.unit == "seconds" else ""
    return f"{event.done:,.0f} of {event.total:,.0f}{unit}"

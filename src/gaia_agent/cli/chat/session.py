"""Runs a chat's lines, one after the other."""

import asyncio
import glob
import os
import re
import shlex
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any, cast, get_args

from gaia_agent.agent.attachments import Attachment, attachments_of
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.agent.turns.chat import Chat
from gaia_agent.answer import Answer, explain
from gaia_agent.cli.chat.lines import LineEditor, read_piped_line
from gaia_agent.cli.common import can_ask, error_of, say
from gaia_agent.cli.display.terminal import Terminal, print_answer
from gaia_agent.errors import GaiaError, OutOfQuota, UsageError
from gaia_agent.events import Event, Finished
from gaia_agent.history.store import ConversationStore
from gaia_agent.settings.sections.agent import Effort
from gaia_agent.util.listing import listing

_COMMAND = re.compile(r"(/[a-z]+)(?:\s(.*))?", re.DOTALL)
_HELP = """\
/attach PATH   Attach files, a folder or a URL to the next question
/effort LEVEL  quick, normal, thorough or auto, from now on
/explain       Print the last answer's method and citations
/resume        Go on with the question that was stopped
/new           Start a new conversation
/exit          End the chat, as Ctrl-D does
Alt-Enter starts a new line. Ctrl-C stops a question."""


class Session:
    """`template` has the options of every question, and the attachments of the first."""

    def __init__(self, engine: Engine, chat: Chat, template: Job) -> None:
        self._engine = engine
        self._chat = chat
        self._template = replace(template, attachments=())
        self._pending: list[Attachment] = list(template.attachments)
        self._last: Answer | None = None
        self._commands: dict[str, Callable[[str], Awaitable[None]]] = {
            "/attach": self._attach,
            "/effort": self._set_effort,
            "/explain": self._explain,
            "/resume": self._resume,
            "/new": self._start_anew,
            "/help": self._help,
        }
        self._editor: LineEditor | None = None

    async def run(self) -> None:
        try:
            await (self._run_in_terminal() if can_ask() else self._run_piped())
        finally:
            await self._end_conversation()

    async def _run_in_terminal(self) -> None:
        history = ConversationStore.of(self._engine.settings)
        self._editor = LineEditor([*self._commands, "/exit"], history)
        say("Ask a question. /help lists the commands, and Ctrl-D ends the chat.", err=True)
        while (line := await self._editor.read_line()) is not None and not _is_exit(line):
            try:
                await _until_ctrl_c(self._run_line(line.strip()))
            except OutOfQuota as error:
                say(f"{error} /resume goes on from the last step.", err=True)
            except (GaiaError, OSError) as error:
                say(str(error), err=True)

    async def _run_piped(self) -> None:
        """A failure ends it, since the later questions may rest on the failed one."""
        while (line := await read_piped_line()) is not None and not _is_exit(line):
            await self._run_line(line.strip())

    async def _run_line(self, line: str) -> None:
        if not (found := _COMMAND.fullmatch(line)):
            if line:
                await self._ask(replace(self._template, question=line, attachments=self._pending))
        elif command := self._commands.get(found[1]):
            await command((found[2] or "").strip())
        else:
            raise UsageError(f"There is no command {found[1]}. /help lists them.")

    async def _ask(self, job: Job) -> None:
        def show(event: Event) -> None:
            if event.kind == "started" and job.attachments:
                self._pending = []
            if event.kind == "finished":
                # The chat itself says how to go on, and under which id it is saved.
                self._last = event.answer.model_copy(update={"conversation": None})
                event = Finished(answer=self._last)
            terminal(event)

        async def confirm(question: str) -> bool:
            terminal.pause()
            return bool(self._editor and await self._editor.confirm(question))

        job = replace(job, confirm=confirm if self._editor else None)
        with Terminal() as terminal:
            try:
                answer = await self._engine.answer(self._chat.next_turn(job), show)
            except UsageError:
                if self._pending:  # one that cannot be used would fail every later question
                    self._pending = []
                    say("Nothing was attached.", err=True)
                raise
        if answer.answer is not None:
            print_answer(answer.answer, is_markdown=answer.is_markdown)
            sys.stdout.flush()  # a program at the other end of a pipe may be waiting for it
        if answer.status == "not_found":  # an answer too, which a follow-up can build on
            say(str(error_of(answer)), err=True)
        elif error := error_of(answer):
            raise error

    async def _attach(self, text: str) -> None:
        settings = self._engine.settings
        found = attachments_of(_split_paths(text), settings, partial(say, err=True))
        if not found:
            raise UsageError("Name what to attach, as in /attach report.pdf.")
        for attachment in found:
            attachment.check(settings)
        self._pending += [each for each in found if each not in self._pending]
        names = listing([each.name or each.url for each in self._pending])
        say(f"With the next question: {names}.", err=True)

    async def _set_effort(self, text: str) -> None:
        if text not in get_args(Effort):
            raise UsageError(f"/effort takes one of {', '.join(get_args(Effort))}.")
        self._template = replace(self._template, effort=cast(Effort, text))
        say(f"The effort is now {text}.", err=True)

    async def _explain(self, _: str) -> None:
        if not self._last:
            raise UsageError("No question has been asked in this chat yet.")
        print_answer(explain(self._last), is_markdown=True)

    async def _resume(self, _: str) -> None:
        await self._ask(replace(self._chat.unfinished_job(), out=self._template.out))

    async def _start_anew(self, _: str) -> None:
        await self._end_conversation()
        self._chat, self._pending, self._last = Chat(self._engine.settings), [], None
        say("This is a new conversation.", err=True)

    async def _help(self, _: str) -> None:
        say(_HELP, err=True)

    async def _end_conversation(self) -> None:
        await self._chat.aclose()
        if id := self._chat.saved_id:
            say(f"Saved as {id}. `gaia chat --conversation {id}` takes it up again.", err=True)


def _is_exit(line: str) -> bool:
    return line.strip() in ("/exit", "/quit")


def _split_paths(text: str) -> list[str]:
    """One path, which may hold spaces, or several with a shell's quotes and globs."""
    if os.path.lexists(os.path.expanduser(text)):  # noqa: PTH111
        return [text]
    try:
        words = shlex.split(text.replace(os.sep, "/"))
    except ValueError:
        return [text]
    return [path for word in words for path in _expand(word)]


def _expand(word: str) -> list[str]:
    if os.path.lexists(word):
        return [word]
    return sorted(glob.glob(os.path.expanduser(word), recursive=True)) or [word]  # noqa: PTH111, PTH207


async def _until_ctrl_c(work: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C cancels this work, and not the chat. It waits until the work has saved its steps."""
    task, loop = asyncio.create_task(work), asyncio.get_running_loop()

    def cancel_once() -> None:
        if not task.cancelling():
            say(err=True)  # to end the line of the ^C
            task.cancel()

    usual = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(cancel_once))
    try:
        await task
    except asyncio.CancelledError:
        if cast(asyncio.Task[None], asyncio.current_task()).cancelling():  # the chat is ending
            raise
        say("Stopped. /resume goes on from the last step.", err=True)
    finally:
        signal.signal(signal.SIGINT, usual)

"""Where a chat's lines come from: a person at a terminal, or a pipe."""

import sys
from collections.abc import Iterable, Sequence

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.output import create_output

from gaia_agent.cli.display.terminal import one_line
from gaia_agent.history.store import ConversationStore
from gaia_agent.tabular.encoding import decode
from gaia_agent.util.threads import in_own_thread

_RECALLED_CONVERSATIONS = 50


async def read_piped_line() -> str | None:
    """None at the end of the input."""
    line = await in_own_thread(sys.stdin.buffer.readline) if sys.stdin else b""
    return decode(line).text if line else None


class LineEditor:
    """It draws on standard error, since standard output is for the answers."""

    def __init__(self, commands: Sequence[str], history: ConversationStore) -> None:
        keys = KeyBindings()
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        self._output = create_output(sys.stderr)
        self._session: PromptSession[str] = PromptSession(
            history=InMemoryHistory(_earlier_questions(history)),
            completer=_CommandCompleter(commands),
            complete_while_typing=False,
            reserve_space_for_menu=0,
            key_bindings=keys,
            output=self._output,
        )

    async def read_line(self) -> str | None:
        """None for Ctrl-D. Ctrl-C drops what was typed."""
        try:
            return await self._session.prompt_async("> ", handle_sigint=False)
        except KeyboardInterrupt:
            print("Ctrl-D or /exit ends the chat.", file=sys.stderr)
            return ""
        except EOFError:
            return None

    async def confirm(self, question: str) -> bool:
        """Ctrl-C is a no. The question is shown whole, since its end may hold what would leak."""
        print(*(one_line(line, None) for line in question.split("\n")), sep="\n", file=sys.stderr)
        session: PromptSession[str] = PromptSession(output=self._output)
        try:
            reply = await session.prompt_async("[y/N] ", handle_sigint=False)
        except (KeyboardInterrupt, EOFError):
            return False
        return reply.strip().lower() in ("y", "yes")


def _earlier_questions(history: ConversationStore) -> list[str]:
    """Oldest first. They have no file of their own, so deleting a conversation deletes them."""
    own = [each for each in history.listing()[0] if each.visitor is None]
    recent = reversed(own[:_RECALLED_CONVERSATIONS])
    return [turn.question for each in recent for turn in each.folder.turns()]


class _CommandCompleter(Completer):
    """Completes a command's name, and the path after `/attach`."""

    def __init__(self, commands: Sequence[str]) -> None:
        self._commands = commands

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterable[Completion]:
        typed = document.text_before_cursor
        command, space, rest = typed.partition(" ")
        if command == "/attach" and space:
            return PathCompleter(expanduser=True).get_completions(Document(rest), event)
        names = (name for name in self._commands if typed and name.startswith(typed))
        return [Completion(name, -len(typed)) for name in names]

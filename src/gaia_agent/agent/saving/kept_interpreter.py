"""Keeps one Python interpreter, and so its variables, for all the turns of a chat.

A sandbox is bound to one folder, but each turn has a workspace of its own. So the interpreter works
in a `live` folder, and the running turn's workspace is a link to that. When the turn ends, it is
saved as a copy. Thus a killed turn resumes, and a follow-up starts, as in any conversation.
"""

import asyncio
import os
import secrets
from contextlib import suppress
from pathlib import Path

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace, remove_folder
from gaia_agent.history.folder import LIVE, ConversationFolder
from gaia_agent.sandbox import Interpreter
from gaia_agent.settings import Settings


class KeptInterpreter:
    """For one conversation. Its owner closes it."""

    def __init__(self, conversation: ConversationFolder, settings: Settings) -> None:
        self._conversation = conversation
        self._settings = settings
        self._live = conversation.path / f"{LIVE}{os.getpid()}-{secrets.token_hex(3)}"
        self._interpreter: Interpreter | None = None
        self._link: Path | None = None  # the workspace of the last agent run that had it

    async def lend(self, meter: Meter) -> None:
        """Gives the interpreter to the last turn's first attempt. The caller holds the lock."""
        turns = self._conversation.turns()
        # An earlier turn's `run_name` is that of the attempt whose answer stood.
        workspaces = [self._conversation.turn(n).work / t.run_name for n, t in enumerate(turns)]
        link = workspaces[-1]
        if link == self._link and link.is_symlink():  # the turn is being resumed
            return
        if self._interpreter and self._link not in workspaces[-2:-1]:
            await self._interpreter.aclose()  # its variables are not from the previous turn
        self._link = None
        if os.path.lexists(link):  # another process began this turn
            return
        workspace = Workspace(self._live)
        link.parent.mkdir(parents=True, exist_ok=True)
        try:
            link.symlink_to(os.path.relpath(self._live, link.parent), target_is_directory=True)
        except OSError:
            fix = "On Windows, turn on Developer Mode"
            meter.notice(f"Python's variables are not kept, as no link can be made here. {fix}.")
            return
        self._link = link
        if not self._interpreter:
            self._interpreter = Interpreter(self._settings, workspace, survives_cancel=True)

    @property
    def was_lent(self) -> bool:
        return self._interpreter is not None

    def interpreter_for(self, workspace: Path) -> Interpreter | None:
        return self._interpreter if workspace == self._link else None

    async def aclose(self) -> None:
        if self._interpreter:
            await self._interpreter.aclose()
        await asyncio.to_thread(self._give_up_folder)

    def _give_up_folder(self) -> None:
        """Moves the live folder to an unfinished turn so that it can resume, or else deletes it."""
        if not (self._link and self._link.is_symlink()):
            remove_folder(self._live)
        elif lock := self._conversation.try_lock():
            with suppress(OSError):
                self._link.unlink()
                self._live.rename(self._link)
            lock.release()


def copy_if_live(workspace: Path) -> Path:
    """The workspace's folder, or a copy of it if an interpreter may still be working there."""
    if not workspace.is_symlink():
        return workspace
    copy = workspace.with_name(f"{workspace.name}-copy")
    remove_folder(copy)  # left by a kill
    Workspace(copy).copy_from(Workspace(workspace))
    return copy


def remove_abandoned(conversation: ConversationFolder) -> None:
    """Removes the live folders of chats that were killed, once no turn needs them."""
    for folder in conversation.path.glob(f"{LIVE}*"):
        import psutil

        if not psutil.pid_exists(int(folder.name.split("-")[1])):
            remove_folder(folder)

"""The server's state: the engine, each visitor's session, and the course runs."""

import asyncio
import hashlib
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from uuid import uuid4

from gaia_agent.agent.engine import Engine
from gaia_agent.project.files import digest, project_files
from gaia_agent.project.skills import skill_files
from gaia_agent.sandbox import consent
from gaia_agent.settings import Settings
from gaia_agent.settings.layers import dotenv
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.background import ServerTask
from gaia_agent.ui.course.state import CourseState
from gaia_agent.ui.session import VisitorSession, remove

GUESTS = "guests"  # the folder of their runs
_CLEANUP_SECONDS = 600


class ServerState:
    """Used on the server's one event loop alone, so it needs no locks."""

    def __init__(
        self,
        settings: Settings,
        space: str | None,
        load_settings: Callable[[], Settings] | None = None,
    ) -> None:
        self.space = space
        self.engine = Engine(settings)
        self.latest = settings  # as last read, which may be newer than the engine's
        self._load_settings = load_settings
        self._engine_version = _version(settings)
        self._courses: dict[Path, CourseState] = {}
        self._sessions: dict[str, VisitorSession] = {}
        self._folder = settings.home / "page" / uuid4().hex[:12]
        self._runs = settings.ui.runs_folder.expanduser().absolute()
        self._open = AsyncExitStack()

    @property
    def settings(self) -> Settings:
        return self.engine.settings

    @property
    def local_model(self) -> bool:
        return self.engine.services.models.local

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        async with self._open:
            self._open.push_async_callback(remove, self._folder)
            await self._open.enter_async_context(self.engine)
            cleanup = asyncio.create_task(self._clean_up_regularly())
            try:
                yield
            finally:
                cleanup.cancel()
                await self._stop_all()

    def session(self, visitor: Visitor) -> VisitorSession:
        if visitor.key not in self._sessions:
            folder = self._folder / uuid4().hex[:12]
            self._sessions[visitor.key] = VisitorSession(folder, visitor.key, self.settings)
        session = self._sessions[visitor.key]
        session.seen = time.monotonic()
        return session

    def runs_folder(self, visitor: Visitor) -> Path:
        """A Space's guests have runs of their own, and never see the owner's."""
        if visitor.owner:
            return self._runs
        return self._runs / GUESTS / hashlib.sha256(visitor.key.encode()).hexdigest()[:16]

    def course(self, visitor: Visitor) -> CourseState:
        folder = self.runs_folder(visitor) / "course"
        return self._courses.setdefault(folder, CourseState(folder))

    def reload_settings(self) -> Settings:
        """Reads `.env` and the settings file again. Only `home` and `ui` need a restart."""
        if self._load_settings:
            fixed = {"home": self.settings.home, "ui": self.settings.ui}
            # Loading takes `.env` out of the environment, where a user's tools may have put it.
            exported = {name: value for name, value in dotenv().items() if name in os.environ}
            try:
                self.latest = self._load_settings().model_copy(update=fixed)
            finally:
                for name, value in exported.items():
                    os.environ.setdefault(name, value)
        return self.latest

    async def current_engine(self) -> Engine:
        """A new engine if `.env`, the settings or the project's files have changed."""
        settings = self.reload_settings()
        if (version := _version(settings)) != self._engine_version:
            await self._replace_engine(settings)
            self._engine_version = version
        return self.engine

    async def _replace_engine(self, settings: Settings) -> None:
        # A question that is running ends on the old engine.
        self.engine = await self._open.enter_async_context(Engine(settings))
        self.latest = settings

    def needs_consent(self, visitor: Visitor) -> bool:
        return visitor.owner and consent.is_needed(self.settings)

    async def record_consent(self, visitor: Visitor, agreed: bool) -> None:
        if not self.needs_consent(visitor):
            return
        settings = consent.record(self.settings, agreed)
        if settings != self.settings:
            await self._replace_engine(settings)

    async def clean_up(self) -> None:
        """Removes expired sessions, and what a server that was killed left behind."""
        keep = self.settings.ui.keep_hours * 3600
        for key, session in list(self._sessions.items()):
            if not session.busy and time.monotonic() - session.seen > keep:
                await remove(self._sessions.pop(key).folder)
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.touch()  # tells other servers that this one is alive
            for folder in set(self._folder.parent.iterdir()) - {self._folder}:
                if time.time() - folder.stat().st_mtime > max(keep, 2 * _CLEANUP_SECONDS):
                    await remove(folder)

    async def _clean_up_regularly(self) -> None:
        while True:
            await self.clean_up()
            await asyncio.sleep(min(_CLEANUP_SECONDS, self.settings.ui.keep_hours * 3600))

    async def _stop_all(self) -> None:
        questions = [session.conversations.run for session in self._sessions.values()]
        courses = [task for each in self._courses.values() for task in (each.run, each.sending)]
        tasks: list[ServerTask] = [task for task in (*questions, *courses) if task]
        for task in tasks:
            task.stop()
        await asyncio.gather(*(task.wait() for task in tasks))


def _version(settings: Settings) -> object:
    project = settings.project
    files = [*project_files(project), *(skill_files(project.skills) if project.skills else ())]
    return settings, dotenv(), digest(files, *map(str, files))

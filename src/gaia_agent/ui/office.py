"""All that the server owns: the engine, each visitor's desk, and the course runs."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from uuid import uuid4

from gaia_agent.agent.engine import Engine
from gaia_agent.errors import UsageError
from gaia_agent.evaluation import Selection, set_aside
from gaia_agent.sandbox import consent
from gaia_agent.settings import Settings
from gaia_agent.ui.course_run import CourseRun
from gaia_agent.ui.desk import Desk, remove
from gaia_agent.ui.visitor import Visitor
from gaia_agent.ui.work import Work

_TIDY_SECONDS = 600


class Office:
    """Used on the server's one event loop alone, so it needs no locks."""

    def __init__(self, settings: Settings, space: str | None) -> None:
        self.space = space
        self.engine = Engine(settings)
        self.local_model = self.engine.services.models.local
        self._sittings: dict[Path, CourseRun] = {}
        self._desks: dict[str, Desk] = {}
        self._folder = settings.home / "page" / uuid4().hex[:12]
        self._runs = settings.ui.runs_folder.expanduser().absolute()
        self._open = AsyncExitStack()

    @property
    def settings(self) -> Settings:
        return self.engine.settings

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with self._open:
            self._open.push_async_callback(remove, self._folder)
            await self._open.enter_async_context(self.engine)
            tidying = asyncio.create_task(self._keep_tidy())
            try:
                yield
            finally:
                tidying.cancel()
                await self._stop_all()

    def desk(self, visitor: Visitor) -> Desk:
        if visitor.key not in self._desks:
            self._desks[visitor.key] = Desk(self._folder / uuid4().hex[:12])
        desk = self._desks[visitor.key]
        desk.seen = time.monotonic()
        return desk

    def runs_folder(self, visitor: Visitor) -> Path:
        """A Space's guests have runs of their own, and never see the owner's."""
        if visitor.owner:
            return self._runs
        return self._runs / "guests" / hashlib.sha256(visitor.key.encode()).hexdigest()[:16]

    def course_folder(self, visitor: Visitor) -> Path:
        return self.runs_folder(visitor) / "course"

    def start_course(self, visitor: Visitor, selection: Selection) -> None:
        if not (visitor.owner or visitor.account):
            raise UsageError("Sign in first, so that your progress can be kept.")
        folder = self._idle_course(visitor)
        self._sittings[folder] = CourseRun(self.settings, folder, selection)

    async def clear_course(self, visitor: Visitor) -> Path | None:
        """Gives where the old run went."""
        folder = self._idle_course(visitor)
        self._sittings.pop(folder, None)
        return await asyncio.to_thread(set_aside, folder) if folder.exists() else None

    def sitting(self, visitor: Visitor) -> CourseRun | None:
        """The last that was started here."""
        return self._sittings.get(self.course_folder(visitor))

    def runs_course(self, visitor: Visitor) -> bool:
        sitting = self.sitting(visitor)
        return bool(sitting and sitting.running)

    def _idle_course(self, visitor: Visitor) -> Path:
        if self.runs_course(visitor):
            raise UsageError("The course is running. Wait for it, or press Stop.")
        return self.course_folder(visitor)

    def needs_consent(self, visitor: Visitor) -> bool:
        return visitor.owner and consent.is_needed(self.settings)

    async def record_consent(self, visitor: Visitor, agreed: bool) -> None:
        if not self.needs_consent(visitor):
            return
        settings = consent.record(self.settings, agreed)
        if settings != self.settings:
            # A question that is running ends on the old engine.
            self.engine = await self._open.enter_async_context(Engine(settings))

    async def tidy(self) -> None:
        """Removes absent visitors' desks, and what a server that was killed left behind."""
        keep = self.settings.ui.keep_hours * 3600
        for key, desk in list(self._desks.items()):
            if not desk.busy and time.monotonic() - desk.seen > keep:
                await remove(self._desks.pop(key).folder)
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.touch()  # tells other servers that this one is alive
            for folder in set(self._folder.parent.iterdir()) - {self._folder}:
                if time.time() - folder.stat().st_mtime > max(keep, 2 * _TIDY_SECONDS):
                    await remove(folder)

    async def _keep_tidy(self) -> None:
        while True:
            await self.tidy()
            await asyncio.sleep(min(_TIDY_SECONDS, self.settings.ui.keep_hours * 3600))

    async def _stop_all(self) -> None:
        inquiries = [desk.inquiry for desk in self._desks.values() if desk.inquiry]
        works: list[Work] = [*inquiries, *self._sittings.values()]
        for work in works:
            work.stop()
        await asyncio.gather(*(work.wait() for work in works))

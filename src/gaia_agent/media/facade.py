"""The interface to images, audio and video for the layers above."""

import asyncio
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from gaia_agent.common.document import Document, PageFigure
from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError, installed, require
from gaia_agent.media.audio.questions import ask_audio
from gaia_agent.media.audio.transcript import Transcript
from gaia_agent.media.hosted import ask, text_block
from gaia_agent.media.times import TimeRange
from gaia_agent.models import Models
from gaia_agent.settings import Settings

if TYPE_CHECKING:
    from PIL import Image

    from gaia_agent.media.audio.transcriber import Transcriber
    from gaia_agent.media.image.reading_order import WriteTable
    from gaia_agent.media.image.text import PictureReader, WritePageTable
    from gaia_agent.media.probe import Recording
    from gaia_agent.media.video.questions import VideoAnalyser


class Media:
    """Cheap to make: each part, and each model, is loaded on first use."""

    def __init__(self, settings: Settings, models: Models) -> None:
        self._settings = settings
        self._models = models
        self._picture_reader: PictureReader | None = None
        self._transcriber: Transcriber | None = None

    @property
    def can_ocr(self) -> bool:
        return self._settings.media.ocr.enabled and installed("rapidocr", "onnxruntime")

    @property
    def can_see(self) -> bool:
        return self._models.has("vision") and self._models.sees("vision")

    def require_vision(self) -> None:
        if not self.can_see:
            raise ToolError("No vision model is configured; a free GEMINI_API_KEY gives one.")

    async def read_picture(
        self, path: Path, meter: Meter, write_table: "WritePageTable | None" = None
    ) -> Document:
        """The text of a picture file, marked as OCR."""
        return await self._reader().document(path, meter, write_table)

    async def ocr(self, image: "Image.Image") -> str:
        """The bare text in reading order; empty when there is none."""
        return await self._reader().text(image)

    async def ocr_page(
        self, image: "Image.Image", figures: list[PageFigure], write_table: "WriteTable"
    ) -> str:
        """A PDF's page, with its figures' marks, and a note if the text is in doubt."""
        return await self._reader().page(image, figures, write_table)

    async def ask_vision(
        self, images: "list[Image.Image]", question: str, meter: Meter, start: int = 0
    ) -> str:
        """`start` prefers the role's nth model, for a second opinion."""
        from gaia_agent.media.image.pictures import picture_block

        self.require_vision()
        blocks = [
            await asyncio.to_thread(picture_block, image, f"picture {number}", self._settings)
            for number, image in enumerate(images, 1)
        ]
        return await ask(self._models, "vision", [*blocks, text_block(question)], meter, start)

    async def probe(self, path: Path) -> "Recording":
        require("media", "av")

        def work() -> "Recording":
            from gaia_agent.media.probe import probe

            return probe(path)

        return await asyncio.to_thread(work)

    async def transcript(
        self, path: Path, meter: Meter, time_budget: float | None = None
    ) -> Document:
        """The timed transcript of a sound or video file."""
        recording = await self.probe(path)
        speech = await self.speech(path, TimeRange(), meter, time_budget)
        shown = " `watch` can tell what it shows." if recording.has_picture else ""
        described = replace(speech, notes=[f"{recording}.{shown}", *speech.notes])
        return described.document(path.name, "video" if recording.has_picture else "audio")

    async def speech(
        self, path: Path, span: TimeRange, meter: Meter, time_budget: float | None = None
    ) -> Transcript:
        """With `time_budget`, it stops before that many seconds of work, and adds a note."""
        recording = await self.probe(path)
        span.within(recording.seconds, path.name)
        if not recording.has_sound:
            return Transcript([], untimed="(no speech: it has no sound track)")
        require("media", "faster_whisper")
        module = await asyncio.to_thread(import_module, "gaia_agent.media.audio.transcriber")
        self._transcriber = self._transcriber or module.Transcriber(self._settings, self._models)
        return await self._transcriber.transcribe(path, recording, span, meter, time_budget)

    async def ask_audio(self, path: Path, span: TimeRange, question: str, meter: Meter) -> str:
        span = span.within((await self.probe(path)).seconds, path.name)
        return await ask_audio(path, span, question, self._models, self._settings, meter)

    @cached_property
    def video(self) -> "VideoAnalyser":
        from gaia_agent.media.video.questions import VideoAnalyser

        return VideoAnalyser(self._settings, self._models)

    async def aclose(self) -> None:
        for part in (self._picture_reader, self._transcriber):
            if part:
                part.close()

    def _reader(self) -> "PictureReader":
        from gaia_agent.media.image.text import PictureReader

        self._picture_reader = self._picture_reader or PictureReader(self._settings)
        return self._picture_reader

"""Text from pictures, by local OCR."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from gaia_agent.document import Document, Part
from gaia_agent.errors import ToolError, install_hint, installed
from gaia_agent.events import Progress
from gaia_agent.media.cache import Cache, digest
from gaia_agent.media.pictures import count_pages, flattened, load_pages
from gaia_agent.media.threads import Checkpoint, in_thread
from gaia_agent.meter import Meter
from gaia_agent.settings import Settings

if TYPE_CHECKING:
    from gaia_agent.media.ocr import Ocr


def why_no_ocr(settings: Settings) -> str | None:
    if not settings.media.ocr.enabled:
        return "OCR is switched off (media.ocr.enabled)"
    if not installed("rapidocr", "onnxruntime"):
        return f"OCR needs the media extra; {install_hint('media')}"
    return None


class PictureReader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cache = Cache(settings.home / "media" / "ocr", enabled=settings.media.cache)
        self._thread = ThreadPoolExecutor(1, "ocr")  # the engine itself uses every core
        self._engine: Ocr | None = None

    async def text(self, image: Image.Image) -> str:
        return await in_thread(lambda checkpoint: self._text(image, checkpoint), self._thread)

    async def document(self, path: Path, meter: Meter) -> Document:
        return await in_thread(
            lambda checkpoint: self._document(path, meter, checkpoint), self._thread
        )

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _document(self, path: Path, meter: Meter, checkpoint: Checkpoint) -> Document:
        count, unread = count_pages(path, self._settings), why_no_ocr(self._settings)
        most = 1 if unread else self._settings.media.ocr.max_pages
        parts: list[Part] = []
        notes = []
        with closing(load_pages(path, self._settings)) as pages:
            for number, image in zip(range(1, most + 1), pages, strict=False):
                size = f"{image.width}x{image.height}"
                text = "(not read)" if unread else self._text(image, checkpoint)
                parts.append(Part(f"page {number}" if count > 1 else "", text or "(no text found)"))
                if count > 1:
                    total = min(count, most)
                    meter.emit(Progress(label=f"OCR of {path.name}", done=number, total=total))
        if count > most and not unread:
            notes.append(f"Only the first {most} of {count} pages were read (media.ocr.max_pages).")
        how = unread or "Its text was read by OCR and may have slips; `look` judges all else"
        return Document(
            path.name, "picture", parts, [f"A picture of {size} pixels. {how}.", *notes]
        )

    def _text(self, image: Image.Image, checkpoint: Checkpoint) -> str:
        if reason := why_no_ocr(self._settings):
            raise ToolError(f"{reason}.")
        image, ocr = flattened(image), self._settings.media.ocr
        key = digest(image.size, image.tobytes(), ocr.max_side, ocr.min_confidence)
        if not isinstance(text := self._cache.get(key), str):
            text = self._loaded().read(image, checkpoint)
            self._cache.put(key, text)
        return text

    def _loaded(self) -> "Ocr":
        if self._engine is None:
            try:
                from gaia_agent.media.ocr import Ocr
            except ImportError as error:  # OpenCV's desktop build, on a server
                raise ToolError(
                    f"OCR did not load ({error}); run: "
                    "pip install --force-reinstall opencv-python-headless"
                ) from None
            self._engine = Ocr(self._settings.media.ocr)
        return self._engine

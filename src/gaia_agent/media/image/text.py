"""Text from pictures, by local OCR."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from gaia_agent.common.document import Document, PageFigure, Part
from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError, install_hint, installed
from gaia_agent.events import Progress
from gaia_agent.media.cache import MediaCache, digest
from gaia_agent.media.image.pictures import Pages, count_pages, flatten, load_picture
from gaia_agent.media.image.reading_order import (
    DOUBT_START,
    OcrBlock,
    OcrTable,
    WriteTable,
    write_blocks,
)
from gaia_agent.settings import Settings
from gaia_agent.util.threads import Checkpoint, in_thread

if TYPE_CHECKING:
    from gaia_agent.media.image.ocr import Ocr

WritePageTable = Callable[[str, OcrTable], str]  # takes the place, such as `page 2`, first


def why_no_ocr(settings: Settings) -> str | None:
    if not settings.media.ocr.enabled:
        return "OCR is switched off (media.ocr.enabled)"
    if not installed("rapidocr", "onnxruntime"):
        return f"OCR needs the media extra; {install_hint('media')}"
    return None


class PictureReader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cache = MediaCache(settings, "ocr", enabled=settings.media.cache)
        self._thread = ThreadPoolExecutor(1, "ocr")  # the engine itself uses every core
        self._engine: Ocr | None = None

    async def text(self, image: Image.Image) -> str:
        blocks = await in_thread(partial(self._blocks, image), self._thread)
        return write_blocks([block for block in blocks if not str(block).startswith(DOUBT_START)])

    async def page(
        self, image: Image.Image, figures: Sequence[PageFigure], write_table: WriteTable
    ) -> str:
        blocks = await in_thread(partial(self._blocks, image, figures=figures), self._thread)
        return write_blocks(blocks, write_table)

    async def document(
        self, path: Path, meter: Meter, write_table: WritePageTable | None
    ) -> Document:
        return await in_thread(
            lambda checkpoint: self._document(path, meter, write_table, checkpoint), self._thread
        )

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _document(
        self, path: Path, meter: Meter, write_table: WritePageTable | None, checkpoint: Checkpoint
    ) -> Document:
        width, height = load_picture(path, self._settings).size
        pages = count_pages(path, self._settings)
        has_pages = pages.total > 1 and not pages.animated
        about = f"A picture of {width}x{height} pixels."
        if has_pages:
            about = f"{pages.total} pages, each a picture; the first has {width}x{height} pixels."
        if reason := why_no_ocr(self._settings):
            return Document(path.name, "picture", [Part("", "(not read)")], [f"{about} {reason}."])
        numbers, left_out = self._pages_to_read(pages)
        parts: list[Part] = []
        for done, number in enumerate(numbers, 1):
            blocks = self._blocks(load_picture(path, self._settings, number), checkpoint)
            place = f"{'frame' if pages.animated else 'page'} {number}" if pages.total > 1 else ""
            text = write_blocks(blocks, partial(write_table, place) if write_table else None)
            part = Part(place, text or "(no text found)", page=number if place else None)
            if not (pages.animated and parts and parts[-1].text == part.text):
                parts.append(part)
            if pages.total > 1:
                meter.emit(Progress(label=f"OCR of {path.name}", done=done, total=len(numbers)))
        how = "Its text was read by OCR and may have errors; use `look` for anything else."
        notes = [f"{about} {how}", *left_out]
        return Document(path.name, "picture", parts, notes, unit="page" if has_pages else "")

    def _pages_to_read(self, pages: Pages) -> tuple[list[int], list[str]]:
        """Their numbers, and a note if those are not all."""
        ocr, total = self._settings.media.ocr, pages.total
        most = ocr.max_frames if pages.animated else ocr.max_pages
        if total <= most:
            return list(range(1, total + 1)), []
        if pages.animated:
            evenly = [1 + round(step * (total - 1) / max(most - 1, 1)) for step in range(most)]
            return evenly, [f"{most} of its {total} frames were read; `watch` sees it move."]
        note = f"Only the first {most} of {total} pages were read (media.ocr.max_pages)."
        return list(range(1, most + 1)), [note]

    def _blocks(
        self, image: Image.Image, checkpoint: Checkpoint, figures: Sequence[PageFigure] = ()
    ) -> list[OcrBlock]:
        if reason := why_no_ocr(self._settings):
            raise ToolError(f"{reason}.")
        image, ocr = flatten(image), self._settings.media.ocr
        key = digest(image.size, image.tobytes(), ocr.max_side, ocr.min_confidence, list(figures))
        blocks: list[OcrBlock] | None = self._cache.get(key)
        if not isinstance(blocks, list):
            blocks = self._load_engine().read(image, checkpoint, figures)
            self._cache.put(key, blocks)
        return blocks

    def _load_engine(self) -> "Ocr":
        if self._engine is None:
            try:
                from gaia_agent.media.image.ocr import Ocr
            except ImportError as error:  # OpenCV's desktop build, on a server
                raise ToolError(
                    f"OCR did not load ({error}); run: "
                    "pip install --force-reinstall opencv-python-headless"
                ) from None
            self._engine = Ocr(self._settings.media.ocr)
        return self._engine

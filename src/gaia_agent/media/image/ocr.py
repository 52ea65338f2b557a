"""Local OCR, with the PP-OCR models that come inside the rapidocr package."""

import math
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image
from rapidocr import RapidOCR

from gaia_agent.common.document import PageFigure
from gaia_agent.media.image.geometry import (
    Pixels,
    Quad,
    bounds,
    common_direction,
    cut_out,
    elongation,
    split_at_gutters,
)
from gaia_agent.media.image.pictures import flatten, rescale
from gaia_agent.media.image.reading_order import OcrBlock, TextBox, arrange
from gaia_agent.models.local.cores import usable_cores
from gaia_agent.settings.sections.media import OcrSettings
from gaia_agent.util.threads import Checkpoint

_SMALLEST_SIDE = 960  # the detector misses small print in pictures below this
_MARGIN = 16  # and text that touches the edge
_CONFIDENT = 0.9
_DOUBTFUL_LETTER = 0.6  # about half of the words with a letter below this are misread


class Reading(NamedTuple):
    text: str
    confidence: float
    doubtful: tuple[str, ...]  # words

    @property
    def weight(self) -> float:
        """By which readings of one line compete. A short one is confident too easily."""
        return self.confidence**4 * math.sqrt(len(self.text))


class Ocr:
    """Blocking, and for one thread at a time."""

    def __init__(self, settings: OcrSettings) -> None:
        self._settings = settings
        self._cores = usable_cores(os.cpu_count() or 1)
        self._engine = _create_engine()
        # The lines that showed which way up the page lies are not read twice.
        self._readings: dict[tuple[tuple[int, ...], bytes], Reading] = {}

    def read(
        self, image: Image.Image, checkpoint: Checkpoint, figures: Sequence[PageFigure] = ()
    ) -> list[OcrBlock]:
        self._readings.clear()
        image = flatten(image)
        quads = self._find_lines(image, checkpoint)
        if not quads:
            return [figure.mark for figure in figures]
        pixels = _bgr(image)
        angle = self._find_angle(pixels, quads)
        if quarters := round(angle / (math.pi / 2)):  # on its side, lone digits are not found
            image = image.rotate(90 * quarters, expand=True)
            pixels, quads = _bgr(image), self._find_lines(image, checkpoint)
            angle -= quarters * math.pi / 2
        quads = [piece for line in quads for piece in split_at_gutters(pixels, line, angle)]

        def read_line(quad: Quad) -> Reading:
            checkpoint()
            return self._read_line(cut_out(pixels, quad, angle))

        with ThreadPoolExecutor(self._cores, "ocr-line") as pool:
            readings = list(pool.map(read_line, quads))
        boxes, illegible = [], 0
        for quad, (text, confidence, doubtful) in zip(quads, readings, strict=True):
            if text and confidence >= self._settings.min_confidence:
                boxes.append(TextBox(text, *bounds(quad, angle), confidence, doubtful))
            else:
                illegible += elongation(quad) > 3  # squarer marks are mostly not text
        areas = [
            TextBox(mark, *bounds(_corners(region, quarters, image.size), angle))
            for mark, region in figures
        ]
        return arrange(boxes, areas, illegible)

    def _find_lines(self, image: Image.Image, checkpoint: Checkpoint) -> list[Quad]:
        """A long screenshot is searched in overlapping strips, so that its text keeps its size."""
        side = self._settings.max_side
        area = image.width * min(image.height, 1.5 * image.width)
        largest = min(max(_SMALLEST_SIDE / max(image.size), 1), 3)
        factor = min(side / math.sqrt(area * math.sqrt(2)), largest, 4 * side / image.width)
        small = _bgr(rescale(image, factor))
        stride = len(small) if len(small) <= 1.5 * side else side
        quads = []
        for top in range(0, len(small), stride):
            checkpoint()
            begin = max(top - side // 10, 0)
            for quad in self._detect(small[begin : top + stride + side // 10]):
                quad[:, 1] += begin
                if top <= np.clip(quad[:, 1].mean(), 0, len(small) - 1) < top + stride:
                    quads.append((quad / factor).astype(np.float32))
        return quads

    def _detect(self, pixels: Pixels) -> list[Quad]:
        rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        paper = np.median(rim, axis=0).tolist()
        framed = cv2.copyMakeBorder(pixels, *[_MARGIN] * 4, cv2.BORDER_CONSTANT, value=paper)  # type: ignore[call-overload]
        found = self._engine(framed, use_det=True, use_cls=False, use_rec=False)
        quads = getattr(found, "boxes", None)
        return [] if quads is None else list(np.asarray(quads, np.float32) - _MARGIN)

    def _find_angle(self, pixels: Pixels, quads: list[Quad]) -> float:
        """The angle at which the page lies. Its lines give that up to 180 degrees."""
        lines = sorted((q for q in quads if elongation(q) > 2), key=elongation, reverse=True)
        if not lines:
            return 0.0
        angle = common_direction(lines)
        # Tall boxes may also be single digits, so a page on its side competes with an upright one.
        angles = (
            [angle, angle + math.pi] if abs(angle) < math.pi / 4 else [0.0, angle, angle + math.pi]
        )
        sample = lines[:: max(len(lines) // 4, 1)][:4]
        scores = []
        for candidate in angles:
            readings = [self._recognise(cut_out(pixels, quad, candidate)) for quad in sample]
            if candidate == angle and all(
                r.confidence > 0.97 and len(r.text) > 8 for r in readings
            ):
                return angle
            scores.append(sum(reading.weight for reading in readings))
        scores[0] *= 1.1  # in doubt, keep the orientation
        return angles[int(np.argmax(scores))]

    def _read_line(self, line: Pixels) -> Reading:
        reading = self._recognise(line)
        tallness = line.shape[0] / line.shape[1]
        if tallness > 2.5 or (tallness > 1.5 and reading.confidence < _CONFIDENT):  # an axis label
            sideways = [self._recognise(np.rot90(line, quarter)) for quarter in (1, 3)]
            return max(reading, *sideways, key=lambda each: each.weight)
        return reading

    def _recognise(self, line: Pixels) -> Reading:
        key = (line.shape, line.tobytes())
        if key not in self._readings:
            result: Any = self._engine.recognize_txt([np.ascontiguousarray(line)])
            text, letters = result.txts[0], result.word_results[0].confs
            doubtful = _doubtful_words(text, letters)
            self._readings[key] = Reading(text.strip(), float(result.scores[0]), doubtful)
        return self._readings[key]


def _doubtful_words(text: str, confidences: Sequence[float]) -> tuple[str, ...]:
    """A line's own confidence is its letters' mean, which hides one misread digit."""
    return tuple(
        word[0]
        for word in re.finditer(r"\w(?:\S*\w)?", text)
        if min(confidences[word.start() : word.end()], default=1) < _DOUBTFUL_LETTER
    )


def _corners(region: Sequence[float], quarters: int, size: tuple[int, int]) -> Quad:
    """Where a region of the page lies in its picture, which is turned anticlockwise."""
    left, top, right, bottom = region
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    for _ in range(quarters % 4):
        corners = [(y, 1 - x) for x, y in corners]
    return np.array([(x * size[0], y * size[1]) for x, y in corners], np.float32)


def _create_engine() -> RapidOCR:
    """It loads each of its models only on first use."""
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.return_word_box": True,  # for each letter's confidence
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            # Threads that share one call mostly wait for each other, so each line gets its own.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "Det.limit_type": "max",
            "Det.limit_side_len": 100_000,  # scaling is done here
            "Det.max_candidates": 10_000,
            "Rec.rec_batch_num": 1,  # on a CPU, batches only add padding
        }
    )


def _bgr(image: Image.Image) -> Pixels:
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)

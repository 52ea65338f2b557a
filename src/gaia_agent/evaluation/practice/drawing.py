"""The practice set's pictures, scans, recordings and videos."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gaia_agent.errors import install_hint, installed
from gaia_agent.evaluation.tasks import AttachmentMissing

ColouredShape = tuple[str, str]  # its colour, and `circle` or `square`

_GLYPHS = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
_OUTLINES = dict(zip("kqrbnp", "♔♕♖♗♘♙", strict=True))


def to_bytes(thing: Any, *options: str) -> bytes:
    """The bytes of anything that can `save` itself to a file."""
    thing.save(buffer := io.BytesIO(), *options)
    return buffer.getvalue()


def shapes(placed: Mapping[int, ColouredShape]) -> Image.Image:
    """Shapes in the numbered cells of a grid six wide and four high."""
    image = Image.new("RGB", (640, 432), "white")
    draw = ImageDraw.Draw(image)
    for cell, (colour, kind) in placed.items():
        x, y = 30 + cell % 6 * 102, 25 + cell // 6 * 102
        (draw.ellipse if kind == "circle" else draw.rectangle)((x, y, x + 70, y + 70), fill=colour)
    return image


def scan(lines: Sequence[Sequence[str]]) -> Image.Image:
    """A typed page, slightly rotated. A line's second text stands in a column to the right."""
    image = Image.new("L", (1100, 160 + 60 * len(lines)), 240)
    draw = ImageDraw.Draw(image)
    for row, texts in enumerate(lines):
        for column, text in enumerate(texts):
            draw.text((90 + 640 * column, 80 + 60 * row), text, fill=30, font=_font(30))
    return image.rotate(0.6, Image.Resampling.BICUBIC, fillcolor=240)


def board(pieces: Mapping[str, str]) -> Image.Image:
    """Such as `{"g8": "k"}`, with White at the bottom."""
    image = Image.new("RGB", (560, 560), "white")
    draw, font = ImageDraw.Draw(image), _font(58)
    for column, file in enumerate("abcdefgh"):
        draw.text((70 + 60 * column, 535), file, "black", _font(16), "mm")
        draw.text((25, 70 + 60 * column), str(8 - column), "black", _font(16), "mm")
        for row in range(8):
            x, y = 40 + 60 * column, 40 + 60 * row
            draw.rectangle((x, y, x + 59, y + 59), "#b58863" if (row + column) % 2 else "#f0d9b5")
            if piece := pieces.get(f"{file}{8 - row}"):
                middle, white = (x + 30, y + 30), piece.isupper()
                draw.text(middle, _GLYPHS[piece.lower()], "white" if white else "black", font, "mm")
                if white:
                    draw.text(middle, _OUTLINES[piece.lower()], "black", font, "mm")
    return image


def film(scenes: Iterable[tuple[Image.Image, int]]) -> bytes:
    """Each picture, held for so many seconds."""
    if not installed("av"):
        raise AttachmentMissing(f"This task's video needs the media extra; {install_hint('media')}")
    import av

    with av.open(buffer := io.BytesIO(), "w", "mp4") as container:
        stream = container.add_stream("mpeg4", rate=5, width=640, height=432, bit_rate=400_000)
        for image, seconds in scenes:
            for _ in range(5 * seconds):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(image))))
        container.mux(stream.encode())
    return buffer.getvalue()


def speech(clips: Iterable[str]) -> bytes:
    """Joins clips made by Piper's public-domain LJ Speech voice. Bare MP3 frames join as bytes."""
    return b"".join((Path(__file__).with_name("voice") / f"{n}.mp3").read_bytes() for n in clips)


def _font(size: int) -> ImageFont.FreeTypeFont:
    import matplotlib

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)

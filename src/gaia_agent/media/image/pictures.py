"""Pictures as a person would see them, and in the size that providers take."""

import base64
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pi_heif import register_heif_opener
from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from gaia_agent.errors import ToolError
from gaia_agent.settings import Settings

# Named one by one, because Pillow hands some other formats, such as EPS, to outside programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "ICO", "PPM", "JPEG2000", "HEIF")
_LIGHT = 200  # of 255


def load_picture(path: Path, settings: Settings, page: int = 1) -> Image.Image:
    """Upright and opaque, in RGB. `page` picks a page of a TIFF or a frame of an animation."""
    with _open_picture(path, settings) as image:
        if page != 1:
            count = getattr(image, "n_frames", 1)
            if not 1 <= page <= count:
                raise ToolError(f"{path.name} has no page {page}; the last is {count}.")
            image.seek(page - 1)
        return _to_upright_rgb(image, path, settings)


class Pages(NamedTuple):
    total: int
    animated: bool


def count_pages(path: Path, settings: Settings) -> Pages:
    with _open_picture(path, settings) as image:
        # The further pictures in a camera's JPEG are previews and depth maps.
        total = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        return Pages(total, total > 1 and image.format != "TIFF")


def picture_block(image: Image.Image, name: str, settings: Settings) -> dict[str, Any]:
    """A LangChain content block, within the limits of `media.pictures`."""
    limits = settings.media.pictures
    data, kind = _encode(shrink_to_fit(flatten(image), limits.max_side), int(limits.max_mb * 1e6))
    encoded = base64.b64encode(data).decode()
    return {"type": "image", "base64": encoded, "mime_type": kind, "extras": {"name": name}}


def enlarge_region(image: Image.Image, region: Sequence[float], settings: Settings) -> Image.Image:
    """`region` is left, top, right and bottom: as shares of the picture, or else as pixels."""
    if len(region) != 4 or not all(map(math.isfinite, region)):
        raise ToolError("A region is four numbers: left, top, right and bottom, from 0 to 1.")
    sizes = image.size * 2
    units = sizes if max(region) <= 1.5 else (1, 1, 1, 1)
    left, top, right, bottom = (
        round(min(max(edge * unit, 0), size))
        for edge, unit, size in zip(region, units, sizes, strict=True)
    )
    if left >= right or top >= bottom:
        raise ToolError(
            f"That region holds nothing of this {image.width}x{image.height} picture; "
            "give left, top, right and bottom, from 0 to 1."
        )
    crop = image.crop((left, top, right, bottom))
    factor = settings.media.pictures.enlarge_to / max(crop.size)
    return rescale(crop, factor) if factor > 1 else crop


def shrink_to_fit(image: Image.Image, side: int) -> Image.Image:
    """Scaled down, if need be, until its longest side is `side`."""
    return rescale(image, side / max(image.size)) if max(image.size) > side else image


def rescale(image: Image.Image, factor: float) -> Image.Image:
    size = (max(1, round(image.width * factor)), max(1, round(image.height * factor)))
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)


def flatten(image: Image.Image) -> Image.Image:
    """In RGB, on a background against which what is drawn can be seen."""
    if image.mode.startswith(("I", "F")):
        image = _to_eight_bits(image)
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    image = image.convert("RGBA")
    opacity = image.getchannel("A")
    drawn = ImageStat.Stat(image.convert("L"), opacity)
    all_light = drawn.count[0] > 0 and drawn.extrema[0][0] > _LIGHT
    background = Image.new("RGB", image.size, "black" if all_light else "white")
    background.paste(image, mask=opacity)
    return background


@contextmanager
def _open_picture(path: Path, settings: Settings) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore"):  # the pixel limit is our own setting
            Image.init()
            register_heif_opener()
            image = Image.open(path, formats=[name for name in _FORMATS if name in Image.OPEN])
        with image:
            yield image
    except Image.DecompressionBombError:
        raise _too_many_pixels(path, settings) from None
    except UnidentifiedImageError:
        raise ToolError(
            f"{path.name} is damaged or is not a picture; PNG, JPEG, HEIC, WebP, GIF and TIFF work."
        ) from None
    except ToolError:
        raise
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise ToolError(f"{path.name} is a damaged picture ({error}); get another copy.") from None


def _to_upright_rgb(image: Image.Image, path: Path, settings: Settings) -> Image.Image:
    if image.width * image.height > settings.media.pictures.max_megapixels * 1e6:
        raise _too_many_pixels(path, settings)
    image.load()
    try:
        upright = ImageOps.exif_transpose(image)
    except Exception:  # broken metadata does not spoil the pixels
        upright = image.copy()
    result = flatten(upright)
    result.info = {}
    return result


def _too_many_pixels(path: Path, settings: Settings) -> ToolError:
    limit = settings.media.pictures.max_megapixels
    return ToolError(
        f"{path.name} has more than {limit:g} million pixels (media.pictures.max_megapixels); "
        "use a smaller copy."
    )


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip 16-bit and floating-point values to white, so they are stretched."""
    image = image.convert("F")
    low, high = image.getextrema()
    assert isinstance(low, float | int)
    assert isinstance(high, float | int)
    low = min(low, 0)
    gain = 255 / (high - low) if high > low else 0
    return image.point(lambda value: (value - low) * gain).convert("L")


def _encode(image: Image.Image, max_bytes: int) -> tuple[bytes, str]:
    """Drawings and screenshots stay exact as PNG; photographs become JPEG."""
    if image.getcolors(4096) is not None:
        data = to_bytes(image, "PNG", compress_level=3)
        if len(data) <= max_bytes:
            return data, "image/png"
    quality = 90
    while len(data := to_bytes(image, "JPEG", quality=quality, subsampling=0)) > max_bytes:
        image, quality = (image if quality == 90 else rescale(image, 0.75)), 75
    return data, "image/jpeg"


def to_bytes(image: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()

"""Prints a diagram and captures it in four ways, for measuring only.

Training never uses this. It shares no code with `print_wear`, and models each effect another way:
ink by morphology, paper by fibres, blur by box kernels, warping by a page's curl.
"""

import io
import itertools

import numpy as np
from book_diagrams import SQUARE
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

Random = np.random.Generator
PROSE = "17. Nxe5 dxe5 18. Qh5 and White, who has the better game, threatens mate. "


def flatbed(diagram: Image.Image, rng: Random) -> Image.Image:
    """A library's scan: yellowed paper, the next page's text, soft focus and JPEG 2000."""
    page = ImageChops.multiply(_print_page(diagram, rng), _reverse_side(diagram.size, rng))
    page = _skew(page, rng.uniform(-2.5, 2.5)).filter(ImageFilter.BoxBlur(rng.uniform(1, 4.5)))
    page = _resample(page, rng.uniform(30, 70), Image.Resampling.LANCZOS)
    page = ImageOps.colorize(page, (52, 42, 36), (236, 222, int(rng.uniform(170, 210))))
    return _recompress(page, "JPEG2000", quality_layers=[rng.uniform(15, 35)], irreversible=True)


def photocopy(diagram: Image.Image, rng: Random) -> Image.Image:
    """A copy of a copy, too light or too dark, with streaks from the drum, scanned in one bit."""
    page, exposure = _print_page(diagram, rng), rng.uniform(115, 170)
    for _ in range(2):
        page = _skew(page, rng.uniform(-1.5, 1.5)).filter(ImageFilter.BoxBlur(1))
        bands = np.convolve(rng.normal(0, 45, page.width), np.ones(15) / 15, "same")
        toner = np.asarray(page) + bands + rng.normal(0, 14, page.size[::-1])
        page = Image.fromarray(np.uint8(toner > exposure) * 255).filter(ImageFilter.MedianFilter())
    for x in rng.integers(page.width, size=rng.integers(4)).tolist():
        ImageDraw.Draw(page).line((x, 0, x, page.height), int(rng.choice([0, 255])), 2)
    page = _resample(page, rng.uniform(48, 80), Image.Resampling.BOX)
    return page.convert("1", dither=rng.choice([Image.Dither.NONE, Image.Dither.FLOYDSTEINBERG]))


def phone(diagram: Image.Image, rng: Random) -> Image.Image:
    """A photo of an open book: page curl, a shadow, camera shake, noise and sharpening."""
    page = _print_page(diagram, rng)
    curl, lean = rng.uniform(0.05, 0.3) * SQUARE, rng.uniform(-0.03, 0.03)
    width, height = page.size

    def edge(x: int) -> list[tuple[float, float]]:
        rise = curl * (1 - x / width) ** 3
        spread = lean * x
        return [(x - rise, rise - spread), (x - rise, height + rise / 3 + spread)]

    columns = np.linspace(0, width, 25).astype(int).tolist()
    mesh = [
        ((left, 0, right, height), np.ravel(edge(left) + edge(right)[::-1]).tolist())
        for left, right in itertools.pairwise(columns)
    ]
    page = page.transform(
        page.size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=255
    )
    page = page.filter(ImageFilter.BoxBlur((rng.uniform(1, 6), rng.uniform(1, 2.5))))
    page = _resample(_skew(page, rng.uniform(-4, 4)), rng.uniform(40, 80), Image.Resampling.BOX)
    light = rng.uniform(0.7, 0.9) - rng.uniform(0.15, 0.4) * np.linspace(1, 0, page.width) ** 2
    photons = rng.poisson((np.asarray(page) * 0.85 + 30) * light * 4) / 4
    page = Image.fromarray(np.uint8(photons.clip(0, 255))).filter(ImageFilter.UnsharpMask(2, 80))
    return _recompress(ImageOps.colorize(page, (0, 0, 10), (255, 244, 224)), "WEBP", quality=50)


def viewer(diagram: Image.Image, rng: Random) -> Image.Image:
    """A screenshot of a PDF viewer, where the diagram is small and its hatching aliased."""
    square = rng.uniform(20, 36)
    page = _resample(diagram, square * 2, Image.Resampling.NEAREST).reduce(2)
    window = Image.new("RGB", (1280, 800), (82, 86, 89))
    window.paste(_text((620, 740), 14), (330, 60))
    window.paste((50, 54, 57), (0, 0, 1280, 48))
    window.paste(page, (int(rng.uniform(335, 560)), int(rng.uniform(70, 400))))
    return window


def _print_page(diagram: Image.Image, rng: Random) -> Image.Image:
    """Type pressed too hard or too lightly, on paper whose fibres refuse the ink."""
    pressure = rng.uniform(-0.6, 1)
    extreme = diagram.filter(ImageFilter.MinFilter() if pressure > 0 else ImageFilter.MaxFilter())
    page = Image.blend(diagram, extreme, abs(pressure))
    draw = ImageDraw.Draw(page)
    for x, y, dx, dy in rng.random((rng.integers(300, 4000), 4)).tolist():
        x, y = x * page.width, y * page.height
        draw.line((x, y, x + 16 * dx - 8, y + 16 * dy - 8), 235)
    return page


def _reverse_side(size: tuple[int, int], rng: Random) -> Image.Image:
    text = ImageOps.mirror(_text(size, 64)).filter(ImageFilter.BoxBlur(3))
    return Image.blend(Image.new("L", size, 255), text, rng.uniform(0.08, 0.3))


def _text(size: tuple[int, int], font_size: int) -> Image.Image:
    page, font = Image.new("L", size, 255), ImageFont.load_default(font_size)
    for line, y in enumerate(range(0, size[1], font_size * 4 // 3)):
        ImageDraw.Draw(page).text((0, y), (PROSE * 3)[line * 17 % len(PROSE) :][:100], 0, font)
    return page


def _skew(page: Image.Image, degrees: float) -> Image.Image:
    return page.rotate(degrees, Image.Resampling.BILINEAR, fillcolor=255)


def _resample(page: Image.Image, square: float, how: Image.Resampling) -> Image.Image:
    return page.resize([round(side * square / SQUARE) for side in page.size], how)


def _recompress(page: Image.Image, kind: str, **options: object) -> Image.Image:
    page.save(data := io.BytesIO(), kind, **options)
    return Image.open(data).convert("RGB")


CAPTURES = (flatbed, photocopy, phone, viewer)

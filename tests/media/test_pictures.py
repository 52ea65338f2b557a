import base64
import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw

from gaia_agent.errors import ToolError
from gaia_agent.media.image.pictures import enlarge_region, load_picture, picture_block
from gaia_agent.settings import Settings
from tests.media.made import encoded


@pytest.fixture
def load(tmp_path):
    def load(data, page=1):
        (tmp_path / "picture").write_bytes(data)
        return load_picture(tmp_path / "picture", Settings.load(), page)

    return load


def left_half_red():
    image = Image.new("RGB", (80, 40), "white")
    image.paste("red", (0, 0, 40, 40))
    return image


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP"])
def test_formats_are_known_by_their_content(load, kind):
    assert load(encoded(left_half_red(), kind)).getpixel((5, 5)) == pytest.approx(
        (255, 0, 0), abs=9
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photograph_is_set_upright(load, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = load(encoded(left_half_red(), kind, exif=exif))
    assert image.size == (40, 80)
    assert image.getpixel((35, 5)) == pytest.approx((255, 0, 0), abs=9)


@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (255, 0)])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_drawn_on_transparency_stays_visible(load, mode, ink, paper):
    image = Image.new("RGBA", (20, 20), (ink, ink, ink, 0))
    ImageDraw.Draw(image).rectangle((5, 5, 10, 10), (ink, ink, ink, 255))
    flat = load(encoded(image.convert(mode)))
    assert (flat.getpixel((7, 7)), flat.getpixel((0, 0))) == ((ink,) * 3, (paper,) * 3)


@pytest.mark.parametrize(("dtype", "kind"), [("u2", "PNG"), ("u2", "TIFF"), ("f4", "TIFF")])
def test_deep_pictures_are_not_clipped_to_white(load, dtype, kind):
    image = load(encoded(Image.fromarray(np.array([[1000, 20000, 40000]], dtype)), kind))
    assert np.asarray(image)[0, :, 0] == pytest.approx([6, 127, 255], abs=1)


def test_print_colours_are_converted(load):
    image = load(encoded(left_half_red().convert("CMYK"), "JPEG"))
    assert image.getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=9)


def test_later_pages_can_be_had(load):
    data = encoded(left_half_red(), "TIFF", save_all=True, append_images=[Image.new("L", (3, 3))])
    assert load(data, 2).size == (3, 3)
    with pytest.raises(ToolError, match="no page 3; the last is 2"):
        load(data, 3)


@pytest.mark.parametrize("side", [11_500, 60_000])
def test_an_absurd_size_is_refused_from_the_header_alone(load, side):
    data = bytearray(encoded(Image.new("1", (1, 1))))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(ToolError, match="more than 120 million pixels"):
        load(data)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "TIFF", "BMP"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_damaged_picture_gives_one_line(load, kind, kept):
    data = encoded(Image.effect_noise((64, 64), 50), kind)
    with pytest.raises(ToolError, match=r"^picture is [^\n]*damaged[^\n]*$"):
        load(data[: int(len(data) * kept)])


def test_a_block_keeps_to_the_limits():
    settings = Settings.load({"media.pictures.max_mb": 0.05, "media.pictures.max_side": 900})
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (700, 1400, 3), "u1"))
    block = picture_block(noise, "noise.png", settings)
    assert len(base64.b64decode(block["base64"])) <= 50_000
    assert (block["mime_type"], block["extras"]) == ("image/jpeg", {"name": "noise.png"})
    plain = picture_block(Image.new("RGB", (5000, 2)), "line", settings)
    assert Image.open(io.BytesIO(base64.b64decode(plain["base64"]))).size == (900, 1)
    assert plain["mime_type"] == "image/png"


@pytest.mark.parametrize("region", [[0, 0, 0.5, 1], [0, 0, 40, 40], [-0.1, 0, 0.5, 1.05]])
def test_a_region_is_cropped_and_enlarged(region):
    crop = enlarge_region(left_half_red(), region, Settings.load())
    assert crop.getcolors() == [(1024 * 1024, (255, 0, 0))]


@pytest.mark.parametrize("region", [[0, 1], [0.6, 0, 0.5, 1], [90, 0, 99, 9], [0, 0, 1, np.nan]])
def test_an_empty_region_is_explained(region):
    with pytest.raises(ToolError, match="left, top, right and bottom"):
        enlarge_region(left_half_red(), region, Settings.load())

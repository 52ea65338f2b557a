"""Several pages in one picture, each under its number."""

import math
from collections.abc import Mapping

from PIL import Image, ImageDraw, ImageFont, ImageOps

_LABEL_HEIGHT, _GAP = 34, 8  # pixels


def make_contact_sheet(pages: Mapping[int, Image.Image], side: int) -> Image.Image:
    """Lays the pages out in rows, as large as they can be in a picture of at most `side`."""
    shapes = sorted(image.width / image.height for image in pages.values())
    shape = shapes[len(shapes) // 2]

    def tile_width(columns: int) -> float:
        rows = math.ceil(len(pages) / columns)
        return min(side / columns - _GAP, (side / rows - _LABEL_HEIGHT - _GAP) * shape)

    columns = max(range(1, len(pages) + 1), key=tile_width)
    width = min(tile_width(columns), max(image.width for image in pages.values()))
    tile = (max(int(width), 1), max(int(width / shape), 1))
    step_x, step_y = tile[0] + _GAP, tile[1] + _LABEL_HEIGHT + _GAP
    size = (columns * step_x, math.ceil(len(pages) / columns) * step_y)
    sheet = Image.new("RGB", size, "dimgray")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(_LABEL_HEIGHT - 6)
    for index, (number, image) in enumerate(pages.items()):
        row, column = divmod(index, columns)
        left, top = column * step_x + _GAP // 2, row * step_y + _GAP // 2
        draw.text((left, top), f"page {number}", "white", font)
        fitted = ImageOps.contain(image, tile, Image.Resampling.LANCZOS)
        sheet.paste(fitted, (left, top + _LABEL_HEIGHT))
    return sheet

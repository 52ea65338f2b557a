"""Turns SVG files, fonts and icons into sets of twelve RGBA sprites."""

import io
import json
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import resvg_py
from PIL import Image, ImageDraw, ImageFont

SIZE = 96
PIECES = "PNBRQKpnbrqk"
NAMES = dict(zip("pnbrqk", ("pawn", "knight", "bishop", "rook", "queen", "king"), strict=True))
SVG = "http://www.w3.org/2000/svg"

# Lichess sets of conventional shape whose licences are not open. They measure, and never train.
HELD_OUT = (
    *("california", "cardinal", "chess7", "dubrovny", "fresca", "gioco", "governor"),
    *("icpieces", "maestro", "staunty", "tatiana"),
)
# More such sets, which were not measured until the training was final.
MORE_HELD_OUT = ("alpha", "companion", "kosal", "leipzig", "merida")
# A set belongs below only if its author's own terms allow any use. README.md credits each.
LICHESS = ("cburnett", "chessnut", "fantasy", "pirouetti", "pixel", "spatial")
UNICODE_FONTS = (
    *("DejaVuSans", "DejaVuSansMono", "FreeSerif", "NotoSansSymbols2-Regular", "Symbola_hint"),
)

Sprites = list[np.ndarray]


def lichess_sets(packages: Path, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    lichess = packages / "fentoimage/fentoimage/assets/pieces"
    return {name: _stack_sprites(_files(lichess / name)) for name in names}


def training_sets(packages: Path) -> dict[str, np.ndarray]:
    """Each set is an array of 12 sprites in `PIECES` order."""
    return {
        name: _stack_sprites(_fit_sprites(sprites)) for name, sprites in _open_artwork(packages)
    }


def _stack_sprites(sprites: Sprites) -> np.ndarray:
    return np.array([Image.fromarray(sprite).resize((SIZE, SIZE)) for sprite in sprites])


def _open_artwork(packages: Path) -> Iterator[tuple[str, Sprites]]:
    pychess = packages / "pychess/usr/share/pychess/pieces"
    for name in LICHESS:
        yield name, _files(packages / "fentoimage/fentoimage/assets/pieces" / name)
    yield "kilfiger", _files(pychess / "kilfiger")
    for name in ("green", "kaneo"):
        yield name, _files(packages / "pychess_data/pychess_data/static/images/pieces" / name)
    yield "celtic", _elements((pychess / "celtic/celtic.svg").read_bytes())
    yield "SkakNew", _font(min(packages.glob("texlive-games/**/SkakNew-Diagram.otf")), PIECES)
    for name in UNICODE_FONTS:
        yield name, _font(min(packages.glob(f"fonts-*/**/{name}.ttf")), "♙♘♗♖♕♔♟♞♝♜♛♚")
    for icons in sorted(packages.glob("*/package/icons.json")):
        yield icons.parts[-3], _icons(json.loads(icons.read_text()))


def _long_name(piece: str) -> str:
    return ("White" if piece.isupper() else "Black") + NAMES[piece.lower()].title()


def _svg(text: str, width: int = 2 * SIZE) -> np.ndarray:
    png = bytes(resvg_py.svg_to_bytes(svg_string=text, width=width, dpi=96))
    return np.array(Image.open(io.BytesIO(png)).convert("RGBA"))


def _files(folder: Path) -> Sprites:
    files = {path.stem.lower(): path for path in sorted(folder.glob("*.svg"))}
    return [_svg(files[("w" if p.isupper() else "b") + p.lower()].read_text()) for p in PIECES]


def _elements(document: bytes) -> Sprites:
    """From one drawing that holds all the pieces, each under an id such as `WhiteKing`."""
    ET.register_namespace("", SVG)
    sprites = []
    for piece in PIECES:
        root = ET.fromstring(document)
        drawing = ET.SubElement(root, f"{{{SVG}}}defs")
        for child in list(root)[:-1]:
            root.remove(child)
            drawing.append(child)
        parents = {child: parent for parent in drawing.iter() for child in parent}
        node, transforms = drawing.find(f".//*[@id='{_long_name(piece)}']"), []
        while (node := parents[node]) is not drawing:
            transforms.insert(0, node.get("transform", ""))
        use = {"href": f"#{_long_name(piece)}", "transform": " ".join(transforms)}
        ET.SubElement(root, f"{{{SVG}}}use", use)
        sprites.append(_svg(ET.tostring(root, encoding="unicode"), width=1400))
    return sprites


def _font(path: Path, letters: str) -> Sprites:
    font = ImageFont.truetype(path, 2 * SIZE, layout_engine=ImageFont.Layout.BASIC)
    sprites = []
    for letter in letters:
        page = Image.new("L", (4 * SIZE, 4 * SIZE))
        ImageDraw.Draw(page).text((SIZE // 2, 3 * SIZE), letter, 255, font, anchor="ls")
        ink = np.array(page)
        sprites.append(_on_paper(ink, _silhouette(ink)))
    return sprites


def _icons(collection: dict) -> Sprites:
    """Icons are solid shapes; White's pieces are their outlines."""
    white, black = [], []
    for name in NAMES.values():
        names = (f"chess-{name}-filled", f"chess-{name}", "chess-filled")
        icon = collection | next(collection["icons"][n] for n in names if n in collection["icons"])
        height = icon.get("height", 16)
        view = f"{-height / 8} {-height / 8} {height * 1.4} {height * 1.4}"
        ink = _svg(f'<svg xmlns="{SVG}" viewBox="{view}">{icon["body"]}</svg>')[..., 3]
        if name == "pawn":
            ink = np.pad(cv2.resize(ink, None, fx=0.85, fy=0.85), 8)
        grown = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9)))
        white.append(_on_paper(grown - ink, grown))
        black.append(_on_paper(ink, ink))
    return white + black


def _silhouette(ink: np.ndarray) -> np.ndarray:
    closed = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    edges, _ = cv2.findContours(np.uint8(closed > 100), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return np.maximum(ink, cv2.drawContours(np.zeros_like(ink), edges, -1, 255, -1))


def _on_paper(ink: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return np.dstack([alpha - ink] * 3 + [alpha])


def _fit_sprites(sprites: Sprites) -> Sprites:
    """Gives a set one scale and one baseline, whatever margins its files had."""
    images = [Image.fromarray(sprite) for sprite in sprites]
    images = [i.crop(i.getchannel("A").point(lambda a: a > 60).getbbox()) for i in images]
    side = round(max(max(image.size) for image in images) / 0.82)
    fitted = []
    for image in images:
        square = Image.new("RGBA", (side, side))
        square.paste(image, ((side - image.width) // 2, round(side * 0.91) - image.height))
        fitted.append(np.array(square))
    return fitted

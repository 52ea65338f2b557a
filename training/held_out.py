# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "chess==2.0.0", "numpy==2.4.6", "opencv-python-headless==5.1.0.95", "pillow==13.0.0", "pip",
#     "pypdfium2", "resvg-py==0.5.0",
# ]
# ///
"""Makes pictures unlike those of training, with their positions, for `benchmarks.reading.chess`."""

import argparse
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import book_diagrams
import chess
import cv2
import numpy as np
import piece_sets
import sources
from boards import BoardRenderer
from piece_styles import premultiply
from PIL import Image
from scan_simulation import CAPTURES

# Each picture, with the name of its group and the rest of its entry in the manifest.
Pictures = Iterator[tuple[Image.Image, str, dict]]


def position(rng: np.random.Generator) -> chess.Board:
    """From an opening to an ending, by random moves that favour captures."""
    board = chess.Board()
    for _ in range(rng.integers(4, 90)):
        moves = list(board.legal_moves)
        captures = [move for move in moves if board.is_capture(move)]
        moves = captures if captures and rng.random() < 0.5 else moves
        if moves:
            board.push(moves[rng.integers(len(moves))])
    return board


def render_board(
    renderer: BoardRenderer, sprites: np.ndarray
) -> tuple[Image.Image, chess.Board, bool]:
    """A picture, its position, and whether White is at the bottom."""
    rng, u = renderer.rng, renderer.u
    board, way, labelled = position(rng), renderer.pick((1, 1, -1)), u() < 0.7
    grid = np.array([piece_sets.PIECES.find(cell) for cell in str(board).split()])[::way]
    labels = ("abcdefgh"[::way], "87654321"[::way]) if labelled else None
    side, wear = int(u(32, 90)), 0 if u() < 0.36 else None
    page = renderer.board(
        grid.reshape(8, 8), lambda i, _: premultiply(sprites[i]), side, labels, wear
    )
    margins = rng.integers(0, 4 * side, 4).tolist()
    page = cv2.copyMakeBorder(page, *margins, cv2.BORDER_REPLICATE)
    image = Image.fromarray(renderer.degrade(page, side))
    if u() < 0.25:
        image = image.rotate(u(-3, 3), Image.Resampling.BICUBIC, fillcolor="white")
    return image, board, way == 1


def piece_set_boards(
    names: tuple[str, ...], packages: Path, each: int, rng: np.random.Generator
) -> Pictures:
    renderer = BoardRenderer(packages, rng)
    for name, sprites in piece_sets.lichess_sets(packages, names).items():
        for _ in range(each):
            image, board, white = render_board(renderer, sprites)
            yield image, name, _truth(board, white)


def book_font_scans(packages: Path, each: int, rng: np.random.Generator) -> Pictures:
    for font in book_diagrams.BOOK_FONTS:
        for capture in CAPTURES * each:
            board = position(rng)
            diagram = book_diagrams.typeset(packages, font, board, rng.random() < 0.5)
            yield capture(diagram, rng), capture.__name__, _truth(board, True) | {"font": font}


def manual_scans(packages: Path, each: int, rng: np.random.Generator) -> Pictures:
    for diagram, board, white in book_diagrams.from_manuals(packages):
        for capture in CAPTURES * each:
            yield capture(diagram, rng), capture.__name__, _truth(board, white)


def _truth(board: chess.Board, white_at_bottom: bool) -> dict:
    return {"fen": board.board_fen(), "bottom": chess.COLOR_NAMES[white_at_bottom]}


# What makes each kind, and how many of each piece set, font or diagram by default.
KINDS = {
    "sets": (partial(piece_set_boards, piece_sets.HELD_OUT), 30),
    "more-sets": (partial(piece_set_boards, piece_sets.MORE_HELD_OUT), 20),
    "fonts": (book_font_scans, 5),
    "manuals": (manual_scans, 1),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("folder", type=Path, help="where the packages are kept")
    parser.add_argument("out", type=Path)
    parser.add_argument("--each", type=int, help="pictures of each set, or of each capture")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    sources.fetch(options.folder)
    make, each = KINDS[options.kind]
    pictures = make(options.folder, options.each or each, np.random.default_rng(options.seed))
    options.out.mkdir(parents=True, exist_ok=True)
    manifest = []
    for number, (image, group, truth) in enumerate(pictures):
        file = f"{group}-{number}.png"
        image.save(options.out / file, compress_level=1)
        manifest.append({"file": file, "kind": "chess", "set": group} | truth)
    (options.out / "manifest.json").write_text(json.dumps(manifest, indent=1))


if __name__ == "__main__":
    main()

import io
import json
from importlib.resources import files

import chess
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from gaia_agent.chessboard.recognition import squares
from gaia_agent.chessboard.recognition.detection import find_boards
from gaia_agent.chessboard.recognition.reading import read_board
from gaia_agent.media.image.pictures import load_picture
from gaia_agent.settings import Settings
from tests.chessboard.drawing import ITALIAN, draw

# Both sides' pawns are far advanced, so the pieces alone suggest the wrong way round.
RACE = "8/1PK2P2/6P1/8/8/1p6/p4kp1/8"


def read(picture, **options):
    return read_board(picture, Settings.load().chess, **options)


@pytest.mark.parametrize("number", range(1, 7))
def test_corpus_boards_are_read_exactly(corpus, number):
    name = f"board_open_0{number}.png"
    (truth,) = (e for e in json.loads((corpus / "manifest.json").read_text()) if e["file"] == name)
    reading = read(load_picture(corpus / name, Settings.load()))
    assert reading.placement == truth["fen"]
    assert chess.COLOR_NAMES[reading.bottom] == truth["bottom"]


def test_weights_are_small():
    weights = list((files("gaia_agent.chessboard") / "weights").iterdir())
    assert 0 < sum(len(file.read_bytes()) for file in weights) < 5e6


@pytest.mark.parametrize("labels", ["inside", "outside"])
@pytest.mark.parametrize("bottom", ["white", "black"])
def test_coordinates_outrank_the_pawns(bottom, labels):
    reading = read(draw(RACE, bottom, labels))
    assert (reading.placement, reading.bottom_by) == (RACE, "by the printed coordinates")


@pytest.mark.parametrize("bottom", ["white", "black"])
def test_without_coordinates_the_pieces_tell(bottom):
    reading = read(draw(ITALIAN, bottom))
    assert (reading.placement, reading.bottom_by) == (ITALIAN, "by where the pawns and kings stand")


def test_a_weak_hint_is_called_a_guess_and_can_be_overruled():
    placement = "8/8/8/2k3K1/3Q4/8/8/8"
    picture = draw(placement, "black")
    assert "guess" in read(picture).bottom_by
    assert read(picture, bottom=chess.BLACK).placement == placement


def on_a_phone(board):
    screen = Image.new("RGB", (1080, 2340), "#262421")
    screen.paste(board.crop((50, 50, 498, 498)).resize((1080, 1080)), (0, 600))
    return screen


def on_a_page(board):
    page = Image.new("RGB", (1700, 2200), "white")
    for y in range(20, 2200, 24):
        ImageDraw.Draw(page).text((40, y), "17. Nxe5 Qd8 18. Rfe1 " * 9, "black", font_size=16)
    page.paste(board, (1000, 1400))
    return page


def as_jpeg(board):
    board.save(data := io.BytesIO(), "JPEG", quality=30)
    return Image.open(data)


def with_an_arrow(board):
    pen = ImageDraw.Draw(board, "RGBA")
    pen.line((358, 358, 246, 134), (21, 120, 27, 150), 9)
    pen.rectangle((162, 274, 217, 329), (255, 255, 51, 90))
    return board


CHANGES = {
    "phone": on_a_phone,
    "page": on_a_page,
    "jpeg": as_jpeg,
    "arrow": with_an_arrow,
    "cut close": lambda board: board.crop((54, 53, 495, 494)),
    "small": lambda board: board.resize((280, 280), Image.LANCZOS),
    "large": lambda board: board.resize((3000, 3000)),
    "stretched": lambda board: board.resize((630, 548)),
    "skewed": lambda board: board.rotate(6, Image.BICUBIC, expand=True, fillcolor="white"),
    "sideways": lambda board: board.rotate(90),
    "framed": lambda board: ImageOps.expand(board.crop((50, 50, 498, 498)), 9, "black"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("hatched", [False, True])
@pytest.mark.slow
def test_a_board_is_read_however_it_was_saved(change, hatched):
    assert read(CHANGES[change](draw(ITALIAN, hatched=hatched))).placement == ITALIAN


def test_squares_that_differ_in_hue_alone_are_found():
    pixels = np.array(draw(ITALIAN))
    for colour, equally_grey in (("f0d9b5", (190, 190, 190)), ("b58863", (195, 200, 125))):
        pixels[(pixels == list(bytes.fromhex(colour))).all(axis=-1)] = equally_grey
    assert read(Image.fromarray(pixels)).placement == ITALIAN


def test_of_several_boards_the_first_is_read_and_the_others_are_named():
    page = Image.new("RGB", (1100, 560), "white")
    page.paste(draw(ITALIAN), (0, 6))
    page.paste(draw(RACE), (550, 0))
    reading = read(page)
    assert reading.placement == ITALIAN
    assert "2 boards" in reading.notes[0]
    assert "(600, 50, 1048, 498)" in reading.notes[0]


@pytest.mark.parametrize("larger", ["8/8/8/8/8/8/8/8", "4k3/8/8/8/8/8/8/K3K3"])
def test_a_legal_position_is_preferred_to_a_larger_board_without_one(larger):
    still = Image.new("RGB", (1100, 620), "white")
    still.paste(draw(larger, square=64), (0, 0))
    still.paste(draw(ITALIAN, "black", square=40), (650, 100))
    reading = read(still)
    assert reading.placement == ITALIAN
    assert "no legal position was read there: (50, 50, 562, 562)" in reading.notes[1]


def test_of_several_illegal_boards_the_first_is_read():
    page = Image.new("RGB", (1100, 560), "white")
    page.paste(draw("8/8/8/3N4/8/8/8/8"), (0, 0))
    page.paste(draw("8/8/8/8/8/8/8/8"), (550, 0))
    reading = read(page, bottom=chess.WHITE)
    assert reading.placement == "8/8/8/3N4/8/8/8/8"
    assert len(reading.notes) == 1


def faded(placement, gaps=(0,)):
    """A photocopy that has lost its shading, with a frame at each distance from the board."""
    picture = draw(placement, hatched=True, shaded=False)
    for gap in gaps:
        ImageDraw.Draw(picture).rectangle((47 - gap, 47 - gap, 500 + gap, 500 + gap), None, 0, 3)
    return picture


FADED = {
    "plain": lambda: faded(ITALIAN),
    "double frame": lambda: faded(ITALIAN, gaps=(0, 7)),
    "wide frame": lambda: faded(ITALIAN, gaps=(7,)),
    "cut along the frame": lambda: faded(ITALIAN).crop((47, 47, 501, 501)),
    "skewed": lambda: faded(ITALIAN).rotate(-4, Image.BICUBIC, fillcolor="white"),
    "sideways": lambda: faded(ITALIAN).rotate(90),
    "page": lambda: on_a_page(faded(ITALIAN)),
}


@pytest.mark.parametrize("kind", FADED)
@pytest.mark.slow
def test_a_board_without_shading_is_found_by_its_frame(kind):
    reading = read(FADED[kind]())
    assert reading.placement == ITALIAN
    assert "found by its frame" in reading.notes[0]


@pytest.mark.parametrize("level", [180, 220], ids=["light", "dark"])
def test_a_blurred_black_and_white_scan_is_read(level):
    scan = draw(ITALIAN, hatched=True, square=96).filter(ImageFilter.GaussianBlur(0.8))
    scan = scan.point(lambda grey: 255 * (grey > level)).filter(ImageFilter.GaussianBlur(2))
    assert read(scan).placement == ITALIAN


def number_grid():
    picture = faded("8/8/8/8/8/8/8/8")
    for cell in range(64):
        x, y = 50 + cell % 8 * 56, 50 + cell // 8 * 56
        ImageDraw.Draw(picture).rectangle((x, y, x + 56, y + 56), None, 0)
        ImageDraw.Draw(picture).text((x + 16, y + 6), str(cell * 7 % 10), 0, font_size=38)
    return picture


def pattern(formula):
    return Image.fromarray(np.uint8(formula(*np.mgrid[:400, :400]) % 2 * 255)).convert("RGB")


NOT_BOARDS = {
    "blank": lambda: Image.new("RGB", (500, 400), "white"),
    "dot": lambda: Image.new("RGB", (1, 1)),
    "strip": lambda: Image.new("RGB", (9000, 3)),
    "noise": lambda: pattern(lambda y, x: np.random.default_rng(0).integers(2, size=y.shape)),
    "stripes": lambda: pattern(lambda y, x: (x + y) // 24),
    "draughts": lambda: pattern(lambda y, x: x // 40 + y // 40),
    "a rank short": lambda: draw(ITALIAN).crop((0, 0, 548, 442)),
    "empty frame": lambda: faded("8/8/8/8/8/8/8/8"),
    "numbers": number_grid,
    "text": lambda: on_a_page(Image.new("RGB", (1, 1))),
}


@pytest.mark.parametrize("kind", NOT_BOARDS)
@pytest.mark.slow
def test_no_board_is_seen_where_there_is_none(kind):
    assert read(NOT_BOARDS[kind]()) is None
    assert len(find_boards(draw(ITALIAN))) == 1


@pytest.mark.parametrize(("king", "expected"), [(0.3, "K"), (0.001, "Q")])
def test_the_rules_tip_a_close_call_but_never_a_clear_one(king, expected):
    chances = np.full((64, 13), 0.001)
    for index, content in enumerate("k" + "." * 62 + "Q"):
        chances[index, squares.CLASSES.index(content)] = 0.99
    chances[63, [squares.CLASSES.index(man) for man in "KQ"]] = king, 0.99 - king
    assert squares.likeliest(np.log(chances)) == "k" + "." * 62 + expected

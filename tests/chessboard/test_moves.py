import asyncio
import sys

import chess as rules
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.chessboard import engine, position
from gaia_agent.doctor import chess as health
from gaia_agent.errors import ToolError
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.chess import chess
from tests.chessboard.drawing import ITALIAN, draw
from tests.support.needs import needs_program

BACK_RANK = "3r2k1/5ppp/8/8/8/8/1Q3PPP/6K1"
SMOTHERED = "r6k/6pp/7N/8/2Q5/8/6PP/7K w - - 0 1"
stockfish = needs_program("stockfish")


@pytest.fixture
def ask(make_context, tmp_path):
    async def ask(picture=None, settings=None, **arguments):
        context = make_context({"chess.depth": 8, "chess.seconds": 60} | (settings or {}))
        if picture:
            picture.save(context.workspace.root / "board.png")
            arguments["image"] = "board.png"
        return (await chess.run(context, arguments)).text

    return ask


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(engine, "GAMES", str(tmp_path))


def engines():
    return [child for child in psutil.Process().children() if child.name() == "stockfish"]


@stockfish
@pytest.mark.parametrize("bottom", ["white", "black"])
async def test_from_a_picture_to_the_move(ask, bottom):
    reply = await ask(draw(BACK_RANK, bottom, "inside"), side="Black")
    assert f"FEN: {BACK_RANK} b - - 0 1" in reply
    assert "Best move for Black: Rd1#" in reply
    assert "mate in 1 for Black (Stockfish" in reply
    assert f"{bottom.title()} is at the bottom, by the printed coordinates" in reply
    assert reply.count("Runner-up") == 2
    assert "8 . . . r . . k ." in reply
    assert not engines()


@stockfish
@pytest.mark.slow
async def test_a_board_on_a_page_of_a_pdf(make_context):
    context = make_context({"chess.depth": 4})
    pages = [draw(ITALIAN), draw(BACK_RANK)]
    pages[0].save(context.workspace.root / "book.pdf", save_all=True, append_images=pages[1:])
    result = await chess.run(context, {"image": "book.pdf", "page": 2, "side": "black"})
    assert "Rd1#" in result.text


@stockfish
async def test_castling_is_inferred_and_said_to_be(ask):
    reply = await ask(fen="r3k3/8/8/8/8/8/8/4K2R", side="white")
    assert "FEN: r3k3/8/8/8/8/8/8/4K2R w Kq - 0 1" in reply
    assert "Castling rights (Kq) are inferred" in reply


@stockfish
async def test_a_full_fen_keeps_its_rights(ask):
    reply = await ask(fen=f"{ITALIAN} w k - 4 4")
    assert f"FEN: {ITALIAN} w k - 4 4" in reply
    assert "inferred" not in reply


@stockfish
async def test_being_mated_is_told_from_the_winners_side(ask):
    assert "mate in 1 for White" in await ask(fen="k7/8/1K6/8/8/8/8/7R b - - 0 1")


@stockfish
async def test_cancelling_stops_the_engine(ask):
    task = asyncio.create_task(ask(fen=rules.STARTING_FEN, settings={"chess.depth": 99}))
    while not engines():
        assert not task.done()
        await asyncio.sleep(0.01)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert not engines()


@pytest.mark.usefixtures("no_engine")
class TestWithoutStockfish:
    async def test_a_forced_mate_is_found(self, ask):
        reply = await ask(fen=SMOTHERED)
        assert "Line: 1. Qg8+ Rxg8 2. Nf7#" in reply
        assert "can do no more" in reply

    async def test_a_quiet_key_move_is_found_and_stalemate_avoided(self, ask):
        assert "Best move for White: Ra6" in await ask(fen="kbK5/pp6/1P6/8/8/8/8/R7 w")

    async def test_no_move_is_made_up(self, ask):
        reply = await ask(fen=rules.STARTING_FEN, settings={"chess.mate_moves": 2})
        assert "no forced mate in 2 or fewer" in reply
        assert "Best move" not in reply
        assert "install Stockfish" in reply

    async def test_a_search_cut_short_claims_nothing(self, ask):
        reply = await ask(fen=SMOTHERED, settings={"chess.mate_seconds": 1e-9})
        assert "no forced mate in 2" not in reply
        assert "No best move is known" in reply

    async def test_doctor_names_the_fix(self):
        (row,) = await health.check(Settings.load())
        assert not row.ok
        assert "CHESS_ENGINE_PATH" in row.fix


async def test_a_wrong_engine_path_is_named(ask, monkeypatch):
    monkeypatch.setenv("CHESS_ENGINE_PATH", "no/such/engine")
    reply = await ask(fen=SMOTHERED)
    assert "CHESS_ENGINE_PATH (no/such/engine) is not a program" in reply
    assert "Qg8+" in reply


def stand_in_engine(folder, body):
    program = folder / "my engine"
    program.write_text(f"#!{sys.executable}\n{body}\n")
    program.chmod(0o755)
    return program


CUT_SHORT = """
import sys
said = {
    "uci": "uciok",
    "isready": "readyok",
    "go": "info depth 9 score cp 30 pv e2e4 e7e5 g1f3\\n"
    "info depth 10 score cp 5 upperbound pv e2e4\\nbestmove e2e4",
}
for line in sys.stdin:
    print(said.get(line.split()[0], ""), flush=True)
"""


async def test_a_search_stopped_midway_gives_its_last_whole_line(ask, tmp_path):
    settings = {"chess.engine_path": str(stand_in_engine(tmp_path, CUT_SHORT))}
    reply = await ask(fen=rules.STARTING_FEN, settings=settings)
    assert "+0.30 for White (the engine, depth 9)\nLine: 1. e4 e5 2. Nf3" in reply


@pytest.mark.parametrize("body", ["raise SystemExit(1)", "import time; time.sleep(600)"])
async def test_an_engine_that_dies_or_hangs_is_given_up(ask, tmp_path, monkeypatch, body):
    monkeypatch.setattr(engine, "_GRACE_SECONDS", 1)
    program = stand_in_engine(tmp_path, body)
    settings = {"chess.engine_path": str(program), "chess.seconds": 0.1}
    reply = await ask(fen=SMOTHERED, settings=settings)
    assert "my engine failed" in reply
    assert "Qg8+" in reply
    assert not [child for child in psutil.Process().children() if child.name() == program.name]


@pytest.mark.parametrize(
    ("fen", "ending"),
    [
        ("R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1", "Black is checkmated"),
        ("k7/2Q5/1K6/8/8/8/8/8 b - - 0 1", "Black is stalemated"),
        ("k7/8/1K6/8/8/8/8/6N1 w - - 0 1", "neither side has the material"),
    ],
)
async def test_a_finished_game(ask, fen, ending):
    assert (await ask(fen=fen)).startswith(f"FEN: {fen}\nThe game is over: {ending}")


@pytest.mark.parametrize(
    ("fen", "fault"),
    [
        ("8/8/8/8/8/8/8/4K3 w - - 0 1", "Black has no king"),
        ("k7/8/8/8/8/8/8/K3K3 w - - 0 1", "White has 2 kings"),
        ("k6P/8/8/8/8/8/8/4K3 w - - 0 1", "first or last rank"),
        ("k7/8/8/8/8/8/8/R3K3 w - - 0 1", "Black is in check but it is White's move"),
        ("k7/8/8/8/8/P7/PPPPPPPP/4K3 w - - 0 1", "more men"),
        ("k7/8/8 w", "Bad FEN"),
        ("k7/8/8/8/8/8/8/4X3 w - - 0 1", "Bad FEN"),
    ],
)
async def test_a_refusal_names_the_fault_and_holds_the_fen(ask, fen, fault):
    with pytest.raises(ToolError, match=fault) as refusal:
        await ask(fen=fen)
    assert fen in str(refusal.value)


async def test_an_illegal_diagram_is_reported_as_drawn(ask):
    with pytest.raises(ToolError, match=r"Black has no king.*3r4/5ppp/8/8/8/8/1Q3PPP/6K1 w"):
        await ask(draw("3r4/5ppp/8/8/8/8/1Q3PPP/6K1"), side="white")


async def test_no_board_and_no_vision_model(ask):
    with pytest.raises(ToolError, match=r"No chess board was found.*no vision model"):
        await ask(draw(ITALIAN).crop((0, 0, 200, 200)), side="white")


@pytest.mark.parametrize("arguments", [{}, {"fen": SMOTHERED, "image": "a.png"}])
async def test_one_of_image_and_fen(ask, arguments):
    with pytest.raises(ToolError, match="either"):
        await ask(**arguments)


@pytest.mark.parametrize(
    ("fen", "side", "result", "note"),
    [
        ("k7/8/8/8/8/8/8/R3K3", None, "b Q -", "Black is in check"),
        (ITALIAN, None, "w KQkq -", "White is assumed"),
        (f'"{ITALIAN} w Kq - 0 1"', rules.BLACK, "b Kq -", "overrides"),
        (f"{BACK_RANK} w KQkq e6 0 1", None, "w - -", "dropped"),
        ("k7/8/8/3pP3/8/8/8/4K3", rules.WHITE, "w - -", "en passant on d6"),
    ],
)
def test_what_is_assumed_is_said(fen, side, result, note):
    board, notes = position.from_fen(fen, side)
    assert result in board.fen()
    assert note in " ".join(notes)
    assert not position.faults(board)


@given(st.integers(0, 60), st.integers(0, 3), st.text("pkKQ18/ wb-e3~[+\n²", max_size=4))
def test_a_damaged_fen_is_read_or_refused_in_one_line(at, dropped, added):
    fen = rules.STARTING_FEN[:at] + added + rules.STARTING_FEN[at + dropped :]
    try:
        board, _ = position.from_fen(fen, None)
        outcome = bool(position.faults(board)) != board.is_valid()
    except ToolError as error:
        outcome = "\n" not in str(error)
    assert outcome

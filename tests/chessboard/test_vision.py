"""Two stand-in vision models behind the real clients. This tests the rules of a dispute."""

import base64
import io
import json
import re

import chess as rules
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gaia_agent.chessboard import vision_prompts
from gaia_agent.chessboard.recognition import squares
from gaia_agent.chessboard.recognition.reading import describe
from gaia_agent.errors import ToolError
from gaia_agent.tools.builtin.chess import chess
from tests.chessboard.drawing import draw
from tests.support.scripted import Scripted, text_of
from tests.support.server import Reply

POSITION = "6k1/8/8/8/3R4/8/8/6K1"
LISTED = "g8: black king\ng1: white king\nd4: white rook"
PHOTO = Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 20)  # shows no flat board


@pytest.fixture
def ask(make_context, monkeypatch):
    """`ask(picture, first=[replies], second=[replies])` gives the reply and the requests."""

    async def ask(picture, settings=None, **replies):
        with Scripted(always=lambda body: replies[body["model"]].pop(0)) as server:
            monkeypatch.setenv("LLM_API_BASE", f"{server.url}/v1")
            monkeypatch.setenv("MODEL_ID", ",".join(replies))
            quick = {"chess.engine_path": "none", "chess.mate_moves": 1}
            context = make_context(quick | (settings or {}))
            picture.save(context.workspace.root / "board.png")
            result = await chess.run(context, {"image": "board.png", "side": "white"})
        assert not any(replies.values())
        return result.text, server.bodies

    return ask


@pytest.fixture
def unsure(monkeypatch):
    """Makes the network hesitate over d4 and h1."""
    classify = squares.classify

    def hesitant(*arguments):
        scores = classify(*arguments)
        scores[[35, 63]] /= 4
        return squares.normalise(scores)

    monkeypatch.setattr(squares, "classify", hesitant)


def asked(body):
    return re.search(r"these squares: (.*?)\?", text_of(body["messages"][-1]))[1]


def shown(body):
    (url,) = (p["image_url"]["url"] for p in body["messages"][-1]["content"] if "image_url" in p)
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


async def test_a_sure_reading_asks_nobody(ask):
    reply, requests = await ask(draw(POSITION), first=[], second=[])
    assert POSITION in reply
    assert "doubt" not in reply
    assert not requests


@pytest.mark.usefixtures("unsure")
class TestDoubtfulSquares:
    async def test_without_models_they_are_named(self, make_context):
        context = make_context({"chess.engine_path": "none", "chess.mate_moves": 1})
        draw(POSITION).save(context.workspace.root / "board.png")
        result = await chess.run(context, {"image": "board.png", "side": "white"})
        assert re.search(r"in doubt: h1 \(empty \d+%.*; d4 \(white rook \d+%", result.text)

    async def test_agreement(self, ask):
        said = "d4: white queen\nh1: empty"
        reply, requests = await ask(draw(POSITION), first=[said], second=[said])
        assert "FEN: 6k1/8/8/8/3Q4/8/8/6K1 w" in reply
        assert "Vision settled h1, d4" in reply
        assert "in doubt" not in reply
        assert [asked(body) for body in requests] == ["h1, d4"] * 2
        assert shown(requests[0]).size == (480, 264)

    @pytest.mark.slow
    async def test_a_dispute_is_settled(self, ask):
        reply, requests = await ask(
            draw(POSITION),
            first=["d4: white queen\nh1: empty", "d4: white rook"],
            second=["d4: white rook\nh1: empty", "d4: white rook"],
        )
        assert POSITION in reply
        assert "in doubt" not in reply
        assert [asked(body) for body in requests[2:]] == ["d4"] * 2

    @pytest.mark.parametrize("rounds", [0, 2])
    @pytest.mark.slow
    async def test_the_preferred_model_decides_one_that_is_not(self, ask, rounds):
        reply, _ = await ask(
            draw(POSITION),
            {"chess.vision_rounds": rounds},
            first=["d4: white queen\nh1: empty"] * (1 + rounds),
            second=["d4: black rook\nh1: empty"] * (1 + rounds),
        )
        assert "3Q4" in reply
        assert (
            "in doubt: d4 (white queen, says the preferred vision model; the other, black" in reply
        )

    async def test_a_lone_model_settles_only_what_the_network_also_read(self, ask):
        reply, _ = await ask(draw(POSITION), first=["d4: white queen\nh1: empty"])
        assert "Vision settled h1." in reply
        assert "in doubt: d4 (white queen, says one vision model)." in reply

    async def test_models_cannot_make_a_legal_position_illegal(self, ask):
        said = "d4: white king\nh1: empty\na1: white queen"
        reply, _ = await ask(draw(POSITION), first=[said], second=[said])
        assert POSITION in reply
        assert "in doubt: d4 (white rook; vision's white king was refused)" in reply

    async def test_a_failing_model_does_not_lose_the_reading(self, ask):
        reply, _ = await ask(draw(POSITION), first=[Reply({"error": {"message": "no"}}, 401)])
        assert POSITION in reply
        assert "A vision model failed" in reply
        assert "d4 (white rook" in reply

    async def test_too_many_go_to_vision_whole(self, ask):
        said = f"{LISTED}\na2: white pawn"
        reply, _ = await ask(draw(POSITION), {"chess.max_doubtful": 1}, first=[said], second=[said])
        assert "6k1/8/8/8/3R4/8/P7/6K1" in reply
        assert "unfamiliar" in reply


async def test_an_illegal_position_has_its_suspects_checked(ask):
    said = "g1: white king\nd4: white rook"
    reply, requests = await ask(draw("6k1/8/8/8/3K4/8/8/6K1"), first=[said], second=[said])
    assert POSITION in reply
    assert asked(requests[0]) == "g1, d4"


async def test_with_no_board_found_two_models_read_it_whole(ask):
    reply, requests = await ask(
        PHOTO,
        first=[LISTED, "d4: white rook\ne4: empty"],
        second=[LISTED.replace("d4", "e4"), "d4: white rook\ne4: white pawn"],
        settings={"chess.vision_rounds": 1},
    )
    assert POSITION in reply
    assert "two vision models read it" in reply
    assert "in doubt: e4 (empty" in reply
    assert asked(requests[-1]) == "d4, e4"


async def test_a_lone_reading_of_the_whole_board_is_called_unchecked(ask):
    reply, _ = await ask(PHOTO, first=[LISTED])
    assert POSITION in reply
    assert "any square may be wrong" in reply


async def test_models_that_see_no_board_invent_none(ask):
    with pytest.raises(ToolError, match="by vision models either"):
        await ask(PHOTO, first=["no board"], second=["I see no chess board."])


FORMS = (
    lambda said: "\n".join(f"{at}: {what}" for at, what in said.items()),
    lambda said: "\n".join(f"- **{at.upper()}** – {what.title()}." for at, what in said.items()),
    lambda said: "\n".join(f"| {at} | {what} |" for at, what in said.items()),
    lambda said: f"```json\n{json.dumps(said)}\n```",
)


@given(
    st.dictionaries(st.sampled_from(rules.SQUARES), st.sampled_from(squares.CLASSES)),
    st.sampled_from(FORMS),
)
def test_replies_are_read_in_any_usual_form(contents, form):
    said = {rules.square_name(at): describe(content) for at, content in contents.items()}
    assert vision_prompts.parse(form(said)) == contents


@pytest.mark.parametrize(
    ("reply", "contents"),
    [
        ('{"e4": "N", "d5": "b"}', {rules.E4: "N", rules.D5: "b"}),
        ("There is a black queen on d8, and e4 is empty.", {rules.D8: "q", rules.E4: "."}),
        ("White king on g1\nBlack king on g8", {rules.G1: "K", rules.G8: "k"}),
        ("White king on g1; black king on g8.", {rules.G1: "K", rules.G8: "k"}),
        ("e4: a pawn, I cannot tell whose", {}),
    ],
)
def test_looser_replies(reply, contents):
    assert vision_prompts.parse(reply) == contents

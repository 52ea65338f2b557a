import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent import Settings
from gaia_agent.common.document import Part
from gaia_agent.retrieval.splitting import split
from gaia_agent.tools.builtin.read import read

SMALL = Settings.load({"retrieval.piece_chars": 120}, environ={}).retrieval
WORDS = st.lists(st.text("abc.é語", min_size=1, max_size=9), max_size=12).map(" ".join)
LINES = st.tuples(st.sampled_from(["", "# ", "## ", "| ", "```"]), WORDS).map("".join)


@pytest.mark.parametrize("splitting", ["headings", "size"])
@given(st.lists(LINES, max_size=30))
def test_no_word_is_lost_and_pieces_stay_small(splitting, lines):
    text = "\n".join(lines)
    pieces = split([Part("", text)], SMALL.model_copy(update={"splitting": splitting}))
    assert set(text.split()) <= {word for piece in pieces for word in piece.text.split()}
    assert all(len(piece.text) <= 5 * SMALL.piece_chars for piece in pieces)


def test_rows_keep_their_header_and_their_place():
    rows = [f"| boat {n} | {n} |" for n in range(40)]
    text = "\n".join(
        ["# Fleet", "## Boats", "| name | oars |", "|---|---|", *rows, "# Crew", "Ada"]
    )
    pieces = split([Part("page 2", text)], SMALL)
    last = next(piece for piece in pieces if "boat 39" in piece.text)
    assert last.text.startswith("| name | oars |")
    assert (last.place, pieces[-1].place) == ("page 2 > Fleet > Boats", "page 2 > Crew")


def test_neighbours_overlap():
    first, second, *_ = split([Part("", " ".join(f"w{n}" for n in range(200)))], SMALL)
    assert second.text.split()[0] in first.text.split()


async def test_read_about_finds_a_row_of_a_big_sheet_with_its_header(make_context):
    context = make_context()
    rows = "".join(f"{n},ordinary,{n}\n" for n in range(3000))
    context.workspace.save("log.csv", f"day,weather,knots\n{rows}3000,hailstorms,61\n".encode())
    text = (await read.run(context, {"source": "log.csv", "about": "When was the hailstorm?"})).text
    assert "hailstorms" in text
    assert "knots" in text
    assert len(text) < 3000


async def test_read_about_searches_by_meaning_with_an_embedder(make_context, embeddings):
    context = make_context(embeddings.overrides | {"retrieval.passages": 1})
    sections = [f"# Day {n}\nRain fell." for n in range(20)] + ["# Garage\nA green car."]
    context.workspace.save("diary.md", "\n".join(sections).encode())
    text = (await read.run(context, {"source": "diary.md", "about": "automobile"})).text
    assert "green car" in text
    assert "Rain" not in text


def test_a_header_of_several_rows_stays_whole():
    header = ["| Fleet | |", "|---|---|", "| Boat | Oars |", "| Boat | spare |"]
    pieces = split([Part("", "\n".join(header + [f"| b{n} | {n} |" for n in range(40)]))], SMALL)
    assert len(pieces) > 2
    assert all(piece.text.splitlines()[:4] == header for piece in pieces)

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.common.document import Part
from gaia_agent.retrieval.passages.joining import Joiner
from gaia_agent.retrieval.passages.splitting import Piece, split, split_into_lines
from gaia_agent.tools.builtin.read import read

WORDS = st.lists(st.text("abc.é語", min_size=1, max_size=9), max_size=12).map(" ".join)
LINES = st.tuples(st.sampled_from(["", "# ", "## ", "| ", "```"]), WORDS).map("".join)


@pytest.mark.parametrize("by_headings", [True, False])
@given(st.lists(LINES, max_size=30))
def test_no_word_is_lost_and_pieces_stay_small(by_headings, lines):
    text = "\n".join(lines)
    pieces = list(split(Part("", text), 0, 120, 40, by_headings=by_headings))
    assert set(text.split()) <= {word for piece in pieces for word in piece.text.split()}
    assert all(len(piece.text) <= 125 for piece in pieces)


@given(st.lists(st.tuples(LINES | st.just("|---|"), st.booleans()), max_size=20))
def test_joined_lines_are_in_order_and_every_gap_has_a_mark(lines):
    part = Part("page 1", "\n".join(line for line, _ in lines), page=1)
    pieces = split_into_lines(Piece(part, 0, 0, len(part.text)))
    chosen = [piece for piece, (_, is_chosen) in zip(pieces, lines, strict=False) if is_chosen]
    view = Joiner().join(reversed(chosen))
    assert all(any(piece.text in shown.text for shown in view.shown) for piece in chosen)
    gap = r"\s*(?:… ?(?:\(.*? left out\))?\s*)?"
    assert re.fullmatch(
        rf"(\[page 1])?{gap}" + gap.join(re.escape(s.text) for s in view.shown) + gap, view.text
    )
    assert ("…" in view.text) == bool(chosen and view.text[9:].split() != part.text.split())


def test_a_row_comes_with_its_lead_in_its_header_and_its_place():
    rows = [f"| boat {n} | {n} |" for n in range(40)]
    head = ["# Fleet", "## Boats", "In pairs:", "", "| name | oars |", "|---|---|"]
    part = Part("sheet 2", "\n".join([*head, *rows, "# Crew", "Ada"]))
    *_, last_rows, crew = split(part, 0, 120)
    text = Joiner().join([list(split_into_lines(last_rows))[-1], crew]).text
    assert text == "\n".join(
        [
            *("[sheet 2 > Fleet > Boats]", *head[1:], "… (39 rows left out)", rows[-1]),
            *("", "[sheet 2 > Crew]", "# Crew", "Ada"),
        ]
    )


def test_a_table_between_two_passages_is_marked():
    part = Part(
        "page 3", "Fees rose.\n\n| port | fee |\n|---|---|\n| Quay | 8 |\n\nFees fell.", page=3
    )
    first, *_, last = split_into_lines(Piece(part, 0, 0, len(part.text)))
    text = Joiner().join([last, first]).text
    assert text == "[page 3]\nFees rose.\n… (a table left out)\nFees fell."


def test_neighbours_overlap():
    first, second, *_ = split(Part("", " ".join(f"w{n}" for n in range(200))), 0, 120, 40)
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
    part = Part("", "\n".join(header + [f"| b{n} | {n} |" for n in range(40)]))
    pieces = list(split(part, 0, 120))
    assert len(pieces) > 2
    assert all(Joiner().join([piece]).text.splitlines()[:4] == header for piece in pieces)


async def test_passages_spend_no_room_on_load_lines(make_context):
    context = make_context()
    rows = "".join(f"<tr><td>boat {n}</td><td>{n}</td></tr>" for n in range(30))
    table = f"<table><tr><th>name</th><th>oars</th></tr>{rows}</table>"
    (context.workspace.root / "fleet.html").write_text(f"<html><p>The fleet:</p>{table}</html>")
    assert "load_table" in (await read.run(context, {"source": "fleet.html"})).text
    text = (await read.run(context, {"source": "fleet.html", "about": "fleet oars"})).text
    assert ("load_table" in text, "| boat 1 | 1 |" in text) == (False, True)

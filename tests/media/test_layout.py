import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.agent.evidence.remarks import without_remarks
from gaia_agent.media.image.geometry import common_direction
from gaia_agent.media.image.reading_order import UNSURE, TextBox, arrange, write_blocks


def text_of(boxes):
    return write_blocks(arrange(boxes))


def at(x, line, text):
    return TextBox(text, x, line * 24, x + 9 * len(text), line * 24 + 20)


def grid(rows, width=300):
    cells = ((x, y, text) for y, row in enumerate(rows) for x, text in enumerate(row) if text)
    return [at(x * width, y, text) for x, y, text in cells]


def test_a_blank_cell_keeps_its_place():
    rows = [["Region", "2019", "2020"], ["North", "", "7"], ["South", "12", ""], ["", "3", "4"]]
    assert text_of(grid(rows)) == "Region | 2019 | 2020\nNorth |  | 7\nSouth | 12 |\n| 3 | 4"


def test_a_table_of_names_and_titles_is_not_taken_for_columns():
    rows = [
        ["Anna Maria Lind", "The Long Way Home"],
        ["Peter de Vries", "A Winter in Delft"],
        ["Li Wei Chen", "Notes on Salt"],
        ["Omar al Rashid", "Maps of the Moon"],
    ]
    assert text_of(grid(rows)).splitlines() == [" | ".join(row) for row in rows]


def test_columns_are_read_in_turn_between_a_heading_and_a_table():
    columns = [[f"column {name} runs on in line {n}" for n in "abcd"] for name in ("x", "y", "z")]
    heading = "A heading that is wide enough to reach over all three columns of the page"
    table = [at(0, 7, "A wide caption stands above the table and it reaches over the columns")]
    table += [at(0, 8, "Tin"), at(600, 8, "4"), at(0, 9, "Lead"), at(600, 9, "5")]
    text = text_of([at(0, -2, heading), *grid(zip(*columns, strict=True)), *table])
    lines = [line for line in text.splitlines() if line]
    assert lines[:13] == [heading, *columns[0], *columns[1], *columns[2]]
    assert lines[-2:] == ["Tin | 4", "Lead | 5"]


def test_a_cell_of_two_lines_stays_in_its_row():
    boxes = [at(0, 0, "Harbour"), at(0, 1, "dues"), at(200, 0.5, "41"), at(0, 3, "Tolls")]
    assert text_of([*boxes, at(200, 3, "9")]) == "Harbour dues | 41\n\nTolls | 9"


@given(st.lists(st.tuples(st.integers(0, 900), st.floats(0, 20), st.integers(1, 7)), max_size=40))
def test_no_text_is_lost_or_repeated(places):
    boxes = [at(x, line, " ".join([f"w{i}"] * n)) for i, (x, line, n) in enumerate(places)]
    words = [word for box in boxes for word in box.text.split()]
    text = text_of(boxes).removeprefix(UNSURE)
    assert sorted(text.replace("|", " ").split()) == sorted(words)


PROSE = [at(0, n, f"the keeper climbed the stairs and lit lamp {n}") for n in range(20)]


@pytest.mark.parametrize(
    ("faint", "illegible", "noted"), [(0, 0, False), (1, 0, False), (4, 0, True), (0, 4, True)]
)
def test_a_page_is_noted_if_many_lines_were_hard_to_read(faint, illegible, noted):
    boxes = [box._replace(confidence=0.8) for box in PROSE[:faint]] + PROSE[faint:]
    assert (UNSURE in arrange(boxes, illegible=illegible)) == noted


def test_words_with_a_doubtful_letter_are_named_numbers_first():
    boxes = [PROSE[0]._replace(doubtful=["keeper"]), PROSE[7]._replace(doubtful=["7"]), *PROSE[8:]]
    *text, note = arrange(boxes)
    assert note == "(OCR is unsure of 7, keeper; use look.)"
    assert UNSURE not in text
    assert without_remarks(note) == ""


def test_a_page_is_noted_if_many_words_are_doubtful():
    blocks = arrange([box._replace(doubtful=[f"lamp{n}"]) for n, box in enumerate(PROSE)])
    assert blocks[0] == UNSURE
    assert blocks[-1].endswith("lamp7 and 12 more; use look.)")


@pytest.mark.parametrize("seed", range(5))
def test_scattered_labels_are_noted_and_form_no_table(seed):
    draw = random.Random(seed)
    boxes = [at(draw.randrange(900), draw.uniform(0, 25), f"PIN{n}") for n in range(80)]
    blocks = arrange(boxes)
    assert blocks.count(UNSURE) == 1
    assert all(isinstance(block, str) for block in blocks)
    assert "OCR" not in without_remarks(write_blocks(blocks))


def test_prose_that_is_joined_to_another_column_is_noted():
    code = [at(700, n, "loop();") for n in (2, 9, 16)]
    text = text_of(PROSE + code)
    assert "| loop();" in text
    assert text.startswith(UNSURE)


def test_the_words_of_each_figure_follow_its_mark():
    figures = [TextBox("[left]", 0, 30, 280, 150), TextBox("[right]", 290, 30, 600, 150)]
    boxes = [at(0, 0, "Tides"), *grid([[], [], ["high", "ebb"], ["low", "flow"]]), at(0, 8, "End")]
    text = write_blocks(arrange(boxes, figures))
    assert text.split() == ["Tides", "[left]", "high", "low", "[right]", "ebb", "flow", "End"]


def test_a_heading_that_is_broken_at_a_hyphen_keeps_an_ordinary_one():
    rows = [["Name of", "Regis-", "Crew on"], ["vessel", "tered", "board"]]
    rows += [["Marten", "340", "12"], ["Osprey", "75", "4"], ["Tern", "18", "2"]]
    assert text_of(grid(rows)).startswith("Name of vessel | Regis- tered | Crew on board")


def test_the_slanted_labels_of_a_chart_do_not_tilt_its_page():
    line = np.array([[0, 0], [200, 0], [200, 20], [0, 20]], np.float32)
    slanted = line @ np.array([[0.7, -0.7], [0.7, 0.7]], np.float32)
    assert common_direction([line] * 3 + [slanted] * 5) == pytest.approx(0)


def test_a_grid_of_numbers_with_unclear_cells_is_noted_and_stays_a_table():
    rows = [["Boat", "May", "June", "July"]] + [["Tern", "12", "31 48", "7"]] * 6
    note, table = arrange(grid(rows))
    assert note == UNSURE
    assert table["rows"] == rows


def test_a_table_of_paragraphs_is_noted():
    long = "a b c d e f g h i j k l m n o p q"
    rows = [
        ["Boat", "Crew", "Remark"],
        ["Tern", "4", long],
        ["Gull", "2", long],
        ["Auk", "7", long],
    ]
    assert text_of(grid(rows)).startswith(f"{UNSURE}\n\nBoat | Crew | Remark")

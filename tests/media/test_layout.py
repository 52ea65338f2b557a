from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.media.image.reading_order import TextBox, arrange, write_blocks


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
    assert sorted(text_of(boxes).replace("|", " ").split()) == sorted(words)

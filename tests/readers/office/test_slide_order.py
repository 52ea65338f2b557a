"""The order in which a slide's shapes are read."""

import pytest

from gaia_agent.readers.office.slides.order import Shape, in_reading_order
from gaia_agent.readers.tables import DocumentTables


def shapes_of(*rows):
    """Each letter is a box, as wide as it is repeated."""
    return [
        Shape(row.index(letter), top, row.count(letter), 1, letter)
        for top, row in enumerate(rows)
        for letter in sorted(set(row) - {" "})
    ]


@pytest.mark.parametrize(
    ("rows", "order"),
    [
        (["adf", "beg", "c h"], "abcdefgh"),
        (["aaa", "b d", "c e", "fff"], "abcdef"),
        (["a c", "b d", "eee", "f h", "g i"], "abcdefghi"),
        (["a  ", " b ", "  c"], "abc"),
    ],
)
def test_columns_are_read_one_by_one(rows, order):
    assert "".join(in_reading_order(shapes_of(*rows), DocumentTables())) == order


def test_a_full_grid_is_a_table():
    (text,) = in_reading_order(shapes_of("ab", "cd", "ef"), DocumentTables())
    assert text.strip() == "| a | b |\n|---|---|\n| c | d |\n| e | f |"

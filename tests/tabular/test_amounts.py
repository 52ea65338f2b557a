import pytest

from gaia_agent.tabular.load import load_table
from tests.tabular.frames import rows_of


def as_csv(cells):
    return "port,fee\n" + "".join(f'Ayr,"{cell}"\n' for cell in cells)


@pytest.mark.parametrize(
    ("cells", "loaded", "note"),
    [
        (["$1203.50", "-$3", "$1,000"], [1203.5, -3, 1000], "without the $: fee"),
        (["$1.10", "$1.1"], [1.1, 1.1], "without the $: fee"),
        (["1.204,50 €", "3,25 €"], [1204.5, 3.25], "without the €: fee"),
        (["$1,237", "(5.4)", "$(2)", "$—", "NA"], [1237, -5.4, -2, None, None], "(5) as -5"),
        (["€1.200", "€13.400", "€950"], [1200, 13400, 950], "without the €: fee"),
        (["–0.2", "3", "-"], [-0.2, 3, None], "with '-' as missing"),
        (["7", "..", "3"], [7, None, 3], "with '..' as missing"),
    ],
)
def test_amounts_load_as_numbers_and_are_shown_as_written(both, cells, loaded, note):
    view, frame = both(as_csv(cells))
    assert [fee for _, fee in rows_of(frame)[1:]] == loaded
    assert all(f"| Ayr | {cell} |" in view for cell in cells)
    assert note in view


@pytest.mark.parametrize(
    "cells",
    [
        *(["0.31", "(0.05)"], ["$4", "€5"], ["$4", "12%"], ["$", "4"], ["-", "-"], ["007", "-"]),
        *(["5€50", "7€20"], ["5€ 50", "7€"], ["1.9", "1.10", "-", "1.1"]),
    ],
)
def test_a_column_stays_text_unless_all_its_cells_are_amounts_of_one_kind(both, cells):
    assert list(both(as_csv(cells))[1].fee) == cells


def test_a_word_far_down_keeps_the_currency_in_every_row(both):
    cells = ["$4"] * 20_100 + ["free"]
    assert list(both(as_csv(cells))[1].fee) == cells


def test_a_word_among_prices_is_named(both):
    view, frame = both(as_csv(["4.20$", "Free", "7$"]))
    assert list(frame["fee"]) == ["4.20$", "Free", "7$"]
    assert "not all are numbers ('Free'): fee" in view


def test_a_price_with_three_digits_after_its_point_needs_a_sign_of_what_it_means(both):
    view, frame = both(as_csv(["120.000₫", "35.500₫"]))
    assert list(frame.fee) == ["120.000₫", "35.500₫"]
    assert "pass decimal=" in view
    assert list(load_table("a.csv", decimal=",").fee) == [120_000, 35_500]
    assert list(both("gallons,price\n10.5,$3.459\n8.25,$3.519\n")[1].price) == [3.459, 3.519]


def test_years_in_brackets_beside_prices_are_no_losses(both):
    _, frame = both("film,year,gross,net\nAsh,(1994),$5,(2)\nElm,(2001),$6,3\n")
    assert list(frame.year) == ["(1994)", "(2001)"]
    assert list(frame.net) == [-2, 3]


@pytest.mark.parametrize(
    ("second", "rows"), [("Loss,(12),(2.5)", 3), ("Item,($000),($000)", 2), ("Item,(1),(2)", 2)]
)
def test_a_first_row_of_losses_is_not_taken_for_units(both, second, rows):
    assert len(both(f"line,north,south\n{second}\nRent,5,6\nFees,7,9\n")[1]) == rows

import pytest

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
    [["0.31", "(0.05)"], ["$4", "€5"], ["$4", "12%"], ["$", "4"], ["-", "-"], ["007", "-"]],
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

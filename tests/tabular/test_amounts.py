import pytest

from gaia_agent.tabular.amounts import plain_amounts


@pytest.mark.parametrize(
    ("cells", "plain"),
    [
        (["$1,237", "(5.4)", "$(2)", "$—", ""], ["1,237", "-5.4", "-2", "", ""]),
        (["–0.2", "3", "-"], ["-0.2", "3", ""]),
        (["0.31", "(0.05)"], ["0.31", "(0.05)"]),
        (["$4", "€5"], ["$4", "€5"]),
        (["$4", "12%"], ["$4", "12%"]),
        (["$", "4"], ["$", "4"]),
        (["-", "-"], ["-", "-"]),
    ],
)
def test_a_column_changes_only_if_all_its_cells_are_amounts_of_one_kind(cells, plain):
    rows, changed = plain_amounts([["x", cell] for cell in cells])
    assert [cell for _, cell in rows] == plain
    assert changed == ([] if cells == plain else [1])

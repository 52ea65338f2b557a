"""Several tables on one sheet or in one CSV file."""

import csv
import io
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaia_agent.tabular import build
from gaia_agent.tabular.build import tables_in_text
from gaia_agent.tabular.load import load_table
from tests.readers.samples import saved, sheet_of
from tests.tabular.frames import rows_of

JAM = [["Jam", "Ames", "Birch"], ["Taste", 7, 9], ["Set", 8, 6]]
BREAD = [
    ["Bread", "Cole", "Dunn", "Eyre"],
    ["Crust", 5, 6, 7],
    ["Crumb", 6, 6, 8],
    ["Rise", 1, 2, 3],
]
PEOPLE = [["Name", "Town", "Boat"], ["Ann", "Ayr", "Tern"], ["Bo", "Ely", "Skua"]]
YEARS = [["Crop", "2020", "2021"], ["Oats", 12, 14], ["Rye", 3, 4]]
SIZES = [["Size", "10", "20", "50", "90"], ["Heap", 9, 4, 7, 1], ["Tree", 3, 8, 2, 2]]
FLAGS = [["Ayr", "Wind"], ["May", True], ["June", False]]
LONG = [["Day", "Sales"], *([f"Day {n}", n * n] for n in range(9))]
RANKS = [["Rank", "Town"], [1, "Ayr"], [2, "Ely"]]


def as_csv(rows):
    texts = ([str(c).upper() if isinstance(c, bool) else c for c in row] for row in rows)
    csv.writer(file := io.StringIO()).writerows(texts)
    return file.getvalue()


def beside(left, right):
    width, height = len(left[0]), max(len(left), len(right))
    left, right = ([*rows, *[[]] * (height - len(rows))] for rows in (left, right))
    return [[*a, *[None] * (width + 1 - len(a)), *b] for a, b in zip(left, right, strict=True)]


@pytest.fixture(params=["a.csv", "a.xlsx"])
def frames_of(request, view_and_frames):
    def read(rows):
        content = as_csv(rows) if request.param == "a.csv" else saved(sheet_of(rows))
        return list(map(rows_of, view_and_frames(content, request.param)[1]))

    return read


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ([["Show results"], [], *JAM, [], *BREAD], [JAM, BREAD]),
        ([["May"], *JAM, ["June"], *JAM], [JAM, JAM]),
        ([*JAM, *BREAD], [JAM, BREAD]),
        ([*JAM, [], *PEOPLE, [], [], ["Harvest"], [], *YEARS], [JAM, PEOPLE, YEARS]),
        ([*SIZES, [], *(row[:4] for row in SIZES)], [SIZES, [row[:4] for row in SIZES]]),
        ([*FLAGS, [], ["Ely", "Tide"], *FLAGS[1:]], [FLAGS, [["Ely", "Tide"], *FLAGS[1:]]]),
        (beside(LONG, RANKS), [LONG, RANKS]),
        (beside(JAM, BREAD), [JAM, BREAD]),
        (beside(JAM, YEARS), [JAM, YEARS]),
        ([*beside(JAM, YEARS), [], *beside(YEARS, JAM)], [JAM, YEARS, YEARS, JAM]),
    ],
)
def test_each_table_is_listed_and_loads_alone(frames_of, rows, wanted):
    assert frames_of(rows) == wanted


@pytest.mark.parametrize(
    "rows",
    [
        [*JAM, [], *JAM[1:]],
        [*JAM, [], ["Late entries"], *JAM[1:]],
        [*JAM, [], ["Shine", "-", "n/a"], *JAM[1:]],
        [*JAM, ["Home"], ["Rent", 1900], *JAM[1:]],
        [*PEOPLE, [], *PEOPLE[1:]],
        beside(JAM, [["Cole", "Dunn"], [1, 2], [3, 4]]),
        [JAM[0], [], *JAM[1:]],
        [["List", "Key", "Label"], ["a", 1, "Yes"], ["a", 0, "No"], [], *[["b", "x", "x"]] * 2],
    ],
)
def test_gaps_inside_a_table_do_not_split_it(frames_of, rows):
    assert len(frames_of(rows)) == 1


def test_a_line_of_titles_with_a_number_does_not_hide_the_next_header(frames_of):
    wide = [["Port", "A", "B", "C", "D"], ["Ayr", 5, 1, 8, 2], ["Ely", 4, 4, 1, 9]]
    frames = frames_of([["May", 31], *wide, [], ["June", 30], *wide])
    assert frames == [wide, wide]


def test_a_table_below_does_not_turn_a_spacer_column_into_a_border(frames_of):
    spaced = beside(JAM, [["Cole", "Dunn"], [1, 2], [3, 4]])
    first, second = frames_of([*spaced, [], *YEARS, *YEARS[1:]])
    assert (first[0], second[0]) == (["Jam", "Ames", "Birch", "Cole", "Dunn"], YEARS[0])


def test_the_default_is_the_first_table_and_the_others_are_named(capsys):
    sheet_of([["Made by", "Ann"], ["On", "Monday"], [], *JAM, [], *BREAD]).save("a.xlsx")
    assert rows_of(load_table("a.xlsx")) == JAM
    note = "'Sheet!A4:C6', one of 3 tables; sheet= loads another: 'Sheet!A1:B2', 'Sheet!A8:D11'"
    assert note in capsys.readouterr().out
    assert rows_of(load_table("a.xlsx", "A8:B9")) == [["Bread", "Cole"], ["Crust", 5]]
    assert len(load_table("a.xlsx", header_row=4)) == 6


def test_the_last_table_runs_on_past_the_rows_that_are_searched(monkeypatch):
    monkeypatch.setattr(build, "SEARCHED_ROWS", 10)
    found = tables_in_text(as_csv([*JAM, [], *BREAD, *BREAD[1:] * 10]))
    assert [(str(one.area), len(one)) for one in found] == [("A1:C3", 2), ("A5:D38", 33)]


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(["", "", "a", "b", "7", "2020"]), max_size=6), max_size=12)
)
def test_every_cell_lies_in_exactly_one_table(rows):
    areas = [one.area for one in tables_in_text("sep=,\n" + as_csv(rows).replace("\r", ""))]
    for y, row in enumerate(rows, 1):
        for x in (x for x, cell in enumerate(row, 1) if cell and areas != [None]):
            assert sum(a.top <= y <= a.bottom and a.left <= x <= a.right for a in areas) == 1


COSTS = [["Job", "Hours", "Cost"], ["Paint", 4, 80], ["Caulk", 9, 150], ["Rig", 2, 70]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([*COSTS, ["Total", 15, 300]], [["Crew", 3], ["Cost a head", 100]]),
        (COSTS, [[0.4, 96], [0.5, 75]]),
    ],
)
def test_a_narrower_table_without_a_header_is_loaded_apart(frames_of, first, second):
    assert frames_of([*first, [], *second]) == [first, [["column 1", "column 2"], *second]]


@pytest.mark.parametrize(
    "rest",
    [
        [[], ["Sand", 3], ["Oil", 1]],
        [["Total", 15, 300], [], ["Sand", 3, 20], ["Oil", 1, 9]],
        [["Total", 15, 300], [], ["Sand", 3], ["Oil", 1], [], ["Tar", 2, 40]],
    ],
)
def test_further_or_incomplete_rows_after_a_gap_stay_in_their_table(frames_of, rest):
    assert len(frames_of([*COSTS, *rest])) == 1


def test_counts_below_columns_of_words_stay_in_their_table(frames_of):
    rows = [["No", "Name", "Mon"], [1, "Ann", "in"], [2, "Bo", "out"], [3, "Cy", "in"]]
    assert len(frames_of([*rows, [], [None, "Present", 2], [None, "Absent", 1]])) == 1


def test_a_shorter_table_beside_another_may_number_its_own_rows(frames_of):
    steps = [["No", "Step"], *([n, f"Step {'I' * n}"] for n in range(1, 8))]
    assert frames_of(beside(LONG, steps)) == [LONG, steps]


SALES = [["Port", "Fee"], *([f"Pier {letter}", ord(letter)] for letter in "ABCDEFGHIJKLMNO")]
BEST = [["Pier O", 79], ["Pier N", 78], ["Pier M", 77]]


def touching(left, right):
    return [[*a, *b] for a, b in itertools.zip_longest(left, right, fillvalue=[None, None])]


def test_a_short_table_that_touches_a_long_one_and_repeats_its_name_is_loaded_apart(frames_of):
    best = [["Port", "Best"], *BEST]
    assert frames_of(touching(SALES, best)) == [SALES, best]
    assert frames_of(touching(best, SALES)) == [best, SALES]


def test_a_short_list_that_starts_beside_the_data_of_a_long_one_is_loaded_apart(frames_of):
    found = frames_of(touching(SALES, [[None, None], *BEST]))
    assert found == [SALES, [["column 1", "column 2"], *BEST]]


def test_columns_that_end_early_stay_in_their_table_with_a_note(both):
    refunds = [["Reason", "Refund"], ["Late", 5], ["Wet", 9], ["Lost", 2]]
    view, frame = both(as_csv(touching(SALES, refunds)))
    assert frame.shape == (15, 4)
    assert "Columns C-D end at row 4, and may be another table; sheet='C1:D4'" in view
    assert rows_of(load_table("a.csv", "C1:D4")) == refunds

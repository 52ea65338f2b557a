import itertools
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.tabular.build import tables_in_text
from gaia_agent.tabular.load import load_table
from tests.readers.samples import saved, sheet_of
from tests.tabular.frames import rows_of

NUMBERS = "Ayr,1,2\nEly,4,3\nRye,7,6\n"
KINDS = [
    st.integers(0, 3000).map(str),
    st.integers(0, 9999).map(lambda cents: f"${cents / 100:.2f}"),
    st.dates().map(str),
    st.integers(0, 99).map(lambda n: f"C{n:03}"),
    st.sampled_from(["red", "green", "blue"]),
    st.text("aeiou", min_size=1, max_size=6),
]


@given(st.data())
def test_a_row_of_data_never_becomes_the_header_without_a_note(data):
    kinds = data.draw(st.lists(st.sampled_from(KINDS), min_size=2, max_size=4))
    rows = data.draw(st.lists(st.tuples(*kinds), min_size=2, max_size=12))
    if any(cell.isdecimal() and 1500 <= int(cell) < 2200 for cell in rows[0]):
        return  # a year may well be a name
    gap = data.draw(st.sampled_from([[], ["NA"], ["-"], [""]]))
    rows[0] = [*rows[0][: len(kinds) - len(gap)], *gap]
    (table,) = tables_in_text("\n".join(map(",".join, rows)))
    assert not table.header_rows or any("header_row=" in note for note in table.notes)


@pytest.mark.parametrize(
    "text",
    [
        "Ayr,$12.50\nEly,$3\nRye,$1203.50",
        "2024-01-01,fog\n2024-01-02,rain\n2024-01-03,sun",
        "001,Ann\n002,Bo\n003,Cy",
        "Ayr,-,5\nEly,3,4\nRye,4,1",
    ],
)
def test_a_first_row_of_amounts_dates_or_codes_is_data(both, text):
    view, frame = both(text)
    assert len(frame) == 3
    assert "There seems to be no header" in view


def test_a_rare_label_in_the_first_row_is_not_proof_of_a_header(both):
    assert "Row 1 is taken as the header" in both("Zoe,red\n" + "Al,blue\nBo,green\n" * 6)[0]
    assert "header_row" not in both("name,colour\n" + "Al,blue\nBo,green\n" * 40)[0]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Id,Home,\n,Street,Town\n1,High,Ayr\n2,Low,Ely", ["Id", "Home Street", "Home Town"]),
        ("Id,Home,\nNo,Street,Town\n1,High,Ayr\n2,Low,Ely", ["Id No", "Home Street", "Home Town"]),
        (f"Port,Fee,\n,Q1,Q2\n{NUMBERS},12,11", ["Port", "Fee Q1", "Fee Q2"]),
        ("Port,Week,\n,1,2\nAyr,9.5,2.5\nEly,4.5,3.1", ["Port", "Week 1", "Week 2"]),
        ("Day,1,5\n2024-01-01,7,3\n2024-01-02,4,2", ["Day", "1", "5"]),
    ],
)
def test_headers_name_every_column(both, text, names):
    assert list(both(text)[1]) == names


def test_a_second_row_of_names_over_text_is_offered(both):
    view, frame = both("Code,Name,\nKey,First,Last\nA,Al,Bo\nB,Cy,Di")
    assert len(frame) == 3
    assert "pass header_row=[1, 2]" in view
    assert rows_of(load_table("a.csv", header_row=[1, 2]))[:2] == [
        ["Code Key", "Name First", "Last"],
        ["A", "Al", "Bo"],
    ]
    with pytest.raises(ValueError, match="header_row must be"):
        load_table("a.csv", header_row="first")


def test_the_headers_of_joined_files_are_left_out(both, capsys):
    view, frame = both(f"port,a,b\n{NUMBERS}" * 3)
    assert frame.a.sum() == 36
    assert "The header comes again in rows 5, 9" in view
    assert "mpty row" not in capsys.readouterr().out


def test_rows_that_equal_a_doubtful_header_are_kept(both):
    rows = itertools.islice(itertools.cycle(["cat,yes", "dog,no"]), 100)
    assert len(both("\n".join(rows))[1]) == 99


def test_a_long_title_is_cut_after_a_word(both, capsys):
    both(f"{'harbourmaster ' * 30}\n\nport,a,b\n{NUMBERS}")
    assert "harbourmaster …]" in capsys.readouterr().out


@pytest.mark.parametrize(("last", "is_total"), [(",12,0", 1), ("Alle,12,11", 1), ("Wye,12,0", 0)])
def test_a_last_row_of_sums_is_a_total_whatever_its_label(both, last, is_total):
    assert both(f"port,a,b\n{NUMBERS}{last}")[0].count("Row 5 looks like a total") == is_total


def test_columns_aligned_with_spaces_get_a_note(both):
    assert "use pd.read_fwf" in both("Port  Fee\nAyr   12\nEly   7")[0]
    assert "read_fwf" not in both("Port name\nNorth Pier\nEly")[0]


@pytest.mark.parametrize("first", ["Column1,Column2", "Spalte1,Spalte2", "Unnamed: 0,Unnamed: 1"])
def test_default_names_give_way_to_the_real_ones_below_them(both, first):
    rows = "B01,Tern\nB02,Skua\nB03,Auk\n"
    frame = both(f"{first}\ncode,boat\n{rows}")[1]
    assert (list(frame), len(frame)) == (["code", "boat"], 3)
    frame = both(f"{first}\n{rows}")[1]
    assert (list(frame), len(frame)) == (first.split(","), 3)


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("Task,May,,,June,,\nName,29,30,31,1,2,3\n", "June 3"),
        ("Task,Plan,,,Real,,\nName,1,2,3,1,2,3\n", "Real 3"),
    ],
)
def test_numbers_that_start_again_under_each_heading_are_names(both, rows, last):
    frame = both(f"{rows}Paint,4,4,0,8,1,1\nCaulk,0,7,7,2,0,5\n")[1]
    assert list(frame[last]) == [1, 5]


def test_a_pivot_tables_header_ends_at_its_row_labels(both):
    top = "Count,Column Labels,\n,2021,Grand Total\nRow Labels,3,\n"
    frame = both(f"{top}Ayr,19,19\nEly,4,4\nRye,8,8\n")[1]
    assert rows_of(frame)[1:] == [["Ayr", 19, 19], ["Ely", 4, 4], ["Rye", 8, 8]]


def test_merged_numbers_that_cover_every_column_are_the_header(both):
    words = [[n, *(f"{word}{'s' * n}" for word in "abcdefghi")] for n in range(1, 5)]
    book = sheet_of([["Item", 704, None, None, 311, None, None, 520], *words])
    for merge in ("B1:D1", "E1:G1", "H1:J1"):
        book.active.merge_cells(merge)
    frame = both(saved(book), "a.xlsx")[1]
    assert (list(frame)[:5], len(frame)) == (["Item", "704", "704 (2)", "704 (3)", "311"], 4)


def test_a_lone_row_of_words_may_be_a_second_header(both):
    assert "pass header_row=[1, 2]" in both("KEY,RATE\nTown,Share of 5G calls\n")[0]
    assert "header_row" not in both("KEY,RATE\nAyr,5\n")[0]


def test_a_footnote_needs_no_spaces(both):
    assert len(both(f"port,a,b\n{NUMBERS}\n来源：港务局\n")[1]) == 3
    assert len(both(f"port,a,b\n{NUMBERS}\n青岛\n")[1]) == 4


def test_dates_shown_without_their_year_are_still_data(both):
    book = sheet_of([[date(2021, 3, day), day * 7] for day in (4, 9, 2)])
    for cell in book.active["A"]:
        cell.number_format = "d-mmm"
    view, frame = both(saved(book), "a.xlsx")
    assert "| 1 | 2021-03-04 (4-Mar) | 28 |" in view
    assert list(frame["column 1"].dt.day) == [4, 9, 2]


@pytest.mark.parametrize("text", ["C001,C002\nC001,C002", "Ayr,\nEly,red"])
def test_a_doubtful_header_in_a_table_of_two_rows_gets_a_note(text):
    (table,) = tables_in_text(text)
    assert any("If it is data, pass header_row=0" in note for note in table.notes)

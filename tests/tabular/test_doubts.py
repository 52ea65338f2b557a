"""Rows that load as data although they are unlike it get a note. Plain tables get none."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font, PatternFill

from gaia_agent.tabular.build import tables_in_text
from gaia_agent.tabular.load import load_table
from tests.readers.samples import saved, sheet_of
from tests.tabular.frames import rows_of

PORTS = "Ayr,1,20\nEly,4,35\nRye,7,61\nWye,3,18\n"
CREW = [["Name", "Town", "Boat"], *([name, "Ayr", "Tern"] for name in ("Al", "Bo", "Cy", "Di"))]
FEES = [["Port", "Boats", "Fee"], ["Ayr", 1, 20], ["Ely", 4, 35], ["Rye", 7, 61], ["Wye", 3, 18]]


def notes_of(text):
    (table,) = tables_in_text(text)
    return " ".join(table.notes)


@pytest.fixture
def sheet_notes(capsys):
    def load(rows, *, bold=(), filled=(), merge=None, sheet=None):
        book = sheet_of(rows)
        for row in book.active.iter_rows():
            for cell in row:
                if cell.row in bold or cell.column_letter in bold:
                    cell.font = Font(bold=True)
                if cell.row in filled:
                    cell.fill = PatternFill("solid", fgColor="99CCFF")
        if merge:
            book.active.merge_cells(merge)
        book.save("a.xlsx")
        load_table("a.xlsx", sheet)
        return capsys.readouterr().out

    return load


@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 999)), min_size=2, max_size=20))
def test_a_plain_table_gets_no_note(rows):
    lines = [f"Pier {'I' * n},{boats},{fee}.{n:02}1" for n, (boats, fee) in enumerate(rows, 1)]
    assert not notes_of("\n".join(["port,boats,fee", *lines]))


def test_names_among_numbers_are_noted_with_their_row():
    notes = notes_of(f"port,boats,fee\n{PORTS}lake,rafts,toll\n{PORTS}")
    assert "Unlike the other rows: row 6 ('lake')" in notes
    assert "('rafts'): boats. See row 6." in notes
    assert "rows 6, 11" in notes_of(f"port,boats,fee\n{PORTS}" + f"lake,rafts,toll\n{PORTS}" * 2)
    assert "Unlike" not in notes_of(f"port,boats,fee\n{PORTS}Looe,closed,closed\n{PORTS}")


@pytest.mark.parametrize("second", ["port,rafts,toll", "lake,boats,fee"])
def test_a_header_that_shares_names_starts_a_table_without_a_gap(view_and_frames, second):
    frames = view_and_frames(f"port,boats,fee\n{PORTS}{second}\n{PORTS}")[1]
    assert [(",".join(f), len(f)) for f in frames] == [("port,boats,fee", 4), (second, 4)]


@pytest.mark.parametrize("look", ["bold", "filled"])
def test_a_row_that_looks_like_the_header_is_noted(sheet_notes, look):
    rows = [*CREW, ["Pilot", "Base", "Plane"], *CREW[1:]]
    assert "Unlike the other rows: row 6 ('Pilot')" in sheet_notes(rows, **{look: [1, 6]})
    rows = [CREW[0], ["Nom", "Ville", "Bateau"], *CREW[1:]]
    notes = sheet_notes(rows, **{look: [1, 2]})
    assert notes == "[a.xlsx: Row 2 is loaded as data. If it has names, pass header_row=[1, 2].]\n"


def test_looks_are_found_in_a_range(sheet_notes):
    rows = [[None, None, *row] for row in [*CREW, ["Pilot", "Base", "Plane"], *CREW[1:]]]
    assert "row 6 ('Pilot')" in sheet_notes(rows, bold=[1, 6], sheet="C1:E10")


def test_a_section_heading_is_noted(sheet_notes):
    rows = [*FEES, ["Inland"], *FEES[1:]]
    assert "row 6 ('Inland')" in sheet_notes(rows, merge="A6:C6")
    assert "row 6 ('Inland')" in sheet_notes(rows, bold=[6])
    assert "row 6 ('Inland')" in sheet_notes(rows)
    assert not sheet_notes([*FEES, ["Looe", 2], *FEES[1:]], bold=[1, "A"])


@pytest.mark.parametrize("label", ["Ely Total", "Fees in total:", "合计：", "港口小计", "Toplam"])
def test_a_subtotal_of_one_row_is_noted(label):
    text = f"port,boat,crew,fee\nEly,Tern,Al,5\n{label},,,5\nRye,Gull,Bo,7\nWye,Auk,Cy,2\n"
    assert notes_of(text) == "Row 3 looks like a total; leave it out of sums."


def test_a_name_that_ends_in_total_is_a_record():
    assert not notes_of(f"port,boats,fee\n{PORTS}Eclipse Total,2,9\n{PORTS}")


def test_a_legend_is_noted():
    assert "row 6 ('T = tidal')" in notes_of(f"port,boats,fee\n{PORTS}T = tidal,,\n")
    notes = notes_of(f"port,boats,fee\n{PORTS}\n{PORTS}\nKey,T is tidal,\n")
    assert "Set apart from the rest: row 12" in notes


def test_every_stray_figure_below_the_table_is_noted():
    notes = notes_of(f"port,boats,fee\n{PORTS}{PORTS}\n,,233\n\n,7,117\n")
    assert "Set apart from the rest: rows 11-13" in notes


@pytest.mark.parametrize(
    ("rows", "looks"),
    [
        (CREW, {"bold": [1]}),
        (CREW[:2], {"filled": [1]}),
        (CREW, {"bold": [1], "filled": [3]}),
        ([*CREW, *CREW[1:]], {"bold": [1], "filled": [1, 3, 5, 7, 9]}),
        (FEES, {"bold": [1, 2]}),
    ],
)
def test_a_styled_header_stripes_and_highlights_get_no_note(sheet_notes, rows, looks):
    assert not sheet_notes(rows, **looks)


def test_an_unlike_block_is_offered_as_a_range(sheet_notes):
    block = [[None, None, 5, 8], [None, None, 2, 9], [None, None, 4, 4]]
    rows = [[None, *row] for row in [*FEES, [], *block]]
    assert "sheet='Sheet!B7:E9' loads them alone" in sheet_notes(rows, sheet="B1:E9")
    assert rows_of(load_table("a.xlsx", "Sheet!B7:E9"))[1:] == [[5, 8], [2, 9], [4, 4]]
    assert not notes_of(f"port,boats,fee\n{PORTS}\n{PORTS}")


def test_a_header_that_names_few_columns_is_noted():
    text = "Fees,,,Paid\n" + "".join(f"Ayr,{n},{n * 7},{n}.5\n" for n in (4, 1, 9))
    assert "Row 1 leaves 2 columns unnamed" in notes_of(text)
    ticks = "Id,Task,Crew,,,\n,,Al,Bo,Cy,Di\n1,Paint,x\n2,Rig,,x\n3,Tar,,,x\n4,Oil,,,,x\n"
    assert "pass header_row=[1, 2]" in notes_of(ticks)


@pytest.mark.parametrize(
    ("end", "note"),
    [
        ("Total time:,35048,9\n", ""),
        ("Total Recall,2,50\nLooe,1,1\n", ""),
        ("Total for May,,134\n" + PORTS, "Row 6 looks like a total"),
        ("Average fee,,33.5\n", "Row 6 looks like a total"),
        ("\nMean,3.75,33.5\nSpread,2.5,19.8\n", "Rows 7, 8 look like totals"),
        (",,900\n", "Set apart from the rest: row 6"),
        (",2,900\n", ""),
    ],
)
def test_rows_below_the_data(end, note):
    notes = notes_of(f"port,boats,fee\n{PORTS}{end}")
    assert notes.startswith(note) if note else not notes


def test_a_zero_with_a_date_format_is_no_day(both):
    book = sheet_of([["due", "n"], [date(2024, 1, 31), 1], [0, 2]])
    book.active["A3"].number_format = "yyyy-mm-dd"
    view, frame = both(saved(book), "a.xlsx")
    assert "| 3 | 00:00:00 | 2 |" in view
    assert frame.due[1] == "00:00:00"


@pytest.mark.parametrize(
    ("row", "is_total"),
    [
        ("Mean,3,88", False),
        ("Total Eclipse,10,171", False),
        ("Mean,3.75,33.5", True),
        ("Total north,15,134", True),
    ],
)
def test_a_name_amid_the_rows_is_a_total_only_if_it_adds_up(row, is_total):
    assert ("a total" in notes_of(f"port,boats,fee\n{PORTS}{row}\n{PORTS}{PORTS}")) == is_total


def test_a_header_over_rows_that_run_on_is_no_title():
    rows = PORTS.replace("\n", ",calm,deep,busy,cold,far,old\n")
    (table,) = tables_in_text(f"port,boats,fee,remarks\n{rows}")
    assert table.names[:5] == ["port", "boats", "fee", "remarks", "column 5"]
    assert len(table) == 4


def test_the_note_on_a_missing_header_points_to_the_names_that_were_left_out():
    rows = PORTS.replace("\n", ",5,2,8,1\n")
    assert "If row 1 is one, pass header_row=1" in notes_of(f"port,counts\n{rows}")

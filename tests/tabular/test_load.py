"""The view and the data frame, which come from one parse."""

import csv
import io
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaia_agent.readers import tables
from gaia_agent.tabular import build
from gaia_agent.tabular.load import load_table
from tests.readers.samples import saved, sheet_of
from tests.tabular.frames import rows_of

CELLS = [
    st.text('ab ,;|"\né', max_size=6).map(lambda text: f"x{text}y"),
    st.integers(-(10**17), 10**17).map(str),
    st.integers(0, 999).map("{:03}".format),
    st.decimals(-999, 999, places=2).map(str),
    st.decimals(-999, 999, places=3).map(lambda number: str(number).replace(".", ",")),
    st.integers(0, 10**7).map("{:,}".format),
    st.sampled_from(["NA", "1,3", "1.234", "7", "-", "1e-05"]),
]
COLUMNS = st.sampled_from(CELLS).flatmap(
    lambda c: st.lists(c | st.just(""), min_size=7, max_size=7)
)


@pytest.mark.slow
def test_the_view_and_the_frame_agree(both, monkeypatch):
    monkeypatch.setattr(build, "_BATCH_ROWS", 3)
    monkeypatch.setattr(build, "_FOOTNOTE_ROWS", 1)

    @settings(max_examples=80)
    @given(st.lists(COLUMNS, min_size=1, max_size=4), st.sampled_from(",;\t|"))
    def check(columns, separator):
        written = [[f"r{n}", *cells] for n, cells in enumerate(zip(*columns, strict=True))]
        names = ["key", *"abcd"[: len(columns)]]
        csv.writer(file := io.StringIO(), delimiter=separator).writerows([names, *written])
        view, frame = both(file.getvalue())
        shown = [line[2:-2].split(" | ") for line in view.splitlines() if line.startswith("| ")]
        assert shown[0] == list(frame) == names
        for seen, loaded, original in zip(shown[1:], rows_of(frame)[1:], written, strict=True):
            for cell, value, source in zip(seen, loaded, original, strict=True):
                assert cell in (
                    tables.escape_cell(source),
                    source.replace(".", "").replace(",", "."),
                )
                if isinstance(value, str):
                    assert tables.escape_cell(value) == cell
                elif value is None:
                    assert cell in ("", "NA", "-")
                else:
                    number = cell.replace(",", "")
                    assert value == (int(number) if isinstance(value, int) else float(number))

    check()


@pytest.mark.parametrize(
    ("separator", "cells", "loaded"),
    [
        ("\t", ["1,3", "2"], ["1,3", "2"]),
        (";", ["1,3", "2", "2,4"], ["1,3", "2", "2,4"]),
        (";", ["1,5", "1,2,3", "4"], ["1,5", "1,2,3", "4"]),
        ("\t", ["45,000", "52,500"], ["45,000", "52,500"]),
        (";", ["1.234", "2.345"], ["1.234", "2.345"]),
        (",", ["00001", "10000"], ["00001", "10000"]),
        (",", ["+4915112345", "+4915112346"], ["+4915112345", "+4915112346"]),
        (",", ["2310009E13", "2310009E14"], ["2310009E13", "2310009E14"]),
        (",", ["192.168.100.200"] * 2, ["192.168.100.200"] * 2),
        (";", ["31.01.2024", "01.02.2024"], ["31.01.2024", "01.02.2024"]),
        (",", ["NA", "EU"], ["NA", "EU"]),
        (",", ["NA", "3", "#DIV/0!"], [None, 3, None]),
        (",", ["9007199254740993", ""], [9007199254740993, None]),
        (",", ["9007199254740993", "0.5", "NA"], ["9007199254740993", "0.5", "NA"]),
        (";", ["-9007199254740993", "0,125"], ["-9007199254740993", "0.125"]),
        ("\t", ["12,345,678,901,234,567,891", "1"], ["12,345,678,901,234,567,891", "1"]),
        (",", ["10000000000000000", "0.5"], [1e16, 0.5]),
        (",", ["45,000", "52,500"], [45000, 52500]),
        ("\t", ["1,234.5", "−2", "1.25E3"], [1234.5, -2, 1250]),
        (",", ["12,34,567", "+5"], [1234567, 5]),
        (";", ["1,5", "2", "2,25"], [1.5, 2, 2.25]),
        (";", ["1.204,75", "3"], [1204.75, 3]),
        (";", ["45.000", "7"], [45000, 7]),
        ("\t", ["0,125", "3,250"], [0.125, 3.25]),
        (",", ["1.1", "1.9", "1.10"], ["1.1", "1.9", "1.10"]),
        (",", ["3.8", "3.9", "3.10", "3.11"], ["3.8", "3.9", "3.10", "3.11"]),
        (",", ["1.10", "2.50", "0.75"], [1.1, 2.5, 0.75]),
        (",", ["4.5", "4.50", "3"], [4.5, 4.5, 3]),
        (",", ["9:30:00", "23:15:00"], ["9:30:00", "23:15:00"]),
        (",", ["9:30:00", "255:00:00"], [pd.Timedelta(hours=9.5), pd.Timedelta(hours=255)]),
        (",", ["TRUE", "false"], [True, False]),
    ],
)
def test_a_columns_own_cells_decide_its_form(both, separator, cells, loaded):
    rows = [["name", "value"], *(["x", cell] for cell in cells)]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    assert [value for _, value in rows_of(both(file.getvalue())[1])[1:]] == loaded


def test_an_ambiguous_column_stays_as_written_with_a_note(both, capsys):
    view, frame = both("place;price;lat\nBonn;1,50;50.737\nKöln;2,25;50.938\n")
    assert "| Bonn | 1.50 | 50.737 |" in view
    assert rows_of(frame)[1] == ["Bonn", 1.5, "50.737"]
    assert "loaded as text: lat" in view
    assert "loaded as text: lat" in capsys.readouterr().out
    assert rows_of(load_table("a.csv", decimal="."))[1] == ["Bonn", 1.5, 50.737]


def test_a_number_that_a_float_would_round_gets_a_note(both, capsys):
    view, _ = both("name,size\na,9007199254740993\nb,0.5\n")
    note = "a float would round their longest numbers: size"
    assert note in view
    assert note in capsys.readouterr().out


def test_a_late_cell_counts_as_much_as_an_early_one(both):
    view, frame = both("id,size\n" + "10,5\n" * 25_000 + "007,big\n")
    assert rows_of(frame.tail(2))[1:] == [["10", "5"], ["007", "big"]]
    assert "not all are numbers ('big'): size" in view


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (
            '1\t"Heroes\t1977\n2\tAlien\t1979\n3\tThe 12" Mix\t1984\n4\t"Al" Live\t1999\n',
            ['"Heroes', "Alien", 'The 12" Mix', '"Al" Live'],
        ),
        ('1\t"Heroes\t1977\n2\tMix 12"\t1984\n', ['"Heroes', 'Mix 12"']),
        ('1,"Heroes,1977\n2,"Up, up",1984\n', ['"Heroes', "Up, up"]),
        ('1,"Say \\"no\\", Jo",1977\n2,"Up" ,1984\n', ['Say "no", Jo', "Up"]),
        ('1,"Two\n"short" lines",1977\n2,Up,1984\n', ['Two\n"short" lines', "Up"]),
    ],
)
def test_a_stray_quotation_mark_swallows_no_row(both, text, titles):
    _, frame = both(("\t" if "\t" in text else ",").join(["id", "title", "year\n"]) + text)
    assert list(frame.title) == titles
    assert frame.year[0] == 1977


@pytest.mark.parametrize(
    ("top", "names"),
    [
        (",a,b", ["column 1", "a", "b"]),
        ("a,b", ["column 1", "a", "b"]),
        ("town,n,n", ["town", "n", "n (2)"]),
        ("town,2020,2021", ["town", "2020", "2021"]),
        ("Counts\n\ntown,a,b", ["town", "a", "b"]),
        ("Made,2024-01-01\nBy,Ann\ntown,a,b", ["town", "a", "b"]),
        ("# one, two\n" * 40 + "town,a,b", ["town", "a", "b"]),
        ("Made by,,Ann\ntown,a,b", ["town", "a", "b"]),
        ("town,Sales,\n,Q1,Q2", ["town", "Sales Q1", "Sales Q2"]),
        ("town,Sales,Sales\n,2020,2021", ["town", "Sales 2020", "Sales 2021"]),
        ("town,mass,depth\n,kg,m", ["town", "mass kg", "depth m"]),
        ("town,mass,mass\nname,(kg),(lb)", ["town name", "mass (kg)", "mass (lb)"]),
        ("", ["column 1", "column 2", "column 3"]),
    ],
)
def test_headers(both, top, names):
    view, frame = both(f"{top}\n" + "".join(f"t{n},{n + 7},3\n" for n in range(300)))
    assert list(frame) == names
    assert f"{' | '.join(names)} |" in view
    assert len(frame) == 300
    assert "300 rows" in view
    assert rows_of(frame)[1] == ["t0", 7, 3]


@pytest.mark.parametrize(
    "first", ["Ann,absent,absent", "Ann,ill,away", "Ann,m,", "Ann,,", "Ann,NA,-", ",1,2"]
)
def test_an_odd_first_row_is_not_taken_for_a_header(both, first):
    assert len(both(f"name,a,b\n{first}\nBo,1,2\nCy,3,4\nDi,5,6\n")[1]) == 4


def test_two_groups_of_columns(both):
    _, frame = both(",2023,,2024,\ntown,Q1,Q2,Q1,Q2\nAyr,1,2,3,4\nEly,5,6,7,8\n")
    assert list(frame) == ["town", "2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"]
    assert list(load_table("a.csv", header_row=2)) == ["town", "Q1", "Q2", "Q1 (2)", "Q2 (2)"]
    assert len(load_table("a.csv", header_row=0)) == 4


def test_a_separator_at_the_end_of_each_row_shifts_nothing(both):
    _, frame = both("name,qty,price\n" + "".join(f"x{n},1,7,\n" for n in range(300)))
    assert rows_of(frame)[:2] == [["name", "qty", "price"], ["x0", 1, 7]]


def test_a_row_with_too_many_cells_is_pointed_out(both):
    view, frame = both("name,n\nAnn,1\nBo, Jr,2\nCy,3\n")
    assert "more cells than names in row 3" in view
    assert rows_of(frame)[2] == ["Bo", "Jr", 2]


def test_totals_and_footnotes_are_pointed_out(both):
    view, frame = both("town,n\nAyr,1\nEly,2\nTotal,3\n\nSource: the census\n")
    assert list(frame.town) == ["Ayr", "Ely", "Total"]
    assert "Row 4 looks like a total" in view
    assert "Row 6, below the table: Source: the census" in view


@pytest.mark.parametrize(
    ("text", "is_noted"),
    [("Ann,Ayr\nBo,Ely\nCy,Rye\n", True), ("name,day\nBo,2024-01-31\nCy,2024-02-01\n", False)],
)
def test_a_first_row_of_text_that_may_be_data_gets_a_note(both, text, is_noted):
    assert ("If it is data, pass header_row=0" in both(text)[0]) == is_noted


@pytest.mark.parametrize(
    ("end", "note"),
    [
        ("TOTAL COST,10\n", "Row 6 looks like a total"),
        ("Subtotal,10\nx,1\ny,1\nz,1\nAverage,2\n", "Rows 6, 10 look like totals"),
        ("\n,2.5\n", "Set apart from the rest: row 7"),
    ],
)
def test_other_forms_of_totals(both, end, note):
    assert note in both(f"town,n\nAyr,1\nEly,2\nRye,3\nWye,4\n{end}")[0]


def test_a_workbook(both, capsys):
    book = sheet_of([["Stock"], [], ["code", "day", "n"], ["007", date(2024, 1, 31), 1.5]])
    book.active.append(["NA", None, "2"])
    book.create_sheet("Old", 0).append(["hidden"])
    book["Old"].sheet_state = "hidden"
    book.active = 1
    Path("a.xls").write_bytes(saved(book))
    wanted = [["code", "day", "n"], ["007", pd.Timestamp(2024, 1, 31), 1.5], ["NA", None, 2]]
    assert rows_of(load_table("a.xls")) == wanted
    assert "sheet= loads another: 'Old'" in capsys.readouterr().out
    assert list(load_table("a.xls", "old")) == ["hidden"]
    with pytest.raises(ValueError, match="There are: 'Sheet', 'Old'"):
        load_table("a.xls", "New")


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_stored_number_is_not_read_by_the_form_of_typed_ones(decimal):
    rows = [["k", "stored", "typed", "both"], ["a", 1.234, "0,5", 1.234], ["b", 7, "1,50", "0,5"]]
    sheet_of(rows).save("a.xlsx")
    wanted = [["a", 1.234, 0.5, "1.234"], ["b", 7, 1.5, "0,5"]]
    assert rows_of(load_table("a.xlsx", decimal=decimal))[1:] == wanted


def test_error_cells_load_as_missing_with_a_note(capsys):
    book = sheet_of([["k", "n"], ["a", None], ["b", 2]])
    bad = book.create_sheet("Bad")
    for row in (["k", "n"], ["a", "#DIV/0!"], ["b", 2], ["c", "#N/A"]):
        bad.append(row)
    book.save("a.xlsx")
    assert rows_of(load_table("a.xlsx", "Bad"))[1:] == [["a", None], ["b", 2], ["c", None]]
    assert "load as missing: B2, B4." in capsys.readouterr().out
    load_table("a.xlsx", "Sheet")
    assert capsys.readouterr().out == ""


def test_databases_and_json(capsys):
    with closing(sqlite3.connect("a.db")) as database:
        database.executescript("create table boats (n); insert into boats values (4);")
    Path("a.jsonl").write_text('{"n": 4}\n{"n": 4}\n')
    Path("a.json").write_text('{"count": 1, "boats": [{"n": 4}]}')
    for name in ("a.db", "a.jsonl", "a.json"):
        assert rows_of(load_table(name))[:2] == [["n"], [4]]
    assert "[a.json: Left out beside the records: count.]" in capsys.readouterr().out
    Path("a.json").write_text('[{"n": 4},]')
    with pytest.raises(ValueError, match="not valid JSON"):
        load_table("a.json")


def test_rows_with_only_a_label_do_not_start_another_table(both):
    _, frame = both("port,pilot,tug\nAyr,Al,Tern\nEly,,\nRye,,Gull\nWye,,\nUsk,,Auk\n")
    assert list(frame["port"]) == ["Ayr", "Ely", "Rye", "Wye", "Usk"]


def test_a_narrower_table_after_an_empty_row_is_apart_from_a_table_of_one_row(view_and_frames):
    _, frames = view_and_frames("port,pilot,tug\nAyr,Al,Tern\n\nboat,kind\nGull,ferry\nAuk,barge\n")
    assert [list(frame) for frame in frames] == [["port", "pilot", "tug"], ["boat", "kind"]]

"""The frame agrees with the view for workbooks, JSON, SQLite and Parquet."""

import asyncio
import json
import sqlite3
from contextlib import closing
from datetime import date, time, timedelta
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from pyarrow import parquet

from gaia_agent.readers import libreoffice
from gaia_agent.tabular.load import load_table
from tests.readers.samples import saved, sheet_of
from tests.support.needs import needs_program
from tests.tabular.frames import rows_of

LONG = 2**53 + 1
WORDS = st.text("abé ", max_size=4).map(lambda text: f"x{text}y")
FRACTIONS = st.integers(-9999, 9999).map(lambda number: number / 8)


def raised(base, power):
    return CellRichText(base, TextBlock(InlineFont(vertAlign="superscript"), power))


def columns_of(*kinds):
    column = st.sampled_from(kinds).flatmap(
        lambda k: st.lists(k | st.none(), min_size=4, max_size=4)
    )
    return st.lists(column, min_size=1, max_size=3)


def table_of(columns):
    rows = ([f"r{n}", *cells] for n, cells in enumerate(zip(*columns, strict=True)))
    return [["key", *"abc"[: len(columns)]], *rows]


def shown_rows(view):
    """Without the column of row numbers."""
    return [line[2:-2].split(" | ")[1:] for line in view.splitlines() if line.startswith("| ")]


def assert_agree(cell, value):
    if value is None:
        assert cell == ""
    else:
        assert type(value)(cell) == value


@pytest.mark.slow
def test_a_workbook(both):
    digits = st.integers(1, 99).map(str)
    durations = st.integers(1, 10**6).map(lambda seconds: timedelta(seconds=seconds))
    days = st.dates(date(1950, 1, 1), date(2050, 1, 1))
    numbers = st.integers(-(10**14), 10**14) | FRACTIONS

    @settings(max_examples=40)
    @given(columns_of(WORDS, numbers, durations, days, st.builds(raised, digits, digits) | digits))
    def check(columns):
        view, frame = both(saved(sheet_of(table_of(columns))), "a.xlsx")
        for seen, loaded in zip(shown_rows(view)[1:], rows_of(frame), strict=True):
            for cell, value in zip(seen, loaded, strict=True):
                assert_agree(cell, value)

    check()


@pytest.mark.slow
def test_json_and_sqlite(both):
    integers = st.integers(-(2**63), 2**63 - 1) | st.just(LONG)

    @settings(max_examples=40)
    @given(columns_of(WORDS, integers, FRACTIONS, integers | FRACTIONS, integers | WORDS))
    def check(columns):
        names, *rows = table = table_of(columns)
        Path("a.json").write_text(json.dumps([dict(zip(names, r, strict=True)) for r in rows]))
        assert rows_of(load_table("a.json")) == table
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"create table t ({', '.join(names)})")
            database.executemany(f"insert into t values ({', '.join('?' * len(names))})", rows)
            view, frame = both(database.serialize(), "a.db")
        assert rows_of(frame) == table
        assert shown_rows(view) == [["" if v is None else str(v) for v in row] for row in table]

    check()


def test_a_long_integer_beside_a_null_in_parquet():
    parquet.write_table(pa.table({"id": [LONG, None]}), "a.parquet")
    assert rows_of(load_table("a.parquet")) == [["id"], [LONG], [None]]


def test_nested_json_gets_dotted_names():
    Path("a.json").write_text(json.dumps([{"boat": {"id": LONG}, "n": 1}, {"n": 2}]))
    assert rows_of(load_table("a.json")) == [["n", "boat.id"], [1, LONG], [2, None]]


def merged(rows, *ranges):
    book = sheet_of(rows)
    for cells in ranges:
        book.active.merge_cells(cells)
    return saved(book)


@pytest.mark.parametrize(
    ("rows", "ranges", "names"),
    [
        ([["Team", None, "Won"]], ["A1:B1"], ["Team", "Team (2)", "Won"]),
        ([["League"], ["No", "Team", "Won"]], ["A1:C1"], ["No", "Team", "Won"]),
        ([[None, "Club"], ["No", "name", "wins"]], ["B1:C1"], ["No", "Club name", "Club wins"]),
        (
            [["No", "Club"], [None, "name", "wins"]],
            ["A1:A2", "B1:C1"],
            ["No", "Club name", "Club wins"],
        ),
    ],
)
def test_merged_headings(both, rows, ranges, names):
    body = [[1, "Otters", 12], [2, "Herons", 9]]
    assert rows_of(both(merged([*rows, *body], *ranges), "a.xlsx")[1]) == [names, *body]


def test_a_merged_label_is_repeated_and_a_merged_amount_is_not(both):
    rows = [["Coast", "Port", "Fee"], ["East", "Ely", 30], [None, "Rye"], ["West", "Ayr", 5]]
    _, frame = both(merged(rows, "A2:A3", "C2:C3"), "a.xlsx")
    assert rows_of(frame)[1:] == [["East", "Ely", 30], ["East", "Rye", None], ["West", "Ayr", 5]]


def test_an_empty_merged_cell_beside_the_table_is_ignored(both):
    book = sheet_of([["port", "fee"], ["Ayr", 4], ["Ely", 3]])
    book.active.merge_cells("F2:G3")
    assert list(both(saved(book), "a.xlsx")[1].fee) == [4, 3]


def test_a_sum_of_times_in_the_format_of_a_time(both):
    book = sheet_of([["Boat", "Time"], ["Tern", time(9, 30)], ["Skua", 1.5]])
    book.active["B3"].number_format = "h:mm"
    view, frame = both(saved(book), "a.xlsx")
    assert "| Skua | 36:00:00 |" in view
    assert list(frame.Time) == [timedelta(hours=9.5), timedelta(hours=36)]


@pytest.mark.slow
@needs_program("soffice", "libreoffice-calc")
@pytest.mark.parametrize("kind", ["xls", "ods", "xlsx"])
def test_the_same_in_each_kind_of_workbook(both, tmp_path, kind):
    rows = [
        ["Team", None, "Cells", "Time"],
        [1, "Otters", raised("10", "5"), timedelta(hours=255)],
        [2, "Herons", 95, timedelta(hours=23)],
    ]
    Path("made.xlsx").write_bytes(merged(rows, "A1:B1"))
    program = libreoffice.find_program(None)
    copy = asyncio.run(libreoffice.convert(program, Path("made.xlsx"), "xlsx", kind, tmp_path))
    view, frame = both(copy.read_bytes(), f"a.{kind}")
    assert "| 2 | 1 | Otters | 10^5 | 255:00:00 |" in view
    assert rows_of(frame) == [
        ["Team", "Team (2)", "Cells", "Time"],
        [1, "Otters", "10^5", timedelta(hours=255)],
        [2, "Herons", "95", timedelta(hours=23)],
    ]


@pytest.mark.slow
@needs_program("soffice", "libreoffice-calc")
@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_a_date_without_its_year_is_also_given_as_shown(both, tmp_path, kind):
    book = sheet_of([["Due", "Paid"], [date(2021, 3, 4), date(2021, 5, 6)]])
    book.active["A2"].number_format = "dd.mm"
    Path("made.xlsx").write_bytes(saved(book))
    program = libreoffice.find_program(None)
    copy = asyncio.run(libreoffice.convert(program, Path("made.xlsx"), "xlsx", kind, tmp_path))
    view, frame = both(copy.read_bytes(), f"a.{kind}")
    assert "| 2 | 2021-03-04 (04.03) | 2021-05-06 |" in view
    assert list(frame["Due"].dt.date) == [date(2021, 3, 4)]

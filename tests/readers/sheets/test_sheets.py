import csv
import io
import re
import subprocess
import sys
from datetime import date, datetime, time, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import CellIsRule
from openpyxl.formula.translate import Translator
from openpyxl.styles import Color, PatternFill
from openpyxl.utils import get_column_letter, rows_from_range
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from gaia_agent.readers import tables
from gaia_agent.readers.office.colours import describe_colour
from gaia_agent.readers.office.values import formatter
from gaia_agent.readers.sheets import addresses
from gaia_agent.tabular.load import load_table
from tests.readers.samples import picture, sales_book, saved, sheet_of, unzipped, zipped
from tests.support.documents import find, show

CLEAN = "item,price,origin\ntea,12.5,NA\ncafé,1204.75,\nrye,3,Zürich\n"
TABLE = """| item | price | origin |
|---|---|---|
| tea | 12.5 | NA |
| café | 1204.75 |  |
| rye | 3 | Zürich |"""


def test_a_simple_csv_looks_simple(parser):
    head = '3 rows below the header, 3 columns\nLoad it with: df = load_table("a.csv")'
    assert parser.text("a.csv", CLEAN) == f"{head}\n{TABLE}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN.replace(",", ";")),
        ("a.csv", CLEAN.replace(",", "|")),
        ("a.csv", CLEAN.replace(",", ", ")),
        ("a.tsv", CLEAN),
        ("a.CSV", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CLEAN.replace("\n", "\r").encode("mac_roman")),
        ("a.csv", CLEAN.encode("cp1252")),
        ("a.xls", CLEAN.replace(",", "\t").encode("utf-16")),
        ("a.txt", CLEAN.replace(",", "\t").encode("utf-16-be")),
        ("a.csv", CLEAN.replace(",", ";").replace(".", ",")),
        ("a.csv", CLEAN.replace(",", ";").replace(".", ",").replace("1204", "1.204")),
        ("a.csv", "sep=;\n" + CLEAN.replace(",", ";")),
        ("a.csv", CLEAN + ",,\n\n"),
        ("a.csv", CLEAN.replace("\n", ",\n")),
        ("a.csv", f"```csv\n{CLEAN}```\n"),
    ],
)
def test_a_csv_as_people_save_it(parser, name, content):
    assert parser.text(name, content).endswith(TABLE)


@pytest.mark.parametrize("title", ["Stock list", "Stock list,,", '"Stock list, May"'])
def test_a_title_and_empty_rows_keep_their_positions(parser, title):
    text = parser.text("a.csv", f"{title}\n\n" + CLEAN.replace("\nrye", "\n\nrye"))
    assert "3 rows below the header" in text
    assert "Row 1, above the header: Stock list" in text
    assert "| row | item | price | origin |" in text
    assert "| 7 | rye | 3 | Zürich |" in text


def test_a_missing_header_is_pointed_out(parser):
    assert "no header. If row 1 is one" in parser.text("a.csv", "tea,1\nrye,2\noats,3\n")


def test_a_comma_that_may_group_thousands_is_left_alone(parser):
    assert "| a | 1,234 |" in parser.text("a.csv", "name;count\na;1,234\nb;12,500\n")


def test_a_quote_that_is_never_closed_swallows_no_rows(parser):
    assert "3 rows" in parser.text("a.csv", 'name,size\n"pipe,2\nrod,3\nbar,4\n')


def test_any_csv_keeps_its_cells(parser):
    cell = st.text('ab ,;|"\né', min_size=0, max_size=6).map(lambda text: f"x{text}y")

    @given(st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=8), st.sampled_from(",;\t"))
    def check(rows, separator):
        file = io.StringIO()
        csv.writer(file, delimiter=separator).writerows([("one", "two", "three"), *rows])
        lines = parser.text("a.csv", file.getvalue()).splitlines()[-len(rows) :]
        assert lines == [tables.line(map(tables.escape_cell, row)) for row in rows]

    check()


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_a_big_sheet_is_summed_up_and_every_row_can_be_reached(parser, tmp_path, kind):
    rows = [["code", "region"], *([f"k{n}x", "NA"] for n in range(1, 1001))]
    content = {
        "csv": lambda: "Codes\n\n" + "\n".join(map(";".join, rows)),
        "xlsx": lambda: saved(sheet_of([["Codes"], [], *rows])),
        "parquet": lambda: pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(),
    }[kind]()
    document = parser.document(name := f"big.{kind}", content)
    first = show(document, 4000)
    assert ["k1x" in first, "k500x" in first, "k1000x" in first] == [True, False, True]

    count = int(first.partition("The whole is ")[2].split()[0])
    pages = [show(document, 4000, page) for page in range(1, count + 1)]
    assert all("| code | region |" in page for page in pages)
    assert all(sum(f"| {code} |" in page for page in pages) == 1 for code, _ in rows[1:])
    place = {"csv": "row 503, column code", "xlsx": "cell A503", "parquet": "row 500, column code"}
    assert (hit := re.search(rf"{place[kind]}, page=(\d+)]", find(document, "k500x", 4000)))
    assert "| k500x |" in pages[int(hit[1]) - 1]

    (tmp_path / name).write_bytes(content.encode() if kind == "csv" else content)
    exec(first.partition(" with: ")[2].splitlines()[0], names := {"load_table": load_table})
    assert [list(names["df"]), *names["df"].to_numpy().tolist()] == rows


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_both_date_systems(parser, epoch):
    moments = [date(2021, 3, 4), datetime(2021, 3, 4, 5, 6, 7), time(9, 30), timedelta(hours=30)]
    book = sheet_of([moments])
    book.epoch = epoch
    expected = "| 1 | 2021-03-04 | 2021-03-04 05:06:07 | 09:30:00 | 30:00:00 |"
    assert expected in parser.text("a.xlsx", saved(book))


@pytest.mark.parametrize(
    ("number", "code", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (501, "00000", "501 (00501)"),
        (2.675, "0.00", "2.675 (2.68)"),
        (1234, "#,##0.00", "1234"),
        (-5, '"$"#,##0_);[Red]\\("$"#,##0\\)', "-5 (($5))"),
        (9.5, "#,##0.00\\ [$€-407]", "9.5 (9.50 €)"),
        (12, '0" days"', "12 (12 days)"),
        (2500000, '0.0,,"M"', "2500000 (2.5M)"),
        (1e300, "yyyy-mm-dd", "1e+300"),
        (2.7391e23, "0.00E+00", "2.7391e+23"),
        (1.23456789012345e17, "0", "123456789012345000"),
        (45876, "dd.mm", "2025-08-07 (07.08)"),
        (45876.5, "d\\-mmm;@", "2025-08-07 12:00:00 (7-Aug)"),
        (45876, "[$-409]MMMM\\ YYYY", "2025-08-07 (August 2025)"),
        (45876, "dddd", "2025-08-07 (Thursday)"),
        (45876, 'm"月"d"日"', "2025-08-07 (8月7日)"),
        (45876, "[$-407]mmmm", "2025-08-07"),
        (45876, "d mmm yy", "2025-08-07"),
        (45876.5, "m/d h:mm", "2025-08-07 12:00:00"),
    ],
)
def test_values_with_their_formats(number, code, expected):
    assert formatter(code)(number) == expected


@given(st.floats(), st.text('0#?.,;%"\\_*[]$-dmyhE ', max_size=12))
def test_no_format_breaks_a_value(number, code):
    assert formatter(code)(number)


def test_theme_colours_with_tints_and_conditional_formats(parser):
    book = sheet_of([[5]])
    book.active["B1"].fill = PatternFill("solid", fgColor=Color(theme=0, tint=-0.5))
    book.active["C1"].fill = PatternFill("solid", fgColor=Color(theme=5))
    rule = CellIsRule(operator="greaterThan", formula=["3"], fill=PatternFill(bgColor="00B050"))
    book.active.conditional_formatting.add("A1:A9", rule)
    text = parser.text("a.xlsx", saved(book))
    assert "Fill #808080 (grey): B1" in text
    assert "Fill #C0504D (red): C1" in text
    assert "A1:A9: cellIs greaterThan 3 gives Fill #00B050 (green)" in text


@pytest.mark.parametrize(
    "expected",
    [
        "#FFA500 (orange)",
        "#8B4513 (brown)",
        "#7030A0 (purple)",
        "#F478A7 (pink)",
        "#92D050 (green)",
    ],
)
def test_colour_names(expected):
    assert describe_colour(expected[1:7]) == expected


def test_a_sheet_of_fills_alone_is_drawn(parser):
    book = sheet_of([])
    for row, line in enumerate(["#..", "##.", ".##"], 1):
        for column, sign in enumerate(line, 1):
            colour = "0000FF" if sign == "#" else "00FF00"
            book.active.cell(row, column).fill = PatternFill("solid", fgColor=colour)
    assert "row: A B C\n  1: 1 2 2\n  2: 1 1 2\n  3: 2 1 1" in parser.text("a.xlsx", saved(book))


def test_a_far_cell_does_not_make_a_vast_grid(parser):
    book = sheet_of([["near"]])
    book.active["XFD1048576"] = "far"
    text = parser.text("a.xlsx", saved(book))
    assert "| row | A | XFD |" in text
    assert "| 1048576 |  | far |" in text


def test_a_formula_without_its_result_is_pointed_out(parser):
    assert "| [not computed] {=SUM(C4:C5)} |" in parser.text("a.xlsx", sales_book())


def test_cells_without_addresses_and_inline_text(parser):
    parts = unzipped(saved(sheet_of([[1]])))
    cells = '<c t="inlineStr"><is><t>a|b</t></is></c><c t="b"><v>1</v></c>'
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>"
    )
    assert "| 1 | a\\|b | TRUE |" in parser.text("a.xlsx", zipped(parts))


@given(st.integers(0, 40), st.integers(0, 40))
def test_a_shared_formula_moves_as_in_openpyxl(down, across):
    formula = "SUM($A1:B$2,C:C)+LOG10(Z9)&\"A1\"+'Q1 A1'!$D$4"
    target = f"{get_column_letter(1 + across)}{1 + down}"
    expected = Translator(f"={formula}", "A1").translate_formula(target)
    assert f"={addresses.shift_formula(formula, down, across)}" == expected


@given(st.sets(st.tuples(st.integers(1, 12), st.integers(1, 12)), min_size=1), st.booleans())
def test_listed_addresses_cover_exactly_their_cells(cells, inverted):
    if inverted:
        cells = {(y, x) for y in range(1, 14) for x in range(1, 13)} - cells
    listed = addresses.list_cells((y, x, y, x) for y, x in cells).split(", ")
    covered = [cell for span in listed for row in rows_from_range(span) for cell in row]
    assert sorted(covered) == sorted(f"{get_column_letter(x)}{y}" for y, x in cells)


@pytest.mark.parametrize(
    ("code", "days", "shown"),
    [("mm:ss.00", 63.45 / 86400, "00:01:03.45"), ("h:mm", 1.25, "30:00:00")],
)
def test_lap_times_and_sums_of_hours(code, days, shown):
    assert formatter(code)(days) == shown


def test_a_footnote_mark_does_not_join_a_cells_number(parser):
    cell = CellRichText("2019", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    assert "| 1 | 2019^1 |" in parser.text("a.xlsx", saved(sheet_of([[cell]])))


def test_a_picture_placed_in_a_cell_is_saved(parser):
    parts = unzipped(saved(sheet_of([["#VALUE!"]])))
    link = '<Relationship Id="p" Type="urn:office/{}" Target="{}"/></Relationships>'
    own = "xl/_rels/workbook.xml.rels"
    store = link.format("richValueRel", "richData/rel.xml")
    parts[own] = parts[own].decode().replace("</Relationships>", store)
    parts["xl/richData/rel.xml"] = "<richValueRels/>"
    parts["xl/richData/_rels/rel.xml.rels"] = "<Relationships>" + link.format("image", "a.png")
    parts["xl/richData/a.png"] = picture()
    assert "[picture a_files/a.png]" in parser.text("a.xlsx", zipped(parts))


def test_a_worker_reads_a_plain_csv_without_large_imports():
    code = """
import sys
import gaia_agent.readers.workers.worker, gaia_agent.readers.dispatch, gaia_agent.readers.sheets.csv
from gaia_agent.tabular.encoding import decode
decode(b"port,fee")
print(sorted({"chardet", "pandas", "pydantic"} & sys.modules.keys()))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("number", "code", "expected"),
    [
        (-1.43877551020408, "0.00000000000", "-1.43877551020408 (-1.43877551020)"),
        (123456789012.5, "0." + "0" * 30, "123456789012.5"),
        (0, "0.00;;", "0 (shown blank)"),
        (7, ";;;", "7 (shown blank)"),
    ],
)
def test_long_and_empty_formats(number, code, expected):
    assert formatter(code)(number) == expected

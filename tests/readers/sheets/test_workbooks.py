"""A workbook as a whole: its index, formulas, comments and other parts."""

import io
import struct
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.styles import Font

from gaia_agent.errors import ToolError
from gaia_agent.readers.libreoffice import find_program
from gaia_agent.readers.sheets import addresses
from gaia_agent.tabular.load import load_table
from gaia_agent.tools.builtin.read import read
from tests.readers.samples import saved, sheet_of, unzipped, zipped
from tests.support.documents import show
from tests.support.server import Server


def written(fill):
    """By a library that stores 0 as each formula's result."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        fill(book.add_worksheet("Costs"))
    return file.getvalue()


def costs(sheet):
    rows = [["qty", "price", "cost"], [3, 7, "=A2*B2"], [4, 5, "=A3*B3"], [None, None, "=C2+C3"]]
    for number, row in enumerate(rows):
        sheet.write_row(number, 0, row)


def hidden_first():
    book = sheet_of([[f"line {n}", n] for n in range(400)])
    book.active.title, book.active.sheet_state = "Template", "hidden"
    plan = book.create_sheet("Plan")
    plan.append(["Item", "Cost"])
    plan.append(["Wages", 190000])
    plan["B2"].comment = Comment("70,000 Master - 1\n120,000 Mates - 2", "")
    book.active = 1
    return saved(book)


def test_the_first_view_has_an_index_the_visible_sheet_and_its_comments(parser):
    first = show(parser.document("a.xlsx", hidden_first()), 4000)
    assert "- Plan: 2 rows, 2 columns, 1 comment\n- Template (hidden): 400 rows, 2 columns" in first
    assert "| 2 | Wages | 190000 [comment] |" in first
    assert "Comment on B2: 70,000 Master - 1 <br> 120,000 Mates - 2" in first
    assert "line 1" not in first


async def test_one_sheet_by_its_name(make_context):
    context = make_context(page_chars=3000)
    name = context.workspace.save("a.xlsx", hidden_first())

    async def text(**arguments):
        return (await read.run(context, {"source": name, **arguments})).text

    summary = await text(sheet="template")
    assert ["line 399" in summary, "line 200" in summary, "Wages" in summary] == [
        True,
        False,
        False,
    ]
    assert "line 200" in await text(sheet="Template", page=2)
    assert (await text(sheet="Plan", find="line 1")).startswith("0 hits")
    with pytest.raises(ToolError, match="There are: 'Plan', 'Template'"):
        await text(sheet="Other")
    with pytest.raises(ToolError, match="has no sheets"):
        await text(source=context.workspace.save("a.txt", b"x"), sheet="Plan")


def test_a_formula_that_repeats_is_given_once(parser):
    def fill(sheet):
        for row in range(1, 51):
            sheet.write_row(row - 1, 0, [row, 99])
            if row != 20:
                sheet.write_formula(row - 1, 1, f"=A{row}*$A${2 if row == 30 else 1}", None, row)

    text = parser.text("a.xlsx", written(fill))
    assert text.count("{=") == 2
    assert "| 30 | 30 | 30 {=A30*$A$2} |" in text
    assert "Formula of B1 copied to: B2:B19, B21:B29, B31:B50" in text
    assert "not computed" not in text


@given(st.integers(0, 40), st.integers(0, 40))
def test_only_copies_share_a_relative_form(down, across):
    formula = 'SUM($A1:B$2,C:C)+LOG10(Z9)&"A1"'
    original = addresses.relative(formula, 1, 1)
    there = (1 + down, 1 + across)
    assert addresses.relative(addresses.shift_formula(formula, down, across), *there) == original
    assert (addresses.relative(formula, *there) == original) == (down == across == 0)


async def test_placeholder_results_are_flagged_without_libreoffice(make_context, capsys):
    context = make_context({"readers.libreoffice": "/nowhere"})
    name = context.workspace.save("a.xlsx", written(costs))
    text = (await read.run(context, {"source": name})).text
    assert "without the results of 3 formulas" in text
    assert "| 3 | 4 | 5 | 0 [not computed] |" in text
    load_table(context.workspace.root / name)
    assert "without their results" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.skipif(not find_program(None), reason="needs LibreOffice")
@pytest.mark.parametrize("stored", [b"<v>0</v>", b""])
async def test_libreoffice_computes_them_for_the_view_and_the_frame(make_context, stored):
    parts = unzipped(written(costs))
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace(b"<v>0</v>", stored)
    context = make_context()
    name = context.workspace.save("a.xlsx", zipped(parts))
    text = (await read.run(context, {"source": name})).text
    assert "| 21 {=A2*B2} |\n| 3 | 4 | 5 | 20 |\n| 4 |  |  | 41 {=C2+C3} |" in text
    path = context.workspace.root / name
    assert list(load_table(path).cost) == [21, 20, 41]
    path.write_bytes(saved(sheet_of([["cost"], [5]])))
    assert list(load_table(path).cost) == [5]


@pytest.mark.slow
@pytest.mark.skipif(not find_program(None), reason="needs LibreOffice")
async def test_what_libreoffice_cannot_or_may_not_compute_stays_flagged(make_context):
    context = make_context()
    with Server() as server:
        formulas = ["=1+1", "=NOSUCH(1)", f'=_xlfn.WEBSERVICE("{server.url}")']
        name = context.workspace.save("a.xlsx", saved(sheet_of([formulas])))
        text = (await read.run(context, {"source": name})).text
    assert "| 2 {=1+1} | [not computed] {=NOSUCH(1)} | [not computed] {=" in text
    assert not server.requests


def test_the_view_names_the_header_that_the_frame_takes(parser):
    rows = [["Sales"], [], [None, 2023, None, 2024], ["town", "Q1", "Q2", "Q1", "Q2"]]
    book = sheet_of([*rows, ["Ayr", 0.1, 2, 3, 4], ["Ely", 0.5, 6, 7, 8]])
    book.active["B5"].number_format = book.active["B6"].number_format = "0%"
    Path("a.xlsx").write_bytes(saved(book))
    names = "town, 2023 Q1, 2023 Q2, 2024 Q1, 2024 Q2"
    assert f"Rows 3-4 give its column names: {names}" in parser.text("a.xlsx", saved(book))
    assert ", ".join(load_table("a.xlsx")) == names


def test_whatever_else_the_file_holds_is_shown_or_named(parser):
    def fill(sheet):
        sheet.write("A1", "x")
        sheet.data_validation("A1", {"validate": "any", "input_message": "In tonnes"})
        sheet.insert_button("C3", {"caption": "Add up"})

    extra = {
        "xl/vbaProject.bin": "m",
        "xl/embeddings/memo.docx": "d",
        "customXml/item1.xml": "<a/>",
    }
    text = parser.text("a.xlsm", zipped(unzipped(written(fill)) | extra))
    assert "Prompt in A1: In tonnes" in text
    assert "At C3: [button: Add up]" in text
    assert "[embedded file a_files/memo.docx]" in text
    assert "zipfile opens]\nxl/vbaProject.bin (macros), customXml/item1.xml" in text


def record(kind, *fields):
    """As [MS-XLSB] lays one out. A field is bytes, a 32-bit number, or text."""
    data = b""
    for field in fields:
        if isinstance(field, str):
            field = struct.pack("<I", len(field)) + field.encode("utf-16-le")
        data += struct.pack("<I", field) if isinstance(field, int) else field
    return (
        bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data
    )


def test_xlsb_shows_errors_and_comments(parser):
    def links(kind, target):
        link = f'<Relationship Id="r" Type="urn:office/{kind}" Target="{target}"/>'
        return f"<Relationships>{link}</Relationships>"

    cells = (
        record(0, 0, bytes(13)) + record(5, 0, 0, struct.pack("<d", 1.5)) + record(3, 1, 0, b"\7")
    )
    parts = {
        "_rels/.rels": links("officeDocument", "xl/workbook.bin"),
        "xl/workbook.bin": record(156, 0, 1, "r", "S") + record(144) + record(132),
        "xl/_rels/workbook.bin.rels": links("worksheet", "worksheets/sheet1.bin"),
        "xl/worksheets/sheet1.bin": record(148, 0, 0, 0, 1) + record(145) + cells + record(146),
        "xl/worksheets/_rels/sheet1.bin.rels": links("comments", "../comments1.bin"),
        "xl/comments1.bin": record(632, "Ida") + record(635, bytes(36)) + record(637, b"\0", "Odd"),
    }
    text = parser.text("a.xlsb", zipped(parts))
    assert "| 1 | 1.5 [comment] | #DIV/0! |\nComment on A1 by Ida: Odd" in text
    assert "Not shown from an xlsb file: formulas" in text


async def test_a_big_csv_is_parsed_in_full_only_when_that_is_asked_for(make_context):
    context = make_context({"readers.text_mb": 1.5}, page_chars=3000)
    rows = "".join(f"k{n}x,{'é' * 50}\n" for n in range(20_000))
    name = context.workspace.save("a.csv", f"code,text\n{rows}".encode())
    first = (await read.run(context, {"source": name})).text
    assert first.startswith('20,001 lines in the file, 2 columns\nLoad it with: df = load_table("a')
    assert "| 2 | k0x | é" in first
    assert "Only the first rows" in first
    assert "k25x" in (await read.run(context, {"source": name, "page": 1})).text
    hits = (await read.run(context, {"source": name, "find": "k12000x"})).text
    assert hits.startswith("1 hit")
    assert "are all that is shown or searched (readers.text_mb)" in hits


def test_a_zero_in_an_accounting_format_is_a_dash(parser):
    book = sheet_of([[0, 1200]])
    for cell in book.active[1]:
        cell.number_format = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
    assert "| 0 ($-) | 1200 ($1,200.00) |" in parser.text("a.xlsx", saved(book))


def test_a_tick_in_wingdings_is_shown(parser):
    book = sheet_of([["ü", "ü"]])
    book.active["B1"].font = Font(name="Wingdings")
    assert "| ü | ü (✓) |" in parser.text("a.xlsx", saved(book))


def test_a_slicer_is_named_without_its_text_for_old_programs(parser):
    parts = unzipped(written(lambda sheet: sheet.insert_textbox("B2", "Update Excel")))
    drawing = parts["xl/drawings/drawing1.xml"]
    choice = b'<AlternateContent><Choice><slicer name="Port"/></Choice><Fallback><xdr:sp '
    drawing = drawing.replace(b"<xdr:sp ", choice)
    drawing = drawing.replace(b"</xdr:sp>", b"</xdr:sp></Fallback></AlternateContent>")
    text = parser.text("a.xlsx", zipped(parts | {"xl/drawings/drawing1.xml": drawing}))
    assert "At B2: [slicer, which may filter the data: Port]" in text
    assert "Update Excel" not in text


def test_a_frame_names_its_subtotals_and_hidden_rows(capsys):
    def budget(sheet):
        for number, row in enumerate([["item", "cost"], ["Crew"], ["Mate", 4], ["Cook", 3]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula("B2", "=SUM(B3:B4)", None, 7)
        sheet.write_formula("C4", "=SUM(B3:B4)", None, 7)  # a running total is data
        sheet.set_row(2, options={"hidden": True})

    Path("a.xlsx").write_bytes(written(budget))
    assert list(load_table("a.xlsx").cost) == [7, 4, 3]
    printed = capsys.readouterr().out
    assert "Row 2 looks like a total" in printed
    assert "hidden or filtered out are loaded too: 3." in printed

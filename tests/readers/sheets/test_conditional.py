"""Colours that conditional formats set, and the formats that come on request."""

import io

import pytest
import xlsxwriter
from openpyxl.styles import Font

from gaia_agent.readers import libreoffice
from gaia_agent.tools.builtin.read import read
from tests.readers.samples import saved, sheet_of
from tests.support.needs import needs_program


def marks_book():
    """Marks over 6 turn red. Hidden and merged cells shift what LibreOffice draws."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        book.add_worksheet("Cover").write("A1", "Term 1")
        sheet = book.add_worksheet("Marks & more")
        sheet.write("B2", "", book.add_format({"border": 1}))
        sheet.merge_range("C3:E3", "Marks")
        yellow = book.add_format({"bg_color": "#FFFF00"})
        for row, mark in enumerate([3, 9, 5, 8], 4):
            sheet.write_row(row, 2, [mark, "x", mark], yellow)
        sheet.write_comment("C5", "Resit")
        sheet.set_row(6, options={"hidden": True})
        sheet.set_column("D:D", options={"hidden": True})
        red = book.add_format({"bg_color": "#FF0000", "font_color": "#0000FF"})
        sheet.conditional_format(
            "E5:E8", {"type": "cell", "criteria": ">", "value": 6, "format": red}
        )
    return file.getvalue()


def test_without_libreoffice_the_cells_are_marked_as_possibly_coloured(parser):
    text = parser.text("a.xlsx", marks_book())
    assert "Possibly coloured, by a conditional format that is not applied here: E5:E8" in text


@pytest.mark.slow
@needs_program("soffice", "libreoffice-calc")
@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
async def test_libreoffice_gives_the_colours(make_context, tmp_path, kind):
    (path := tmp_path / "made.xlsx").write_bytes(marks_book())
    if kind != "xlsx":
        program = libreoffice.find_program(None)
        path = await libreoffice.convert(program, path, "xlsx", kind, tmp_path)
    context = make_context()
    source = context.workspace.save(f"a.{kind}", path)
    lines = (await read.run(context, {"source": source})).text.splitlines()
    assert "Fill #FF0000 (red): E6, E8" in lines
    assert "Font colour #0000FF (blue): E6, E8" in lines
    assert "Fill #FFFF00 (yellow): C5, D5, E5, C6, D6, C7, D7, E7, C8, D8" in lines
    assert not any("Possibly" in line for line in lines)


async def test_many_formats_and_fonts_come_on_request(make_context):
    book = sheet_of([[1.5] * 12])
    for places, cell in enumerate(book.active[1], 1):
        cell.number_format, cell.font = "0." + "0" * places, Font(bold=True, strike=places == 1)
    context = make_context()
    source = context.workspace.save("a.xlsx", saved(book))
    first = (await read.run(context, {"source": source, "page": 1})).text
    assert "Struck through: A1" in first
    assert "Bold" not in first
    assert "Not shown: number formats and fonts of Sheet" in first
    for sheet in ({}, {"sheet": "Sheet"}):
        later = (await read.run(context, {"source": source, "page": 2, **sheet})).text
        assert "Bold: A1:L1\nFormat 0.0: A1" in later

"""Equations in text boxes, what a chart draws beside its values, and printed headers."""

import io
import re

import pptx
import xlsxwriter

from tests.readers.samples import saved, unzipped, zipped

EQUATION = (
    b'<a14:m xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main">'
    b'<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"><m:f>'
    b"<m:num><m:r><m:t>s</m:t></m:r></m:num>"
    b"<m:den><m:rad><m:deg/><m:e><m:r><m:t>n</m:t></m:r></m:e></m:rad></m:den>"
    b"</m:f></m:oMath></a14:m>"
)


def workbook(draw):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("S")
        for number, row in enumerate([["Port", "Boats", "Rafts"], ["Ayr", 1, 5], ["Ely", 4, 6]]):
            sheet.write_row(number, 0, row)
        draw(book, sheet)
    return file.getvalue()


def replaced(content, part, pattern, new):
    members = unzipped(content)
    members[part] = re.sub(pattern, new, members[part])
    return zipped(members)


def with_chart(*series):
    def draw(book, sheet):
        chart = book.add_chart({"type": "line"})
        for options in series:
            chart.add_series(options)
        sheet.insert_chart("E1", chart)

    return workbook(draw)


BOATS = {"name": "Boats", "categories": "=S!$A$2:$A$3", "values": "=S!$B$2:$B$3"}


def test_an_equation_in_a_text_box_keeps_its_form(parser):
    book = workbook(lambda _, sheet: sheet.insert_textbox("E1", "x"))
    book = replaced(book, "xl/drawings/drawing1.xml", rb"<a:r>.*</a:r>", EQUATION)
    assert "[text box: s/(sqrt(n))]" in parser.text("a.xlsx", book)


def test_an_equation_on_a_slide_keeps_its_form(parser):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text = "x"
    content = replaced(saved(deck), "ppt/slides/slide1.xml", rb"<a:r>.*</a:r>", EQUATION)
    assert "s/(sqrt(n))" in parser.text("a.pptx", content)


def test_series_share_the_categories_of_the_first(parser):
    book = with_chart(BOATS, {"name": "Rafts", "values": "=S!$C$2:$C$3"})
    assert "  | Ely | 4 | 6 |" in parser.text("a.xlsx", book)


def test_an_automatic_title_and_a_trend_line_are_named(parser):
    book = with_chart(BOATS | {"trendline": {"type": "log", "display_equation": True}})
    book = replaced(book, "xl/charts/chart1.xml", b"<c:chart>", b"<c:chart><c:title/>")
    text = parser.text("a.xlsx", book)
    assert "[line chart: Boats]" in text
    assert "[log trend line of Boats: its equation or R² is drawn, but not stored]" in text


def test_a_font_code_does_not_split_a_printed_header(parser):
    book = workbook(lambda _, sheet: sheet.set_header("&LOars && sail&16s&RDraft"))
    assert "Printed header: Oars & sails Draft" in parser.text("a.xlsx", book)

"""Tables whose rules or spacing mislead, and tables that run over pages."""

import io
import re

import pytest
from reportlab.platypus import SimpleDocTemplate, Table

from gaia_agent.tools.builtin.read import read
from tests.readers.pdf.test_pdf import table
from tests.readers.samples import pdf

XS = [40, 130, 200, 330, 480, 560]
HEADER = ["Document", "Posted", "Payee", "Description", "Amount"]
ROWS = [
    ["D-2031-07", "03/04/2031", "Quay Stores", "Rope and tar", "1,250.00"],
    ["", "", "Ida Berg", "Pilot", "980.50"],
    ["D-2031-09", "03/09/2031", "North Ferry", "Fares", "12.00"],
    ["", "", "Bo Ek", "Lamp keeper", "77.25"],
]
FEES = [["Port", "Boats", "Fee"], *([f"Quay {n}", str(n), f"{n}.50"] for n in range(1, 121))]


def rows_in(text):
    return [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ")]


@pytest.mark.parametrize("rules", ["none", "header", "header and frame", "header and rows"])
def test_rows_keep_the_header_s_columns(parser, rules):
    def draw(canvas):
        canvas.setFontSize(9)
        for y, row in zip(range(700, 0, -18), [HEADER, *ROWS], strict=False):
            for x, cell in zip(XS, row[:4], strict=False):
                canvas.drawString(x + 3, y, cell)
            canvas.drawRightString(XS[5] - 3 - 42 * (row is HEADER), y, row[4])
        if rules != "none":
            canvas.grid(XS, [713, 695])
        if "and" in rules:
            canvas.grid([XS[0], XS[-1]], range(695, 622, -18 if "rows" in rules else -72))

    assert rows_in(parser.text("a.pdf", pdf(draw))) == [HEADER, *ROWS]


def test_cells_that_nearly_touch_are_told_apart(parser):
    rows = [["No", "Date", "Sum"], *[["D-2031-070", "03/04/2031", "1,250.00"]] * 3]

    def draw(canvas):
        for y, row in zip(range(700, 0, -16), rows, strict=False):
            for x, cell in zip((50, 120, 186), row, strict=True):
                canvas.drawString(x, y, cell)

    assert rows_in(parser.text("a.pdf", pdf(draw))) == rows


def test_columns_with_little_padding_under_a_header_of_two_rows(parser):
    header = [["Payee", "Dates", "", "Purpose", "Sum"], ["", "From", "To", "", ""]]
    rows = [
        ["Ida Berg", "03/01/2031", "03/15/2031", "Pilot", "763.85"],
        ["Bo Ek", "", "", "Oil", "9.50"],
    ] * 3
    style = [(side, (0, 0), (-1, -1), 3) for side in ("LEFTPADDING", "RIGHTPADDING")]
    text = parser.text("a.pdf", pdf(table(header + rows, style)))
    assert rows_in(text)[-6:] == rows


def long_table(*tables, ruled=False, repeat=0):
    file = io.BytesIO()
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black")] * ruled

    def margins(canvas, _):
        canvas.drawString(50, 810, "Harbour dues")
        canvas.drawString(280, 30, f"Page {canvas.getPageNumber()}")

    story = [Table(rows, 100, style=style, repeatRows=repeat) for rows in tables]
    SimpleDocTemplate(file).build(story, margins, margins)
    return file.getvalue()


@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("ruled", [False, True])
@pytest.mark.parametrize("count", [39, 121], ids=["one row over", "long"])
def test_a_table_that_runs_over_pages_has_one_header(parser, ruled, repeat, count):
    first, *later = parser.parse(
        "a.pdf", long_table(FEES[:count], ruled=ruled, repeat=repeat)
    ).parts
    assert later
    assert all("[table continued from page 1" in page.text for page in later)
    tables = [rows_in(page.text) for page in (first, *later)]
    assert [rows[0] for rows in tables] == [FEES[0]] * len(tables)
    assert [row for rows in tables for row in rows[1:]] == FEES[1:count]


def test_a_new_table_at_the_top_of_a_page_keeps_its_own_header(parser):
    other = [["Keeper", "Age", "Pay"], ["Ida", "40", "7.25"], ["Bo", "31", "6.75"]]
    _, second = parser.parse("a.pdf", long_table(FEES[:38], other)).parts
    assert rows_in(second.text) == other
    assert "continued" not in second.text


async def test_a_late_page_and_a_hit_have_the_header(make_context):
    context = make_context(page_chars=4000)
    source = {"source": context.workspace.save("a.pdf", long_table(FEES))}
    assert rows_in((await read.run(context, source | {"page": 4})).text)[0] == FEES[0]
    hits = (await read.run(context, source | {"find": "99.50"})).text
    assert re.search(
        r"\| Port .*\n.*\n\[page 3, line \d+, column Fee] \| Quay 99 \| 99 \| 99.50 \|", hits
    )

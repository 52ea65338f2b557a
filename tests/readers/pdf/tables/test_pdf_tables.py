"""Tables whose rules or spacing mislead, and tables that run over pages."""

import io
import re

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from gaia_agent.tools.builtin.read import read
from tests.readers.pdf.test_pdf import GRID, table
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


def placed(*lines, rules=()):
    """Each line is a dict of texts by the place of their right edge; the first is flush left."""

    def draw(canvas):
        canvas.setFontSize(10)
        for index, line in enumerate(lines):
            for x, text in line.items():
                write = canvas.drawString if x < 100 else canvas.drawRightString
                write(x, 700 - 14 * index, text)
        canvas.lines(
            [(left, 696 - 14 * under, right, 696 - 14 * under) for under, left, right in rules]
        )

    return pdf(draw)


BALANCE_SHEET = placed(
    {50: "Balance sheet of the Harbour Trust, in thousands of crowns, audited in the spring"},
    {425: "December 31,"},
    {345: "2031", 445: "2030"},
    {50: "Assets"},
    {50: "Current assets"},
    {60: "Cash", 300: "$", 370: "3,604", 385: "$", 470: "3,160"},
    {60: "Boats, less what has been written"},
    {60: "off since they were built", 370: "(1,963", 378: ")", 470: "978"},
    {50: "Total", 300: "$", 370: "1,641", 385: "$", 470: "4,138"},
)


def test_a_balance_sheet_has_its_years_and_whole_amounts(parser):
    assert rows_in(parser.text("a.pdf", BALANCE_SHEET)) == [
        ["", "December 31,", "December 31,"],
        ["", "2031", "2030"],
        ["Assets", "", ""],
        ["Current assets", "", ""],
        ["Cash", "$3,604", "$3,160"],
        ["Boats, less what has been written off since they were built", "(1,963)", "978"],
        ["Total", "$1,641", "$4,138"],
    ]


async def test_a_hit_in_a_balance_sheet_shows_its_year(make_context):
    context = make_context()
    source = context.workspace.save("a.pdf", BALANCE_SHEET)
    hits = (await read.run(context, {"source": source, "find": "3,160"})).text
    assert "column December 31, 2030]" in hits


def test_a_sign_after_its_amount_stays_there(parser):
    rows = [["Item", "Each", "Sum"], ["Rope", "19,85 €", "39,70 €"], ["Tar", "2,00 €", "6,00 €"]]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, colWidths=90)))) == rows


@pytest.mark.parametrize("rules", [[], [(0, 175, 300), (0, 335, 460), (2, 50, 460)]])
def test_a_heading_is_over_each_of_its_columns(parser, rules):
    content = placed(
        {255: "North", 415: "South"},
        {220: "Boats", 300: "Fees", 380: "Boats", 460: "Fees"},
        {50: "Month", 220: "in", 300: "paid", 380: "in", 460: "paid"},
        {50: "May", 220: "12", 300: "3.50", 380: "7", 460: "1.25"},
        {50: "June", 220: "15", 300: "4.00", 380: "9", 460: "2.75"},
        rules=rules,
    )
    assert rows_in(parser.text("a.pdf", content))[:3] == [
        ["Month", "North", "North", "South", "South"],
        ["Month", "Boats in", "Fees paid", "Boats in", "Fees paid"],
        ["May", "12", "3.50", "7", "1.25"],
    ]


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
def test_a_row_of_data_is_not_taken_for_the_header(parser, style):
    rows = [["Small room", "45"], ["Main hall", "165"], ["Kitchen", "30"]]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, style, colWidths=120)))) == [
        ["", ""],
        *rows,
    ]


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
def test_a_caption_and_a_source_are_no_rows(parser, style):
    rows = [["Figure 2.", "Dues by port", ""], *FEES[:4], ["Source:", "the harbour office", ""]]
    if style:
        rows[0], rows[-1] = ([" ".join(row), "", ""] for row in (rows[0], rows[-1]))
    spans = [("SPAN", (0, row), (2, row)) for row in (0, -1) if style]
    text = parser.text("a.pdf", pdf(table(rows, style + spans, colWidths=90)))
    assert rows_in(text) == FEES[:4]
    assert "\nFigure 2. Dues by port\n" in text
    assert "\nSource: the harbour office\n" in text


def test_a_wrapped_number_in_a_ruled_table_is_one_number(parser):
    rows = [
        ["Class", "Durability", "Zones"],
        ["Standard\nStorage", "99.99999999\n9%", "3"],
        ["Cold\nStorage", "99.99999999\n9%", "1"],
    ]
    style = [*GRID, ("VALIGN", (0, 0), (-1, -1), "TOP")]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, style))))[1:] == [
        ["Standard Storage", "99.999999999%", "3"],
        ["Cold Storage", "99.999999999%", "1"],
    ]


def test_an_underline_does_not_divide_a_cell(parser):
    link = Paragraph("<u>Mooring rope of</u> <u>hemp</u>", getSampleStyleSheet()["Normal"])
    rows = [["No", "Item", "Price"], ["1", link, "519.27"], ["2", "Tar", "18.06"]]
    style = [*GRID, *((side, (0, 0), (-1, -1), 1) for side in ("LEFTPADDING", "RIGHTPADDING"))]
    text = parser.text("a.pdf", pdf(table(rows, style, colWidths=74)))
    assert rows_in(text)[1:] == [["1", "Mooring rope of hemp", "519.27"], rows[2]]


def test_labels_beside_the_rules_keep_to_their_rows(parser):
    rows = FEES[:6]
    style = [("GRID", (1, 0), (-1, -1), 0.5, "black"), ("LINEBELOW", (0, 0), (0, 0), 0.5, "black")]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, style, colWidths=90)))) == rows


def test_a_footnote_s_mark_is_not_part_of_a_word(parser):
    normal = getSampleStyleSheet()["Normal"]
    marked = ["Total<super>a</super> 512<super>(1)</super>", "<super>2</super>Estimated in May"]
    text = parser.text("a.pdf", pdf(table([[Paragraph(m, normal)] for m in marked], colWidths=200)))
    assert "Total^a 512^(1)" in text
    assert "^2 Estimated in May" in text


def test_a_mark_that_is_drawn_after_its_line_stays_with_its_word(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "It was late.")
        canvas.drawString(115, 700, "The ferry had gone by then")
        canvas.setFontSize(7)
        canvas.drawString(108, 705, "1")

    assert "It was late.^1 The ferry had gone by then" in parser.text("a.pdf", pdf(draw))


@pytest.mark.parametrize(
    ("colours", "told"),
    [(["orange", "green", "blue"], True), (["blue", "lightblue", "grey"], False)],
)
def test_colours_that_may_mean_something_are_mentioned(parser, colours, told):
    fills = [("BACKGROUND", (0, n), (-1, n), colour) for n, colour in enumerate(colours)]
    text = parser.text("a.pdf", pdf(table(FEES[:4], GRID + fills)))
    assert ("cells have colours" in text) == told


def test_rules_that_run_through_the_text_are_mentioned(parser):
    def draw(canvas):
        table(FEES[:5], GRID)(canvas)
        canvas.line(-150, -23, -30, -23)

    assert "layout is unclear" in parser.text("a.pdf", pdf(draw))


def test_a_typed_table_with_dashes_for_rules_and_dots_that_lead_to_its_numbers(parser):
    typed = """\
--------------------------------------
                   Boats in harbour
                 ---------------------
Port               May    June    July
--------------------------------------
Quay........... 1,200   1,310     980
Old Harbour....    45      51   1,044
Bay............ 2,007   2,100   2,315
--------------------------------------"""

    def draw(canvas):
        canvas.setFont("Courier", 10)
        for index, line in enumerate(typed.splitlines()):
            canvas.drawString(50, 700 - 12 * index, line)

    assert rows_in(parser.text("a.pdf", pdf(draw))) == [
        ["Port", *["Boats in harbour"] * 3],
        ["Port", "May", "June", "July"],
        ["Quay", "1,200", "1,310", "980"],
        ["Old Harbour", "45", "51", "1,044"],
        ["Bay", "2,007", "2,100", "2,315"],
    ]


@pytest.mark.parametrize("ruled", [False, True])
def test_a_list_s_first_entry_is_not_repeated_as_a_header(parser, ruled):
    talks = [[f"Room A{n}", f"Panel {n}: Boats", "Ida Berg"] for n in range(60)]
    pages = parser.parse("a.pdf", long_table(talks, ruled=ruled)).parts
    assert [row for page in pages for row in rows_in(page.text) if any(row)] == talks


@pytest.mark.parametrize(("title", "continued"), [("Day 2", False), ("Day 1", True)])
def test_a_table_with_a_title_of_its_own_is_a_new_one(parser, title, continued):
    def page(title):
        def draw(canvas):
            canvas.drawString(50, 750, title)
            for y, row in zip(range(730, 60, -18), FEES, strict=False):
                for x, cell in zip((50, 150, 250), row, strict=True):
                    canvas.drawString(x, y, cell)

        return draw

    second = parser.parse("a.pdf", pdf(page("Day 1"), page(title))).parts[1]
    assert ("continued" in second.text) == continued

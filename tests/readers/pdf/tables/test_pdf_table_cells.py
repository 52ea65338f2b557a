"""Wrapped, spanning and turned cells, and text that only looks like a table."""

import io
import random

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from gaia_agent.layout.geometry import Box
from gaia_agent.layout.page import Drawn, lay_out
from tests.readers.pdf.tables.test_pdf_tables import FEES, placed, rows_in
from tests.readers.pdf.test_pdf import GRID, table
from tests.readers.samples import pdf

WORDS = ["harbour", "ferry", "Oslo", "lamp", "keeper", "of", "tide", "Monday", "cargo", "the", "15"]
LOOKS = {
    "bare": [],
    "header rule": [("LINEBELOW", (0, 0), (-1, 0), 0.5, "black")],
    "row rules": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "stripes": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightblue", None])],
    "walls": [("BOX", (0, 0), (-1, -1), 0.5, "black"), ("LINEAFTER", (0, 0), (-1, -1), 1, "black")],
}
UNCLEAR = "layout is unclear"


def document(rows, widths, style, alignment=0):
    file = io.BytesIO()
    plain = ParagraphStyle("cell", alignment=alignment)
    cells = [[Paragraph(cell, plain) for cell in row] for row in rows]
    story = [Paragraph("The work of the week", plain), Paragraph("is set out below.", plain)]
    SimpleDocTemplate(file).build([*story, Table(cells, widths, style=style, spaceBefore=20)])
    return file.getvalue()


def unwrapped(text):
    return rows_in(text.replace(" <br> ", " "))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE"])
@pytest.mark.parametrize("look", LOOKS)
def test_wrapped_cells_keep_to_their_rows(parser, look, alignment, seed):
    chance = random.Random(seed)

    def words(most):
        return " ".join(["Quay", *chance.choices(WORDS, k=chance.randint(0, most))])

    rows = [["Keeper", "Task", "Date of the next visit", "Remarks"]]
    rows += [["Maria van Santos", words(20), f"{n} October 2031", words(9)] for n in range(1, 6)]
    style = [*LOOKS[look], ("VALIGN", (0, 0), (-1, -1), alignment)]
    text = parser.text("a.pdf", document(rows, [65, 190, 72, 120], style))
    assert unwrapped(text) == rows
    assert UNCLEAR not in text


def test_justified_cells_are_not_cut_into_columns(parser):
    remark = "painted and recommissioned by the harbourmaster notwithstanding the weather"
    rows = [["Boat", "Remark"], *([name, remark] for name in ("Ida", "Bo", "Eva"))]
    style = [("VALIGN", (0, 0), (-1, -1), "TOP")]
    assert unwrapped(parser.text("a.pdf", document(rows, [80, 195], style, alignment=4))) == rows


def test_a_table_that_is_drawn_column_by_column_keeps_its_rows(parser):
    def draw(canvas):
        for x, column in zip((50, 150, 250), zip(*FEES[:5], strict=True), strict=True):
            for index, cell in enumerate(column):
                canvas.drawString(x, 700 - 14 * index, cell)

    assert rows_in(parser.text("a.pdf", pdf(draw))) == FEES[:5]


def test_a_label_that_is_centred_on_several_rows_is_in_each(parser):
    months = [["May", "12"], ["June", "15"], ["July", "9"], ["August", "4"]]

    def draw(canvas):
        for x, name in zip((50, 150, 250), ("Port", "Month", "Boats"), strict=True):
            canvas.drawString(x, 716, name)
        for top, port in ((700, "Quay"), (636, "Bay")):
            canvas.drawString(50, top - 24, port)
            for index, (month, boats) in enumerate(months):
                canvas.drawString(150, top - 16 * index, month)
                canvas.drawString(250, top - 16 * index, boats)

    assert rows_in(parser.text("a.pdf", pdf(draw)))[1:] == [
        [port, *month] for port in ("Quay", "Bay") for month in months
    ]


def test_rows_of_amounts_between_the_same_two_rules_stay_apart(parser):
    rows = [["Port", "Boats", "Fee"], *FEES[1:4], ["North", "7", "1.25"], ["South", "8", "2.75"]]
    style = [*LOOKS["walls"], ("LINEBELOW", (0, 0), (-1, 3), 0.5, "black")]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, style, colWidths=90)))) == rows


def test_a_rule_that_is_missing_in_one_column_does_not_merge_its_cells(parser):
    rows = [["Time", "Talk"], ["8:15 - 9:15", "Tides"], ["9:15 - 9:45", "Knots"], ["10:00", "Tea"]]
    style = [
        *LOOKS["walls"],
        *(("LINEBELOW", (int(row == 1), row), (1, row), 0.5, "black") for row in range(3)),
    ]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, style, colWidths=90)))) == rows


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("Ida Berg, harbour pilot\nida@example.org", "Ida Berg, harbour pilot ida@example.org"),
        ("Ida Berg, harbour pilot\nQuay Street", "Ida Berg, harbour pilot <br> Quay Street"),
        ("4-5pm: rowing for the young ones\n5-6pm: knots", "ones <br> 5-6pm: knots"),
        ("https://example.org/tides/north-\nquay.html", "example.org/tides/north-quay.html"),
    ],
)
def test_the_lines_of_a_ruled_cell_run_on_or_stay_apart(parser, cell, shown):
    rows = [["Day", "Who"], ["Monday", cell], ["Friday", "Bo"]]
    assert shown in parser.text("a.pdf", pdf(table(rows, GRID, colWidths=[70, 160])))


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
def test_a_header_alone_at_the_foot_of_a_page_heads_the_next(parser, style):
    def part(rows, y):
        def draw(canvas):
            drawn = Table(rows, 100, style=style)
            drawn.wrapOn(canvas, 400, 400)
            drawn.drawOn(canvas, 50, y)

        return draw

    second = parser.parse("a.pdf", pdf(part(FEES[:1], 110), part(FEES[1:6], 650))).parts[1]
    assert rows_in(second.text) == FEES[:6]
    assert "continued from page 1" in second.text


def test_a_caption_between_two_ruled_tables_hides_neither(parser):
    rows = [["Quay", "+1", "+2", "+3", "+4"], *[["Bay", "x", "y", "z", "x"]] * 3]

    def draw(canvas):
        for y, own in ((600, rows), (518, rows[:3])):
            drawn = Table(own, 40, style=GRID)
            drawn.wrapOn(canvas, 400, 400)
            drawn.drawOn(canvas, 50, y)
        canvas.drawString(50, 580, "Table 2. The same for the winter after")

    assert [row for row in rows_in(parser.text("a.pdf", pdf(draw))) if any(row)] == rows + rows[:3]


def turned(canvas, x, y, text):
    canvas.saveState()
    canvas.translate(x, y)
    canvas.rotate(90)
    canvas.drawString(0, 0, text)
    canvas.restoreState()


def draw_fees(canvas, rows):
    for index, row in enumerate(rows):
        for x, cell in zip((80, 180, 230), row, strict=True):
            canvas.drawString(x, 700 - 18 * index, cell)


def test_turned_names_head_their_columns(parser):
    def draw(canvas):
        turned(canvas, 190, 716, "Boats")
        turned(canvas, 245, 716, "Fee")
        draw_fees(canvas, FEES[1:6])

    assert rows_in(parser.text("a.pdf", pdf(draw))) == [["", "Boats", "Fee"], *FEES[1:6]]


def test_a_turned_label_is_in_the_rows_that_it_stands_beside(parser):
    def draw(canvas):
        draw_fees(canvas, FEES[:7])
        turned(canvas, 155, 628, "Closed")

    text = parser.text("a.pdf", pdf(draw))
    labelled = [row[0][:6] for row in rows_in(text) if "Closed" in " ".join(row)]
    assert labelled == ["Quay 2", "Quay 3", "Quay 4"]


def lines_at(*lines, font="Helvetica"):
    """Each line is a dict of texts by the place of their left edge."""

    def draw(canvas):
        canvas.setFont(font, 10)
        for index, line in enumerate(lines):
            for x, text in line.items():
                canvas.drawString(x, 700 - 13 * index, text)

    return pdf(draw)


NO_TABLES = {
    "contents": lines_at(
        {50: "1", 70: "Harbours", 400: "3"},
        *({70: f"1.{n}", 100: "Quays" + " ." * 44, 400: str(n + 3)} for n in range(1, 4)),
    ),
    "listing": lines_at(
        {50: "1:", 75: "Count the boats"},
        {50: "2:", 75: "for each boat do"},
        {50: "3:", 90: "take its fee"},
        {50: "4:", 75: "end for"},
    ),
    "formulas": lines_at(
        {150: "fee = boats", 230: "x rate", 400: "(1)"},
        {50: "where", 110: "rate = 3", 190: "holds for", 270: "all", 330: "ports"},
        {140: "sum = fee", 215: "+ tax", 400: "(2)"},
    ),
    "cv": placed(
        {50: "Harbour School", 500: "Oslo"},
        {50: "Master of Tides", 500: "May 2031 - June 2033"},
        {50: "North Ferry", 500: "Bergen, Norway"},
        {50: "Pilot", 500: "Since 2033"},
    ),
}


@pytest.mark.parametrize("kind", NO_TABLES)
def test_text_that_lines_up_is_no_table(parser, kind):
    assert not rows_in(parser.text("a.pdf", NO_TABLES[kind]))


def test_a_form_s_first_field_is_no_header(parser):
    fields = [["Body:", "Harbour Council"], ["Place:", "Town Hall"], ["Chair:", "Ida Berg"]]
    content = lines_at(*({50: name, 150: value} for name, value in fields))
    assert rows_in(parser.text("a.pdf", content)) == [["", ""], *fields]


def test_a_symbol_that_looks_like_a_bullet_does_not_end_the_table(parser):
    rows = [["Symbol", "Meaning"], ["Fee", "Paid"], ["Tax", "Owed"], ["a", "Age"], ["b", "Boats"]]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, colWidths=90)))) == rows


def test_cells_that_keep_poorly_to_their_columns_are_mentioned(parser):
    content = lines_at(
        {50: "Item", 200: "Maker", 350: "Place"},
        {50: "Rope", 200: "Berg", 350: "Quay"},
        {50: "Tar", 200: "Ek", 350: "Bay"},
        {50: "Oil", 215: "Santos", 372: "Pier"},
        {50: "Lamps", 200: "Wei", 332: "Dock"},
    )
    assert UNCLEAR in parser.text("a.pdf", content)


def test_a_section_s_name_across_the_columns_does_not_end_the_table(parser):
    section = ["Boats that came in after the harbour had closed", "", ""]
    rows = [["Boat", "Port", "Cargo"], ["Ida", "Quay", "Rope"], ["Bo", "Bay", "Tar"]]
    rows += [section, ["Eva", "Pier", "Oil"]]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, colWidths=90)))) == rows


def test_a_title_and_a_caption_are_in_no_cell(parser):
    content = lines_at(
        {215: "Our boats"},
        {50: "Boat", 200: "Remark"},
        {50: "Ida", 200: "Painted in the spring of last year"},
        {50: "Bo", 200: "Sold to the keeper of the lamp"},
        {230: "Table 2: The boats"},
    )
    assert rows_in(parser.text("a.pdf", content)) == [
        ["Boat", "Remark"],
        ["Ida", "Painted in the spring of last year"],
        ["Bo", "Sold to the keeper of the lamp"],
    ]


def test_two_tables_side_by_side_stay_two(parser):
    other = [["Keeper", "Age"], ["Ida", "40"], ["Bo", "31"], ["Eva", "58"]]

    def draw(canvas):
        for x, rows in ((50, FEES[:4]), (330, other)):
            drawn = Table(rows, 70)
            drawn.wrapOn(canvas, 400, 400)
            drawn.drawOn(canvas, x, 600)

    assert rows_in(parser.text("a.pdf", pdf(draw))) == FEES[:4] + other


def test_a_per_cent_sign_in_a_column_of_units_stays_there(parser):
    rows = [["Name", "Most", "Unit"], ["Error", "1.0", "%"], ["Delay", "2.5", "ms"]]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, GRID)))) == rows


def test_a_date_over_several_columns_stays_whole(parser):
    content = placed(
        {262: "May 31, 2031"},
        {50: "Item", 230: "Boats", 270: "Fees"},
        {50: "Quay", 230: "12", 270: "3.50"},
        {50: "Bay", 230: "15", 270: "4.00"},
    )
    assert rows_in(parser.text("a.pdf", content))[0] == ["Item", "May 31, 2031", "May 31, 2031"]


def test_names_in_lower_case_start_rows_of_their_own(parser):
    rows = [["Tool", "Least", "Most"], ["Winch", "8.3s", "8.7s"], ["crane", "41.1s", "46.8s"]]
    rows += [["hoist", "27.1s", "27.5s"]]
    content = lines_at(*(dict(zip((50, 150, 250), row, strict=True)) for row in rows))
    assert rows_in(parser.text("a.pdf", content)) == rows


@pytest.mark.parametrize("style", [GRID, LOOKS["row rules"]], ids=["ruled", "row rules"])
def test_a_first_row_with_a_date_like_the_next_is_no_header(parser, style):
    rows = [["12-May", "Lab", "Knots"], ["14-May", "Talk", "Tides"], ["19-May", "Lab", "Sails"]]
    text = parser.text("a.pdf", pdf(table(rows, style, colWidths=90)))
    assert rows_in(text) == [["", "", ""], *rows]


def test_the_last_two_rows_at_the_very_top_of_a_page_keep_their_header(parser):
    def part(rows, y):
        def draw(canvas):
            drawn = Table(rows, 100, style=GRID)
            drawn.wrapOn(canvas, 400, 400)
            drawn.drawOn(canvas, 50, y)
            if y > 700:
                canvas.drawString(50, 600, "Dues are paid in May.")
                canvas.drawString(50, 500, "Late payers are fined.")

        return draw

    second = parser.parse("a.pdf", pdf(part(FEES[:9], 80), part(FEES[9:11], 730))).parts[1]
    assert rows_in(second.text) == [FEES[0], *FEES[9:11]]


def test_a_heading_that_a_rule_parts_from_the_names_is_over_those_around_its_middle(parser):
    places = (150, 190, 230, 270, 310, 380, 420, 460, 500, 540)
    names = ["2031", "2030", "All", "Own", "Rate"] * 2
    content = placed(
        {277: "Change", 507: "Change"},
        {50: "Port"} | dict(zip(places, names, strict=True)),
        {50: "Quay"} | dict.fromkeys(places, "12.5"),
        {50: "Bay"} | dict.fromkeys(places, "31.0"),
        rules=[(0, 50, 315), (0, 350, 545), (1, 50, 315), (1, 350, 545)],
    )
    group = ["2031", "2030", "Change", "Change", "Change"]
    assert rows_in(parser.text("a.pdf", content))[0] == ["Port", *group, *group]


@pytest.mark.parametrize("seed", range(40))
def test_no_word_is_lost_however_the_cells_are_strewn(seed):
    chance = random.Random(seed)
    words = []
    for row in range(chance.randint(2, 12)):
        for column in chance.sample(range(5), chance.randint(1, 5)):
            top = 20 * row + chance.choice([0, 0, 0, -5, 5])
            for line in range(chance.choice([1, 1, 2])):
                text = chance.choice(["Quay{}x", "tide{}x", "{}.25"]).format(1000 + len(words))
                left = 80 * column + chance.choice([0, 0, 9])
                words.append(Box(left, top + 10 * line, left + 45, top + 10 * line + 9, text))
    if seed % 2:
        words.sort(key=lambda word: (round(word.top / 20), word.left))
    for index, word in enumerate(words):
        word.order = 10 * index
    texts = [word.text for word in words]
    rules = [Box(0, y, 400, y) for y in chance.sample(range(-3, 240, 20), chance.randint(0, 6))]
    blocks = lay_out(words, Drawn(rules))
    shown = " ".join(block.text + " ".join(map(" ".join, block.rows)) for block in blocks)
    assert [text for text in texts if text not in shown] == []


def test_wrapped_cells_whose_rows_are_only_guessed_are_mentioned(parser):
    def draw(canvas):
        for x, name in zip((50, 200, 300), ("Dish", "Small", "Large"), strict=True):
            canvas.drawString(x, 720, name)
        for index, text in enumerate(["Fried", "Cod", "Smoked", "Eel", "Salted", "Herring"]):
            canvas.drawString(50, 700 - 16 * index, text)
        for x in (200, 300):
            for index in range(3):
                canvas.drawString(x, 700 - 32 * index, f"{x + index}.50")

    assert UNCLEAR in parser.text("a.pdf", pdf(draw))

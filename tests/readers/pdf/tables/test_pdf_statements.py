"""Financial statements: each number stands under its own year."""

import pytest

from tests.readers.pdf.tables.test_pdf_tables import rows_in
from tests.readers.samples import pdf

XS = [330, 410, 490, 570]  # the right edges of the columns of values


def row(canvas, y, label, cells):
    canvas.drawString(30, y, label)
    for x, cell in zip(XS, cells, strict=False):
        canvas.drawRightString(x, y, cell)


def body(canvas, top, count=4):
    for n in range(count):
        row(canvas, top - 14 * n, f"Harbour dues {chr(65 + n % 26)}", [f"{n + 1},250"] * 4)


def statement(names, heading="Year ended", titles=()):
    def draw(canvas):
        canvas.setFontSize(9)
        canvas.drawString(30, 785, "Contents")
        for y, title in zip((760, 749), titles, strict=False):
            canvas.drawCentredString(300, y, title)
        canvas.drawCentredString(420, 720, heading)
        canvas.line(270, 716, 570, 716)
        row(canvas, 706, "", names)
        canvas.line(270, 702, 570, 702)
        body(canvas, 690, 44)

    return draw


YEARS = ["2031", "2030", "2029", "2028"]
PORTS = ["North", "South", "East", "West"]
UNIT = "(in thousands)"


@pytest.mark.parametrize(
    ("first", "second", "continued"),
    [
        (statement(YEARS), statement(YEARS), True),
        (statement(PORTS, "2031"), statement(PORTS, "2030"), False),
        (statement(YEARS), statement(PORTS), False),
        (statement(YEARS, "Year to May 31"), statement(YEARS, "As of May 31"), False),
        (
            statement(YEARS, titles=["Cash flows", UNIT]),
            statement(YEARS, titles=["Balance sheet", UNIT]),
            False,
        ),
        (
            statement(YEARS, titles=["Cash flows", UNIT]),
            statement(YEARS, titles=["Cash flows (continued)", UNIT]),
            True,
        ),
    ],
    ids=["same", "other year", "other names", "other date", "other title", "continued title"],
)
def test_a_statement_runs_on_only_under_the_same_header_and_title(parser, first, second, continued):
    page = parser.parse("a.pdf", pdf(first, second)).parts[1]
    assert ("[table continued" in page.text) == continued
    assert len(rows_in(page.text)) == 2 + 44


@pytest.mark.parametrize(("count", "continued"), [(39, False), (48, True)])
def test_a_table_without_a_header_runs_on_only_from_a_full_page(parser, count, continued):
    def draw(canvas):
        body(canvas, 750, count)

    assert ("continued" in parser.parse("a.pdf", pdf(draw, draw)).parts[1].text) == continued


def test_a_year_spans_its_rule_though_a_piece_of_that_fits_the_name_below(parser):
    names = ["Stores at the start", "Opened", "Closed", "Total"]

    def draw(canvas):
        canvas.setFontSize(9)
        canvas.drawCentredString(372, 720, "Fiscal 2031")
        canvas.drawCentredString(552, 720, "Plan")
        start = 330 - canvas.stringWidth(names[0])
        for left, right in [(start - 4, start), (start, 330), (330, 492), (530, 572)]:
            canvas.line(left, 713.5, right, 713.5)
        row(canvas, 706, "", names)
        body(canvas, 690)

    assert rows_in(parser.text("a.pdf", pdf(draw)))[0][1:4] == ["Fiscal 2031"] * 3


def test_a_name_spans_the_columns_over_which_its_rule_runs(parser):
    def draw(canvas):
        canvas.setFontSize(9)
        row(canvas, 706, "", YEARS[:2])
        canvas.drawCentredString(505, 706, "Change")
        for left, right in [(280, 330), (360, 410), (440, 570)]:
            canvas.line(left, 702, right, 702)
        body(canvas, 690)

    assert rows_in(parser.text("a.pdf", pdf(draw)))[0] == ["", "2031", "2030", "Change", "Change"]


@pytest.mark.parametrize("names", [YEARS, [*YEARS[:3], "Change"]])
def test_years_centred_beside_their_amounts_begin_a_new_table(parser, names):
    def draw(canvas):
        canvas.setFontSize(9)
        for top in (720, 620):
            for x, name in zip(XS, names, strict=True):
                canvas.drawRightString(x - 28, top, name)
            body(canvas, top - 14)
        canvas.drawString(30, 640, "The taxes were:")

    rows = rows_in(parser.text("a.pdf", pdf(draw)))
    assert rows[0] == rows[5] == ["", *names]


def test_a_header_may_have_a_rule_under_each_of_its_lines(parser):
    def draw(canvas):
        canvas.setFontSize(9)
        canvas.drawString(30, 734, "(Unaudited)")
        for x, period in [(360, "Second quarter"), (520, "First six months")]:
            canvas.drawCentredString(x, 734, period)
            canvas.drawCentredString(x, 720, "All of the harbours")
        row(canvas, 706, "", YEARS[:2] * 2)
        canvas.drawString(30, 690, "Sales")
        body(canvas, 676)
        for y in (730, 716, 702):
            canvas.line(30, y, 570, y)

    text = parser.text("a.pdf", pdf(draw))
    assert "Second quarter" in rows_in(text)[0][1]
    assert rows_in(text)[1][1:] == YEARS[:2] * 2


def test_a_date_s_day_on_a_line_of_its_own_is_no_amount(parser):
    def draw(canvas):
        canvas.setFontSize(9)
        for x, year in zip(XS, YEARS, strict=True):
            for y, line in ((726, "Year to May"), (716, "31,"), (704, year)):
                canvas.drawCentredString(x - 35, y, line)
        body(canvas, 690)

    assert rows_in(parser.text("a.pdf", pdf(draw)))[0][:2] == ["", "Year to May 31, 2031"]


def test_a_unit_under_the_years_belongs_to_them_all(parser):
    def draw(canvas):
        canvas.setFontSize(9)
        row(canvas, 720, "", YEARS)
        canvas.line(270, 716, 570, 716)
        canvas.drawCentredString(420, 706, UNIT)
        body(canvas, 690)

    assert rows_in(parser.text("a.pdf", pdf(draw)))[:2] == [["", *YEARS], ["", *[UNIT] * 4]]


def test_a_centred_title_and_a_tall_name_head_no_other_columns(parser):
    def draw(canvas):
        canvas.setFontSize(9)
        canvas.drawCentredString(300, 752, "Consolidated statements of the harbour's equity")
        canvas.drawCentredString(300, 741, "(Unaudited)")
        names = [["Shares"], ["Capital"], ["Accumulated", "other", "loss"], ["Dues"], ["Total"]]
        for x, lines in zip(range(315, 600, 60), names, strict=True):
            for n, line in enumerate(reversed(lines)):
                canvas.drawCentredString(x, 706 + 10 * n, line)
            for n in range(4):
                canvas.drawRightString(x + 15, 690 - 14 * n, f"{n + 1},250")
        for n in range(4):
            canvas.drawString(30, 690 - 14 * n, "Harbour dues")

    header = ["", "Shares", "Capital", "Accumulated other loss", "Dues", "Total"]
    assert rows_in(parser.text("a.pdf", pdf(draw)))[0] == header

"""Which row a text belongs to, and whether the first row is a header."""

import pytest

from tests.readers.pdf.tables.test_pdf_table_cells import UNCLEAR, document, lines_at, unwrapped
from tests.readers.pdf.tables.test_pdf_tables import rows_in
from tests.readers.pdf.test_pdf import GRID, table
from tests.readers.samples import pdf

BOAT = [["Name", "Tern"], ["Port", "Ayr"], ["Master", "Ida Berg"], ["Cargo", "Salt"]]
BOLD_LABELS = [("FONTNAME", (0, 0), (0, -1), "Helvetica-Bold")]
BOLD_HEADER = [("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold")]


@pytest.mark.parametrize("rules", [GRID, []], ids=["ruled", "unruled"])
@pytest.mark.parametrize(("fonts", "top"), [(BOLD_LABELS, [["", ""]]), (BOLD_HEADER, [])])
def test_a_bold_label_and_a_plain_value_are_no_header(parser, rules, fonts, top):
    content = pdf(table(BOAT, [*rules, *fonts], colWidths=90))
    assert rows_in(parser.text("a.pdf", content)) == [*top, *BOAT]


@pytest.mark.parametrize("form", [("{}:", "{}"), ("{}", ": {}")])
def test_a_ruled_form_has_no_header(parser, form):
    rows = [list(map(str.format, form, row)) for row in BOAT]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, GRID, colWidths=90)))) == [["", ""], *rows]


def test_a_paragraph_is_no_column_s_name(parser):
    rows = [["Aims", "To mend the quay " + "and the harbour wall " * 7 + "soon"], ["Due", "May"]]
    assert unwrapped(parser.text("a.pdf", document(rows, [80, 300], GRID))) == [["", ""], *rows]


def test_walls_that_are_drawn_row_by_row_part_the_rows(parser):
    xs = [50, 200, 320, 450]
    rows = [["Share", "Sign", "Market"], ["Common", "TERN", "Oslo"], ["Notes", "GULL", "Bergen"]]

    def draw(canvas):
        for y, row in zip((700, 684, 668), rows, strict=True):
            for x, cell in zip(xs, row, strict=False):
                canvas.drawString(x + 4, y, cell)
            for x in xs:
                canvas.line(x, y + 12, x, y - 4)
        for y in (712, 696, 664):
            canvas.line(50, y, 450, y)

    assert rows_in(parser.text("a.pdf", pdf(draw))) == rows


def test_a_label_in_the_middle_of_a_ruled_group_is_given_in_each_row(parser):
    rows = [["Port", "Boat", "Crew"]]
    rows += [[port, boat, "4"] for port in ("Ayr", "Ely") for boat in ("Tern", "Gull", "Auk")]
    drawn = [["" if boat in ("Tern", "Auk") else port, boat, crew] for port, boat, crew in rows]
    rules = [("LINEBELOW", (0, n), (-1, n), 0.5, "black") for n in (0, 3, 6)]
    assert rows_in(parser.text("a.pdf", pdf(table(drawn, rules, colWidths=70)))) == rows


@pytest.mark.parametrize(("x", "is_unclear"), [(200, False), (230, True)])
def test_an_amount_between_two_columns_gets_a_note(parser, x, is_unclear):
    content = lines_at(
        {50: "Port", 200: "May", 260: "June"},
        *({50: port, 200: "120", 260: "135"} for port in ("Ayr", "Ely", "Rye", "Wye")),
        {50: "All", x: "999"},
    )
    assert (UNCLEAR in parser.text("a.pdf", content)) == is_unclear


def test_three_tables_side_by_side_stay_apart(parser):
    tables = [
        [[f"Port {n}", "Fee"], ["Ayr", f"{n}0"], ["Ely", f"{n}5"], ["Rye", "7"]] for n in "123"
    ]

    def draw(canvas):
        for x, rows in zip((50, 190, 330), tables, strict=True):
            for y, (port, fee) in zip(range(700, 0, -16), rows, strict=False):
                canvas.drawString(x, y, port)
                canvas.drawString(x + 80, y, fee)

    assert rows_in(parser.text("a.pdf", pdf(draw))) == [row for rows in tables for row in rows]


def on_two_pages(first, second):
    def page(top, rows):
        def draw(canvas):
            for y, row in zip(range(top, 0, -16), rows, strict=False):
                for x, cell in zip((50, 200, 350), row, strict=False):
                    canvas.drawString(x, y, cell)

        return draw

    return pdf(page(150, first), page(700, second))


CREW = [["Sailor", "Port", "Boat"], *([name, "Ayr", "Tern"] for name in ("Al", "Bo", "Cy", "Di"))]


def test_one_last_row_of_words_continues_its_table(parser):
    text = parser.text("a.pdf", on_two_pages(CREW, [["Eva", "Ely", "Gull"]]))
    assert rows_in(text) == [*CREW, CREW[0], ["Eva", "Ely", "Gull"]]


def test_a_title_in_lower_case_over_the_same_header_starts_a_table(parser):
    assert "continued" in parser.text("a.pdf", on_two_pages(CREW, CREW))
    assert "continued" not in parser.text("a.pdf", on_two_pages(CREW, [["reserve_crew"], *CREW]))

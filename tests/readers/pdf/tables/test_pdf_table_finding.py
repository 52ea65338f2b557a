"""Where a table and its header begin, blank columns and rows, and lines that form no table."""

import pytest

from gaia_agent.layout.geometry import Box
from gaia_agent.layout.page import Drawn, lay_out
from tests.readers.pdf.tables.test_pdf_table_cells import document
from tests.readers.pdf.tables.test_pdf_tables import rows_in
from tests.readers.pdf.test_pdf import GRID, table
from tests.readers.samples import pdf


def typed(*lines):
    def draw(canvas):
        canvas.setFont("Courier", 10)
        for index, line in enumerate(lines):
            canvas.drawString(50, 700 - 12 * index, line)

    return pdf(draw)


def test_a_tree_of_files_keeps_its_lines_and_indents(parser):
    content = typed(
        "|-- main.py        starts the harbour",
        "|-- tides.py       reads the gauge",
        "`-- views/",
        "    |-- quay.py    draws the boats",
        "    `-- lamp.py    draws the light",
    )
    text = parser.text("a.pdf", content)
    assert "\n`-- views/\n    |-- quay.py    draws the boats\n" in text


def test_a_spaced_bracket_in_code_stays_as_it_is_typed(parser):
    line = "SELECT ROUND( fee / boats, 2 ) AS share FROM harbour"
    assert line in parser.text("a.pdf", typed(line))


def test_a_blank_form_keeps_its_columns(parser):
    names = ["Boat", "Keeper", "Port", "Fee"]
    content = pdf(table([names, *[[""] * 4] * 9], GRID, rowHeights=14))
    assert rows_in(parser.text("a.pdf", content)) == [names]


def test_an_ornament_behind_a_sentence_is_no_table(parser):
    def draw(canvas):
        canvas.grid([50, 95, 170, 222, 330], [690, 715])
        canvas.drawString(55, 700, "Awarded for completing the Harbourmaster examination")

    assert "Awarded for completing the Harbourmaster examination" in parser.text("a.pdf", pdf(draw))


def test_tick_boxes_before_numbers_are_a_list():
    words = []
    for n in range(1, 5):
        words.append(Box(50, 14 * n, 60, 14 * n + 10, "☐", 4 * n))
        words.append(Box(75, 14 * n, 80, 14 * n + 10, str(n), 4 * n + 2))
    assert [block.text for block in lay_out(words, Drawn())] == ["☐ 1\n☐ 2\n☐ 3\n☐ 4"]


def test_two_short_items_in_a_cell_keep_their_lines(parser):
    rows = [["Week", "Due"], ["May", "Log 1<br/>Test 1"], ["June", "Chart"]]
    text = parser.text("a.pdf", document(rows, [80, 200], GRID))
    assert rows_in(text)[1] == ["May", "Log 1 <br> Test 1"]


@pytest.mark.parametrize("count", [1, 2])
def test_a_term_and_its_meaning_are_no_header(parser, count):
    rows = [["port", "Where the boat lies"], ["fee", "What its keeper pays"]][:count]
    assert rows_in(parser.text("a.pdf", pdf(table(rows, GRID)))) == [["", ""], *rows]


LETTERHEAD = [{245: "Record", 430: "Harbour School"}, {50: "Ida Berg", 260: "Class 7b"}]


@pytest.mark.parametrize("above", [[], LETTERHEAD], ids=["alone", "under a letterhead"])
def test_a_short_table_with_a_blank_first_column_keeps_its_cells(parser, above):
    lines = [
        *above,
        {50: "Term", 95: "Course", 180: "Title", 318: "Mark", 390: "Size", 455: "Mean"},
        {95: "TIDE", 142: "121", 180: "Ebb and flood", 335: "A+", 405: "65", 478: "71"},
        {95: "KNOT", 142: "150", 180: "Bends and hitches"},
    ]

    def draw(canvas):
        canvas.line(45, 712 - 16 * len(above), 520, 712 - 16 * len(above))
        for index, line in enumerate(lines):
            for x, text in line.items():
                canvas.drawString(x, 700 - 16 * index, text)

    content = pdf(draw)
    assert rows_in(parser.text("a.pdf", content))[:2] == [
        ["Term", "Course", "", "Title", "Mark", "Size", "Mean"],
        ["", "TIDE", "121", "Ebb and flood", "A+", "65", "71"],
    ]


def test_a_tall_header_is_not_split_into_columns_of_the_page(parser):
    names = [
        ["Foreign harbour", "mooring", "charges and", "other"],
        ["Unpaid", "pilot charges", "(refunds) and prior", "service (costs)", "credits"],
        ["Net expected gains", "(losses) on", "cargoes"],
        ["Net expected gains", "(losses) on", "chartered ferries"],
        ["Accumulated other", "harbour income"],
    ]

    def draw(canvas):
        canvas.setFontSize(7)
        for column, lines in enumerate(names):
            for index, line in enumerate(lines):
                canvas.drawCentredString(250 + 72 * column, 700 + 8 * (len(lines) - index), line)
        for row, label in enumerate(["Balance in May", "Paid in", "Balance in June"]):
            canvas.drawString(30, 698 - 9 * row, label)
            for column in range(5):
                canvas.drawRightString(280 + 72 * column, 698 - 9 * row, f"{row + 3}{column}.5")

    assert rows_in(parser.text("a.pdf", pdf(draw)))[0] == ["", *map(" ".join, names)]


def test_frames_around_code_in_a_sentence_form_no_table(parser):
    lines = [
        ["The harbour's gauge sends ", "level", " and ", "wind", " to the office, where"],
        ["a clerk runs the job ", "tides --all", " once a day and files its"],
        ["report in the folder ", "logs", " or ", "archive", " for the pilots."],
    ]

    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        for index, line in enumerate(lines):
            x, y = 50, 700 - 15 * index
            for n, text in enumerate(line):
                width, padding = canvas.stringWidth(text), 3 * (n % 2)
                if padding:
                    canvas.rect(x, y - 4, width + 2 * padding, 14)
                canvas.drawString(x + padding, y, text)
                x += width + 2 * padding

    text = parser.parse("a.pdf", pdf(draw)).parts[0].text
    assert text.split() == " ".join(map("".join, lines)).split()


def test_narrow_cells_that_each_have_a_frame_stay_a_table(parser):
    rows = [["AB", "CD", "ED"], ["120", "340", "560"], ["125", "345", "565"]]

    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        for down, row in enumerate(rows):
            for across, text in enumerate(row):
                canvas.rect(50 + 22 * across, 696 - 14 * down, 22, 14)
                canvas.drawCentredString(61 + 22 * across, 700 - 14 * down, text)

    assert rows_in(parser.text("a.pdf", pdf(draw))) == rows

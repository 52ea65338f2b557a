"""Code and lists, whose lines may line up as a table's do."""

import re

import pytest

from tests.readers.pdf.tables.test_pdf_table_cells import lines_at
from tests.readers.pdf.tables.test_pdf_tables import rows_in
from tests.readers.samples import pdf


def lines_of(parser, content):
    return parser.parse("a.pdf", content).parts[0].text.splitlines()


def typed(lines):
    return lines_at(*({50: line} for line in lines), font="Courier")


def test_comments_that_line_up_are_no_column(parser):
    code = [
        "tide = read_gauge()     # metres",
        "limit = 4               # at the quay",
        "warn(tide, limit)       # by radio",
        "close()                 # and go home",
    ]
    assert lines_of(parser, typed(code)) == code


def test_typed_numbers_under_names_are_a_table(parser):
    rows = [["Port", "Boats", "Fee"], ["Ayr", "1", "20"], ["Ely", "4", "35"], ["Rye", "7", "61"]]
    content = typed([f"{port:10}{boats:>6}{fee:>8}" for port, boats, fee in rows])
    assert rows_in(parser.text("a.pdf", content)) == rows


def test_a_listing_that_centres_its_words_on_a_grid_gets_no_new_spaces(parser):
    code = ["int total = fees[index];", "    print(harbour.name, total);", "return total;"]

    def draw(canvas):
        canvas.setFont("Courier", 10)
        for index, line in enumerate(code):
            for token in re.finditer(r"\w+|\S", line):
                x = 50 + 6.9 * sum(token.span()) / 2
                canvas.drawCentredString(x, 700 - 13 * index, token[0])

    assert lines_of(parser, pdf(draw)) == code


@pytest.mark.parametrize("markers", [["(A)", "(B)", "(C)"], ["2.1.1", "2.1.2", "2.1.3"]])
def test_a_list_s_markers_are_no_column(parser, markers):
    items = list(zip(markers, ["Cast off", "Hoist the sail", "Steer north"], strict=True))
    content = lines_at(*({50: marker, 100: text} for marker, text in items))
    assert lines_of(parser, content) == list(map(" ".join, items))

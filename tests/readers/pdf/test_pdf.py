import io

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Paragraph, Table

from gaia_agent.common.quotes import find_quote
from gaia_agent.errors import ToolError
from gaia_agent.readers.pdf.text.prose import clean_text
from gaia_agent.readers.view.patterns import Phrase
from tests.readers.samples import pdf, picture

ROWS = [
    ["Port", "Boats", "Fee"],
    ["Old Harbour", "12", "3.50"],
    ["Quay", "", "8"],
    ["Bay", "7", "1"],
]
TABLE = "| Port | Boats | Fee |\n|---|---|---|\n| Old Harbour | 12 | 3.50 |\n| Quay |  | 8 |"
LOAD = 'Load it with: df = load_table("a.pdf", sheet="page 1")'
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
LEFT = [
    "the keeper climbed the stairs at dusk",
    "and lit the lamp with a long match",
    "then he sat down to write the log",
]
RIGHT = [
    "a ship came round the point at nine",
    "and signalled twice to the harbour",
    "before it dropped its anchor there",
]


def table(rows, style=(), turn=0, **options):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(turn)
        canvas.drawString(-150, 120, "Before the table")
        drawn = Table(rows, style=style, **options)
        drawn.wrapOn(canvas, 400, 400)
        drawn.drawOn(canvas, -150, -50)
        canvas.drawString(-150, -100, "After the table")

    return draw


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
def test_tables_are_tables_however_the_page_is_turned(parser, style, turn):
    text = parser.text("a.pdf", pdf(table(ROWS, style, turn)))
    assert f"Before the table\n\n{LOAD}\n{TABLE}\n| Bay | 7 | 1 |\n\nAfter the table" in text


def test_a_page_that_is_shown_rotated(parser):
    def draw(canvas):
        canvas.setPageRotation(90)
        table(ROWS, GRID)(canvas)

    assert TABLE in parser.text("a.pdf", pdf(draw))


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
def test_a_wrapped_cell_stays_in_its_row(parser, style):
    long = Paragraph("closed for repairs until the spring", getSampleStyleSheet()["Normal"])
    rows = [["Port", "State", "Fee"], ["Quay", long, "8"], ["Bay", "Open", "1"]]
    top = [("VALIGN", (0, 0), (-1, -1), "TOP")]
    text = parser.text("a.pdf", pdf(table(rows, style + top, colWidths=100)))
    assert "| Quay | closed for repairs until the spring | 8 |\n| Bay | Open | 1 |" in text


def test_a_cell_merged_downwards_is_in_each_row(parser):
    rows = [["Coast", "Port"], ["North", "Quay"], ["", "Bay"]]
    text = parser.text("a.pdf", pdf(table(rows, [*GRID, ("SPAN", (0, 1), (0, 2))])))
    assert "| North | Quay |\n| North | Bay |" in text


def test_a_table_drawn_column_by_column_is_read_across(parser):
    def draw(canvas):
        for x, column in enumerate(zip(*ROWS, strict=True)):
            for y, cell in enumerate(column):
                canvas.drawString(50 + 120 * x, 700 - 18 * y, cell)

    assert TABLE in parser.text("a.pdf", pdf(draw))


@pytest.mark.parametrize("order", ["down", "across", "backwards"])
def test_two_columns_are_read_one_after_the_other(parser, order):
    lines = [
        (x, 700 - 14 * y, line)
        for x, side in ((50, LEFT), (320, RIGHT))
        for y, line in enumerate(side)
    ]
    lines = {
        "down": lines,
        "across": sorted(lines, key=lambda line: -line[1]),
        "backwards": lines[::-1],
    }[order]

    def draw(canvas):
        for line in [(200, 750, "A heading that crosses both columns"), *lines]:
            canvas.drawString(*line)

    text = " ".join(parser.text("a.pdf", pdf(draw)).split())
    assert " ".join(["A heading that crosses both columns", *LEFT, *RIGHT]) in text


@pytest.mark.parametrize(
    ("head", "tail", "elsewhere", "shown"),
    [
        ("re", "sign", "", "re-\nsign"),
        ("re", "sign", "They re-sign.", "re-sign"),
        ("re", "sign", "A sign of resignation.", "re-\nsign"),
        ("twenty", "five", "", "twenty-\nfive"),
        ("gen", "eration", "They generate light.", "generation"),
        ("Light", "House", "At LightHouse.", "LightHouse"),
        ("state", "of-the-art", "", "state-of-the-art"),
        ("brother-in", "law", "", "brother-in-law"),
        ("Baden", "Württemberg", "", "Baden-Württemberg"),
        ("light", "house", "", "light-\nhouse"),
        ("light", "house", "lighthouses", "lighthouse"),
        ("light", "house", "lighthouse or light-house", "light-house"),
        ("naviga", "tion", "", "navigation"),
        ("com", "pass", "", "compass"),
    ],
)
def test_a_hyphen_at_a_line_s_end_stays_unless_it_only_breaks_the_word(
    parser, head, tail, elsewhere, shown
):
    def draw(canvas):
        canvas.drawString(50, 700, f"They walked out to the old {head}-")
        canvas.drawString(50, 686, f"{tail} near the border. {elsewhere}")

    assert f"the old {shown} near" in parser.text("a.pdf", pdf(draw))


def test_pages_nearby_tell_how_a_hyphenated_page_spells_its_words(parser):
    def draw(canvas):
        lines = ["They walked out to the old light-", "house along the wet and windy break-"]
        lines += ["water and came back by the ferry-", "boat on the last tide of the day."]
        for y, line in zip(range(700, 0, -14), lines, strict=False):
            canvas.drawString(50, y, line)

    text = parser.text("a.pdf", pdf("The lighthouse.", draw, "A break-water."))
    assert "old lighthouse along" in text
    assert "windy break-water and" in text
    assert "the ferry-\nboat on" in text


@pytest.mark.parametrize("shown", ["they re-\nsign it", "| they re- <br> sign it |"])
@pytest.mark.parametrize("asked", ["they re-sign it", "they resign it"])
def test_a_word_that_stays_broken_is_found_and_quoted(shown, asked):
    assert Phrase(asked, any_hyphens=True).occurs_in(shown)
    assert find_quote(asked, shown) == shown.strip("| ")


def test_a_double_spaced_sentence_is_not_split_into_paragraphs(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "The keeper walked out along the sea wall to the old")
        canvas.drawString(50, 676, "lighthouse and lit the lamp before it grew dark.")
        canvas.drawString(50, 640, "The next day it rained.")

    text = parser.text("a.pdf", pdf(draw))
    assert "the old lighthouse and lit the lamp before it grew dark.\n\nThe next day" in text


def test_forms_links_comments_and_pictures(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "timetable")
        canvas.linkURL("https://ferry.example/times", (45, 695, 120, 712))
        canvas.acroForm.textfield(name="passenger", value="Ida Berg", x=50, y=600)
        canvas.acroForm.checkbox(name="bicycle", checked=True, x=50, y=550)
        canvas.acroForm.checkbox(name="dog", checked=False, x=90, y=550)
        canvas.textAnnotation("Ask about Sundays", Rect=(50, 500, 70, 520))
        canvas.drawImage(ImageReader(io.BytesIO(picture())), 50, 300)

    parsed = parser.parse("a.pdf", pdf(draw))
    (name,) = parsed.files
    for expected in (
        "[timetable](https://ferry.example/times)",
        "Form field passenger: Ida Berg",
        "Form field bicycle: ticked",
        "Form field dog: not ticked",
        "Comment: Ask about Sundays",
        f"[picture {name}]",
    ):
        assert expected in parsed.parts[0].text


def test_scans_and_blank_pages_are_told_apart(parser):
    def stamped(canvas):
        canvas.drawImage(ImageReader(io.BytesIO(picture())), 0, 0, 600, 800)
        canvas.drawString(50, 20, "Copy 4")

    parsed = parser.parse("a.pdf", pdf("Typed", picture(), "", stamped))
    assert parsed.scans == [2, 4]
    assert "no text" in parsed.parts[2].text


def test_a_page_is_blank_only_if_nothing_shows_on_it(parser):
    def tinted(canvas):
        canvas.setFillGray(0.8)
        canvas.rect(0, 0, 600, 800, stroke=0, fill=1)

    def painted(canvas):  # as by a pattern, it has no text, picture or path
        canvas.linearGradient(0, 0, 600, 800, ("white", "black"))

    assert parser.parse("a.pdf", pdf(tinted, painted)).scans == [2]


def test_passwords(parser):
    locked = pdf("The key is under the mat", encrypt="tern")
    assert "under the mat" in parser.text("a.pdf", locked, password="tern")
    with pytest.raises(ToolError, match="give its password"):
        parser.text("a.pdf", locked)
    with pytest.raises(ToolError, match="password is wrong"):
        parser.text("a.pdf", locked, password="gull")


@pytest.mark.parametrize("turn", [0, 90])
def test_raised_digits_do_not_join_their_number(parser, turn):
    marked = "10<super>6</super> l of H<sub>2</sub>O in 1998<super>3</super>, 101<sub>2</sub>"
    cell = Paragraph(f"{marked} on the 4<super>th</super>", getSampleStyleSheet()["Normal"])
    text = parser.text("a.pdf", pdf(table([[cell]], turn=turn, colWidths=350)))
    assert "10^6 l of H2O in 1998^3, 101_2 on the 4th" in text


def test_a_heading_merged_across_is_over_each_column(parser):
    rows = [["Port", "2019", ""], ["", "In", "Out"], ["Quay", "15", ""], ["Bay", "1", "2"]]
    spans = [("SPAN", (1, row), (2, row)) for row in (0, 2)]
    text = parser.text("a.pdf", pdf(table(rows, GRID + spans, colWidths=60)))
    assert "| Port | 2019 | 2019 |" in text
    assert "| Quay | 15 |  |" in text


@pytest.mark.parametrize("alignment", ["TOP", "MIDDLE", "BOTTOM"])
def test_wrapped_names_stay_in_their_rows_without_rules(parser, alignment):
    rows = [
        ["Title", "Author", "Year"],
        ["The Long\nVoyage\nNorth", "Maria\nvan der\nBerg", "1990"],
        ["Salt", "Ian Po", "2001"],
        ["Tar", "Al Ek", "2004"],
        ["Rope In\nEleven\nTowns", "Li Wei", "2011"],
    ]
    style = [("VALIGN", (0, 0), (-1, -1), alignment)]
    text = parser.text("a.pdf", pdf(table(rows, style, colWidths=100)))
    assert "| The Long Voyage North | Maria van der Berg | 1990 |" in text
    assert "| Rope In Eleven Towns | Li Wei | 2011 |\n\nAfter the table" in text


def test_form_fields_are_told_by_what_is_printed(parser):
    def draw(canvas):
        form = canvas.acroForm
        canvas.drawString(50, 700, "Surname")
        form.textfield(name="f1", value="Berg", x=120, y=695, height=18)
        for n, label in enumerate(["Deck", "Cabin"], 1):
            form.radio(name="c1", value=str(n), selected=n == 2, x=100 * n, y=645, size=14)
            canvas.drawString(100 * n + 20, 648, label)
        form.choice(name="flag", value="NO", options=[("Norway", "NO"), ("Chile", "CL")], y=400)
        form.listbox(name="bags", value=["a", "c"], options=[*"abc"], fieldFlags="multiSelect")

    assert parser.text("a.pdf", pdf(draw)).splitlines()[-5:] == [
        'Form field f1: Berg {beside "Surname"}',
        'Form field c1: not ticked {beside "Deck"}',
        'Form field c1: ticked (2) {beside "Cabin"}',
        "Form field flag: Norway",
        "Form field bags: a, c",
    ]


def test_cells_centred_beside_two_lines_are_one_row(parser):
    rows = [
        ["Title", "Year", "Price"],
        ["Long\nVoyage", "1990", "4"],
        ["Rope In\nTowns", "2011", "5"],
    ]
    style = [("VALIGN", (0, 0), (-1, -1), "MIDDLE"), ("LEADING", (0, 0), (-1, -1), 14)]
    text = parser.text("a.pdf", pdf(table(rows, style, colWidths=100)))
    assert "| Long Voyage | 1990 | 4 |\n| Rope In Towns | 2011 | 5 |" in text


def test_ligatures_are_spelled_out():
    assert clean_text("ﬁsh on NaƟons’ leƩers\u200b") == "fish on Nations’ letters"


def test_a_ligature_that_the_font_names_wrongly_is_mentioned(parser):
    assert "letters wrongly" in parser.text("a.pdf", pdf("Introduc4ons at the mee4ng"))
    assert "letters wrongly" not in parser.text("a.pdf", pdf("Introductions at the A4 meeting"))


def test_an_entry_does_not_run_on_from_the_title_above_it(parser):
    lines = {
        700: "Ida Berg",
        686: "On the tides of the northern harbours and their pilots",
        658: "Bo Ek",
        644: "On the making of rope and tar in the old yards",
        630: "11:00 Break",
    }

    def draw(canvas):
        for y, line in lines.items():
            canvas.drawString(50, y, line)

    text = parser.parse("a.pdf", pdf(draw)).parts[0].text
    assert text == "{}\n{}\n\n{}\n{}\n{}".format(*lines.values())


def test_an_upside_down_number_that_is_drawn_in_pieces_keeps_its_order(parser):
    def draw(canvas):
        canvas.translate(600, 800)
        canvas.rotate(180)
        canvas.drawString(50, 700, "It weighs 2")
        canvas.drawString(50 + canvas.stringWidth("It weighs 2"), 700, "5.7 tons")

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == "It weighs 25.7 tons"

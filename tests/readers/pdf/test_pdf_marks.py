"""Watermarks, doubled text, tick boxes, right-to-left text and figures."""

import io
import json
import random
import re
from pathlib import Path

import matplotlib
import pypdfium2
import pytest
from PIL import Image, ImageFilter
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from tests.readers.pdf.test_pdf import GRID, ROWS, TABLE, table
from tests.readers.samples import pdf, picture


@pytest.mark.parametrize(("angle", "grey"), [(0, 0.85), (0, 0), (45, 0.85), (30, 0)])
@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "unruled"])
def test_a_watermark_is_set_apart(parser, style, angle, grey):
    def draw(canvas):
        canvas.saveState()
        canvas.translate(140, 365)
        canvas.rotate(angle)
        canvas.setFillGray(grey)
        canvas.setFontSize(48)
        canvas.drawString(0, 0, "DRAFT 2031")
        canvas.restoreState()
        table(ROWS, style, colWidths=100)(canvas)

    text = parser.text("a.pdf", pdf(draw))
    assert TABLE in text
    assert text.endswith("[watermark: DRAFT 2031]")


def test_a_large_title_is_no_watermark(parser):
    def draw(canvas):
        for y in range(680, 600, -14):
            canvas.drawString(50, y, "The ferry sails daily")
        canvas.setFontSize(40)
        canvas.drawString(50, 700, "Annual report")

    assert parser.text("a.pdf", pdf(draw)).startswith("[page 1]\nAnnual report\n")


@pytest.mark.parametrize("unit", ["page", "line", "letter"])
@pytest.mark.parametrize("shift", [0.3, 1])
def test_text_printed_twice_is_given_once(parser, unit, shift):
    lines = [f"Berth {5511 + n} costs 100" for n in range(8)]

    def draw(canvas):
        pieces = [(50, 700 - 14 * n, line) for n, line in enumerate(lines)]
        if unit == "letter":
            pieces = [
                (x + canvas.stringWidth(t[:n]), y, c) for x, y, t in pieces for n, c in enumerate(t)
            ]
        copies = [(x + shift, y, text) for x, y, text in pieces]
        pairs = [piece for pair in zip(pieces, copies, strict=True) for piece in pair]
        for piece in pieces + copies if unit == "page" else pairs:
            canvas.drawString(*piece)

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text.splitlines() == lines


@pytest.mark.parametrize("mark", ["cross", "tick", "letter", "dingbat", "dot", "field"])
def test_a_tick_box_shows_its_state(parser, mark):
    def draw(canvas):
        for x, label in ((50, "Deck"), (150, "Cabin")):
            canvas.drawString(x + 16, 700, label)
            if mark == "field":
                canvas.acroForm.checkbox(name=label, checked=x > 50, x=x, y=699, size=10)
            elif mark == "dot":
                canvas.circle(x + 5, 704, 5)
            else:
                canvas.rect(x, 699, 10, 10)
        canvas.setFont("ZapfDingbats" if mark == "dingbat" else "Helvetica", 9)
        {
            "cross": lambda: canvas.lines([(150, 699, 160, 709), (150, 709, 160, 699)]),
            "tick": lambda: canvas.lines([(152, 704, 154, 701), (154, 701, 159, 708)]),
            "letter": lambda: canvas.drawString(152, 701, "X"),
            "dingbat": lambda: canvas.drawString(151, 701, "✔"),
            "dot": lambda: canvas.circle(155, 704, 2.5, fill=1),
        }.get(mark, list)()

    assert parser.text("a.pdf", pdf(draw)).splitlines()[1] == "☐ Deck | ☒ Cabin"


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("ﻦﻔﺳ ﺙﻼﺛ", "ثلاث سفن"),
        ("םויה 45.5% לש Blue Star (םולש) רמא", "אמר (שלום) Blue Star של 45.5% היום"),
        ("The word םלוע םולש means hello", "The word שלום עולם means hello"),
    ],
)
def test_right_to_left_text_is_in_reading_order(parser, drawn, expected):
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    pdfmetrics.registerFont(TTFont("DejaVu", fonts / "DejaVuSans.ttf"))

    def draw(canvas):
        canvas.setFont("DejaVu", 12)
        canvas.drawString(50, 700, drawn)

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == expected


def regions(text):
    return [json.loads(region) for region in re.findall(r"region=(\[.*?])", text)]


@pytest.mark.parametrize("turn", [0, 90, 270])
def test_a_figure_has_its_caption_and_the_region_that_shows_it(parser, turn):
    def draw(canvas):
        canvas.setPageRotation(turn)
        canvas.drawImage(ImageReader(Image.new("RGB", (60, 40), "red")), 100, 400, 240, 160)
        canvas.drawString(100, 380, "Figure 2. The harbour at dusk")

    text = parser.text("a.pdf", content := pdf(draw))
    assert '{"Figure 2. The harbour at dusk"; look page=1, region=' in text
    page = pypdfium2.PdfDocument(content)[0].render(scale=0.5).to_pil().convert("RGB")
    red = Image.new("1", page.size)
    red.putdata([pixel == (255, 0, 0) for pixel in page.get_flattened_data()])
    shown = [edge / side for edge, side in zip(red.getbbox(), page.size * 2, strict=True)]
    assert regions(text) == [pytest.approx(shown, abs=0.02)]


def test_a_chart_is_named_as_vector_data_and_shading_is_not(parser):
    def draw(canvas):
        canvas.lines([(100, 500, 400, 500), (100, 500, 100, 700)])
        for n, height in enumerate((60, 180, 120)):
            canvas.rect(130 + 90 * n, 500, 50, height, fill=1)
            canvas.drawString(140 + 90 * n, 485, str(2029 + n))
        canvas.drawString(100, 460, "Chart 1: Boats by year")
        canvas.setFillGray(0.9)
        canvas.roundRect(90, 200, 400, 100, 8, fill=1)
        canvas.setFillGray(0)
        canvas.drawString(100, 250, "A remark in a box")

    text = parser.text("a.pdf", pdf(draw))
    assert '[vector drawing] {"Chart 1: Boats by year"' in text
    assert regions(text) == [pytest.approx([0.16, 0.12, 0.67, 0.4], abs=0.02)]


def test_a_picture_of_text_is_told_from_a_photograph(parser):
    noise = Image.frombytes("L", (400, 120), random.Random(1).randbytes(48000))
    pictures = [
        io.BytesIO(picture("Berth number 5821", (500, 120))),
        noise.filter(ImageFilter.BLUR),
    ]

    def draw(canvas):
        canvas.drawString(50, 750, "Notices")
        for y, image in zip((600, 400), pictures, strict=True):
            canvas.drawImage(ImageReader(image), 50, y, 300, 90)

    lines = re.findall(r"\[picture .*", parser.text("a.pdf", pdf(draw)))
    assert ["hold text" in line for line in lines] == [True, False]


def test_a_logo_that_repeats_is_named_once(parser):
    def draw(canvas):
        canvas.drawImage(ImageReader(io.BytesIO(picture())), 480, 740, 60, 40)
        canvas.drawString(50, 700, "Harbour office")

    assert parser.text("a.pdf", pdf(draw, draw, draw)).count("[picture") == 1


@pytest.mark.parametrize(
    ("above", "below", "shown"), [("1", "6", "1/6"), ("a + b", "2", "(a + b)/2")]
)
def test_a_stacked_fraction_is_written_on_its_line(parser, above, below, shown):
    def draw(canvas):
        canvas.drawRightString(200, 700, "The share =")
        width = canvas.stringWidth(above)
        canvas.drawCentredString(204 + width / 2, 707, above)
        canvas.line(204, 703.5, 204 + width, 703.5)
        canvas.drawCentredString(204 + width / 2, 692, below)
        canvas.drawString(208 + width, 700, "of the dues")

    assert f"The share = {shown} of the dues" in parser.text("a.pdf", pdf(draw))


def test_a_highlight_across_a_line_end_quotes_only_its_words(parser):
    def draw(canvas):
        canvas.setFont("Courier", 10)
        canvas.drawString(50, 700, "we paid the harbour")
        canvas.drawString(50, 688, "dues in early March")
        quads = [122, 709, 164, 709, 122, 698, 164, 698, 50, 697, 74, 697, 50, 686, 74, 686]
        canvas.highlightAnnotation("", (50, 686, 164, 709), quads)

    assert parser.text("a.pdf", pdf(draw)).endswith("Highlighted: harbour dues")


def test_a_field_is_told_by_the_label_over_it_rather_than_by_distant_prose(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "please read all of these questions with care")
        canvas.drawString(400, 716, "Date received")
        canvas.acroForm.textfield(name="f1", x=400, y=695, height=16)
        canvas.drawString(50, 600, "Surname")
        canvas.drawString(400, 616, "Your details")
        canvas.acroForm.textfield(name="f2", x=400, y=595, height=16)

    assert parser.text("a.pdf", pdf(draw)).splitlines()[-2:] == [
        'Form field f1: (blank) {under "Date received"}',
        'Form field f2: (blank) {beside "Surname"}',
    ]


@pytest.mark.parametrize(
    ("x", "line"), [(320, "Figure 2 shows the harbour at dusk"), (60, "Figure 1. The old quay")]
)
def test_neither_a_sentence_nor_another_columns_caption_names_a_picture(parser, x, line):
    def draw(canvas):
        canvas.drawImage(ImageReader(Image.new("RGB", (60, 60), "red")), 320, 400, 200, 200)
        canvas.drawString(x, 385, line)

    assert "{look page=1" in parser.text("a.pdf", pdf(draw))

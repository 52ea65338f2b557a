"""What is read is what a person sees on the page."""

import io

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.readers.samples import pdf


def white_box(canvas):
    canvas.setFillGray(1)
    canvas.rect(215, 695, 100, 16, stroke=0, fill=1)


def picture(colour):
    def draw(canvas):
        file = io.BytesIO()
        Image.new("RGBA", (100, 30), colour).save(file, "PNG")
        canvas.drawImage(ImageReader(file), 215, 695, 100, 16, mask="auto")

    return draw


def highlight(canvas):
    canvas.setFillColorRGB(1, 1, 0, alpha=0.3)
    canvas.rect(215, 695, 100, 16, stroke=0, fill=1)


def clip(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 100, 100)
    canvas.clipPath(path, stroke=0)


def price_list(before=None, after=None, new_price="165", turn=0):
    def draw(canvas):
        canvas.setPageRotation(turn)
        canvas.translate(0, -200)
        canvas.drawString(72, 700, "Main hall")
        canvas.saveState()
        if before:
            before(canvas)
        canvas.drawString(220, 700, "120")
        if after:
            after(canvas)
        canvas.restoreState()
        canvas.drawString(220, 700, new_price)

    return pdf(draw)


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    "how",
    [
        {"after": white_box},
        {"after": picture("white")},
        {"before": clip},
        {"before": lambda canvas: canvas.translate(900, 0)},
        {"before": lambda canvas: (canvas.translate(200, 0), canvas.setFillGray(1))},
        {"before": lambda canvas: (canvas.translate(200, 0), canvas.setFillAlpha(0))},
    ],
    ids=["box", "picture", "clipped", "off the page", "white", "transparent"],
)
def test_text_that_is_not_seen_is_set_apart(parser, how, turn):
    text = parser.text("a.pdf", price_list(**how, turn=turn))
    assert "Main hall | 165\n" in text
    assert text.endswith("[not visible on the page: 120]")


@pytest.mark.parametrize("after", [highlight, picture((0, 0, 255, 40))], ids=["box", "picture"])
def test_text_under_something_transparent_is_seen(parser, after):
    text = parser.text("a.pdf", price_list(after=after, new_price=""))
    assert "120" in text
    assert "not visible" not in text


def test_white_text_on_a_dark_ground_is_seen(parser):
    def ground(canvas):
        canvas.rect(215, 695, 100, 16, fill=1)
        canvas.setFillGray(1)

    assert parser.text("a.pdf", price_list(ground, new_price="")).endswith("Main hall | 120")


def test_only_the_covered_words_of_a_line_are_set_apart(parser):
    def draw(canvas):
        canvas.drawString(166, 700, "It costs    120 crowns")
        white_box(canvas)

    assert parser.text("a.pdf", pdf(draw)).endswith(
        "It costs\n\n[not visible on the page: 120 crowns]"
    )


def test_a_cropped_figure_shows_none_of_the_page_that_it_came_from(parser):
    def draw(canvas):
        canvas.beginForm("figure", 40, 390, 200, 420)
        canvas.drawString(50, 400, "Figure text")
        canvas.drawString(50, 700, "A paragraph of the other page")
        canvas.endForm()
        canvas.drawString(50, 700, "Our own words")
        canvas.doForm("figure")

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text.split("\n\n") == [
        "Our own words",
        "Figure text",
        "[not visible on the page: A paragraph of the other page]",
    ]


@pytest.mark.parametrize("line", ["North Pier 4 120", "Quay 11 of 117 is full"])
@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman"])
def test_gaps_are_spaces_though_the_font_s_widths_are_wrong(parser, font, line):
    def draw(canvas):
        canvas.setFont(font, 12)
        for index, letter in enumerate(line):
            canvas.drawString(72 + canvas.stringWidth(line[:index]), 700, letter.strip())

    name = f"/BaseFont /{font}".encode()
    widths = b" /FirstChar 32 /LastChar 126 /Widths [" + b"1000 " * 95 + b"]"
    assert parser.parse("a.pdf", pdf(draw).replace(name, name + widths)).parts[0].text == line


def test_a_line_through_words_strikes_them_out(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "Kale 4.20 3.30 today")
        for word, start, y in (("4.20", "Kale ", 703.5), ("today", "Kale 4.20 3.30 ", 698)):
            left = 50 + canvas.stringWidth(start)
            canvas.line(left, y, left + canvas.stringWidth(word), y)

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == "Kale ~~4.20~~ 3.30 today"


@pytest.mark.parametrize("kind", ["outlined", "filled", "nested", "dotted", "shaded cell"])
def test_a_logo_s_squares_are_no_tick_boxes(parser, kind):
    def draw(canvas):
        canvas.drawString(90, 700, "Harbour Trust")
        canvas.setFillGray(0.9 if kind == "shaded cell" else 0.3)
        places = [(50, 699), (62, 699), (50, 711), (62, 711)]
        for x, y in places if kind in ("outlined", "filled") else places[:1]:
            canvas.rect(x, y, 10, 10, stroke=kind == "outlined", fill=kind != "outlined")
        if kind == "nested":
            canvas.setFillGray(1)
            canvas.rect(53, 702, 4, 4, stroke=0, fill=1)
        if kind == "dotted":
            canvas.setFillGray(1)
            canvas.circle(55, 706, 0.7, stroke=0, fill=1)

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == "Harbour Trust"


def test_an_underscore_that_is_drawn_as_a_rule_joins_its_words(parser):
    def draw(canvas):
        gap = 50 + canvas.stringWidth("Set timer")
        canvas.drawString(50, 700, "Set timer")
        canvas.line(gap + 0.6, 700.2, gap + 4.4, 700.2)
        canvas.drawString(gap + 4.4, 700, "clk high")

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == "Set timer_clk high"


def test_invisible_text_stands_for_letters_that_are_too_many_shapes_to_count(parser):
    def draw(canvas):
        for n in range(1700):
            canvas.circle(50 + n % 100 * 5, 100 + n // 100 * 5, 1, stroke=0, fill=1)
        text = canvas.beginText(20, 780)
        text.setTextRenderMode(3)
        text.textLines(["the keeper climbed the stairs"])
        text.setFont("Helvetica", 6)
        text.textLines([f"{n} " + "the tide turned at noon " * 7 for n in range(50)])
        canvas.drawText(text)

    text = parser.text("a.pdf", pdf(draw))
    assert "the keeper climbed" in text
    assert "not visible" not in text

"""Things that stand side by side stay apart."""

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.readers.samples import pdf

PROSE = [
    "We walked the salt marsh on each spring tide between April and September and",
    "counted every nest that lay within ten metres of the path. In the first season",
    "the wardens found 214 nests, of which the foxes took about a third before any",
    "chick had hatched. A fence was put up in the winter that followed, and it",
    "kept the foxes out.",
]


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize("frame", ["shaded", "outlined", "round", "lines", "none"])
def test_each_box_is_read_whole(parser, frame):
    boxes = {
        145: ["Is the boat shorter", "than six metres?"],
        400: ["Does the owner live", "in the parish and pay", "the harbour rate?"],
    }

    def draw(canvas):
        for x, lines in boxes.items():
            canvas.setFillGray(0.85)
            if frame == "round":
                canvas.roundRect(x - 100, 620, 200, 100, 8)
            elif frame == "lines":
                canvas.grid([x - 100, x + 100], [620, 720])
            elif frame != "none":
                canvas.rect(x - 100, 620, 200, 100, frame == "outlined", frame == "shaded")
            canvas.setFillGray(0)
            for index, line in enumerate(lines):
                canvas.drawCentredString(x, 700 - 16 * index, line)

    expected = " ".join(line for lines in boxes.values() for line in lines)
    assert flat(parser.parse("a.pdf", pdf(draw)).parts[0].text) == expected


@pytest.mark.parametrize("width", [68, 120])
@pytest.mark.parametrize("roles", [("", ""), ("Chair", "Treasurer")])
def test_each_portrait_has_its_own_caption(parser, roles, width):
    def draw(canvas):
        for index, (name, role) in enumerate(
            zip(("Ida Bergman", "Bo Eklunden"), roles, strict=True)
        ):
            left = 100 + index * (width + 8)
            photo = ImageReader(Image.new("RGB", (60, 80), ("red", "blue")[index]))
            canvas.drawImage(photo, left, 600, width, 100)
            canvas.drawCentredString(left + width / 2, 585, name)
            canvas.drawCentredString(left + width / 2, 571, role)

    blocks = parser.parse("a.pdf", pdf(draw)).parts[0].text.split("\n\n")
    assert [block.startswith("[picture") for block in blocks] == [True, False, True, False]
    assert blocks[1::2] == [f"Ida Bergman\n{roles[0]}".strip(), f"Bo Eklunden\n{roles[1]}".strip()]


def test_two_names_on_one_line_are_not_one(parser):
    def draw(canvas):
        canvas.drawString(100, 700, "Ida Berg")
        canvas.drawString(300, 700, "Bo Ek")

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == "Ida Berg | Bo Ek"


@pytest.mark.parametrize("x", [40, 64, 560])
def test_line_numbers_stay_out_of_the_prose(parser, x):
    def draw(canvas):
        for index, line in enumerate(PROSE):
            canvas.drawRightString(x, 700 - 16 * index, str(98 + index))
            canvas.drawString(72, 700 - 16 * index, line)

    text = parser.parse("a.pdf", pdf(draw)).parts[0].text
    assert flat(text) == f"{' '.join(PROSE)} [line numbers 98 to 102 in the margin]"


def test_a_table_s_numbers_are_no_line_numbers(parser):
    def draw(canvas):
        for index in range(1, 6):
            canvas.drawString(40, 700 - 16 * index, str(index))
            canvas.drawString(72, 700 - 16 * index, f"The long voyage north, part {index} of five")

    assert "| 3 | The long voyage north, part 3 of five |" in parser.text("a.pdf", pdf(draw))


def test_a_chart_s_labels_are_no_table(parser):
    def draw(canvas):
        canvas.lines([(100, 500, 400, 500), (100, 500, 100, 700), (400, 500, 400, 700)])
        heights = [520, 640, 580, 690, 610]
        canvas.lines([(100 + 70 * n, heights[n], 170 + 70 * n, heights[n + 1]) for n in range(4)])
        for step in range(5):
            canvas.drawRightString(95, 497 + 25 * step, str(50 * step))
            canvas.drawString(405, 497 + 25 * step, f"0.{step}")

    text = parser.text("a.pdf", pdf(draw))
    assert "|---" not in text
    assert text.splitlines()[1].startswith("[vector drawing]")
    assert "200 | 0.4" in text


def test_a_heading_that_begins_in_the_gutter_stays_over_its_column(parser):
    def draw(canvas):
        left = [(60, 730, "Projects")]
        right = [(295, 738, "Skills you will"), (340, 724, "learn")]
        for x, name, heading in ((50, "keeper", left), (320, "pilot", right)):
            for line in heading:
                canvas.drawString(*line)
            for n in range(4):
                canvas.drawString(x, 700 - 14 * n, f"the {name} climbs the stairs at dusk")

    text = " ".join(parser.text("a.pdf", pdf(draw)).split())
    assert "Projects the keeper" in text
    assert "dusk Skills you will learn the pilot" in text


def test_framed_tags_are_read_along_their_lines(parser):
    rows = [["Knots", "Rigging", "Charts", "Radio", "First aid"], ["Welding", "Sails", "Diesel"]]

    def draw(canvas):
        canvas.drawString(50, 722, "SKILLS")
        for y, tags in zip((700, 679), rows, strict=True):
            x = 50
            for tag in tags:
                width = canvas.stringWidth(tag) + 12
                canvas.roundRect(x, y - 6, width, 19, 4)
                canvas.drawString(x + 6, y, tag)
                x += width + 8

    text = flat(parser.parse("a.pdf", pdf(draw)).parts[0].text.replace("|", ""))
    assert text == " ".join(["SKILLS", *rows[0], *rows[1]])

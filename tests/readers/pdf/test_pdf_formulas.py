"""Formulas, drawn sign by sign as a typesetter places them."""

import random
import re
import unicodedata
from collections import Counter

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from gaia_agent.readers.pdf.formulas.page import NOTE
from tests.readers.samples import pdf

BASELINE, AXIS = 700, 702.5


class Pen:
    """Writes from left to right at 10 points."""

    def __init__(self, canvas):
        self.canvas, self.x = canvas, 100
        canvas.setLineWidth(0.4)

    def put(self, text, x, rise=0, size=10, font="Times-Roman"):
        self.canvas.setFont(font, size)
        self.canvas.drawString(x, BASELINE + rise, text)
        return stringWidth(text, font, size)

    def centre(self, text, x, rise, size=10, font="Times-Roman"):
        self.put(text, x - stringWidth(text, font, size) / 2, rise, size, font)

    def write(self, text, rise=0, size=10, font="Times-Roman", then=0):
        self.x += self.put(text, self.x, rise, size, font) + then
        return self

    def italic(self, text, **place):
        return self.write(text, font="Times-Italic", **place)

    def fraction(self, above, below):
        width = max(stringWidth(text, "Times-Roman", 10) for text in (above, below))
        self.centre(above, self.x + width / 2, 6.8)
        self.canvas.line(self.x, AXIS, self.x + width, AXIS)
        self.centre(below, self.x + width / 2, -6.9)
        self.x += width + 1.2
        return self

    def tall(self, pieces):
        for piece, rise in zip(pieces, (10, 0, -10), strict=True):
            width = self.put(piece, self.x, rise, font="Symbol")
        self.x += width
        return self

    def columns(self, *columns):
        for column in columns:
            self.x += max(self.put(t, self.x, r) for t, r in zip(column, (7, -7), strict=True)) + 10
        self.x -= 10
        return self


def shown(parser, draw, turn=0):
    def page(canvas):
        if turn:
            canvas.translate(800, 0)
            canvas.rotate(turn)
        canvas.drawString(100, 760, "The harbour dues are reckoned as follows")
        draw(Pen(canvas))

    return parser.text("a.pdf", pdf(page)).split("follows")[1].strip()


def exponent(pen):
    pen.italic("y = e").italic("kt", rise=4, size=7, then=3).write("+ 1")


def both_scripts(pen):
    pen.italic("s = x").put("2", pen.x, 4, 7)
    pen.italic("i+1", rise=-2.5, size=7)


def nested_scripts(pen):
    pen.italic("y = e").italic("x", rise=4, size=7).write("2", rise=7, size=5)


def sum_with_limits(pen):
    pen.write("S =", then=4).centre("n", pen.x + 7, 16, 7)
    pen.centre("i=1", pen.x + 7, -12, 7)
    pen.write("∑", rise=-3, size=20, font="Symbol", then=2).italic("i")


def limit(pen):
    pen.write("a =", then=6).centre("n=9", pen.x + 6.7, -6.5, 7)
    pen.write("lim", then=3).italic("b")


def root(pen):
    pen.write("r =", then=3).write("√", font="Symbol")
    start = pen.x
    pen.write("a + b")
    pen.canvas.line(start, BASELINE + 9, pen.x, BASELINE + 9)


def fraction_before_a_factor(pen):
    pen.write("E =", then=4).fraction("1", "2").italic("m")


def mixed_number(pen):
    pen.write("Add 2", then=1.2).fraction("1", "4").write(" cups")


def lone_fraction(pen):
    pen.fraction("dues paid", "boats")


def mean(pen):
    start = pen.write("The mean =", then=3).x
    pen.write("X")
    pen.canvas.line(start, BASELINE + 8.2, pen.x, BASELINE + 8.2)


def matrix(pen):
    pen.write("A =", then=3).tall("\uf8eb\uf8ec\uf8ed").columns("13", "24")
    pen.tall("\uf8f6\uf8f7\uf8f8")


def cases(pen):
    pen.write("f =", then=3).tall("\uf8f1\uf8f2\uf8f3").columns("10", ["if wet", "if dry"])


def small_column(pen):
    pen.write("n =", then=3).tall("\uf8eb\uf8ec\uf8ed").centre("11", pen.x + 4, 4.5, 7)
    pen.centre("3", pen.x + 4, -3.5, 7)
    pen.x += 8
    pen.tall("\uf8f6\uf8f7\uf8f8")


def thin_space(pen):
    pen.write("x = cos", then=1.5).italic("t")


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("draw", "linear"),
    [
        (exponent, "y = e^(kt) + 1"),
        (both_scripts, "s = x_(i+1)^2"),
        (nested_scripts, "y = e^(x^2)"),
        (sum_with_limits, "S = ∑_(i=1)^n i"),
        (limit, "a = lim_(n=9) b"),
        (root, "r = √(a + b)"),
        (fraction_before_a_factor, "E = (1/2) m"),
        (mixed_number, "Add 2 1/4 cups"),
        (lone_fraction, "(dues paid)/boats"),
        (mean, "The mean = X\u0304"),
        (matrix, "A = (1, 2; 3, 4)"),
        (cases, "f = {1, if wet; 0, if dry}"),
        (small_column, "n = (11; 3)"),
        (thin_space, "x = cos t"),
    ],
)
def test_a_formula_is_written_on_its_line(parser, draw, linear, turn):
    assert shown(parser, draw, turn) == linear


def test_a_formula_with_a_part_left_over_has_a_note(parser):
    def draw(pen):
        pen.italic("y = x").write("2", rise=4, size=7, then=1).write("+ 1", rise=-6)

    assert shown(parser, draw).endswith(NOTE)


@pytest.mark.parametrize("seed", range(15))
def test_no_letter_is_lost_or_repeated_however_signs_are_strewn(parser, seed):
    chance = random.Random(seed)
    signs = [*"ABCDEFGHJKLMNPQRSTUVWXYZ", *"=∑√∫\uf8eb\uf8ed\uf8f6\uf8f8\uf8f1"]
    chance.shuffle(signs)

    def draw(pen):
        for sign in signs:
            font = "Times-Roman" if sign.isascii() else "Symbol"
            rise, size = chance.choice([0, 0, 4, -3, 7, -7]), chance.choice([10, 10, 7, 5])
            start = pen.x - chance.choice([0, 0, 6])
            pen.x = start + pen.put(sign, start, rise, size, font)
            if chance.random() < 0.3:
                pen.canvas.line(start, AXIS, pen.x, AXIS)

    text = re.sub(r"(?m)^(?:\(A formula|\(This|Load it).*", "", shown(parser, draw))
    assert Counter(re.findall("[A-Z]", unicodedata.normalize("NFD", text))) == Counter(
        filter(str.isupper, signs)
    )


def test_a_rule_between_two_cells_is_no_fraction(parser):
    def draw(pen):
        start = pen.write("Fee =", then=4).x
        pen.fraction("259", "130")
        pen.canvas.line(start, 690, start, 716)

    assert "/" not in shown(parser, draw)


def test_an_underlined_name_over_its_title_is_no_fraction(parser):
    def draw(pen):
        width = pen.put("Ida Berg, Master", 100)
        pen.canvas.line(100, 698.7, 100 + width, 698.7)
        pen.centre("Harbour", 100 + width / 2, -12)

    assert shown(parser, draw).split() == ["Ida", "Berg,", "Master", "Harbour"]


@pytest.mark.parametrize(("below", "written"), [("n(n + 1)", "(n(n + 1))"), ("P(B)", "P(B)")])
def test_a_product_under_a_bar_is_in_brackets(parser, below, written):
    text = shown(parser, lambda pen: pen.write("a =", then=4).fraction("1", below))
    assert text == f"a = 1/{written}"


def test_a_small_matrix_may_stand_in_the_brackets_of_its_line(parser):
    def draw(pen):
        pen.write("v = ", then=1).write("(", then=1.6).put("2", pen.x, 4, 7)
        pen.write("1", rise=-2.2, size=7, then=1.6).write(")")

    assert shown(parser, draw) == "v = (2; 1)"

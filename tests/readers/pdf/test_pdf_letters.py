"""Which letters and words a page gives: accents, spaces, and glyphs that lack Unicode."""

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from gaia_agent.readers.pdf.text.prose import clean_text
from tests.readers.samples import pdf


def in_font(font, *lines):
    """A file whose lines are the given codes of a font, which is given as its dictionary."""
    shown = " ".join(f"<{line.encode('latin1').hex()}> Tj 0 -14 Td" for line in lines)
    glyph = "500 0 0 0 450 600 d1 0 0 450 600 re f"
    streams = [f"BT /F 10 Tf 50 700 Td {shown} ET", glyph]
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 5 0 R"
        "/Resources<</Font<</F 4 0 R>>>>>>",
        f"<</Type/Font{font}/FirstChar 0/LastChar 255/Widths[{'500 ' * 256}]>>",
        *(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream" for stream in streams),
    ]
    body = "".join(f"{n} 0 obj\n{entries}\nendobj\n" for n, entries in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Size 7>>\n%%EOF".encode()


def named(font, differences):
    return f"/Subtype/Type1/BaseFont/ABCDEF+{font}/Encoding<</Differences[{differences}]>>"


BITMAP = (
    "/Subtype/Type3/FontBBox[0 0 500 700]/FontMatrix[.001 0 0 .001 0 0]"
    f"/CharProcs<<{''.join(f'/a{code} 6 0 R' for code in range(256))}>>"
    f"/Encoding<</Differences[0{''.join(f'/a{code}' for code in range(256))}]>>"
)


@pytest.mark.parametrize(
    ("font", "codes", "shown"),
    [
        (named("Tide", "30/f_t/f_f_i"), "the o\x1fce le\x1e early", "the office left early"),
        (named("Tide", "15/epsilon1 80/lessmuch"), "take \x0f P one", "take ϵ ≪ one"),
        (named("FontAwesome", "65/envelope"), "A ida", "[icon envelope] ida"),
        (BITMAP, "the \x1crst e\x1bort \x15 \x10done\x11", "the first effort – “done”"),
        (BITMAP, "Привет, гавань".encode("cp1251").decode("latin1"), "Привет, гавань"),
    ],
    ids=["ligatures", "TeX", "icon", "bitmap", "Cyrillic bitmap"],
)
def test_a_glyph_without_unicode_is_spelled_from_its_name_or_code(parser, font, codes, shown):
    assert parser.text("a.pdf", in_font(font, codes)) == f"[page 1]\n{shown}"


def test_a_font_that_numbers_its_glyphs_as_it_pleases_is_read_by_ocr(parser):
    text = "The keeper climbed the stairs at dusk and lit the lamp"
    codes = "".join(chr(0x21 + list(dict.fromkeys(text)).index(letter)) for letter in text)
    assert parser.parse("a.pdf", in_font(BITMAP, codes)).scans == [1]


@pytest.mark.parametrize("accents_last", [False, True])
def test_an_accent_that_is_drawn_apart_joins_its_letter(parser, accents_last):
    text, accents = "Ecole de Sao Goncalo", {0: ("´", 2.5), 10: ("˜", 0), 16: ("¸", 0)}

    def draw(canvas):
        def width(own):
            return stringWidth(own, "Times-Roman", 10)

        signs = [(50 + width(text[:n]), 700, letter) for n, letter in enumerate(text)]
        for n, (accent, rise) in reversed(accents.items()):
            sign = signs[n][0] + (width(text[n]) - width(accent)) / 2, 700 + rise, accent
            signs.insert(len(signs) if accents_last else n, sign)
        canvas.setFont("Times-Roman", 10)
        for sign in signs:
            canvas.drawString(*sign)

    assert parser.text("a.pdf", pdf(draw)).startswith("[page 1]\nÉcole de São Gonçalo")


def test_an_accent_beside_a_letter_stays_as_it_is(parser):
    assert "run `ls` on x^y in ~/a" in parser.text("a.pdf", pdf("run `ls` on x^y in ~/a"))


def spaced(text, spacing, space, font="Helvetica"):
    """Draws each letter by itself, and no spaces. The gaps are in font sizes."""

    def draw(canvas):
        canvas.setFont(font, 10)
        x = 50
        for letter in text:
            if letter != " ":
                canvas.drawString(x, 700, letter)
            x += 10 * space if letter == " " else stringWidth(letter, font, 10) + 10 * spacing

    return draw


@pytest.mark.parametrize("spacing", [0.1, 0.15, 0.2, 0.3, 0.5])
def test_a_heading_with_spaced_letters_is_read_as_words(parser, spacing):
    text = parser.text("a.pdf", pdf(spaced("NOTICE TO ALL MARINERS", spacing, 0.35)))
    assert text.startswith("[page 1]\nNOTICE TO ALL MARINERS")


@pytest.mark.parametrize("line", ["A B C D E", "x y z w", "0 1 1 0 1", "T G C C G"])
def test_single_letters_and_digits_stay_apart(parser, line):
    assert line in parser.text("a.pdf", pdf(spaced(line, 0, 0.35)))


def test_words_that_are_set_tight_get_their_spaces(parser):
    line = "The harbour dues are paid each month"
    assert line in parser.text("a.pdf", pdf(spaced(line, -0.07, 0.15)))


def test_the_usual_spelling_of_misnamed_ligatures_and_mathematical_letters():
    assert clean_text("OƯice staƯ leŌ a noƟce: 𝑥 ↦→ 𝛼") == "Office staff left a notice: x ↦ α"
    assert clean_text("Ưu tiên, THƯ, Ōsaka") == "Ưu tiên, THƯ, Ōsaka"

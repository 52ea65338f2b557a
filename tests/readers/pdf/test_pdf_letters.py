"""Which letters and words a page gives: accents, spaces, and glyphs that lack Unicode."""

import io
import re

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.textpath import TextPath
from reportlab.lib.colors import blue, red
from reportlab.pdfbase.pdfmetrics import stringWidth

from gaia_agent.layout.text import HYPHEN
from gaia_agent.readers.pdf.text.misread import find_misread_word, needs_mending
from gaia_agent.readers.pdf.text.prose import clean_text
from tests.readers.samples import pdf


def in_font(font, line, to_unicode="", shapes=""):
    """A file whose line is the given codes of a font, which is given as its dictionary."""
    glyph = "500 0 0 0 450 600 d1 0 0 450 600 re f"
    streams = [
        f"{shapes}BT /F 10 Tf 50 700 Td <{line.encode('latin1').hex()}> Tj ET",
        glyph,
        to_unicode,
    ]
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 5 0 R"
        "/Resources<</Font<</F 4 0 R>>>>>>",
        f"<</Type/Font{font}/FirstChar 0/LastChar 255/Widths[{'500 ' * 256}]>>",
        *(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream" for stream in streams),
    ]
    body = "".join(f"{n} 0 obj\n{entries}\nendobj\n" for n, entries in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Size 8>>\n%%EOF".encode()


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
        (BITMAP, "\x99r\xf3d\xaao,przysta\xab,\xb0eka", "Źródło,przystań,řeka"),
        (BITMAP, "the quay \xb1 5", "the quay ± 5"),
        (BITMAP, "\xbe\xef\xf0\xe8\xf7\xe0\xeb\xbc\xbf", "«причалё»"),
        (BITMAP, "\x84\xb0", "†°"),
        (named("MSAM10", "124/intercal"), "take | as one", "take ⊺ as one"),
    ],
    ids=["ligatures", "TeX", "icon", "bitmap", "Cyrillic", "T1", "Latin-1", "T2A", "TS1", "AMS"],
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


def test_a_word_whose_letters_are_far_apart_is_one(parser):
    assert "HARBOUR" in parser.text("a.pdf", pdf(spaced("HARBOUR", 0.8, 0)))


@pytest.mark.parametrize("line", ["A B C D E", "x y z w", "0 1 1 0 1", "T G C C G"])
def test_single_letters_and_digits_stay_apart(parser, line):
    assert line in parser.text("a.pdf", pdf(spaced(line, 0, 0.35)))


def test_typed_spaces_between_letters_stay(parser):
    assert "C D E F G A B" in parser.text("a.pdf", pdf("C D E F G A B"))


def test_words_that_are_set_tight_keep_their_spaces(parser):
    line = "The harbour dues, in & out"

    def draw(canvas):
        x = 50
        for letter in line:
            canvas.drawString(x, 700, letter)
            x += 1.5 if letter == " " else stringWidth(letter, "Helvetica", 12) - 0.8

    assert line in parser.text("a.pdf", pdf(draw))


def test_a_hyphen_after_a_number_at_a_line_end_gets_no_space(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "The ferry to the island is only a short 10-")
        canvas.drawString(50, 686, "minute trip from the quay")

    assert "10-minute" in parser.text("a.pdf", pdf(draw))


def test_the_usual_spelling_of_misnamed_ligatures_and_mathematical_letters():
    assert clean_text("OƯice staƯ leŌ a noƟce: 𝑥 ↦→ 𝛼") == "Office staff left a notice: x ↦ α"
    assert clean_text("Ưu tiên, THƯ, Ōsaka") == "Ưu tiên, THƯ, Ōsaka"


def test_a_space_that_is_hidden_in_a_ligature_is_none(parser):
    def draw(canvas):
        text = canvas.beginText(50, 700)
        text.setWordSpace(-stringWidth(" ", "Helvetica", 12))
        text.textOut("specifi c")
        canvas.drawText(text)

    assert "specific" in parser.text("a.pdf", pdf(draw))


def test_a_narrow_space_before_another_font_is_kept(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "the function,")
        canvas.setFont("Courier", 12)
        canvas.drawString(51.8 + stringWidth("the function,", "Helvetica", 12), 700, "main")

    assert "the function, main" in parser.text("a.pdf", pdf(draw))


def test_spaced_digits_are_one_number(parser):
    assert "May 2031" in parser.text("a.pdf", pdf(spaced("May 2031", 0.15, 0.4)))


def with_unicode(*spellings):
    """A font whose codes, from `A` on, stand for those texts."""
    pairs = (
        f"<{0x41 + n:x}><{text.encode('utf-16-be').hex()}>" for n, text in enumerate(spellings)
    )
    return f"{len(spellings)} beginbfchar {' '.join(pairs)} endbfchar"


@pytest.mark.parametrize(
    ("spellings", "shown"),
    [
        (["进", "\u2f8f行\ufa08", "谢", "谢"], "进行谢谢"),
        (["斑", "\u2ee2", "\u2ee5", "\u2f0a"], "斑马鱼入"),
        (["𝑥𝑥", "=", "𝑦𝑦", "𝑦𝑦"], "x=yy"),
    ],
)
def test_a_glyph_is_one_character_in_its_usual_form(parser, spellings, shown):
    font = "/Subtype/Type1/BaseFont/Helvetica/ToUnicode 7 0 R"
    file = in_font(font, "ABCD", to_unicode=with_unicode(*spellings))
    assert parser.text("a.pdf", file) == f"[page 1]\n{shown}"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The mee4ng is at noon", "mee4ng"),
        ("An e^ective rule", "e^ective"),
        ("क ि ताब और क ि सान", "ि"),
        ("nf]stGqdf d'n'ssf] ;fj{ef}d;Qf hgtfdf lglxt x'G5 " * 9, ";fj{ef}d;Qf"),
        ("The meeting calls isOn and log4j at the station", ""),
        ("Trường hợp lớp học phần muốn đăng ký đã đầy thì sẽ không chuyển được " * 9, ""),
    ],
    ids=["ti", "ff", "Devanagari", "old Nepali font", "code", "Vietnamese"],
)
def test_a_font_that_gives_wrong_letters_is_noticed(text, word):
    assert find_misread_word(text) == word


def outlines(canvas, text, x, y):
    """Draws the words as shapes."""
    shapes = TextPath((x, y), text, size=14)
    path = canvas.beginPath()
    for points, code in shapes.iter_segments():
        if code == shapes.MOVETO:
            path.moveTo(*points)
        elif code == shapes.LINETO:
            path.lineTo(*points)
        elif code == shapes.CURVE3:
            path.curveTo(*points[:2], *points)
    canvas.drawPath(path, stroke=0, fill=1)


def test_words_that_are_drawn_as_shapes_are_named_on_a_page_of_text(parser):
    def draw(canvas):
        outlines(canvas, "Harbour dues go up", 50, 600)
        for n in range(6):
            canvas.drawString(50, 560 - 14 * n, "The keeper climbed the stairs at dusk again")

    text = parser.text("a.pdf", pdf(draw))
    assert "[words drawn as shapes] {they are not in the text; look page=1, region=[0.08" in text


def test_transparent_text_on_its_own_shapes_is_visible(parser):
    def draw(canvas):
        outlines(canvas, "Harbour", 50, 600)
        canvas.setFillAlpha(0)
        canvas.setFont("Helvetica", 15)
        canvas.drawString(50, 600, "Harbour")

    assert parser.text("a.pdf", pdf(draw)) == "[page 1]\nHarbour"


@pytest.mark.parametrize(("line", "waits"), [("Introdu¸c˜ao", True), ("Introdução", False)])
def test_a_search_lays_out_the_pages_whose_plain_text_has_broken_words(line, waits):
    assert needs_mending(line) == waits


def test_brackets_that_office_draws_as_shapes_are_read(parser):
    def bracket(back, tips):
        inner = (back + tips) / 2
        return (
            f"{tips} 708 m {back} 706 {back} 700 {tips} 698 c {tips} 698.3 l"
            f" {inner} 700 {inner} 706 {tips} 707.7 c f "
        )

    font = "/Subtype/Type1/BaseFont/CambriaMath/ToUnicode 7 0 R"
    shapes = bracket(56, 59) + bracket(79, 76)
    file = in_font(font, "A BCD", with_unicode("𝑓", "𝑥", "+", "1"), shapes)
    assert parser.text("a.pdf", file) == "[page 1]\nf(x+1)"


def test_a_root_that_is_drawn_as_a_shape_is_read(parser):
    corners = "56 703 m 58 704 l 60 700 l 63 709 l 80 709 l 80 708.5 l 63.4 708.5 l 60 698 l"
    font = "/Subtype/Type1/BaseFont/KaTeX_Main/ToUnicode 7 0 R"
    file = in_font(font, "A  BCD", with_unicode(*"=x+1"), f"{corners} 57.5 703 l f ")
    assert parser.text("a.pdf", file) == "[page 1]\n=√(x+1)"


def test_shapes_that_are_too_many_to_follow_are_named(parser):
    def draw(canvas):
        for n in range(6):
            canvas.drawString(50, 760 - 14 * n, "The keeper climbed the stairs at dusk again")
        ornament = canvas.beginPath()
        ornament.moveTo(50, 50)
        for n in range(20_001):
            ornament.lineTo(50 + n % 9, 50 + n % 7)
        canvas.drawPath(ornament)
        outlines(canvas, "Harbour dues go up", 50, 600)

    assert "[vector drawing] {nothing of it is in the text" in parser.text("a.pdf", pdf(draw))


def test_a_pale_heading_on_a_dark_ground_is_no_watermark(parser):
    def draw(canvas):
        canvas.drawString(50, 600, "The harbour is open on all days")
        canvas.rect(40, 680, 400, 90, fill=1)
        canvas.setFillGray(0.8)
        canvas.setFont("Helvetica", 60)
        canvas.drawString(50, 700, "Notice")

    assert parser.text("a.pdf", pdf(draw)).startswith("[page 1]\nNotice")


def test_letters_that_are_a_stencil_for_a_gradient_are_visible(parser):
    def draw(canvas):
        canvas.drawString(50, 650, "The harbour is open")
        text = canvas.beginText(50, 700)
        text.setTextRenderMode(7)
        text.textOut("Notice")
        canvas.drawText(text)
        canvas.linearGradient(50, 700, 100, 700, (red, blue))

    assert parser.text("a.pdf", pdf(draw)).split("\n")[1] == "Notice"


def test_a_line_behind_several_headings_strikes_none_through(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "The harbour and its lights")
        canvas.drawRightString(360, 700, "The ferries and their dues")
        canvas.line(50, 703.5, 360, 703.5)

    assert "~~" not in parser.text("a.pdf", pdf(draw))


def test_a_form_value_stands_in_its_line(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "Moored for")
        canvas.acroForm.textfield("14", name="f1", x=113, y=696, width=20, height=16)
        canvas.drawString(130, 700, "nights")

    assert "Moored for 14 nights" in parser.text("a.pdf", pdf(draw))


def test_a_chart_of_straight_lines_is_named(parser):
    def draw(canvas):
        canvas.drawString(50, 700, "The tides of the week")
        canvas.lines([(50, y, 300, y) for y in (600, 630)])
        canvas.lines([(x, 590, x, 650) for x in range(50, 300, 20)])

    assert "[vector drawing]" in parser.text("a.pdf", pdf(draw))


def test_a_ligature_without_letters_is_no_hyphen(parser):
    table = "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <7e> <0000> endbfchar"
    font = "/Subtype/Type1/BaseFont/Helvetica/ToUnicode 7 0 R"
    text = parser.text("a.pdf", in_font(font, "the tex~le trade", table))
    assert "the tex\ufffdle trade" in text
    assert "1 character here cannot be decoded" in text


def test_a_bitmap_font_that_counts_its_glyphs_is_spelled_from_their_names(parser):
    names = ["T", "i", "d", "e", "one", "zero"]
    font = (
        "/Subtype/Type3/FontBBox[0 0 500 700]/FontMatrix[.001 0 0 .001 0 0]"
        f"/CharProcs<<{''.join(f'/{name} 6 0 R' for name in names)}>>"
        f"/Encoding<</Differences[1/{'/'.join(names)}]>>"
    )
    assert parser.text("a.pdf", in_font(font, "\1\2\3\4\5\6")) == "[page 1]\nTide10"


def in_program(font, line, program):
    """The font's file is object 7."""
    length = f"/Length {len(program.hex())}".encode()
    return in_font(font, line, program.hex()).replace(length, length + b"/Filter/ASCIIHexDecode")


def test_a_dingbat_with_a_new_code_is_known_by_its_name(parser):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((0, 700))
    pen.lineTo((500, 700))
    pen.closePath()
    font, glyphs = FontBuilder(1000), dict.fromkeys([".notdef", "box1"], pen.glyph())
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({0x21: "box1"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (500, 0)))
    font.setupHorizontalHeader()
    font.setupPost()
    font.save(program := io.BytesIO())
    entries = "/Subtype/TrueType/BaseFont/Wingdings2/Encoding/WinAnsiEncoding"
    entries += "/FontDescriptor<</Flags 32/FontFile2 7 0 R>>"
    assert parser.text("a.pdf", in_program(entries, "!", program.getvalue())) == "[page 1]\n☐"


@pytest.mark.parametrize(("gap", "shown"), [(0, "Away team"), (3.3, "A way team")])
def test_a_first_letter_that_is_drawn_apart_joins_its_word(parser, gap, shown):
    def draw(canvas):
        canvas.drawString(50, 700, "A")
        canvas.drawString(50, 600, "Results")
        canvas.drawString(50 + stringWidth("A", "Helvetica", 12) + gap, 700, "way team")

    assert shown in parser.text("a.pdf", pdf(draw))


@pytest.mark.parametrize(("over", "under"), [("km", "h"), ("1", "2")])
def test_a_slanted_fraction_is_no_exponent(parser, over, under):
    def draw(canvas):
        x = 50
        parts = [("Sail 16", 12, 0, 0), (over, 8, 3, 1.8), ("/", 12, 0, 0), (under, 8, 0, 0)]
        for text, size, rise, gap in parts:
            canvas.setFont("Helvetica", size)
            canvas.drawString(x + gap, 700 + rise, text)
            x += gap + stringWidth(text, "Helvetica", size)

    assert parser.text("a.pdf", pdf(draw)) == f"[page 1]\nSail 16 {over}/{under}"


def test_a_drawing_with_too_many_shapes_may_hide_words(parser):
    def draw(canvas):
        for n in range(1800):
            canvas.circle(200 + n % 200, 400 + n % 190, 40)
        canvas.setFont("Helvetica", 3)
        canvas.drawString(200, 500, "the harbour board " * 13)

    assert "it may have words drawn as shapes" in parser.text("a.pdf", pdf(draw))


def compact_font(names, height=700):
    """Each glyph is a triangle. `names` are by code."""
    pen = T2CharStringPen(500, None)
    pen.moveTo((0, 0))
    pen.lineTo((0, height))
    pen.lineTo((450, height))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", *names.values()], pen.getCharString())
    font = FontBuilder(1000, isTTF=False)
    font.setupGlyphOrder(list(glyphs))
    font.setupCFF("Tide", {}, glyphs, {})
    font.font.recalcBBoxes = False
    font.font["CFF "].cff[0].Encoding = [names.get(code, ".notdef") for code in range(256)]
    return font.font["CFF "].compile(font.font)


COMPACT = "/Subtype/Type1/BaseFont/ABCDEF+Tide/FontDescriptor<</Flags 4/FontFile3 7 0 R>>"


def test_a_compact_font_spells_its_signs_by_its_own_names(parser):
    program = compact_font({0x2C: "arrowhookleft", 0x30: "prime", 0x66: "f"})
    assert parser.text("a.pdf", in_program(COMPACT, ",f0", program)) == "[page 1]\n↪f′"


@pytest.mark.parametrize(("height", "shown"), [(520, "TIDE"), (700, "TiDE")])
def test_an_i_among_small_capitals_is_a_capital(parser, height, shown):
    program = compact_font({ord(letter): letter for letter in "TiDE"}, height)
    assert parser.text("a.pdf", in_program(COMPACT, "TiDE", program)) == f"[page 1]\n{shown}"


def test_a_sign_with_an_unknown_name_is_not_shown_as_its_code(parser):
    text = parser.text("a.pdf", in_font(named("Tide", "55/anchorsign"), "moor at 7 today"))
    assert "moor at \ufffd today" in text
    assert "1 character here cannot be decoded" in text


@pytest.mark.parametrize(
    ("font", "spellings", "shown"),
    [
        ("FontAwesome", ["\\faAnchor", " ", "Q", "uay"], "[icon anchor] Quay"),
        ("Helvetica", ["\\faAnchor", " ", "Q", "uay"], "\\faAnchor Quay"),
        ("Webdings", ["8", "Q", "u", "ay"], "[icon 38]Quay"),
    ],
)
def test_an_icon_is_not_shown_as_the_text_that_stands_for_it(parser, font, spellings, shown):
    entries = f"/Subtype/Type1/BaseFont/{font}/ToUnicode 7 0 R"
    file = in_font(entries, "ABCD", with_unicode(*spellings))
    assert parser.text("a.pdf", file) == f"[page 1]\n{shown}"


@pytest.mark.parametrize("line", ["Set _G high", "Call __init__ first", "Use a__b or size_ now"])
def test_drawn_underscores_may_start_or_end_a_name(parser, line):
    def draw(canvas):
        x = 50
        for part in re.split("(_)", line):
            if part == "_":
                canvas.line(x + 0.7, 700.2, x + 4.3, 700.2)
            else:
                canvas.drawString(x, 700, part)
            x += 4.3 if part == "_" else canvas.stringWidth(part)

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == line


def test_an_underline_in_pieces_is_no_underscore(parser):
    def draw(canvas):
        x = 50
        canvas.drawString(x, 700, "Moor here only")
        for part in re.split("( )", "Moor here only"):
            canvas.line(x, 698.8, x := x + canvas.stringWidth(part), 698.8)

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == "Moor here only"


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("https://example.org/en-tide", "https://example.org/en-tide"),
        ("example.org/sail-ing", "example.org/sail-ing"),
        ("en-GB", "en-GB"),
        ("sail-ing", "sailing"),
    ],
)
def test_an_address_keeps_the_hyphen_at_which_it_is_broken(broken, whole):
    assert clean_text(broken.replace("-", f"{HYPHEN}\n")) == whole


def test_a_page_number_does_not_end_a_broken_word(parser):
    def draw(canvas):
        canvas.drawString(50, 90, "The keeper climbed the stairs of the light-")
        canvas.drawString(150, 60, "3")

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text.endswith("light-\n\n3")


@pytest.mark.parametrize(("rise", "shown"), [(4, "גבא^7"), (0, "גבא7")])
def test_a_raised_mark_in_right_to_left_text_is_marked(parser, rise, shown):
    font = "/Subtype/Type1/BaseFont/Helvetica/ToUnicode 7 0 R"
    mark = f"BT /F 7 Tf 46.5 {700 + rise} Td (D) Tj ET "
    file = in_font(font, "ABC", with_unicode(*"אבג7"), mark)
    assert parser.text("a.pdf", file) == f"[page 1]\n{shown}"


def test_a_bitmap_font_s_c_is_no_carriage_return(parser):
    table = "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <63> <000d> endbfchar"
    content = in_font(f"{BITMAP}/ToUnicode 7 0 R", "concentric", table)
    assert parser.text("a.pdf", content) == "[page 1]\nconcentric"


@pytest.mark.parametrize("size", [10, 0.12])
def test_a_paragraph_in_a_bitmap_font_stays_whole(parser, size):
    """The font's bounding box is too small, so each letter is only as high as its ink."""
    lines = [
        "The harbour project holds all of the tide tables",
        "so our crews can use more or new sources across",
        "seasons.",
    ]
    scale = 0.01 / size
    glyphs = (f"/a{code} {7 if chr(code) in 'acemnorsuvw.' else 6} 0 R" for code in range(256))
    font = (
        f"/Subtype/Type3/FontBBox[0 0 1 1]/FontMatrix[{scale:f} 0 0 {scale:f} 0 0]"
        f"/CharProcs<<{''.join(glyphs)}>>"
        f"/Encoding<</Differences[0{''.join(f'/a{code}' for code in range(256))}]>>"
    )
    gap = -3000 / size
    shown = [f"[({line.replace(' ', f'){gap}(')})] TJ T*" for line in lines]
    text = f"BT /F {size} Tf 12 TL 50 700 Td {' '.join(shown)} ET "
    kerned = text.replace("project", f"pro){gap / 6}(ject")
    content = in_font(font, "", "500 0 0 0 450 380 d1 0 0 450 380 re f", kerned)
    widths = b"".join(b"450 " if chr(code) in "iltr." else b"520 " for code in range(256))
    content = content.replace(b"500 " * 256, widths)  # or it would be a typewriter font
    assert parser.parse("a.pdf", content).parts[0].text == " ".join(lines)

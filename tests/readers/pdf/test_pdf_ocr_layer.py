"""A scan's own text layer is someone else's OCR."""

import io

import pytest
from pypdfium2 import PdfDocument
from reportlab.lib.utils import ImageReader

from gaia_agent.readers.pdf.text.ocr_layer import is_poor
from gaia_agent.readers.search.pdf_text import _read_page
from gaia_agent.tools.builtin.read import read
from tests.readers.samples import pdf, picture

GOOD = [f"Quay {n} paid 1,783 crowns at the spring quarter day." for n in range(6)]
POOR = [f"Qu@y {n} pald 1,788 crowns at the spring qu@ter day." for n in range(6)]


def scan(lines, kind="invisible"):
    def draw(canvas):
        page = ImageReader(io.BytesIO(picture()))
        if kind != "under the picture":
            canvas.drawImage(page, 0, 0, 600, 800)
        for index, line in enumerate(lines):
            canvas.drawString(50, 700 - 20 * index, line, mode=3 if kind == "invisible" else 0)
        if kind == "under the picture":
            canvas.drawImage(page, 0, 0, 600, 800)

    return pdf(draw)


@pytest.mark.parametrize("kind", ["invisible", "under the picture"])
def test_a_good_layer_is_shown_and_marked(parser, kind):
    parsed = parser.parse("a.pdf", scan(GOOD, kind))
    assert not parsed.scans
    assert parsed.parts[0].observed
    assert GOOD[3] in parsed.parts[0].text
    assert "the file's own OCR" in parsed.parts[0].text


def test_text_on_a_background_picture_is_no_ocr(parser):
    (page,) = parser.parse("a.pdf", scan(GOOD, "printed")).parts
    assert not page.observed
    assert "OCR" not in page.text


@pytest.mark.parametrize("arguments", [{}, {"find": "1,788"}])
async def test_a_poor_layer_is_marked_while_ours_cannot_be_had(make_context, arguments):
    context = make_context({"media.ocr.enabled": False})
    source = context.workspace.save("a.pdf", scan(POOR))
    text = (await read.run(context, {"source": source, **arguments})).text
    assert "[page 1, OCR" in text
    assert "poor" in text
    assert POOR[0] in text


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [{}, {"find": "Tollhaven"}])
async def test_our_ocr_replaces_a_poor_layer(make_context, corpus, arguments):
    pytest.importorskip("rapidocr")
    context = make_context()
    source = context.workspace.save("a.pdf", corpus.parent / "misreads-2" / "scan-bad-layer.pdf")
    text = (await read.run(context, {"source": source, **arguments})).text
    assert "[page 1, OCR" in text
    assert "Tollhaven paid 1,783" in text
    assert "1,788" not in text


@pytest.mark.parametrize(
    ("text", "poor"),
    [
        ("The U.S. paid $1,250.50 (3%) on 4/5/31, e.g. for McKay's 12-ton A4 boat.", False),
        ("Écrivez à ida@harbour.example ou voyez www.harbour.example/dues — merci !", False),
        ("港の使用料は1,783円でした。", False),
        ("Tol.lhavcn pald 6s5 crowns at tHe spring qu@ter day.", True),
    ],
)
def test_misread_words_make_a_layer_poor(text, poor):
    assert is_poor(text) == poor


@pytest.mark.parametrize(("kinds", "scans"), [(26, [1]), (1, [])], ids=["letters", "points"])
def test_words_drawn_as_shapes_under_a_header_go_to_ocr(parser, kinds, scans):
    def draw(canvas):
        canvas.drawString(50, 750, "Harbour Board")
        for n in range(120):
            x, y = 50 + 12 * (n % 40), 700 - 20 * (n // 40)
            canvas.ellipse(x, y, x + 4 + n % kinds % 5, y + 5 + n % kinds // 5, stroke=0, fill=1)

    assert parser.parse("a.pdf", pdf(draw)).scans == scans
    _, needs_layout = _read_page(PdfDocument(pdf(draw)), 1)  # so that a search waits for it too
    assert needs_layout


@pytest.mark.parametrize(
    ("places", "marks"),
    [
        ([(0, 0, 600, 800)], 0),
        ([(50, 100, 500, 300), (50, 400, 500, 300)], 0),
        ([(50, 50, 500, 300), (50, 400, 500, 300)], 2),
    ],
    ids=["scan", "strips", "figures"],
)
def test_only_pictures_that_are_figures_are_marked_for_ocr(parser, places, marks):
    def draw(canvas):
        for place in places:
            canvas.drawImage(ImageReader(io.BytesIO(picture())), *place)

    assert len(parser.parse("a.pdf", pdf(draw)).scan_figures[1]) == marks

"""What an Office file holds beside its own text."""

import struct

import pptx
import pytest

from gaia_agent.readers.html.markdown import html_to_markdown
from gaia_agent.tools.builtin.read import read
from tests.readers import samples
from tests.readers.samples import compound_file, word_file

OBJECT = '<w:p><w:r><w:object><o:OLEObject xmlns:o="urn:o" r:id="x"/></w:object></w:r></w:p>'
BERTH = word_file("<w:p><w:r><w:t>Berth 5821</w:t></w:r></w:p>")
PACKAGED = b"\2\0note.txt\0C:\\note.txt\0\0\0\3\0\1\0\0\0\0\x0a\0\0\0Berth 5821"


def test_equations_keep_their_meaning_and_a_reading_is_set_apart(parser):
    lines = parser.parse("a.docx", samples.formulas()).parts[0].text.split("\n\n")
    assert lines == [*samples.EQUATIONS, '横浜 {横浜 reads "よこはま"}']


@pytest.mark.parametrize(
    ("mathml", "expected"),
    [
        (
            "<mo>(</mo><mfrac linethickness=0><mn>10</mn><mn>2</mn></mfrac><mo>)</mo>",
            "(10 choose 2)",
        ),
        ("<mn>2</mn><mfrac><mn>1</mn><mn>3</mn></mfrac>", "2 1/3"),
        ("<mover><mi>A</mi><mo>¯</mo></mover>", "overline(A)"),
        ("<mfenced open=| close=|><mi>x</mi></mfenced>", "|x|"),
    ],
)
def test_mathml(mathml, expected):
    assert html_to_markdown(f"<math>{mathml}</math>") == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<html><p>Berth <b>5821</b>"),
        ("a.mht", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Berth 5821"),
        ("a.rtf", r"{\rtf1 Berth 5821}"),
        ("a.docx", BERTH),
    ],
    ids=lambda value: value[:6] if isinstance(value, str) else "",
)
def test_an_included_file_is_read_in_place(parser, name, content):
    body = '<w:altChunk r:id="x"/><w:p><w:r><w:t>After</w:t></w:r></w:p>'
    parsed = parser.parse("a.docx", word_file(body, x=(name, "aFChunk", content)))
    assert parsed.parts[0].text == "Berth 5821\n\nAfter"


@pytest.mark.parametrize(
    "content",
    [
        BERTH,
        compound_file({"CONTENTS": samples.pdf("Berth 5821")}),
        compound_file({"\x01Ole10Native": struct.pack("<I", len(PACKAGED)) + PACKAGED}),
    ],
    ids=["docx", "pdf", "packaged"],
)
@pytest.mark.slow
def test_a_short_embedded_document_is_read_in_place(parser, content):
    parsed = parser.parse("a.docx", word_file(OBJECT, x=("embeddings/o.bin", "oleObject", content)))
    assert "Berth 5821\n[end of a_files/" in parsed.parts[0].text


def test_an_object_in_rtf(parser):
    record = b"\1\5\0\0\2\0\0\0\x08\0\0\0Package\0" + bytes(8) + struct.pack("<I", len(PACKAGED))
    rtf = r"{\rtf1 See{\object\objemb{\*\objdata " + (record + PACKAGED).hex() + "}}}"
    assert "[embedded file a_files/note.txt]\nBerth 5821" in parser.text("a.rtf", rtf)


@pytest.mark.slow
async def test_a_long_embedded_document_is_named_and_searched(make_context):
    context = make_context(page_chars=4000)
    inner = samples.pdf("Cover", "Berth 5821")
    name = context.workspace.save("a.docx", word_file(OBJECT, x=("o.pdf", "package", inner)))
    assert "a_files/o.pdf; read it by" in (await read.run(context, {"source": name})).text
    hits = (await read.run(context, {"source": name, "find": "5821"})).text
    assert "[a_files/o.pdf, page 2, line 1] Berth 5821" in hits


def test_a_slide_has_the_text_of_its_layout_and_master(parser):
    deck = pptx.Presentation()
    layout = deck.slide_layouts[6]
    slide = deck.slides.add_slide(layout)
    for owner, text in (
        (layout, "Quay 7"),
        (deck.slide_master, "Draft"),
        (deck.slide_layouts[0], "Spare"),
    ):
        box = slide.shapes.add_textbox(0, 0, 10**6, 10**6)
        box.text = text
        owner.shapes._spTree.append(box._element)
    text = parser.text("a.pptx", samples.saved(deck))
    assert text.startswith("[slide 1]\nOn the layout: Quay 7\nOn the master: Draft\n")
    assert "[other text in ppt/slideLayouts/slideLayout1.xml]\nSpare" in text
    assert "Click to edit" not in text


async def test_long_leftovers_follow_the_last_slide(make_context):
    context = make_context(page_chars=4000)
    parts = samples.unzipped(samples.slides()) | {"ppt/new.xml": f"<n>{'Berth 5821. ' * 30}</n>"}
    source = {"source": context.workspace.save("a.pptx", samples.zipped(parts))}
    assert (await read.run(context, source)).text.endswith(
        "[Shown: slides 1-2 of 2. Not shown: other text in ppt/new.xml, on page=3.]"
    )
    assert "Berth 5821" in (await read.run(context, source | {"page": 3})).text

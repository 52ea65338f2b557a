"""Optional layers, and letters that the file gives as `ActualText`."""

import pytest

LAYERS = "/OCProperties << /OCGs [6 0 R 7 0 R] /D << /OFF [7 0 R] >> >>"


def raw_pdf(content, form="", form_entries=""):
    """The page may draw the form `/Form`, and use the layers `/On` and `/Off`."""
    resources = (
        "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"
        " /XObject << /Form 5 0 R >> /Properties << /On 6 0 R /Off 7 0 R >> >>"
    )
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {LAYERS} >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R {resources} >>",
        f"<< /Length {len(content)} >> stream\n{content}\nendstream",
        f"<< /Subtype /Form /BBox [0 0 600 800] {resources} {form_entries} /Length {len(form)} >>"
        f" stream\n{form}\nendstream",
        "<< /Type /OCG /Name (New) >>",
        "<< /Type /OCG /Name (Old) >>",
    ]
    body = "".join(f"{n} 0 obj {own} endobj\n" for n, own in enumerate(objects, 1))
    return f"%PDF-1.5\n{body}trailer << /Root 1 0 R >>\n%%EOF".encode()


def text_at(x, text):
    return f"BT /F 12 Tf {x} 700 Td ({text}) Tj ET "


HALL = f"{text_at(72, 'Main hall')} /OC /On BDC {text_at(130, '165')} EMC "


@pytest.mark.parametrize(
    "file",
    [
        raw_pdf(f"{HALL} /OC /Off BDC {text_at(130, '420')} EMC"),
        raw_pdf(f"{HALL} /OC /Off BDC /Form Do EMC", text_at(130, "420")),
        raw_pdf(f"{HALL} /Form Do", text_at(130, "420"), "/OC 7 0 R"),
    ],
    ids=["marked text", "marked form", "form in a layer"],
)
def test_text_in_a_layer_that_is_switched_off_is_set_apart(parser, file):
    assert "Main hall 165\n\n[not visible on the page: 420]" in parser.text("a.pdf", file)


def test_a_form_in_a_layer_that_is_on_is_read(parser):
    text = parser.text("a.pdf", raw_pdf(f"{HALL} /Form Do", text_at(156, "crowns"), "/OC 6 0 R"))
    assert "Main hall 165 crowns" in text
    assert "not visible" not in text


@pytest.mark.parametrize("matrix", ["0.5 0 0 0.5 20 20", "0 0.7 -0.7 0 580 100"])
def test_a_replaced_letter_moves_with_its_scaled_or_turned_page(parser, matrix):
    form = (
        "BT /F 12 Tf 72 700 Td (The harbour of) Tj"
        " /Span << /ActualText (fi) >> BDC (h) Tj EMC (ce is shut) Tj ET"
    )
    assert "The harbour office is shut" in parser.text(
        "a.pdf", raw_pdf(f"{matrix} cm /Form Do", form)
    )


def test_a_ligature_without_a_name_does_not_split_its_word(parser):
    assert "the o\ufffdce hours" in parser.text("a.pdf", raw_pdf(text_at(72, r"the o\037ce hours")))


def test_a_hyphen_that_is_drawn_but_named_soft_is_shown(parser):
    content = (
        "BT /F 12 Tf 72 700 Td (A well) Tj"
        " /Span << /ActualText <FEFF00AD> >> BDC (-) Tj EMC (kept quay) Tj ET"
    )
    assert "A well-kept quay" in parser.text("a.pdf", raw_pdf(content))


def test_a_syllable_that_is_drawn_as_several_glyphs_is_given_once(parser):
    def cluster(text, *glyphs):
        drawn = "".join(f"BT /F 12 Tf {x} {y} Td ({sign}) Tj ET " for x, y, sign in glyphs)
        return f"/Span << /ActualText <FEFF{text.encode('utf-16-be').hex()}> >> BDC {drawn} EMC "

    first = cluster("कि", (72, 700, "l"), (74.7, 700, "M"))
    second = cluster("सा", (84.7, 700, "H"), (88, 709, "."), (93.4, 700, "l"))
    assert parser.text("a.pdf", raw_pdf(first + second)) == "[page 1]\nकिसा"


def test_a_text_that_is_in_a_shown_and_a_hidden_layer_is_seen_once(parser):
    layers = "".join(f"/OC /{name} BDC {text_at(130, 'A.2')} EMC " for name in ("Off", "On"))
    file = raw_pdf(text_at(72, "See figure") + layers)
    assert parser.text("a.pdf", file) == "[page 1]\nSee figure A.2"

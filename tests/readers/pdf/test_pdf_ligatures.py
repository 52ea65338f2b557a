"""Calibri's ligatures in a PDF from macOS, and an italic ff."""

import pytest

from tests.readers.samples import pdf


def calibri_pdf(text, widths, producer):
    listed = " ".join(str(widths.get(chr(code), 500)) for code in range(32, 127))
    content = f"BT /F 12 Tf 60 700 Td ({text}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R"
        " /Resources << /Font << /F 5 0 R >> >> >>",
        f"<< /Length {len(content)} >> stream\n{content}\nendstream",
        "<< /Type /Font /Subtype /TrueType /BaseFont /Calibri /Encoding /WinAnsiEncoding"
        f" /FirstChar 32 /LastChar 126 /Widths [{listed}] >>",
        f"<< /Producer ({producer}) >>",
    ]
    body = "".join(f"{n} 0 obj {own} endobj\n" for n, own in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer << /Root 1 0 R /Info 6 0 R >>".encode()


@pytest.mark.parametrize(
    ("producer", "widths", "expected"),
    [
        ("macOS Quartz PDFContext", {"/": 557, ";": 634}, "Dates station attached"),
        ("macOS Quartz PDFContext", {"/": 386, ";": 267, "D": 616}, "Dates sta/on a;ached"),
        ("Another program", {"/": 557, ";": 634}, "Dates sta/on a;ached"),
    ],
)
def test_a_sign_as_wide_as_a_ligature_is_that_ligature(parser, producer, widths, expected):
    file = calibri_pdf("Dates sta/on a;ached", widths, producer)
    assert parser.parse("a.pdf", file).parts[0].text == expected


@pytest.mark.parametrize("text", ["the buffalo herd", "our staff are off duty", "one of four"])
def test_an_italic_ff_that_is_drawn_a_letter_at_a_time(parser, text):
    def draw(canvas):
        canvas.setFont("Times-Italic", 10)
        x = 60
        for letter in text:
            if letter != " ":
                canvas.drawString(x, 700, letter)
            x += canvas.stringWidth(letter) - (0.3 if letter == "f" else 0)

    assert parser.parse("a.pdf", pdf(draw)).parts[0].text == text

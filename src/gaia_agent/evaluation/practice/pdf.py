"""Writes plain PDFs of paragraphs and ruled tables. No library in the base install writes text."""

import textwrap
from collections.abc import Iterator, Sequence

TextOrTable = str | Sequence[Sequence[object]]

_LEFT, _TOP, _LINE, _WIDTH = 60, 780, 20, 470


def pdf(*pages: Sequence[TextOrTable]) -> bytes:
    first_page = 4
    kids = " ".join(f"{first_page + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for blocks in pages:
        stream = "\n".join(_page_content(blocks))
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    text, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{index}{trailer}".encode("cp1252")


def _page_content(blocks: Sequence[TextOrTable]) -> Iterator[str]:
    y = _TOP
    for block in blocks:
        for row in textwrap.wrap(block, 90) if isinstance(block, str) else block:
            cells = [row] if isinstance(row, str) else row
            width = _WIDTH // len(cells)
            for column, cell in enumerate(cells):
                x = _LEFT + column * width
                words = str(cell).replace("(", r"\(").replace(")", r"\)")
                yield f"BT /F 10 Tf {x + 4} {y + 6} Td ({words}) Tj ET"
                if not isinstance(row, str):
                    yield f"{x} {y} {width} {_LINE} re S"
            y -= _LINE
        y -= _LINE // 2

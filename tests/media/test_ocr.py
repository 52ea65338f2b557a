"""The real OCR models, which come with their package."""

import json
import re
from concurrent.futures import CancelledError
from itertools import count

import pytest
from PIL import Image, ImageOps

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError
from gaia_agent.media.image.ocr import Ocr
from gaia_agent.media.image.reading_order import write_blocks
from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.page_pictures import draw_for_ocr
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.read import read
from tests.media.made import encoded, page, scanned

pytestmark = pytest.mark.slow

LINES = ["The ferry leaves at 7:45 on Mondays.", "A single ticket costs 18 crowns."]
TABLE = [["Vessel", "Crew", "Tons"], ["Marten", "1", "340"], ["Osprey", "", "75"]]


@pytest.fixture(scope="module")
def ocr():
    engine = Ocr(Settings.load(environ={}).media.ocr)
    return lambda image: write_blocks(engine.read(image, lambda: None))


def squeezed(text):
    return "".join(text.lower().split())


@pytest.mark.parametrize("name", ["medical_report_scan.pdf", "table-multi-row-column-cells.png"])
async def test_the_public_scans_give_their_facts(make_context, corpus, name):
    files = json.loads((corpus / "manifest.json").read_text("utf-8"))
    context = make_context({"readers.media_seconds": None})
    context.workspace.save(name, corpus / name)
    text = (await read.run(context, {"source": name})).text
    assert "OCR" in text
    for fact in next(entry for entry in files if entry["file"] == name)["must_contain"]:
        assert squeezed(fact) in squeezed(text)


@pytest.mark.parametrize("angle", [-6, 92, 180, 270])
def test_a_poor_scan_is_read_whichever_way_it_lies(ocr, angle):
    cells = [(30 + 190 * x, 120 + 36 * y, t) for y, r in enumerate(TABLE) for x, t in enumerate(r)]
    lines = ocr(scanned(page(LINES + cells, (560, 250)), angle)).splitlines()
    expected = [*LINES, *(" | ".join(row) for row in TABLE)]
    assert [squeezed(line) for line in lines if line] == [squeezed(line) for line in expected]


def test_columns_with_a_narrow_gutter_are_read_in_turn(ocr):
    left = ["when the tide went out we", "walked along the old pier", "and counted all the boats"]
    right = ["then the rain came down", "so we ran to the station", "and took the late train"]
    left.append("that lay there on the sand")
    right.append("back home to the city")
    lines = [(x, 20 + 26 * y, t) for x, c in ((20, left), (305, right)) for y, t in enumerate(c)]
    assert ocr(page(lines, (600, 150))).split() == " ".join(left + right).split()


def test_a_long_screenshot_keeps_every_line_once():
    engine = Ocr(Settings.load({"media.ocr.max_side": 400}).media.ocr)
    lines = [f"Entry {number}" for number in range(100, 130)]
    assert write_blocks(engine.read(page(lines, (200, 1100)), lambda: None)).splitlines() == lines


def test_a_page_that_nobody_awaits_is_given_up_between_its_lines():
    calls = count()

    def checkpoint():
        if next(calls):  # the first comes before the lines are found
            raise CancelledError

    image = page([(20, 20 + 50 * row, line) for row, line in enumerate(LINES)], (800, 140))
    with pytest.raises(CancelledError):
        Ocr(Settings.load(environ={}).media.ocr).read(image, checkpoint)


def test_a_tight_crop_of_light_text_is_read(ocr):
    assert ocr(ImageOps.invert(page([(1, 0, "Gate 42")], (82, 26)))) == "Gate 42"


@pytest.mark.parametrize("size", [(1, 1), (300, 200), (40_000, 3), (3, 2_000)])
def test_a_blank_picture_has_no_text(ocr, size):
    assert ocr(Image.new("RGB", size, "white")) == ""


async def test_only_the_scanned_page_of_a_pdf_is_marked(make_context, tmp_path):
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfgen.canvas import Canvas

    pdf = Canvas(str(tmp_path / "mixed.pdf"), (420, 180))
    pdf.drawString(20, 100, "The first page of the timetable has a text layer of its own.")
    pdf.showPage()
    pdf.drawImage(ImageReader(scanned(page(LINES), 1)), 0, 0, 420, 180)
    pdf.showPage()
    pdf.drawString(20, 100, "The third page of the timetable has a text layer as well.")
    pdf.save()
    context = make_context()
    context.workspace.save("mixed.pdf", tmp_path / "mixed.pdf")
    text = (await read.run(context, {"source": "mixed.pdf"})).text
    assert text.index("[page 1]") < text.index("[page 2, OCR]") < text.index("18 crowns")
    assert text.index("18 crowns") < text.index("[page 3]")


async def test_each_page_of_a_fax_is_read_and_a_limit_is_stated(make_context, tmp_path):
    first, *rest = (page([f"Sheet {n}"], (200, 80)).convert("1") for n in (1, 2, 3))
    data = encoded(first, "TIFF", save_all=True, append_images=rest, compression="group4")
    (tmp_path / "fax.tif").write_bytes(data)
    context = make_context({"media.ocr.max_pages": 2})
    document = await context.services.media.read_picture(tmp_path / "fax.tif", context.meter)
    assert document.text == "[page 1]\nSheet 1\n\n[page 2]\nSheet 2"
    assert [part.page for part in document.parts] == [1, 2]  # by which a citation opens
    assert "first 2 of 3 pages" in document.notes[1]


async def test_read_takes_the_pages_of_a_tiff_as_it_does_those_of_a_pdf(make_context):
    first, *rest = (page([f"Sheet {n}"], (200, 80)) for n in (1, 2, 3))
    context = make_context(page_chars=4000)
    context.workspace.save("fax.tif", encoded(first, "TIFF", save_all=True, append_images=rest))

    async def text(**arguments):
        return (await read.run(context, {"source": "fax.tif"} | arguments)).text

    assert re.findall(r"Sheet \d", await text(page="2-3")) == ["Sheet 2", "Sheet 3"]
    second = await text(page=2)
    assert re.findall(r"Sheet \d", second) == ["Sheet 2"]
    assert "page 2 of 3" in second
    assert (await text(find="sheet", page=3)).startswith("1 hit ")
    assert "3 pages" in await text()
    with pytest.raises(ToolError, match="has 3 pages"):
        await text(page=4)


async def test_a_picture_is_read_once(make_context, monkeypatch):
    first, later, image = make_context(), make_context(), page(["Pier 9"], (160, 80))
    assert await first.services.media.ocr(image) == "Pier 9"
    monkeypatch.delattr(Ocr, "read")
    assert await later.services.media.ocr(image) == "Pier 9"


async def test_an_animation_is_read_to_its_last_frame(make_context, tmp_path):
    first, *rest = (page(["Go" if n > 7 else "Wait"], (120 + n, 80)) for n in range(9))
    frames = [frame.resize(first.size) for frame in rest]
    (tmp_path / "a.gif").write_bytes(encoded(first, "GIF", save_all=True, append_images=frames))
    context = make_context({"media.ocr.max_frames": 3})
    document = await context.services.media.read_picture(tmp_path / "a.gif", context.meter)
    assert document.text == "[frame 1]\nWait\n\n[frame 9]\nGo"
    assert "3 of its 9 frames" in document.notes[1]


async def test_a_search_that_runs_out_of_time_goes_on_when_repeated(make_context, monkeypatch):
    clock = [0]

    def read_slowly(self, image, checkpoint, figures):
        clock[0] += 50
        return [f"Berth {clock[0]}"]

    monkeypatch.setattr(Ocr, "read", read_slowly)
    monkeypatch.setattr(Meter, "worked", property(lambda self: clock[0]))
    first, *rest = (page([f"Slide {n}"], (200, 80)) for n in range(3))
    context = make_context({"readers.media_seconds": 90})
    context.workspace.save("a.pdf", encoded(first, "PDF", save_all=True, append_images=rest))
    search = {"source": "a.pdf", "find": "Berth 150"}
    stopped = (await read.run(context, search)).text
    assert "1 scanned page (3). The time for OCR ran out. Repeat this call" in stopped
    finished = (await read.run(context, search)).text
    assert finished.startswith("1 hit ")
    assert "Repeat" not in finished


@pytest.mark.parametrize(
    ("dpi", "has_shapes", "width"), [(100, False, 800), (400, False, 1600), (100, True, 1600)]
)
def test_a_scan_is_not_enlarged_for_ocr(tmp_path, dpi, has_shapes, width):
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfgen.canvas import Canvas

    pdf = Canvas(str(tmp_path / "a.pdf"), (576, 72))
    pdf.drawImage(ImageReader(Image.new("RGB", (8 * dpi, dpi))), 0, 0, 576, 72)
    if has_shapes:  # which may be letters, and finer than the picture
        pdf.rect(1, 1, 2, 2)
    pdf.save()
    source = InputFile(tmp_path / "a.pdf", "a.pdf", Settings.load(environ={}).readers, tmp_path)
    assert draw_for_ocr(source).width == pytest.approx(width, abs=1)


@pytest.mark.parametrize("turn", [0, 90])
async def test_pictures_on_a_page_keep_their_marks_and_their_words(make_context, tmp_path, turn):
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfgen.canvas import Canvas

    pdf = Canvas(str(tmp_path / "a.pdf"), (400, 400))
    pdf.translate(200, 200)
    pdf.rotate(turn)
    pdf.drawString(-190, 170, "Both harbours compared")
    for x, name in ((-190, "North"), (10, "South")):
        words = page([f"{name} harbour", f"{name} dues"], (200, 300))
        pdf.drawImage(ImageReader(words), x, -130, 180, 270)
    pdf.save()
    context = make_context()
    context.workspace.save("a.pdf", tmp_path / "a.pdf")
    text = (await read.run(context, {"source": "a.pdf"})).text
    found = re.findall(r"\[picture]|North|South|unsure", text)
    assert found == ["[picture]", "North", "North", "[picture]", "South", "South"]


def test_a_blotted_digit_is_named_though_its_line_is_clear(ocr):
    line = "The ferry carried {} passengers over the sound in that summer."
    eight, three = (page([(30, 30, line.format(count))]) for count in (4187, 4137))
    assert "unsure" not in ocr(eight) + ocr(three)
    blends = (Image.blend(eight, three, share / 50) for share in range(25, 50))
    assert any(re.search(r"OCR is unsure of 41[38]7;", ocr(blend)) for blend in blends)


async def test_a_page_with_hardly_any_words_is_marked_as_a_picture(make_context):
    context = make_context({"readers.media_seconds": None})
    context.workspace.save("a.pdf", encoded(page([(30, 30, "Harbour")]), "PDF"))
    text = (await read.run(context, {"source": "a.pdf"})).text
    assert "Harbour\n[picture of the whole page; look at page 1]" in text

"""What the first message shows of an attachment."""

import asyncio
import random
from types import SimpleNamespace

import pytest

from gaia_agent.common.document import Document, Heading, Part
from gaia_agent.readers.folder_preview import describe_files
from gaia_agent.readers.preview import describe_outline
from gaia_agent.tools.sources.previews import preview, preview_many
from tests.readers import samples
from tests.tools.test_read import StandInMedia

FILLER = "The committee met again and noted the minutes of its earlier meeting."


async def test_a_short_scan_has_its_ocr_in_the_preview(make_context):
    context = make_context()
    context.services.media = StandInMedia()
    name = context.workspace.save("a.pdf", samples.pdf(samples.picture()))
    assert "[page 1, OCR]\nThe key is in the boathouse" in (await preview(context, name)).text


@pytest.mark.parametrize(
    ("seconds", "delay", "heard"), [(9, 0, True), (90, 0, False), (9, 9, False)]
)
async def test_a_short_recording_has_its_words_in_the_preview(make_context, seconds, delay, heard):
    class Listening:
        async def probe(self, path):
            return SimpleNamespace(seconds=seconds, has_sound=True)

        async def transcript(self, path, meter, time_budget):
            await asyncio.sleep(delay)
            return Document(path.name, "audio", [Part("0:00", "Berth 5821")])

    context = make_context({"readers.preview_seconds": 1})
    context.services.media = Listening()
    shown = (await preview(context, context.workspace.save("a.mp3", b"ID3\3" + bytes(99)))).text
    assert ("Berth 5821" if heard else f"seconds={seconds}") in shown


async def test_a_preview_is_short_and_says_so(make_context):
    context = make_context({"context.preview_chars": 300})
    context.workspace.save("a.txt", b"word " * 1000)
    shown = (await preview(context, "a.txt")).text
    assert len(shown) <= 300
    assert shown.endswith("use read for the rest.]")
    assert "no file" in (await preview(context, "missing.txt")).text


async def test_a_preview_claims_to_be_whole_only_when_it_is(make_context):
    context = make_context()
    context.services.media = StandInMedia(can_ocr=False)

    async def seen(name, content):
        return (await preview(context, context.workspace.save(name, content))).text

    whole = "[This is the whole file.]"
    assert await seen("a.txt", b"calm") == f"calm\n{whole}"
    assert (await seen("a.pdf", samples.pdf("One", "Two"))).endswith(whole)
    assert whole not in await seen("scan.pdf", samples.pdf("One", samples.picture()))
    assert whole not in await seen("pictured.docx", samples.report())
    assert (await seen("a.zip", samples.zipped({"n.txt": "calm"}))).endswith(f"calm\n{whole}")
    mixed = await seen("b.zip", samples.zipped({"long.txt": "x" * 9000, "n.txt": "calm"}))
    assert "[b/n.txt]\ncalm" in mixed
    assert whole not in mixed
    table = await seen("a.csv", b"port,fee\n" + b"Old Harbour,8\n" * 150)
    assert table.startswith("150 rows")
    assert (table.count("Old Harbour"), "python" in table) == (6, True)


def report_page(number):
    def draw(canvas):
        if number in (3, 12):
            canvas.bookmarkPage(str(number))
            canvas.addOutlineEntry("Harbours" if number == 3 else "Ferries", str(number))
        for row in range(8):
            canvas.drawString(50, 700 - 40 * row, FILLER)
        if number == 14:
            canvas.drawString(50, 300, "The ferry Marten carried 5,821 passengers.")
        if number > 2:
            canvas.drawString(300, 30, str(number - 2))

    return draw


async def test_a_long_document_gives_its_shape_and_the_passage_for_the_question(make_context):
    context = make_context()
    name = context.workspace.save("a.pdf", samples.pdf(*map(report_page, range(1, 21))))
    seen = await preview(context, name, "How many passengers did the Marten carry?")
    assert seen.text.startswith("20 pages. Pages 3-20 are printed as 1 to 18.\n")
    assert "Outline: Harbours p3; Ferries p12" in seen.text
    assert len(seen.text) <= context.settings.context.preview_chars
    (excerpt,) = [each for each in seen.excerpts if "5,821" in each.text]
    assert (excerpt.file, excerpt.page, excerpt.printed_page) == ("a.pdf", 14, "12")
    assert excerpt.text in seen.text
    common = await preview(context, name, "What did the committee note of the Marten?")
    assert "Nearest pages, the best first: 14, " in common.text
    unrelated = await preview(context, name, "Xylophone?")
    assert "Ferries p12" in unrelated.text
    assert unrelated.text.endswith("[Only the start; use read for the rest.]")


async def test_a_long_text_gives_its_headings(make_context):
    context = make_context()
    text = "".join(f"# {title}\n" + f"{FILLER}\n" * 80 for title in ("Harbours", "Ferries"))
    name = context.workspace.save("a.md", f"{text}Marten: 5,821.".encode())
    shown = (await preview(context, name, "Marten?")).text
    assert ("Outline: Harbours; Ferries" in shown, "Marten: 5,821." in shown) == (True, True)


@pytest.mark.parametrize(("share", "is_whole"), [(1, True), (1 / 3, False)])
async def test_a_small_file_comes_whole_unless_others_need_the_room(make_context, share, is_whole):
    context = make_context()
    name = context.workspace.save("a.txt", f"{FILLER}\n".encode() * 100)
    seen = await preview(context, name, "When?", share)
    assert seen.text.endswith("[This is the whole file.]") == is_whole
    assert len(seen.text) <= 3 * share * context.settings.context.preview_chars


@pytest.mark.parametrize("count", [15, 120])
async def test_a_scan_is_one_line(make_context, count):
    context = make_context()
    media = context.services.media = StandInMedia()
    name = context.workspace.save("a.pdf", samples.pdf(*[samples.picture()] * count))
    shown = (await preview(context, name, "Where is the key?")).text
    assert shown.startswith(f"{count} pages, scanned; read gives")
    assert ("\n" in shown, media.seen) == (False, [])


async def test_each_sheet_gives_its_header_rows_even_below_a_title(make_context, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for year in range(2021, 2025):
        sheet = book.create_sheet(str(year))
        rows = [["Harbour dues"], [], [f"Port {year}", "Fee"], *[["Old Harbour", 8]] * 90]
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    context = make_context()
    shown = (await preview(context, context.workspace.save("a.xlsx", tmp_path / "a.xlsx"))).text
    assert all(f"| Port {year} | Fee |" in shown for year in range(2021, 2025))
    assert shown.count("Old Harbour") <= 4 * 6


async def test_many_files_are_grouped_by_pattern_and_columns(make_context):
    files = {f"d/sales_2024-01-{day:02}.csv": "town,crates\nOrrin,1\n" for day in range(1, 31)}
    files |= {"d/sales_totals.csv": "year,sum\n2024,30\n", "d/notes/a.txt": "calm", "d/e.csv": ""}
    context = make_context()
    names = [context.workspace.save(name, text.encode()) for name, text in files.items()]
    lines = (await preview_many(context, names)).splitlines()
    assert lines[0] == "- d/*.csv (32 files), where * is:"
    assert lines[1].startswith("  sales_2024-01-01; ")
    assert lines[1].endswith("sales_2024-01-30 -> [town | crates]")
    assert lines[2:] == ["  sales_totals -> [year | sum]", "  e", "- d/notes/a.txt"]


async def test_a_large_archive_is_grouped_too(make_context):
    context = make_context()
    members = {f"day-{number:03}.csv": "town,crates\nOrrin,1\n" for number in range(200)}
    shown = (await preview(context, context.workspace.save("a.zip", samples.zipped(members)))).text
    assert "- a/day-*.csv (200 files), where * is: 000; 001" in shown
    assert "199 -> [town | crates] (in 60 opened)" in shown


@pytest.mark.parametrize("seed", range(20))
def test_any_files_are_described_within_the_room(seed):
    chance = random.Random(seed)

    def word():
        return "".join(chance.choices("ab_-. 1", k=chance.randint(0, 6))) + "x"

    count = chance.choice([1, 5, 50, 2000])
    names = list({"/".join(word() for _ in range(chance.randint(1, 3))) for _ in range(count)})
    columns = {name: ((word(), word()),) for name in names if chance.random() < 0.5}
    assert 0 < len(describe_files(names, columns, 1000)) <= 1000


def test_an_outline_that_is_too_long_keeps_its_longest_sections():
    pages = [1, 2, 3, 40, 41, 42, 90]
    outline = [Heading(0, f"Chapter {number}", page) for number, page in enumerate(pages)]
    assert describe_outline(outline, 50) == "Some sections: Chapter 2 p3; Chapter 5 p42"

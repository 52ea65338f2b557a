"""One report, one deck and one workbook, as each office format saves them."""

import asyncio
import re
import subprocess
from functools import cache

import docx
import pptx
import psutil
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from gaia_agent.errors import ToolError
from tests.readers import samples
from tests.support.documents import open_document
from tests.support.needs import needs_program

libreoffice = needs_program("soffice", "libreoffice-writer libreoffice-impress libreoffice-calc")
MADE = {"docx": samples.report, "pptx": samples.slides, "xlsx": samples.sales_book}
MADE["dotx"] = samples.formulas


@pytest.fixture(scope="module")
def saved_as(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libreoffice")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"

    @cache
    def save(original, kind):
        (path := folder / f"sample.{original}").write_bytes(MADE[original]())
        if kind != original:
            command = ["soffice", profile, "--convert-to", kind, path]
            subprocess.run(command, check=True, capture_output=True, cwd=folder)
        return path.with_suffix(f".{kind}")

    return save


@pytest.fixture
def read_as(make_context, saved_as):
    async def read(original, kind):
        context = make_context()
        name = context.workspace.save("sample.bin", saved_as(original, kind))
        document = await open_document(context, name)
        assert document.kind == kind
        return document, context.workspace

    return read


def kinds(own, *converted):
    return [own, *(pytest.param(kind, marks=libreoffice) for kind in converted)]


@pytest.mark.parametrize("kind", kinds("docx", "odt", "rtf", "doc"))
@pytest.mark.slow
async def test_a_report_loses_nothing(read_as, kind):
    document, workspace = await read_as("docx", kind)
    for expected in (
        "# Lighthouse report",
        "all night at Ærø.",
        "1. Trim the wick",
        "2. Wind the clock",
        "| Keeper | Since | Pay |\n|---|---|---|\n| Ottar |  | 40 |",
        'The tower is forty metres high. {deleted by Bo: "thirty"; inserted by Bo: "forty"}',
        "It gives 10^6 candles through 5 μm of soot by night",
        '{bold: "soot"; colour #FF0000 (red): "night"}',
        "| Oil | Oil | Wicks |\n|---|---|---|\n| May |  | 5 |\n| May |  | 6 |",
        "Is that still so?",
        "[^1]: Since 1903.",
        "See the log.",
        "[header]\nCoast office",
        "[footer]\nNot for sale",
    ):
        assert expected in document.text
    if kind != "rtf":  # LibreOffice leaves it out of that
        assert "[text box: Mind the stairs]" in document.text
    (picture,) = (name for name in workspace.names() if name != "sample.bin")
    assert f"[picture {picture}" in document.text


@pytest.mark.parametrize("kind", kinds("pptx", "odp", "ppt"))
@pytest.mark.slow
async def test_slides_lose_nothing(read_as, kind):
    document, _ = await read_as("pptx", kind)
    first, second = document.parts
    assert (document.unit, first.place, second.place) == ("slide", "slide 1", "slide 2")
    assert "Deep in a group" in first.text
    assert "Speaker notes: Pause for questions" in first.text
    assert "| Brest | 7.1 " in second.text
    assert "| Neap | 2.75 |" in second.text


@pytest.mark.parametrize("kind", kinds("xlsx", "ods", "xls"))
@pytest.mark.slow
async def test_a_workbook_loses_nothing(read_as, kind):
    document, _ = await read_as("xlsx", kind)
    for expected in (
        "| row | A | B | C |",
        "| 1 | Harbour sales |  |  |",
        "| 3 | Region | Crates | Takings |",
        "| 4 | NA |  | 1234.5 (€1,234.50) |",
        "{=SUM(C4:C5)}",
        "Merged: A1:C1",
        "Hidden rows: 5",
        "Fill #FF0000 (red): E2",
        "(blue): E3",
        "Fill #FFFF00 (yellow): E4",
        "Font colour #0000FF (blue): A5",
        "Counted twice",
        "[picture sample_files/",
        "[sheet Margins (hidden)]",
        "| 2 |  | 0.125 (12.5%) |",
    ):
        assert expected in document.text


@libreoffice
@pytest.mark.parametrize("kind", ["odt", "rtf"])
@pytest.mark.slow
async def test_a_reading_in_other_formats(read_as, kind):
    document, _ = await read_as("dotx", kind)
    assert '横浜 {横浜 reads "よこはま"}' in document.text


def test_emphasis_follows_the_sentence_that_it_would_break(parser):
    document = docx.Document()
    paragraph = document.add_paragraph("Take the ")
    paragraph.add_run("second").bold = True
    paragraph.add_run(" ferry.")
    text = parser.text("a.docx", samples.saved(document))
    assert text.startswith('Take the second ferry. {bold: "second"}\n')


def test_a_strict_docx_reads_like_a_transitional_one(parser):
    parts = samples.unzipped(samples.report())
    old, new = b"schemas.openxmlformats.org/wordprocessingml/2006", b"purl.oclc.org/ooxml/word"
    strict = {name: content.replace(old, new) for name, content in parts.items()}
    text = parser.text("a.docx", samples.report())
    assert len(text) > 100
    assert parser.text("a.docx", samples.zipped(strict)) == text


def test_an_entity_in_an_office_file_is_not_expanded(parser, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("swordfish")
    parts = samples.unzipped(samples.report())
    body = parts["word/document.xml"].partition(b"?>")[2].replace(b"Trim", b"&outer;&inner;")
    entities = f'<!ENTITY outer SYSTEM "{secret.as_uri()}"><!ENTITY inner "haddock">'
    parts["word/document.xml"] = f"<!DOCTYPE d [{entities}]>".encode() + body
    text = parser.text("a.docx", samples.zipped(parts))
    assert "Wind the clock" in text
    assert "swordfish" not in text
    assert "haddock" not in text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (rb"caf\'e9 \{a\} \\", "café {a} \\"),
        (rb"\uc1\u1078?\u-10179?\u-8704? end", "ж😀 end"),
        (rb"{\fonttbl{\f1\fcharset204 Arial;}}\f1\'e4\'e0", "да"),
        (rb"{\fonttbl{\f1\fcharset128 Mincho;}}\f1\'95\\", "表"),
        (rb"a{\*\unknown hidden}b{\info{\title no}}", "ab"),
        (rb"a{\shp{\*\shpinst{\sp{\sn x}}{\shptxt b}}{\shprslt b}}", "a\n[text box: b]"),
        (
            rb"Is {\mmath{\*\moMath{\md{\me{\mf{\mfPr{\mtype noBar}}{\mnum{\mr\i 10}}"
            rb"{\mden{\mr 2}}}}}}{\mmathPict{\pict 00}}} odd",
            "Is (10 choose 2) odd",
        ),
        (rb"Total {\v 000}12", 'Total 12 {hidden: "000"}'),
        (rb"cut off {\b short", 'cut off short {bold: "short"}'),
    ],
)
def test_rtf_text(parser, body, expected):
    assert parser.text("a.rtf", rb"{\rtf1\ansi " + body + b"}") == expected


@pytest.fixture
def old_file(saved_as):
    return saved_as("docx", "doc")


@libreoffice
async def test_an_old_file_without_libreoffice_gets_the_install_command(make_context, old_file):
    context = make_context({"readers.libreoffice": "not-installed"})
    with pytest.raises(ToolError, match="apt-get install libreoffice-writer"):
        await open_document(context, context.workspace.save("old.doc", old_file))


@libreoffice
async def test_cancelling_ends_libreoffice(make_context, old_file):
    def running():
        return [p for p in psutil.Process().children(recursive=True) if "soffice" in p.name()]

    context = make_context()
    task = asyncio.create_task(open_document(context, context.workspace.save("a.doc", old_file)))
    while not (started := running()):
        assert not task.done()
        await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert not any(process.is_running() for process in started)
    assert not list(context.workspace.private.glob("tmp*"))


@pytest.mark.parametrize("kind", kinds("xlsx", "xls", "ods"))
@pytest.mark.slow
async def test_a_whole_column_keeps_its_fill(read_as, kind):
    document, _ = await read_as("xlsx", kind)
    assert re.search(r"Fill #00FF00 \(green\): (whole columns K:K|K1:K\d+)", document.text)


def test_symbols_and_emoji_as_word_stores_them(parser):
    document = docx.Document()
    run = (
        f'<w:r {nsdecls("w")} xmlns:mc="urn:mc" xmlns:se="urn:se">'
        '<w:sym w:font="Symbol" w:char="F0B1"/><w:sym w:font="Wingdings" w:char="F0FC"/>'
        '<w:sym w:font="Webdings" w:char="F021"/><mc:AlternateContent><mc:Choice><se:symEx/>'
        "</mc:Choice><mc:Fallback><w:t>🦆</w:t></mc:Fallback></mc:AlternateContent></w:r>"
    )
    document.add_paragraph()._p.append(parse_xml(run))
    assert parser.text("a.docx", samples.saved(document)).startswith("±✓[Webdings symbol F021]🦆\n")


def test_a_slide_keeps_exponents_and_the_groups_of_a_chart(parser):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
    shapes.title.text = "10"
    power = shapes.title.text_frame.paragraphs[0].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    data = CategoryChartData()
    north = data.add_category("North")
    for port in ("Quay", "Bay"):
        north.add_sub_category(port)
    data.add_series("Boats", (1, 2))
    shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, 10**6, 10**6, data)
    text = parser.text("a.pptx", samples.saved(deck))
    assert "# 10^6" in text
    assert "| North Quay | 1 |\n| North Bay | 2 |" in text

"""What opens when a citation or an attachment is clicked."""

import base64
import io
import json
import re
import shutil
import wave
import zipfile
from pathlib import Path

import openpyxl
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from PIL import Image
from playwright.sync_api import expect

from gaia_agent.answer import Evidence
from gaia_agent.common.document import Part
from gaia_agent.ui.viewer.marks import mark_quote
from gaia_agent.ui.viewer.text_pages import lay_out_page
from tests.evaluation.helpers import settings_for
from tests.support.needs import PROJECT
from tests.support.scripted import Scripted, call
from tests.support.web import Site
from tests.ui.ask.helpers import COOKIE, VISITOR, digest, in_chromium, pdf_of, save, saved_turn
from tests.ui.serving import callers


def cite(name, content, quote, *, is_kept=True, **place):
    """The path of a saved citation."""
    evidence = Evidence(source=name, file=name, digest=digest(content), quote=quote, **place)
    turn = saved_turn("How many?", evidence=[evidence])
    return f"/{save(turn, stored=[content] if is_kept else []).id}/1/citations/1"


@pytest.fixture
def view():
    with callers(settings_for()) as new:
        ada = new()
        ada.http.cookies["gaia_browser"] = COOKIE
        yield lambda path, **query: html.fromstring(f"<div>{ada.html(path, **query)}</div>")


def marked(quote, text):
    marks = mark_quote(quote, text)
    return [text[start:end] for start, end in marks.spans], marks.places


@pytest.mark.parametrize(
    ("quote", "text", "found", "places"),
    [
        ("the lighthouse", "By the light\x02house.", ["the light\x02house"], 1),
        ("| Pell | $1,200 |", "Pell $ 1,200\r\nAsk $ 1,200", ["Pell $ 1,200"], 1),
        ("first figure", "The ﬁrst ﬁgure", ["ﬁrst ﬁgure"], 1),
        ("12", "12,500 and 3.12, 12 or 12", ["12", "12"], 2),
        ("23", "2 3 23", ["23"], 1),
        ("legal to fish", "illegal to fish", [], 0),
        ("| Pell | 31 |", "31 a b c d e f Pell Ask 31 7", ["Pell", "31"], 0),
        ("東京の人口", "これは東京の人口です", ["東京の人口"], 1),
        ("| |", "Pell", [], 0),
    ],
)
def test_a_quote_is_found_in_a_pages_raw_text(quote, text, found, places):
    assert marked(quote, text) == (found, places)


@given(st.lists(st.text("ab1, ", min_size=1), min_size=1), st.data())
def test_any_run_of_a_pages_words_is_marked_in_one_piece(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    quote = " | ".join(words[start : start + 3])
    assert bool(marked(quote, "\r\n".join(words))[1]) == bool(quote.strip(",| "))


@pytest.mark.slow
@pytest.mark.parametrize("rotation", [0, 90])
def test_the_marks_cover_the_quotes_ink_and_no_other(view, rotation):
    texts = [(100, 400, "Pell picked 31 crates"), (100, 200, "Askham picked 47 crates")]
    report = pdf_of([(100, 400, "Contents")], texts, rotation=rotation)
    alone = pdf_of([], texts[1:], rotation=rotation)

    def shown(content):
        return view(cite("a.pdf", content, "Askham picked 47 crates", page=2))

    source = shown(alone).xpath("//img/@src")[0].partition(",")[2]
    picture = Image.open(io.BytesIO(base64.b64decode(source))).convert("L")
    ink = picture.point(lambda level: level < 128).getbbox()
    (style,) = shown(report).xpath("//mark/@style")
    left, top, width, height = (float(share) / 100 for share in re.findall(r"([\d.]+)%", style))
    across, down = picture.size
    mark = left * across, top * down, (left + width) * across, (top + height) * down
    assert mark == pytest.approx(ink, abs=12)


@pytest.mark.slow
def test_a_sheet_opens_at_the_cell(view):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Pell", 30])
    sheet = book.create_sheet("Plan B")
    sheet.append(["Town", "Note", "Crates"])
    for number in range(2, 3000):
        sheet.append([f"Town {number}", "a | b", 30])
    book.save(content)
    path = cite("a.xlsx", content.getvalue(), "30", sheet="Plan B", cells="C2500")
    shown = view(path)
    (row,) = shown.xpath("//tr[td/mark]")
    assert [cell.text_content() for cell in row] == ["2500", "Town 2500", "a | b", "30"]
    assert row.xpath("td/mark/text()") == ["30"]
    assert {"C", "Crates"} <= set(shown.xpath("//th/text()"))
    assert "Pell" in view(path, page=1).text_content()


@given(st.lists(st.text("ab |", max_size=30), max_size=8), st.integers(0, 3))
def test_a_quote_is_marked_on_whichever_page_it_falls(lines, pages_before):
    text = "\n".join([*["filler"] * (3000 * pages_before), *lines, "The 31 crates."])
    page = lay_out_page([Part("", text)], Evidence(source="a", quote="31 crates"), None)
    assert [line.marked for line in page.blocks[-1].lines if line.marked] == ["31 crates"]
    assert page.number == page.page_count > pages_before


def test_a_page_is_shown_without_the_addresses_of_its_links():
    text = "A [duck](http://a.test/Duck_(bird)) swims.[[1]](http://a.test/#note-1) It dives."
    page = lay_out_page([Part("", text)], Evidence(source="a", quote="duck swims"), None)
    assert page.blocks[0].lines == [("A ", "duck swims", ".[1] It dives.")]


@pytest.mark.slow
def test_what_is_gone_or_unreadable_is_said_to_be(view):
    assert "cited is gone" in view(cite("a.txt", b"31", "31", is_kept=False)).text_content()
    assert "damaged" in view(cite("a.pdf", b"%PDF-1.4 cut", "31", page=1)).text_content()
    scan = cite("a.pdf", pdf_of([]), "31", page=1, kind="observed")
    assert "could not be marked" in view(scan).text_content()


@pytest.mark.slow
def test_a_citation_opens_the_version_that_it_cited():
    def steps(count):
        return call("read", source="a.txt"), f'It says "picked {count} crates".\n{count}'

    with Scripted(*steps(31), *steps(47)) as model, callers(settings_for(model)) as new:
        ada = new()
        ada.ask("How many?", ("a.txt", b"Pell picked 31 crates."))
        ada.ask("And now?", ("a.txt", b"Pell picked 47 crates."), conversation=ada.id)
        for turn, count in ((1, 31), (2, 47)):
            shown = ada.html(f"/{ada.id}/{turn}/citations/1")
            assert f"Pell <mark>picked {count} crates</mark>." in shown
            assert "is gone" not in shown


@pytest.mark.slow
def test_of_words_that_stand_twice_those_that_were_read_are_marked():
    filler = "Nothing to see here.\n" * 3000
    fees = f"Rules.\n{filler}Adults: the fee is 40 pounds.\n{filler}Guests: the fee is 40 pounds."
    steps = call("read", source="a.txt", find="Guests"), '[1] "the fee is 40 pounds"\nAnswer: 40'
    with Scripted(*steps) as model, callers(settings_for(model)) as new:
        ada = new()
        ada.ask("What does a guest pay?", ("a.txt", fees.encode()))
        shown = ada.html(f"/{ada.id}/1/citations/1")
    assert "Guests: <mark>the fee is 40 pounds</mark>" in shown
    assert "more than one place" in shown


def test_a_tiff_opens_at_the_cited_page():
    first, second = (Image.new("RGB", (9, 9), colour) for colour in ("red", "blue"))
    scan = io.BytesIO()
    first.save(scan, "TIFF", save_all=True, append_images=[second])
    path = cite("a.tiff", scan.getvalue(), "31", page=2, kind="observed")
    with callers(settings_for()) as new:
        ada = new()
        ada.http.cookies["gaia_browser"] = COOKIE
        for query, colour in (({}, (0, 0, 255)), ({"page": 1}, (255, 0, 0))):
            shown = html.fromstring(f"<div>{ada.html(path, **query)}</div>")
            picture = ada.http.get(shown.xpath("//img/@src")[0]).content
            assert Image.open(io.BytesIO(picture)).getpixel((0, 0)) == colour
            assert shown.xpath("//input/@max") == ["2"]


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["Town", "Crates"], ["Askham", 31], ["Pell", 31]):
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def zipped(name, content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr(name, content)
    return archive.getvalue()


def slides():
    deck, content = pptx.Presentation(), io.BytesIO()
    for title in ("Contents", "Pell 31"):
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    deck.save(content)
    return content.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("searches", [False, True], ids=["preview", "find"])
@pytest.mark.parametrize(
    ("name", "make", "marks"),
    [
        ("a.xlsx", workbook, ["Pell", "31"]),
        ("a.csv", lambda: b"town,crates\nAskham,31\nPell,31", ["Pell", "31"]),
        ("a.pptx", slides, ["Pell 31"]),
        ("a.pdf", lambda: pdf_of([(9, 9, "Contents")], [(99, 99, "Pell 31")]), [""]),
        ("a.zip", lambda: zipped("b/c.txt", "Askham 31\nPell 31"), ["Pell 31"]),
    ],
)
def test_what_the_agent_cites_the_viewer_marks(name, make, marks, searches):
    steps = [call("read", source=name, find="Pell")] if searches else []
    model = Scripted(*steps, '[1] "Pell 31"\nAnswer: 31')
    with model, callers(settings_for(model)) as new:
        ada = new()
        ada.ask("How many crates in Pell?", (name, make()))
        shown = html.fromstring(f"<div>{ada.html(f'/{ada.id}/1/citations/1')}</div>")
    assert [mark.text_content() for mark in shown.xpath("//mark")] == marks
    assert shown.xpath("//p[@class='note warn']") == []


@pytest.mark.slow
def test_pages_and_files_of_the_web_open_as_they_were_saved():
    report = pdf_of([(100, 400, "Contents")], [(100, 400, "The urn holds nine litres.")])
    pages = {"/a": "<p>The kettle holds <a href='/b'>two</a> litres.</p>", "/b.pdf": report}
    with Site(pages) as web:
        steps = [call("read", source=f"{web.url}{path}") for path in pages]
        reply = 'They say "kettle holds two litres" and "urn holds nine litres".\n11'
        allowed = {"web__allow_hosts": ["127.0.0.1"]}
        with Scripted(steps, reply) as model, callers(settings_for(model, **allowed)) as new:
            ada = new()
            ada.ask("How many litres?")
            requests = len(web.requests)
            page, pdf = (ada.html(f"/{ada.id}/1/citations/{number}") for number in (1, 2))
    assert "The <mark>kettle holds two litres</mark>." in page
    assert f'<a href="{web.url}/a"' in page
    assert ("<mark style" in pdf, f'<a href="{web.url}/b.pdf#page=2"' in pdf) == (True, True)
    assert len(web.requests) == requests


@pytest.mark.slow
def test_a_released_conversation_opens_with_its_attachment_and_file(view):
    shutil.copytree(PROJECT / "tests/released/conversation-1", "home/conversations")
    (record,) = Path("home/conversations").glob("*/conversation.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"visitor": VISITOR}))
    turn = f"/{record.parent.name}/1"
    assert "crates" in view(f"{turn}/attachments/1").xpath("//th/text()")
    assert view(f"{turn}/files/1").xpath("//p[@class='text']/text()") == ["42"]
    assert "load_table('sales.csv')" in view(f"{turn}/steps").text_content()


@in_chromium
def test_a_recording_opens_at_the_cited_time(site):
    content = io.BytesIO()
    with wave.open(content, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * 90)
    path = cite("talk.wav", content.getvalue(), "31 crates", place="1:15", seconds=75)
    page = site().open(path.split("/")[1])
    page.get_by_role("button", name="talk.wav, 1:15").click()
    expect(page.locator(".viewer audio")).to_have_js_property("currentTime", 75)
    expect(page.locator(".viewer audio")).to_have_js_property("duration", 90)

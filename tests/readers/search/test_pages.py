"""`page` as one page, a range or a printed number, and `find` in a PDF."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.common.document import Document, Heading, Part
from gaia_agent.errors import ToolError
from gaia_agent.readers.search.contents import outline_from_contents
from gaia_agent.readers.search.page_numbers import describe_numbering, with_printed_numbers
from gaia_agent.readers.view.page_ranges import page_numbers
from gaia_agent.readers.view.pages import format_pages
from gaia_agent.readers.view.patterns import Phrase
from tests.readers import samples
from tests.readers.pdf.tables.test_pdf_tables import FEES, long_table
from tests.readers.search.pdfs import FILLER, page, report

REPORT = report(12, {n: [f"A tern on leaf {n}.", *FILLER] for n in (4, 7, 9)}, front=2)


def pages_in(text):
    return [int(number) for number in re.findall(r"^\[page (\d+)", text, re.M)]


def parts(*texts):
    return [Part(f"page {n}", text, page=n) for n, text in enumerate(texts, 1)]


async def test_page_gives_just_what_was_asked_for(asker):
    ask = asker({"a.pdf": REPORT})
    wanted = {7: [7], "7": [7], "7-9": [7, 8, 9], "3, 11-99": [3, 11, 12], "11-": [11, 12]}
    wanted |= {"printed 5": [7], "printed 5–6": [7, 8], "pp. 2 to 3": [2, 3]}
    assert {each: pages_in(await ask("a.pdf", page=each)) for each in wanted} == wanted
    result = await ask.result("a.pdf", page=7)
    assert result.text.startswith("[page 7, printed as 5]\n")
    assert result.text.endswith("Next: page=8. The one printed as 7 is page=9.]")
    assert [(e.file, e.page, e.printed_page) for e in result.excerpts] == [("a.pdf", 7, "5")]


@pytest.mark.parametrize(
    ("wanted", "error"),
    [
        (0, "from 1"),
        (13, "has 12 pages"),
        ("9-7", "backwards"),
        ("printed 40", "Pages 3-12 are printed as 1 to 10"),
        ("soon", "Give page as"),
    ],
)
async def test_a_page_that_is_not_there_is_refused(asker, wanted, error):
    with pytest.raises(ToolError, match=error):
        await asker({"a.pdf": REPORT})("a.pdf", page=wanted)


@given(st.sets(st.integers(1, 30), min_size=1))
def test_the_pages_that_a_reply_names_can_be_asked_for(numbers):
    document = Document("a.pdf", "pdf", parts(*"x" * 30), unit="page")
    assert page_numbers(format_pages(sorted(numbers)), document) == sorted(numbers)


async def test_a_table_that_runs_on_comes_with_its_page(asker):
    ask = asker({"a.pdf": long_table(FEES[:60])})
    text = await ask("a.pdf", page=1)
    assert pages_in(text) == [1, 2]
    assert FEES[59][0] in text
    assert pages_in(await ask("a.pdf#page=1")) == [1]


async def test_find_takes_a_range(asker):
    ask = asker({"a.pdf": REPORT})
    text = await ask("a.pdf", find="tern", page="5-8")
    assert text.startswith('1 hit for "tern" in a.pdf, pages 5-8.')
    assert pages_in(text) == [7]
    (absent,) = (await ask.result("a.pdf", find="tern", page="1-3")).excerpts
    assert (absent.kind, absent.place) == ("absent", "pages 1-3")


async def test_following_the_closing_line_gives_every_hit_once(asker):
    ask = asker({"a.pdf": report(30, {n: [f"A tern on leaf {n}."] for n in range(1, 31)})}, {}, 800)
    replies = [await ask("a.pdf", find="tern")]
    while onward := re.search(r"Next: page=([\d-]+)", replies[-1]):
        replies.append(await ask("a.pdf", find="tern", page=onward[1]))
    assert pages_in("\n".join(replies)) == list(range(1, 31))
    assert max(map(len, replies)) <= 800


async def test_find_sees_hyphens_comments_and_links(asker):
    def noted(canvas):
        canvas.drawString(50, 700, "See here")
        canvas.linkURL("https://example.org/fares", (50, 690, 120, 715))

    def commented(canvas):
        page(*FILLER)(canvas)
        canvas.textAnnotation("Check the buoy", (50, 50, 70, 70))

    pages = [page("The old light-", "house was sold. They resign."), noted, commented]
    ask = asker({"a.pdf": samples.pdf(*pages, *["Calm"] * 20)})
    wanted = {"lighthouse": [1], "re-sign": [1], "example.org/fares": [2], "the buoy": [3]}
    assert {text: pages_in(await ask("a.pdf", find=text)) for text in wanted} == wanted


@pytest.mark.parametrize(
    ("feet", "printed"),
    [
        (["", "1", "", "3", "4"], ["", "1", "2", "3", "4"]),
        (["Page 1 of 3", "Page 2 of 3", "Page 3 of 3"], ["", "", ""]),
        (["F-1", "F-2", "F-3"], ["F-1", "F-2", "F-3"]),
        (["4", "6", "8"], ["4 and 5", "6 and 7", "8 and 9"]),
        (["1", "2", "3\n4"], ["", "", ""]),
        (["2031", "2031", "17", "Step 9"], [""] * 4),
    ],
)
def test_printed_numbers_are_read_from_the_pages(feet, printed):
    numbered = with_printed_numbers(parts(*(f"Calm seas\n{foot}" for foot in feet)))
    assert [part.printed for part in numbered] == printed
    assert bool(describe_numbering(numbered)) == any(printed)


@pytest.mark.parametrize(
    ("ends", "printed"),
    [
        (["The Harbour Review"] * 3, ["6", "7", "8"]),
        (["Knots, in chapter", "Tides, in chapter", "Buoys, in chapter"], ["", "", ""]),
    ],
)
def test_a_number_in_a_line_counts_if_the_line_recurs(ends, printed):
    pages = parts(*("Calm seas\n" * 7 + f"{end} {n}" for n, end in enumerate(ends, 6)))
    assert [part.printed for part in with_printed_numbers(pages)] == printed


@pytest.mark.parametrize(
    ("labels", "printed"),
    [
        (["10", "11", "12", "13"], ["", "39", "40", "41"]),
        (["i", "39", "40", "41"], ["i", "39", "40", "41"]),
    ],
)
def test_the_files_labels_stand_unless_the_pages_contradict_them(labels, printed):
    pages = parts(*(f"Calm seas\n{foot}" for foot in ("", 39, 40, 41)))
    labelled = [replace(part, printed=label) for part, label in zip(pages, labels, strict=True)]
    assert [part.printed for part in with_printed_numbers(labelled)] == printed


def test_a_table_of_contents_gives_the_outline_and_a_table_of_amounts_does_not():
    titles = ["Boats", "Crews", "Fees and dues", "Tides"]
    listed = "\n".join(f"{title} … {n}" for n, title in enumerate(titles, 1))
    pages = [f"{title}\nCalm seas\n{n}" for n, title in enumerate(titles, 1)]
    outline = outline_from_contents(with_printed_numbers(parts(listed, *pages)))
    assert outline == [Heading(0, title, n) for n, title in enumerate(titles, 2)]
    amounts = listed.replace("…", "12")
    assert outline_from_contents(with_printed_numbers(parts(amounts, *pages))) == []


def test_the_figures_of_our_own_advice_are_no_hits():
    text = "[vector drawing] {look page=88, region=[0.0, 0.77, 1.0, 0.88]} Error 88"
    assert [match.start() for match in Phrase("88").matches(text)] == [len(text) - 2]


async def test_an_index_is_found_as_the_view_writes_it_in_a_long_pdf(asker):
    def formula(canvas):
        text = canvas.beginText(72, 700)
        for words, size, rise in [("The value of x", 12, 0), ("1", 8, -3), (" is twelve.", 12, 0)]:
            text.setFont("Times-Italic", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    ask = asker({"a.pdf": samples.pdf(*[page(*FILLER)] * 18, formula)})
    assert "x_1 is twelve" in await ask("a.pdf", page=19)
    for spelling in ("x_1", "x1"):
        assert pages_in(await ask("a.pdf", find=spelling)) == [19]

"""Which pages `about` picks in a PDF, and how it shows them."""

import re

import pytest

from tests.readers.search.pdfs import FILLER, report

ROWS = ["Cash", "Receivables", "Inventories", "Boats", "Nets", "Quays", "Goodwill", "Total assets"]
ROWS += ["Payables", "Loans", "Total liabilities"]
SHEET = ["Statement of Financial Position", "(in thousands)", "\t2030\t2031"]
SHEET += [f"{label}\t{100 + n},000\t{200 + n},000" for n, label in enumerate(ROWS)]
TALK = ["Cash, receivables and inventories on the balance sheet are discussed elsewhere."] * 6
PAGES = dict.fromkeys(range(3, 15), TALK) | {
    17: ["The pier is drawn in Figure 2, further on.", *FILLER],
    20: SHEET,
    23: ["Figure 2. Seen from above", *FILLER],
    25: ["The warden was Ida Marsh.", *FILLER],
    27: ["Purchases of property came to 900.", *FILLER],
}
REPORT = report(30, PAGES, front=2)


def pages_in(text):
    return [int(number) for number in re.findall(r"^\[page (\d+)", text, re.M)]


@pytest.mark.parametrize(
    ("question", "count", "wanted"),
    [
        ("balance sheet: cash, receivables, inventories", 1, {20}),
        ("What is the quick ratio?", 1, {20}),
        ("What colour is the pier in Fig. 2?", 1, {23}),
        ("How many boats are on page twelve?", 2, {12, 14}),
        ("Whose name is on the last page?", 1, {30}),
        ("What is on the cover?", 1, {1}),
        ("What was capex?", 1, {27}),
        ("Who was the warden, and what are cash and receivables?", 3, {25}),
    ],
)
async def test_about_picks_the_page_that_a_person_would(asker, question, count, wanted):
    text = await asker({"a.pdf": REPORT}, {"retrieval.passages": count})("a.pdf", about=question)
    assert wanted <= set(pages_in(text))


@pytest.mark.parametrize("chars", [700, 2000, 24_000])
async def test_passages_are_in_order_within_the_limits_and_are_the_evidence(asker, chars):
    result = await asker({"a.pdf": REPORT}, {}, chars).result("a.pdf", about="balance sheet cash")
    pages = pages_in(result.text)
    assert pages == sorted(set(pages))
    assert len(pages) <= 8
    assert len(result.text) <= min(chars, 8000)
    assert re.search(r"\(in thousands\)\n(.*\n)*.*2030.*\n(.*\n)*\| Cash", result.text)
    assert list(dict.fromkeys(excerpt.page for excerpt in result.excerpts)) == pages
    marks = r"(?m)^(Only the passages.*|\[page \d+, printed as \d+]|…( \(.* left out\))?)$"
    quotable = " ".join(excerpt.text for excerpt in result.excerpts)
    assert re.sub(marks, "", result.text).split() == quotable.split()


async def test_about_takes_a_range(asker):
    text = await asker({"a.pdf": REPORT})("a.pdf", about="cash", page="5-6")
    assert pages_in(text) == [5, 6]


async def test_a_question_with_no_word_of_the_document_gets_no_passage(asker):
    assert (await asker({"a.pdf": REPORT})("a.pdf", about="zebra?")).startswith("No passage")

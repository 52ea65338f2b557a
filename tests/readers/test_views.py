import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.common.document import Document, Part
from gaia_agent.errors import ToolError
from gaia_agent.readers.search.searched_file import SearchedFile
from gaia_agent.readers.view import find as finding
from tests.support.documents import find, show


def document(*texts, **fields):
    parts = [Part(f"page {number}", text) for number, text in enumerate(texts, 1)]
    return Document("a.txt", "text", parts, **fields)


@given(
    st.lists(st.tuples(st.text("XY \n", max_size=40), st.integers(0, 90)), min_size=1, max_size=5),
    st.integers(500, 2000),
)
def test_pages_keep_to_their_size_and_lose_nothing(pieces, chars):
    texts = [text * times for text, times in pieces]
    whole = document(*texts, notes=["a note"])
    pages = [show(whole, chars, 1)]
    while "Next: page=" in pages[-1]:
        pages.append(show(whole, chars, len(pages) + 1))
    assert max(map(len, pages)) <= chars
    assert re.findall("[XY]", "".join(pages)) == re.findall("[XY]", "".join(texts))
    with pytest.raises(ToolError, match=f"has {len(pages)} page"):
        show(whole, chars, len(pages) + 1)


def test_page_is_the_document_s_own_where_it_has_them():
    text = show(document(*(letter * 300 for letter in "vwxyz"), unit="page"), 900, 2)
    assert text.startswith("[page 2]\nwww")
    assert text.endswith("xxx\n\n[Shown: pages 2-3 of 5. Next: page=4-5.]")


def test_hits_have_places_and_a_count():
    text = find(document("a tern\nno\nTern and tern", "gull", "terns"), "tern", 2000)
    assert text.startswith('4 hits for "tern"')
    assert re.findall(r"\[(.*?)\]", text) == ["page 1, line 1", "page 1, line 3", "page 3, line 1"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("the old\nharbour", "Old Harbour"),
        ("the [old](https://a.example/Old_(x)) harbour", "the old harbour"),
        ("[Quay](https://a.example/Quay)", "quay"),
        ("[here](https://a.example/Quay)", "a.example"),
        ("| Quay | 8 |", "Quay 8"),
        ("Ida’s 1990–91", "Ida's 1990-91"),
        ("Málaga", "malaga"),
        ("1,234,567", "1234567"),
        ("| a\\|b | 8 |", "a|b"),
        ("cost (a+b)*", "(a+b)*"),
    ],
)
def test_find_sees_through_spelling_and_markup(text, wanted):
    assert find(document(text), wanted, 2000).startswith("1 hit ")


def test_a_hit_comes_with_the_line_on_either_side():
    text = find(document("one\ntwo\ntern\nfour\nfive"), "tern", 2000)
    assert text.endswith("\n\n    two\n[page 1, line 3] tern\n    four")


def test_many_hits_are_paged():
    whole = document("\n".join(f"boat {number}" for number in range(500)))
    first, second = (find(whole, "boat", 1000, page) for page in (1, 2))
    assert len(first) <= 1000
    assert "500 hits" in second
    assert "boat 0" in first
    assert "boat 0" not in second


def test_a_hit_in_one_endless_line_is_shown_in_short():
    text = find(document("x" * 100_000 + "needle" + "y" * 100_000), "needle", 2000)
    assert "xneedley" in text
    assert len(text) < 700


def test_a_first_view_says_where_later_parts_start():
    sheets = [Part("sheet Boats", "tern\n" * 700), Part("sheet Fees", "8")]
    assert "[Further on: sheet Fees on page=3]" in show(Document("a", "xlsx", sheets), 1800)


def test_whole_words_come_first():
    text = find(document("a pattern", "12.5 terns", "one tern"), "tern", 2000)
    assert "Inside a longer word (pattern, terns): 2, listed last." in text
    assert re.findall(r"\[page (\d)", text) == ["3", "1", "2"]
    assert "(12.5): all." in find(document("12.5"), "12", 2000)
    assert "longer word" not in find(document("横浜の港"), "浜", 2000)


@given(st.text("ab |-\n", max_size=300), st.sampled_from(["a", "ab", "a b"]))
def test_what_a_search_says_it_shows_is_in_the_document_and_in_the_reply(text, wanted):
    search = finding.find([SearchedFile(document(text.replace("-", "|---")))], wanted, 2000)
    view = asyncio.run(search).view
    for part in view.shown:
        assert part.text in text.replace("-", "|---")
        assert all(line.strip() in view.text for line in part.text.split("\n"))

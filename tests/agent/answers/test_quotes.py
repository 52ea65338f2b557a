import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.agent.evidence.remarks import without_remarks
from gaia_agent.agent.evidence.reply_quotes import quotes_in
from gaia_agent.common.quotes import find_quote

WORDS = st.sampled_from(["legal", "illegal", "fish", "fishing", "non-legal", "can", "can't", "é"])
NUMBERS = st.sampled_from(["5", "-5", "15", "0.5", ".5", "5.25", "12", "12,500", "500", "5:30"])
TOKENS = st.lists(WORDS | NUMBERS, min_size=1, max_size=6)


@given(TOKENS, st.lists(WORDS | NUMBERS, min_size=1, max_size=2), st.data())
def test_a_quote_is_found_exactly_when_its_whole_words_and_numbers_are(text, other, data):
    start = data.draw(st.integers(0, len(text) - 1))
    for quote in (other, text[start : start + 3]):
        stands = any(text[at : at + len(quote)] == quote for at in range(len(text)))
        assert (find_quote(" ".join(quote), " ".join(text)) is not None) == stands


@given(TOKENS, st.data())
def test_a_quote_that_is_cut_inside_a_word_or_number_is_not_found(tokens, data):
    text = " ".join(["<", *tokens, ">"])
    cut = data.draw(st.integers(2, len(text) - 2))
    if " " not in text[cut - 1 : cut + 1]:
        assert find_quote(text[cut:], text) is None
        if text[cut - 1] not in ".,":
            assert find_quote(text[:cut], text) is None


@pytest.mark.parametrize(
    ("quote", "text", "found"),
    [
        ("legal to fish", "It is illegal to fish", None),
        ("population of 12", "a population of 12,500", None),
        ("population of 12", "a population of 12\u202f500", None),
        ("5 degrees", "It was -5 degrees", None),
        ("5 degrees", "It was −5 degrees", None),
        ("$5 million", "a result of -$5 million", None),
        ("-5 degrees", "10-5 degrees", None),
        ("weighs 3", "weighs 3,5 kg", None),
        ("12", "3.12 and 12.5", None),
        ("sugar", "sugar-free", None),
        ("legal to fish", "illegal to fish here, legal to fish there", "legal to fish"),
        ("18", "1914-18", "18"),
        ("12", "Pell,12,300", "12"),
        ("total 12", "total 12.0", "total 12"),
        ("Ada", "Ada’s log", "Ada"),
        ("東京", "首都は東京です", "東京"),
        ("Ada's 1914-18 log", "in Ada’s 1914–18 log", "Ada’s 1914–18 log"),
        ("The lighthouse.", "by the light-house, and", "the light-house"),
        ("Sales $1,577 12%", "| Sales | $ | 1,577 | 12 | % |", "Sales | $ | 1,577 | 12 | %"),
        ("The bridge ... open", "The bridge is not open", "The bridge is not open"),
        ("open ... bridge", "The bridge is not open", None),
        ("...", "...", None),
    ],
)
def test_what_a_quote_matches(quote, text, found):
    assert find_quote(quote, text) == found


@pytest.mark.parametrize(
    ("reply", "quotes"),
    [
        ('The "Towns" sheet.\n[1] "Pell | 30" (page 2)\nAnswer: Pell', [("Pell | 30", 1)]),
        ("- [2] “a b”\n[3] c d\n[4] `e`", [("a b", 2), ("c d", 3), ("e", 4)]),
        ('[1] "total\n42"\n[2] "x"', [("total\n42", 1), ("x", 2)]),
        ('It says "a b" and `c`.\n> d e', [("a b", None), ("c", None), ("d e", None)]),
    ],
)
def test_the_quotes_of_a_reply(reply, quotes):
    assert [(quote.text, quote.number) for quote in quotes_in(reply)] == quotes


@pytest.mark.parametrize(
    "remark",
    [
        "(A formula on this page may be out of order; use look.)",
        "(12 characters here cannot be decoded; use look.)",
        "(The file's font gives some letters wrongly, as in Introduc4ons; use look.)",
        "[words drawn as shapes] {they are not in the text; look page=1, region=[0, 0, 1, 1]}",
        "[line numbers 1 to 40 in the margin]",
        "[3 more line(s) could not be made out]",
    ],
)
def test_a_readers_remark_cannot_be_quoted(remark):
    assert without_remarks(f"(Ayr)\n{remark}\nBute").split() == ["(Ayr)", "Bute"]

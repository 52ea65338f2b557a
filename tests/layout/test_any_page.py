"""Whatever stands on a page, the layout keeps every word."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from gaia_agent.layout.geometry import Box
from gaia_agent.layout.page import Drawn, lay_out

XS, YS = st.integers(0, 8).map(lambda n: 60 * n), st.integers(0, 24).map(lambda n: 7 * n)
TEXTS = st.sampled_from(["Word{}x", "word{}x", "{}.5", "(1,{})", "the long {}x and", "Label{}x:"])
AREAS = st.builds(lambda x, y, w, h: Box(x, y, x + w + 60, y + h + 14), XS, YS, XS, YS)
RULES = st.one_of(
    st.builds(lambda x, y, length: Box(x, y, x + length + 60, y), XS, YS, XS),
    st.builds(lambda x, y, length: Box(x, y, x, y + length + 14), XS, YS, YS),
)


def words_at(places):
    words = []
    for index, (x, y, text) in enumerate(places):
        for word in text.format(500 + index).split():
            words.append(Box(x + 2, y + 1, x + 2 + 4 * len(word), y + 12, word, 20 * len(words)))
            x += 4 * len(word) + 3
    return words


def shown(blocks):
    return " ".join(" ".join([block.text, *map(" ".join, block.rows)]) for block in blocks)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(XS, YS, TEXTS), max_size=50),
    st.lists(RULES, max_size=20),
    st.lists(AREAS, max_size=4),
    st.lists(AREAS, max_size=1),
)
def test_no_word_is_lost(places, rules, frames, charts):
    blocks = lay_out(words_at(places), Drawn(rules, frames, charts=charts))
    assert set(re.findall(r"5\d\d", shown(blocks))) == {str(500 + n) for n in range(len(places))}
    assert all(len({len(row) for row in block.rows}) < 2 for block in blocks)


@settings(derandomize=True, deadline=None)
@given(
    st.integers(2, 6).flatmap(
        lambda width: st.lists(
            st.lists(st.integers(-9999, 99_999), min_size=width, max_size=width),
            min_size=3,
            max_size=8,
        )
    ),
    st.sampled_from(["none", "rows", "columns", "grid"]),
)
def test_a_table_of_amounts_is_read_as_it_stands(amounts, ruling):
    rows = [["Port", *(f"Fee{n}" for n in range(len(amounts[0])))]]
    rows += ([f"Quay{n}", *(f"{a / 10:,.1f}" for a in row)] for n, row in enumerate(amounts))
    words = [
        Box(
            70 * x + 65 - 5 * len(text),
            16 * y + 2,
            70 * x + 65,
            16 * y + 14,
            text,
            100 * y + 12 * x,
        )
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    ]
    right, bottom = 70 * len(rows[0]), 16 * len(rows)
    across = [Box(0, y, right, y) for y in range(0, bottom + 1, 16)]
    down = [Box(x, 0, x, bottom) for x in range(0, right + 1, 70)]
    rules = {"rows": across, "columns": [*down, across[0], across[-1]], "grid": across + down}
    (table,) = lay_out(words, Drawn(rules.get(ruling, [])))
    assert (table.rows, table.header_rows) == (rows, 1)

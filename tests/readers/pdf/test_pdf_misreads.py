"""Small PDFs that were once misread, with their right values."""

import pytest

from gaia_agent.tools.builtin.read import read

pytestmark = pytest.mark.slow


@pytest.fixture
def read_sample(make_context, corpus):
    async def run(name, **arguments):
        context = make_context()
        source = context.workspace.save(name, corpus.parent / "misreads-2" / name)
        return (await read.run(context, {"source": source, **arguments})).text

    return run


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("covered-text.pdf", "| Main hall | 165 |"),
        ("covered-text.pdf", "[not visible on the page: 120]"),
        ("no-spaces.pdf", "North Pier 4 120"),
        ("side-boxes.pdf", "Is the boat shorter than six metres?"),
        (
            "side-boxes.pdf",
            "Does the owner live in the parish and pay the harbour rate every year?",
        ),
        ("hyphen.pdf", "re- sign the lease"),
        ("hyphen.pdf", "their brother-in-law to say"),
        ("line-numbers.pdf", "September and counted every nest"),
        ("dot-leaders.pdf", "Moorings …12"),
    ],
)
async def test_the_view_has_the_right_value(read_sample, name, expected):
    assert expected in " ".join((await read_sample(name)).split())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hyphen.pdf", "re-sign"),
        ("hyphen.pdf", "brother-in-law"),
        ("line-numbers.pdf", "September and counted"),
    ],
)
async def test_find_has_one_hit(read_sample, name, text):
    assert f'1 hit for "{text}"' in await read_sample(name, find=text)


async def test_each_week_comes_once_in_four_columns(read_sample):
    text = await read_sample("doubled-rows.pdf")
    assert (
        "| Week | Eggs | Week | Eggs |\n|---|---|---|---|\n| Week 1 | 311 | Week 6 | 289 |" in text
    )
    assert [text.count(f"Week {number} ") for number in range(1, 9)] == [1] * 8

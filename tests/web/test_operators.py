"""A free Serper key refuses operators, so they are applied to the hits."""

import pytest

from gaia_agent.tools.builtin.search import search
from tests.support.web import Searxng, Serper

ROWS = [
    {"title": "Grey heron", "url": "https://www.birds.example/heron", "content": "A wading bird."},
    {"title": "Heron, grey", "url": "https://birds.example/shop/1", "content": "A toy."},
    {"title": "Grey heron", "url": "https://notbirds.example/", "content": "A pub."},
]


@pytest.mark.parametrize(
    ("query", "sent", "kept"),
    [
        ("heron site:birds.example", "heron birds.example", [0, 1]),
        ("heron site:birds.example/shop", "heron birds.example/shop", [1]),
        ('"grey heron" -site:birds.example', "grey heron", [2]),
        ('"grey heron" -pub', "grey heron", [0]),
        ('(heron OR egret) "in winter"', "heron egret in winter", [0, 1, 2]),
    ],
)
async def test_the_query_is_sent_again_without_them(offline, serve, query, sent, kept):
    serper = serve(Serper(ROWS))
    text = (await search.run(offline(serper), {"queries": [query]})).text
    assert serper.requests[-1].json["q"] == sent
    assert [number for number, row in enumerate(ROWS) if row["url"] in text.split()] == kept
    assert "the hits were filtered" in text
    assert ("may lack them" in text) is ("winter" in query)


async def test_when_no_hit_is_left_another_backend_is_asked_or_the_model_is_told(offline, serve):
    serper, other = serve(Serper(ROWS)), serve(Searxng(ROWS[:1]))
    query = {"queries": ["heron site:egrets.example"]}
    alone = (await search.run(offline(serper), query)).text
    assert ("None was left" in alone, "later" in alone) == (True, False)
    both = offline(serper, other, search_backends=["serper", "searxng"])
    assert "Asked searxng instead" in (await search.run(both, query)).text

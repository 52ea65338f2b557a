import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.errors import ToolError
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.search import search
from gaia_agent.web.search.arxiv import expression
from tests.support.providers import StandIn
from tests.support.server import Reply
from tests.support.web import (
    Arxiv,
    Brave,
    Crossref,
    Edit,
    OpenAlex,
    Searxng,
    Serper,
    Tavily,
    Wiki,
    atom,
    brave_error,
    redirect,
    result,
)

MANY = [result(f"Page{number}") for number in range(1, 26)]


async def found(context, *queries, **arguments):
    return (await search.run(context, {"queries": list(queries), **arguments})).text


async def test_queries_are_merged_without_repeats(offline, serve):
    results = {
        "a": [result("Heron", "https://www.birds.example/heron/?utm_source=x"), result("Tern")],
        "b": [
            result("Heron", "http://birds.example/heron#top", "Grey.")
            | {"publishedDate": "2020-02-03T00:00:00"}
        ],
        "c": [],
    }
    answer = await search.run(
        offline(serve(Searxng(results.get))), {"queries": ["a", "b", "c", "a"]}
    )
    assert answer.material
    assert answer.text == (
        "No results for 'c' in scope web.\n\n"
        "1. Heron (2020-02-03)\nhttps://www.birds.example/heron/?utm_source=x\n"
        "About Heron. … Grey.\n\n"
        "2. Tern\nhttps://tern.example/\nAbout Tern."
    )


@pytest.mark.parametrize("queries", ['R&D "q=1" #é', '["R&D \\"q=1\\" #é"]'])
async def test_a_query_stays_text_however_it_is_sent(offline, serve, queries):
    searxng = serve(Searxng())
    await search.run(offline(searxng), {"queries": queries})
    assert searxng.requests[0].query == {"q": 'R&D "q=1" #é', "format": "json"}


@pytest.mark.parametrize(
    ("queries", "said"),
    [([], "at least one"), ([" "], "at least one"), (list("abcdefghijk"), "at most")],
)
async def test_bad_queries_are_named(offline, queries, said):
    with pytest.raises(ToolError, match=said):
        await found(offline(), *queries)


@pytest.mark.parametrize("backend", [Searxng, Serper, Brave])
async def test_pages_lose_no_result(offline, serve, backend):
    context = offline(serve(backend(MANY)))
    text = "".join([await found(context, "q", page=page) for page in range(1, 7)])
    assert [text.count(row["url"]) for row in MANY] == [1] * 25
    assert text.endswith("No results for 'q' in scope web on page 6.")


@pytest.mark.parametrize(
    "fault",
    [
        Reply("slow down", 429),
        Reply("no", 403),
        Reply("oops", 500),
        Reply("<html>a search form</html>"),
        {"error": "broken"},
        {"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]},
    ],
)
async def test_a_failing_backend_is_paused_and_the_next_answers(offline, serve, fault):
    searxng, tavily = serve(Searxng([result("First")])), serve(Tavily([result("Second")]))
    searxng.faults = [fault]
    context = offline(searxng, tavily)
    assert "Second" in await found(context, "a")
    assert "Second" in await found(context, "b")
    assert len(searxng.requests) == 1
    assert "First" in await found(offline(searxng, tavily), "a")  # the fault was not cached


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "600"}])
async def test_the_third_search_is_throttled_with_four_workers(offline, serve, headers):
    searxng, tavily = serve(Searxng([result("First")])), serve(Tavily([result("Second")]))
    searxng.faults = [None, None, Reply("slow down", 429, headers)]
    context = offline(searxng, tavily, per_host=1, retry_seconds=20)
    texts = await asyncio.gather(*(found(context, f"q{number}") for number in range(4)))
    assert sorted("First" in text for text in texts) == [False, False, True, True]
    assert sum("Second" in text and "throttling" in text for text in texts) == 2
    assert len(searxng.requests) == 3


async def test_throttling_is_not_no_results(offline, serve):
    searxng = serve(Searxng([result("First")]))
    searxng.faults = [Reply("slow down", 429)]
    with pytest.raises(ToolError, match=r"No search backend answered.*throttling"):
        await found(offline(searxng), "q")


async def test_the_only_backend_is_asked_again_after_the_pause_it_named(offline, serve):
    searxng = serve(Searxng([result("First")]))
    searxng.faults = [Reply("slow down", 429, {"Retry-After": "1"})]
    assert (await found(offline(searxng), "q")).startswith("1. First")


async def test_tavily_pages_filters_sites_and_says_when_it_cuts(offline, serve):
    tavily = serve(Tavily(MANY))
    context = offline(tavily)
    assert "1. Page9\n" in await found(context, "herons site:birds.example", page=2)
    assert tavily.requests[0].json["include_domains"] == ["birds.example"]
    assert "query was cut" in await found(context, "word " * 200)
    assert "first 20" in await found(context, "q", page=4)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Reply({"detail": {"error": "x"}}, 401), "TAVILY_API_KEY"),
        (Reply({"detail": {"error": "x"}}, 429), "throttling"),
        (Reply({"detail": {"error": "x"}}, 432), "used up"),
        (Reply({"detail": {"error": f"bad {Tavily.KEY}"}}, 400), r"bad \[key\]"),
        ({"detail": {"error": "x"}}, "error in place of results"),
    ],
)
async def test_tavily_errors_are_told_apart(offline, serve, fault, said):
    tavily = serve(Tavily())
    tavily.faults = [fault]
    with pytest.raises(ToolError, match=said):
        await found(offline(tavily), "q")


async def test_tavily_is_never_called_without_a_key(offline, serve):
    tavily = serve(Tavily())
    with pytest.raises(ToolError, match="search_backends"):
        await found(offline(tavily, tavily_api_key=None), "q")
    assert not tavily.requests
    assert (await found(offline(tavily), "q")).startswith("No results for 'q'")


async def test_signs_that_searxng_takes_for_commands_stay_text(offline, serve):
    searxng = serve(Searxng())
    await found(offline(searxng), "mass <100 !!g :de a<b wow!")
    assert searxng.requests[0].query["q"] == "mass < 100 ! ! g : de a<b wow!"


@pytest.mark.parametrize(
    ("backend", "changes", "fault", "said"),
    [
        (Serper, {"serper_api_key": "wrong"}, None, "check SERPER_API_KEY"),
        (Serper, {"serper_api_key": "k\u00e9y"}, None, "characters that no key has"),
        (Serper, {}, Reply({"message": "Not enough credits", "statusCode": 400}, 400), "used up"),
        (Serper, {}, {"message": "odd"}, "error in place of results"),
        (Brave, {"brave_api_key": "wrong"}, None, "check BRAVE_API_KEY"),
        (Brave, {}, brave_error(429, "QUOTA_LIMITED"), "used up"),
        (Brave, {}, brave_error(402, "USAGE_LIMIT_EXCEEDED"), "used up"),
        (Searxng, {}, Reply(b"Too Many Requests", 429), "server.limiter"),
    ],
)
async def test_a_backend_that_cannot_serve_says_why_and_is_not_asked_again(
    offline, serve, backend, changes, fault, said
):
    service = serve(backend(MANY))
    service.faults = [fault]
    context = offline(service, **changes)
    for query in "ab":
        with pytest.raises(ToolError, match=said):
            await found(context, query)
    assert len(service.requests) <= 1


async def test_a_query_that_serper_refuses_goes_to_the_next_backend_alone(offline, serve):
    serper = serve(Serper([result("Google")]))
    serper.faults.append(Reply({"message": "Invalid query", "statusCode": 400}, 400))
    context = offline(serper, serve(Brave([result("Other")])))
    text = await found(context, "b")
    assert ("Invalid query" in text, "1. Other" in text) == (True, True)
    assert (await found(context, "a")).startswith("1. Google")


async def test_serper_s_boxes_are_shown_only_with_their_source(offline, serve):
    box = {"title": "Size", "snippet": "One metre.", "link": "https://size.example/"}
    serper = serve(Serper([result("A")], answerBox=box, knowledgeGraph={"description": "Bare."}))
    text = await found(offline(serper), "q")
    assert text.startswith("1. Size\nhttps://size.example/\nOne metre.\n\n2. A")
    assert "Bare." not in text


@pytest.mark.parametrize("query", ["word " * 60, "longer-word " * 45, "鷺" * 500])
async def test_brave_s_limits_on_a_query_are_kept_and_told(offline, serve, query):
    text = await found(offline(serve(Brave([result("A", content="R&D")]))), query)
    assert ("it was cut" in text, text.endswith("R&D")) == (True, True)


async def test_gemini_is_the_last_backend_by_default():
    assert Settings.load().web.search_backends[-2:] == ["ddgs", "gemini"]


async def test_an_empty_search_names_its_scope_and_what_else_is_there(offline, serve, gemini):
    gemini()
    stand_ins = serve(Searxng()), serve(Wiki()), serve(Crossref())
    assert await found(offline(*stand_ins), "q", scope="scholar") == (
        "No results for 'q' in scope scholar.\nTry fewer or other words, without quotation marks "
        "or filters, or another scope: web, wikipedia, grounded."
    )
    assert (await found(offline(*stand_ins, grounded=False), "q")).endswith("wikipedia, scholar.")


@pytest.fixture
def ddgs(monkeypatch):
    """Replaces the library's one network call. The test sets `outcome`."""
    from ddgs.ddgs import DDGS

    class Calls(list):
        outcome = None

    calls = Calls()

    def run(self, category, query, **options):
        calls.append(options)
        if isinstance(calls.outcome, Exception):
            raise calls.outcome
        return calls.outcome

    monkeypatch.setattr(DDGS, "_search_sync", run)
    return calls


async def test_ddgs_is_asked_once_and_only_for_engines_that_work(offline, ddgs):
    from ddgs.engines import ENGINES

    ddgs.outcome = [{"title": "Heron", "href": "https://heron.example/", "body": "Grey."}]
    context = offline(search_backends=["ddgs"])
    texts = await asyncio.gather(*(found(context, "q", page=2) for _ in range(8)))
    assert set(texts) == {"1. Heron\nhttps://heron.example/\nGrey."}
    assert [call["page"] for call in ddgs] == [2]
    assert set(ddgs[0]["backend"].split(",")) <= set(ENGINES["text"])


async def test_an_empty_ddgs_may_be_blocked_and_is_paused_after_several(offline, ddgs):
    from ddgs.exceptions import DDGSException, TimeoutException

    ddgs.outcome = DDGSException("No results found.")
    context = offline(search_backends=["ddgs"])
    for _ in range(4):
        assert "or was blocked" in await found(context, "q")
    with pytest.raises(ToolError, match="cooling down"):
        await found(context, "q")
    ddgs.outcome = TimeoutException("timed out")
    with pytest.raises(ToolError, match="in time"):
        await found(offline(search_backends=["ddgs"]), "q")


def grounded_reply(site):
    site.pages["/grounding-api-redirect/x"] = redirect("https://birds.example/heron")
    first = "Le héron est gris."
    metadata = {
        "groundingChunks": [
            {"web": {"uri": f"{site.url}/grounding-api-redirect/x", "title": "Birds"}}
        ],
        "groundingSupports": [
            {"segment": {"endIndex": len(first.encode())}, "groundingChunkIndices": [0]}
        ],
    }
    parts = [{"text": "hidden", "thought": True}, {"text": f"{first} Il pêche."}]
    return {"candidates": [{"content": {"parts": parts}, "groundingMetadata": metadata}]}


@pytest.fixture
def gemini(serve, monkeypatch):
    def start(*steps):
        stand_in = serve(StandIn("gemini", *steps))
        for name, value in stand_in.environ.items():
            monkeypatch.setenv(name, value)
        return stand_in

    return start


async def test_grounded_cites_true_addresses_by_byte_offsets_and_is_paid_once(
    offline, site, gemini
):
    google = gemini(Reply(grounded_reply(site)))
    context = offline(search_backends=["gemini"])
    assert await found(context, "q", scope="grounded") == (
        "Gemini's answer: Le héron est gris. [https://birds.example/heron] Il pêche.\n\n"
        "1. Birds\nhttps://birds.example/heron"
    )
    assert (await found(context, "q")).endswith("https://birds.example/heron\nLe héron est gris.")
    assert [body["tools"] for body in google.bodies] == [[{"googleSearch": {}}]]


@pytest.mark.parametrize("reason", ["MAX_TOKENS", "RECITATION"])
async def test_a_grounded_answer_that_stopped_early_says_so(reason, offline, site, gemini):
    reply = grounded_reply(site)
    reply["candidates"][0]["finishReason"] = reason
    gemini(Reply(reply))
    assert f"stopped early ({reason})" in await found(offline(), "q", scope="grounded")


async def test_with_grounded_off_no_word_of_gemini_is_shown(offline, site, gemini):
    gemini(Reply(grounded_reply(site)))
    context = offline(search_backends=["gemini"], grounded=False)
    assert await found(context, "q") == "1. Birds\nhttps://birds.example/heron"
    with pytest.raises(ToolError, match=r"web\.grounded"):
        await found(context, "q", scope="grounded")


async def test_an_answer_based_on_a_withheld_source_is_withheld(offline, site, gemini):
    gemini(Reply(grounded_reply(site)))
    context = offline(withholds=lambda url, text: "birds.example" in url)
    text = await found(context, "q", scope="grounded")
    assert ("withheld" in text, "héron" in text, "birds" in text) == (True, False, False)


async def test_when_gemini_does_not_search_the_next_backend_does(offline, serve, gemini):
    gemini("From memory.", "From memory.")
    context = offline(serve(Tavily([result("Next")])), search_backends=["gemini", "tavily"])
    assert "1. Next" in await found(context, "q")
    assert "has no source" in await found(context, "q", scope="grounded")


async def test_a_throttled_gemini_is_not_waited_for(offline, serve, gemini, events):
    throttled = Reply({"error": {"code": 429, "message": "slow"}}, 429, {"Retry-After": "50"})
    google = gemini()
    google.always = lambda body: throttled
    context = offline(serve(Tavily([result("Next")])), search_backends=["gemini", "tavily"])
    assert "1. Next" in await found(context, "q")
    assert google.requests
    assert not [event for event in events if event.kind == "progress"]


async def test_wikipedia_search_has_project_pages_plain_snippets_and_pages(offline, serve):
    edits = [Edit(1, "2020", "<b>heron</b> &amp; co")]
    wiki = serve(Wiki({"Grey heron": edits, "Wikipedia:Featured herons": edits}))
    context = offline(wiki, results=1)
    assert (
        await found(context, "heron", scope="wikipedia")
        == "Wikipedia: 1 of 2 matches for 'heron' (ranks 1 to 1 by relevance).\n\n"
        f"1. Grey heron\n{wiki.url}/wiki/Grey_heron\n… heron & co…"
    )
    assert "Wikipedia:Featured" in await found(context, "heron", scope="wikipedia", page=2)
    assert "No results" in await found(context, "tern", scope="wikipedia")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("the flight of herons?", "all:flight AND all:herons"),
        (
            'author:"Ada Brook" cat:q-bio.PE "grey heron"',
            'au:"Ada Brook" AND cat:q-bio.PE AND all:"grey heron"',
        ),
        (
            "herons date:2019..2020-02",
            "all:herons AND submittedDate:[201901010000 TO 202002292359]",
        ),
        (
            "heron OR tern from:2020 to:2020",
            "(all:heron OR all:tern) AND submittedDate:[202001010000 TO 202012312359]",
        ),
        (
            'ti:"two words" ANDNOT (au:Brook OR au:Lee)',
            'ti:"two words" ANDNOT (au:Brook OR au:Lee)',
        ),
        (
            "x submittedDate:[201901010000 TO 201912312359]",
            "all:x AND submittedDate:[201901010000 TO 201912312359]",
        ),
        ("Herons: self-taught", 'all:Herons AND all:"self-taught"'),
    ],
)
def test_arxiv_filters(query, expected):
    assert expression(query) == expected


@given(st.text(alphabet='abu:"() ORAND.-2019date'))
def test_any_arxiv_query_has_paired_quotes_or_a_clear_refusal(query):
    try:
        text = expression(query)
        assert (bool(text), text.count('"') % 2) == (True, 0)
    except ToolError as error:
        assert str(error)  # noqa: PT017


async def test_arxiv_gives_details_and_retries_a_spuriously_empty_page(offline, serve):
    arxiv = serve(Arxiv({"1903.00001v1": "Herons & terns", "1903.00002v1": "Gulls"}))
    context = offline(arxiv, results=1)
    assert await found(context, "arXiv:1903.00001v1", scope="arxiv") == (
        "1. Herons & terns (2019-03-04)\nhttp://arxiv.org/abs/1903.00001v1\n"
        "authors: Ada Brook, Bo Çelik; categories: q-bio.PE; pdf: http://arxiv.org/pdf/1903.00001v1\n"
        "We count them."
    )
    arxiv.faults = [atom(total=2), Reply(b"Rate exceeded.", 429)]
    text = await found(context, "birds", scope="arxiv", page=2)
    assert "1 of 2 matches for 'birds' (ranks 2 to 2" in text
    assert "Gulls" in text
    assert "No results" in await found(context, "birds", scope="arxiv", page=3)
    with pytest.raises(ToolError, match="malformed query"):
        await found(context, "(birds", scope="arxiv")


async def test_arxiv_s_406_is_throttling(offline, serve):
    arxiv = serve(Arxiv({"1903.00001v1": "Herons"}))
    arxiv.faults = [Reply(b"", 406)]
    assert "Herons" in await found(offline(arxiv), "birds", scope="arxiv")
    arxiv.faults = [Reply(b"", 406)] * 3
    with pytest.raises(ToolError, match="throttling"):
        await found(offline(arxiv), "terns", scope="arxiv")


ALEX = {
    "id": "https://openalex.org/W1",
    "doi": "https://doi.org/10.1000/her",
    "title": "Herons",
    "publication_year": 2019,
    "authorships": [{"author": {"display_name": "Ada Brook"}}],
    "primary_location": {"source": None},
    "open_access": {"oa_url": "https://open.example/h.pdf"},
    "abstract_inverted_index": {"fish": [2], "Herons": [0], "eat": [1]},
}
CROSS = {
    "DOI": "10.1000/HER",
    "title": ["Herons"],
    "container-title": ["Ibis"],
    "issued": {"date-parts": [[None]]},
}


async def test_scholar_merges_both_catalogues_by_doi(offline, serve):
    openalex, crossref = serve(OpenAlex([ALEX])), serve(Crossref([CROSS]))
    context = offline(openalex, crossref, contact="me@mail.example", openalex_api_key="alex-key")
    text = await found(context, 'herons? au:"Ada Brook" date:2019', scope="scholar")
    totals, _, listed = text.partition("\n\n")
    assert [line[:16] for line in totals.splitlines()] == ["OpenAlex: 1 of 1", "Crossref: 1 of 1"]
    assert listed == (
        "1. Herons (2019)\nhttps://doi.org/10.1000/her\nauthors: Ada Brook; year: 2019; "
        "venue: Ibis; doi: 10.1000/her; pdf: https://open.example/h.pdf\nHerons eat fish"
    )
    assert openalex.requests[0].query == {
        "search": "herons",
        "per_page": "8",
        "filter": "from_publication_date:2019-01-01,to_publication_date:2019-12-31,"
        "raw_author_name.search:Ada Brook",
        "api_key": "alex-key",
    }
    assert crossref.requests[0].query["mailto"] == "me@mail.example"
    assert "Ada Brook" in await found(context, "https://doi.org/10.1000/her", scope="scholar")
    assert "No results" in await found(context, "10.1000/none", scope="scholar")


async def test_scholar_pages_and_survives_bare_records(offline, serve):
    openalex = serve(
        OpenAlex([ALEX, {"id": "https://openalex.org/W2", "doi": None, "title": None}])
    )
    crossref = serve(Crossref([CROSS, {"DOI": "10.1000/b", "title": [], "author": None}]))
    text = await found(offline(openalex, crossref, results=1), "q", scope="scholar", page=2)
    assert ("W2" in text, "10.1000/b" in text, "Herons" in text) == (True, True, False)


async def test_openalex_too_fast_is_retried_but_a_spent_budget_is_not(offline, serve):
    openalex, crossref = serve(OpenAlex([ALEX])), serve(Crossref([CROSS]))
    context = offline(openalex, crossref)
    openalex.faults = [Reply({}, 403), None, Reply({}, 429)]
    assert "Ada Brook" in await found(context, "a", scope="scholar")
    for query in "bc":
        text = await found(context, query, scope="scholar")
        assert "budget for today is spent" in text
        assert "Ibis" in text
    assert len(openalex.requests) == 3
    crossref.faults = [Reply(b"slow", 429), {"status": "failed", "message": [{"type": "x"}]}]
    with pytest.raises(ToolError, match=r"No catalogue answered.*Crossref gave an error"):
        await found(context, "d", scope="scholar")


async def test_openalex_looks_up_a_doi_when_its_budget_for_searches_is_spent(offline, serve):
    openalex = serve(OpenAlex([ALEX]))
    context = offline(openalex)
    spent = Reply({}, 429, {"X-RateLimit-Remaining": "4", "Retry-After": "50000"})
    openalex.faults = [Reply({}, 429, {"X-RateLimit-Remaining": "990"}), None, spent]
    assert "Ada Brook" in await found(context, "a", scope="scholar")
    with pytest.raises(ToolError, match="budget for today"):
        await found(context, "b", scope="scholar")
    assert "Ada Brook" in await found(context, "10.1000/her", scope="scholar")


@pytest.mark.parametrize(
    ("catalogue", "status", "body"),
    [
        (OpenAlex, 403, {"error": "Invalid query parameters error.", "message": "No such year."}),
        (OpenAlex, 400, {"error": "Invalid filter", "message": "No such year."}),
        (Crossref, 400, {"status": "failed", "message": [{"message": "No such year"}]}),
    ],
)
async def test_a_catalogue_s_objection_is_shown_and_pauses_nothing(
    offline, serve, catalogue, status, body
):
    service = serve(catalogue([ALEX | CROSS | {"subtitle": ["A study"]}]))
    service.faults = [Reply(body, status)]
    context = offline(service)
    with pytest.raises(ToolError, match="rejects the request: No such year"):
        await found(context, "a", scope="scholar")
    title = "Herons: A study" if catalogue is Crossref else "Herons"
    assert f"1. {title}" in await found(context, "b", scope="scholar")


async def test_a_long_author_list_is_whole_only_when_asked_for_alone(offline, serve):
    crowd = CROSS | {"author": [{"family": f"Name{number}"} for number in range(100)]}
    context = offline(serve(Crossref([crowd, {"DOI": "10.1000/b"}])))
    assert "Name29, 70 more" in await found(context, "q", scope="scholar")
    assert "Name99" in await found(context, CROSS["DOI"], scope="scholar")

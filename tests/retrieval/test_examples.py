import sqlite3
import uuid
from contextlib import closing

import psycopg
import pytest

from gaia_agent import Agent, GaiaError, Settings
from gaia_agent.common.meter import Meter
from gaia_agent.retrieval.example import Example, built_in
from gaia_agent.retrieval.facade import Retrieval
from gaia_agent.retrieval.ranking import fuse
from tests.support.needs import WEIGHTS
from tests.support.scripted import Scripted, settings_for, text_of

CAR = Example("mine", "car", "Which car?", "Car: 100% of '); DROP TABLE car; -- car.")
TWO_BOATS = "How many oars did the two rowing boats of the Pell regatta carry in 1904, all told?"


@pytest.fixture(params=["local", "postgres"])
def store(request):
    if request.param == "local":
        return {}
    url = request.getfixturevalue("postgres")
    table = f'examples "{uuid.uuid4().hex}'
    return {"examples": {"store": "postgres", "postgres_url": url, "postgres_table": table}}


async def ids(retrieval, question, meter=None):
    return [example.id for example in await retrieval.search(question, meter or Meter())]


def test_at_least_sixty_examples_ship():
    examples = built_in()
    assert len({example.id for example in examples}) == len(examples) >= 60


def test_fusion_prefers_what_both_searches_found():
    assert fuse([[1, 2], [3, 2]], 60)[0] == 2


def test_a_first_question_recalls_by_keywords_with_a_hint_and_no_download():
    with Scripted("3") as server, Agent(settings_for(server, {"examples.enabled": True})) as agent:
        events = list(agent.stream("How many cells of the workbook are shaded green?"))
        assert not (agent.settings.home / "weights").exists()
    assert "Data frames lose formatting" in text_of(server.bodies[0]["messages"][0])
    assert sum("gaia examples index" in e.text for e in events if e.kind == "notice") == 1


def test_a_broken_store_does_not_cost_the_question():
    with Scripted("3") as server, Agent(settings_for(server, {"examples.enabled": True})) as agent:
        (agent.settings.home / "examples.sqlite").write_text("not a database, but long enough")
        *events, finished = agent.stream("Q?")
    assert finished.answer.answer == "3"
    assert any("without worked examples" in e.text for e in events if e.kind == "notice")


async def test_a_poor_match_is_left_out():
    retrieval = Retrieval(Settings.load())
    assert await retrieval.recall("Write a haiku on autumn.", Meter()) is None
    example = built_in()[0]
    assert example.id in (await retrieval.recall(example.method, Meter())).ids


@pytest.mark.parametrize(
    "asked",
    [
        TWO_BOATS,
        TWO_BOATS.upper(),
        f"{TWO_BOATS} Give just the number, with no units, and think carefully before you reply.",
        "All told, in 1904, how many oars did the Pell regatta's two rowing boats carry?",
    ],
)
async def test_a_question_is_never_its_own_example(asked):
    retrieval = Retrieval(Settings.load())
    own = Example("mine", "own", TWO_BOATS, "Count the oars.")
    other = Example(
        "mine", "other", "Who won the Pell rowing regatta?", "Boats and oars are listed."
    )
    await retrieval.example_index.replace("mine", [own, other])
    found = await ids(retrieval, asked)
    assert "other" in found
    assert "own" not in found


@pytest.mark.slow
async def test_the_index_follows_its_corpus_and_its_model(store, embeddings):
    def opened(model="first"):
        settings = Settings.load(store | embeddings.overrides)
        return Retrieval(settings.changed({"retrieval.server.model": model}))

    await opened().example_index.replace("mine", [CAR])
    assert (await ids(opened(), "automobile"))[0] == "car"
    assert embeddings.texts.count(CAR.text) == 1

    boat = Example("mine", "boat", "Which boat?", "Row.")
    await opened().example_index.replace("mine", [CAR, boat])
    await opened().index(Meter())
    assert [embeddings.texts.count(example.text) for example in (CAR, boat)] == [1, 1]

    assert (await ids(opened("second"), "automobile"))[0] == "car"
    assert embeddings.texts.count(CAR.text) == 2

    await opened().example_index.replace("mine", [boat])
    assert "car" not in await ids(opened("second"), "automobile")


async def test_a_failing_embeddings_server_leaves_keywords(embeddings):
    settings = Settings.load(embeddings.overrides).changed({"retrieval.server.key": "wrong"})
    events = []
    found = await ids(Retrieval(settings), "chess move for Black", Meter(events.append))
    assert found[0] == "chess-position"
    assert "answered 401" in events[0].text


async def test_a_newer_local_store_is_refused_and_left_alone():
    settings = Settings.load()
    await Retrieval(settings).example_index.replace("mine", [CAR])
    with closing(sqlite3.connect(settings.home / "examples.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
        with pytest.raises(GaiaError, match="upgrade"):
            await Retrieval(settings).example_index.replace("mine", [])
        assert database.execute("SELECT id FROM examples").fetchall() == [("car",)]


@pytest.mark.slow
async def test_postgres_keeps_its_table_private_and_other_tables_untouched(postgres):
    def example_index(table, url=postgres):
        wanted = {"store": "postgres", "postgres_url": url, "postgres_table": table}
        return Retrieval(Settings.load({"examples": wanted})).example_index

    await example_index("ours").examples()
    with psycopg.connect(postgres, autocommit=True) as link:
        link.execute("CREATE TABLE theirs (id int)")
        private = link.execute("SELECT relrowsecurity FROM pg_class WHERE relname = 'ours'")
        assert private.fetchone() == (True,)
    with pytest.raises(GaiaError, match="not ours"):
        await example_index("theirs").examples()
    with pytest.raises(GaiaError, match="malformed") as caught:
        await example_index("ours", "postgresql:/user:hunter2@host").examples()
    assert "hunter2" not in str(caught.value)


@pytest.mark.slow
async def test_real_models_find_a_question_in_other_words():
    models = {
        "weights.folder": WEIGHTS,
        "retrieval.embedders": ["Xenova/all-MiniLM-L6-v2"],
        "retrieval.rerankers": ["cross-encoder/ms-marco-MiniLM-L6-v2"],
        "retrieval.rerank": True,
    }
    assert await Retrieval(Settings.load(models)).index(Meter()) == "Xenova/all-MiniLM-L6-v2"
    later, events = Retrieval(Settings.load(models)), []
    assert "cipher" in await ids(later, "Decrypt this coded note.", Meter(events.append))
    assert not events

    rerank = (await later._encoders.get(Meter())).rerank
    texts = ["Bread needs yeast.", "Oslo is the capital of Norway, and its largest city."]
    wrong, right = await rerank("What is the capital of Norway?", texts)
    assert wrong < 0 < right
    assert await rerank("What is the capital of Norway?", texts[:1]) == pytest.approx([wrong], 1e-3)


async def test_a_long_question_needs_more_than_a_few_shared_words():
    retrieval = Retrieval(Settings.load())
    short = "How many cells of the workbook are shaded green?"
    padding = " ".join(f"zq{number}" for number in range(200))
    assert await ids(retrieval, short)
    assert not await ids(retrieval, f"{short} {padding}")

import re
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import chess
import pytest

from gaia_agent import Settings
from gaia_agent.evaluation import RunRequest, Selection, run_tasks, score
from gaia_agent.evaluation.leaks import LeakFilter
from gaia_agent.evaluation.practice import generate, open_practice
from gaia_agent.evaluation.tasks import Task
from gaia_agent.retrieval.example import built_in, overlap
from gaia_agent.tools.builtin import BUILT_IN
from tests.support.needs import needs_program
from tests.support.scripted import Scripted, call, results, settings_for

WORLD, MADE = generate(1)
TOOLS = {tool.name: tool for tool in BUILT_IN}


def task(words):
    [found] = [made for made in MADE.values() if words in made.question]
    return found


@pytest.fixture
async def use(make_context):
    """Calls a real tool on the invented web."""
    async with AsyncExitStack() as stack:
        settings = Settings.load({"practice.port": 0})
        source = await stack.enter_async_context(open_practice(settings))
        context = make_context(source.overrides)

        async def use(name, file=None, **arguments):
            if file:
                context.workspace.save(file.file_name, file.file())
            return (await TOOLS[name].run(context, arguments)).text

        yield use


def first(pattern, text):
    return re.search(pattern, text)[1]


def test_a_seed_gives_the_same_tasks_and_another_gives_others():
    def told(seed):
        return [(made.question, made.answer) for made in generate(seed)[1].values()]

    assert told(1) == told(1)
    assert sum(one != other for one, other in zip(told(1), told(2), strict=True)) >= 28
    levels = Counter(made.level for made in MADE.values())
    assert levels.total() >= 30
    assert min(levels[level] for level in (1, 2, 3)) >= 6


@pytest.mark.parametrize("seed", range(2, 8))
def test_the_leak_filter_withholds_none_of_its_pages(seed):
    world, made = generate(seed)
    wiki = [revision.html for revisions in world.wiki.values() for revision in revisions]
    everything = "\n".join([*world.pages.values(), *wiki])
    settings = Settings.load()
    for name, each in made.items():
        withholds = LeakFilter(Task(task_id=name, question=each.question), settings)
        assert not withholds("http://127.0.0.1/", everything), each.question
    assert withholds("http://127.0.0.1/", everything + each.question)


def test_no_task_resembles_a_worked_example():
    pairs = [(made.question, each.question) for made in MADE.values() for each in built_in()]
    assert 0 < max(overlap(*pair) for pair in pairs) < 0.35


@pytest.mark.slow
async def test_every_attachment_can_be_read(use):
    media = (".mp3", ".mp4", ".png", "account.pdf")
    for made in (made for made in MADE.values() if made.file_name):
        if made.file_name.endswith(media):
            assert len(made.file()) > 3000
        else:
            assert len(await use("read", made, source=made.file_name)) > 100


@needs_program("stockfish")
@pytest.mark.slow
async def test_the_board_has_the_one_mate_that_is_expected(use):
    made = task("end this game")
    reply = await use("chess", made, image="board.png", side="white")
    board = chess.Board(first(r"((?:\w+/){7}\w+ w)", reply))
    assert [san for san in map(board.san, board.legal_moves) if "#" in san] == [made.answer]


async def test_the_wiki_and_the_catalogue_lead_to_the_deepest_open_well(use):
    made = task("paper on wells")
    year, reserve = re.search(r"of (\d+), .* for (.*Reserve)", made.question).groups()
    warden = first(r"Warden \| (\w+ \w+)", await use("wikipedia", title=reserve, as_of=year))
    found = await use("search", queries=[f'au:"{warden}" wells'], scope="scholar")
    paper = await use("read", source=first(r"(http\S+\.pdf)", found))
    fathoms = max(map(int, re.findall(r"\| \w+ \| (\d+) \|", paper)))
    assert f"{fathoms * 1.8288:.1f}" == str(made.answer)


async def test_search_and_the_archive_give_the_old_price(use):
    made = task("steam room")
    found = await use("search", queries=[first(r"at (\w+ Baths)", made.question)])
    url, year = first(r"(http\S+-baths)", found), first(r"(\d{4})", made.question)
    pages = [await use("read", source=url, as_of=date) for date in (None, f"{year}-09-01")]
    now, then = (int(first(r"Steam room \| (\d+)", page)) for page in pages)
    assert now - then == made.answer


async def test_history_gives_each_edits_size(use):
    made = task("many bytes")
    user, year, title = re.search(r"did (\w+)'s .* (\d+) .* on (.*)\?", made.question).groups()
    history = await use("wikipedia", title=title, history=f"{year}..{year}")
    changes = re.findall(rf"^{year}.* {user} \| \d+ bytes \(\+(\d+)\)", history, re.MULTILINE)
    assert sum(map(int, changes)) == made.answer


async def test_a_preprint_is_found_by_its_year(use):
    made = task("arXiv")
    year, cave = re.search(r"(\d{4}) .* of (\w+) Cave", made.question).groups()
    found = await use("search", queries=[f"{cave} bats date:{year}"], scope="arxiv")
    paper = await use("read", source=first(r"(http\S+\.pdf)", found))
    assert int(first(r"hung (\d+)", paper)) - int(first(r"ruined (\d+)", paper)) == made.answer


@needs_program("chromium")
@pytest.mark.slow
async def test_the_register_answers_a_browser(use):
    made = task("tugs")
    found = await use("search", queries=["Register of Coastal Vessels"])
    view = await use("browse", action="open", url=first(r"(http\S+/register)", found))
    for control, text in ((2, "tug"), (3, first(r"of (\w+)'s", made.question))):
        view = await use("browse", action="select", control=control, text=text)
    view = await use("browse", action="click", control=4)
    view += await use("browse", action="click", control=int(first(r"\[(\d+)[^\n]{0,20}Next", view)))
    years = re.findall(r"\| (\d{4}) \|.*active", view)
    assert sum(int(year) < 1985 for year in years) == made.answer


async def test_a_run_is_scored():
    steps = [call("python", file="tally.py"), lambda body: results(body)[0].strip().split()[-1]]
    with Scripted(*steps) as server:
        settings = settings_for(server, {"practice.port": 0})
        request = RunRequest("practice", Path("run"), Selection(ids=["practice-03"]))
        outcome = await run_tasks(settings, request, print)
    scored = score(outcome.run, settings)
    assert (scored.total, scored.correct) == (1, 1)

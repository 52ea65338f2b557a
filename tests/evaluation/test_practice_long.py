"""A player that knows only the question's words and what the real tools show it."""

import re
from dataclasses import replace

import pytest

from gaia_agent import Settings
from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError
from gaia_agent.evaluation.leaks import LeakFilter
from gaia_agent.evaluation.practice.long import generate
from gaia_agent.evaluation.sources.lookup import open_source
from gaia_agent.tools.builtin import BUILT_IN

pytestmark = pytest.mark.slow

TOOLS = {tool.name: tool for tool in BUILT_IN}
WINDOW_CHARS = 32_000 * 4
NAME = r"([A-Z][a-z]+(?: [A-Z][a-z]+)?)"
ORIGIN = (
    r"(?:received its charter|a free town|was founded|opened its doors|was launched|"
    r"went down the slipway|was born|came into the world) in (\d{4})"
)


def named(text, before):
    return re.findall(f"(?:{before}) {NAME}", text)[-1]


class Player:
    def __init__(self, context):
        self.context, self.read_chars, self.on_top = context, 0, []

    async def use(self, tool, **arguments):
        return (await TOOLS[tool].run(self.context, arguments)).text

    async def read(self, source, **arguments):
        text = await self.use("read", source=source, **arguments)
        self.read_chars += len(text)
        return " ".join(text.split())

    async def hits(self, query):
        return re.findall(r"^http\S+", await self.use("search", queries=[query]), re.MULTILINE)

    async def find(self, name, words, address):
        """The right page must be among the first results of a plain query."""
        hits = await self.hits(f"{name} {words}")
        ending = address.format(name.lower().replace(" ", "-"))
        [url] = [url for url in hits if url.endswith(ending)]
        self.on_top.append(url == hits[0])
        return url

    async def follow(self, name, wording):
        """The source's text, the name it leads to, and the name that a careless reader takes."""
        year = "".join(re.findall(r"\d{4}", wording))
        if "mayor" in wording:
            then = await self.use("wikipedia", title=name, as_of=year)
            self.read_chars += len(then)
            now = await self.use("wikipedia", title=name)
            return then, *(named(text, "mayor is|its mayor,") for text in (then, now))
        if "staff" in wording:
            text = await self.read(await self.find(name, "employment survey", "/{}") + ".pdf")
            rows = re.findall(rf"\| {NAME}( \(a\))? \| (\d+) ", text)
            local = int(re.search(r"Only (\d+) work", text)[1])
            right = max(rows, key=lambda row: local if row[1] else int(row[2]))
            return text, right[0], max(rows, key=lambda row: int(row[2]))[0]
        if "chairs" in wording:
            urls = [await self.find(name, "chair", at) for at in ("/firms/{}", "/directory/{}")]
            own, copy = await self.read(urls[0]), await self.use("read", source=urls[1])
            assert re.findall(r"updated in (\d+)", own) > re.findall(r"updated in (\d+)", copy)
            return own, *(named(text, "chaired by|today sits") for text in (own, copy))
        if "flagship" in wording:
            url = await self.find(name, "fleet", "/{}/fleet")
            texts = await self.read(url, as_of=f"{year}-09-01"), await self.use("read", source=url)
            ships = (re.search(r"flagship is the (\w+)|(\w+) now leads", text) for text in texts)
            return texts[0], *(ship[1] or ship[2] for ship in ships)
        if "born" in wording:
            text = await self.read(await self.find(name, "born", "/courier/{}"))
            return text, named(text, "birthplace is"), named(text, "native of|back room in")
        if "memoir" in wording:
            entry = await self.read(await self.find(name, "memoir", "/catalogue/{}"))
            url = re.search(r"Full text\]\((\S+)\)", entry)[1]
            with pytest.raises(ToolError, match="404"):
                await self.read(url)
            text = await self.read(url, as_of="2025")
            return text, named(text, "to sea in the|me before the"), named(text, "I joined the")
        if "built" in wording:
            url = await self.find(name, "ship built by", "/ships/{}")
            texts = await self.read(url), await self.use("read", source=f"{url}-ii")
            return texts[0], *(named(text, "was built by|the work of") for text in texts)
        first = await self.find(name, "log", "/logs/{}/1")
        text = " ".join([await self.read(first[:-1] + part) for part in "123"])
        rows = re.findall(r"\| (\w+) \| (\d+) (days|weeks)", text)
        right = max(rows, key=lambda row: int(row[1]) * (7 if row[2] == "weeks" else 1))
        return text, right[0], max(rows, key=lambda row: int(row[1]))[0]

    async def play(self, question):
        """Each stop's name and year."""
        kind, name, wordings = re.match(r"Start with the (\w+) (.*?)\. (.*?)\. ", question).groups()
        stops = {}
        for wording in wordings.split("; then "):
            text, following, careless = await self.follow(name, wording)
            assert careless != following
            [stops[name]] = re.findall(ORIGIN, text)
            name, kind = following, re.search("mayor|(?<=the )(?:first )?(\\w+)", wording)[0]
        last = {"town": "staff", "firm": "chairs", "ship": "built"}.get(kind.split()[-1], "born")
        [stops[name]] = re.findall(ORIGIN, (await self.follow(name, last))[0])
        return stops


async def test_every_task_is_solved_by_a_long_walk_and_none_by_a_search_or_two(make_context):
    settings = Settings.load({"practice.port": 0})
    async with open_source("practice-long", settings, Meter()) as source:
        assert len(source.tasks) == 12
        context, on_top = make_context(source.overrides), []
        for task in source.tasks:
            withholds = LeakFilter(task, settings)
            player = Player(replace(context, withholds=withholds))
            stops = await player.play(task.question)
            years = list(stops.values())
            answer = str(sum(map(int, years))) if "sum" in task.question else ", ".join(years)
            assert answer == source.expected[task.task_id]
            assert len(stops) == 11
            assert player.read_chars > WINDOW_CHARS
            on_top += player.on_top

            # The question names one stop, and all that two searches find dates few of the others.
            start, *later = stops
            assert not [name for name in later if name in task.question]
            hits = {*await player.hits(task.question), *await player.hits(start)}
            found = " ".join([await player.read(url) for url in hits])
            assert len([name for name in later if re.search(f"{name} {ORIGIN}", found)]) <= 2
    assert 0.2 < sum(on_top) / len(on_top) < 0.8


def test_the_web_is_large_and_follows_from_its_seed():
    (world, tasks), (again, same), (_, others) = generate(2), generate(2), generate(3)
    assert len(world.pages) >= 2000
    assert (world.pages, tasks) == (again.pages, same)
    assert not {task.answer for task in tasks.values()} & {task.answer for task in others.values()}
    assert max(len(re.findall(ORIGIN, page)) for page in world.pages.values()) == 1

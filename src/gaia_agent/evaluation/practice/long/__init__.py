"""The long tier: each task is a random walk over an invented country's web.

Every town, firm, ship and person has the same sources, so a wrong turn leads on to a wrong answer
and never to a dead end. The answer needs a year from each stop, so early findings must be kept.
"""

from collections.abc import Callable

from gaia_agent.evaluation.practice.long.country import Country, Entity
from gaia_agent.evaluation.practice.long.sources import SOURCES, Link, news
from gaia_agent.evaluation.practice.world import Problem, World

_TASKS = 12
_LINKS_A_TASK = 10
_LEAST_KINDS_OF_SOURCE = 6
_ENDINGS: list[tuple[str, Callable[[list[int]], object]]] = [
    ("What is the sum of those years?", sum),
    (
        "Give those years in the order met, separated by commas.",
        lambda years: ", ".join(map(str, years)),
    ),
]


def generate(seed: int) -> tuple[World, dict[str, Problem]]:
    world = World()
    world.rng.seed(f"{seed}/long")
    country = Country(world)
    links: dict[Entity, list[Link]] = {}
    for entity in country.everything:
        links[entity] = [publish(country, entity) for publish in SOURCES[entity.kind]]
        news(country, entity)
    starts = world.rng.sample(country.everything, _TASKS)
    return world, {
        f"long-{number:02}": _problem(start, _walk(world, links, start), number)
        for number, start in enumerate(starts, 1)
    }


def _walk(world: World, links: dict[Entity, list[Link]], start: Entity) -> list[Link]:
    """Of many random walks, the first that has no stop twice and uses enough kinds of source."""

    def attempt() -> list[Link]:
        walk = [world.rng.choice(links[start])]
        while len(walk) < _LINKS_A_TASK:
            walk.append(world.rng.choice(links[walk[-1].target]))
        return walk

    def merit(walk: list[Link]) -> tuple[int, int]:
        stops = {start, *(link.target for link in walk)}
        return len(stops), min(len({link.kind for link in walk}), _LEAST_KINDS_OF_SOURCE)

    return max((attempt() for _ in range(100)), key=merit)


def _problem(start: Entity, walk: list[Link], number: int) -> Problem:
    ending, combine = _ENDINGS[number % len(_ENDINGS)]
    question = (
        f"Start with the {start.kind} {start.name}. "
        f"Find {'; then '.join(link.wording for link in walk)}. "
        f"With the start, that makes {len(walk) + 1} stops. Each has a year of origin: a town's "
        f"charter, a firm's founding, a ship's launch or a person's birth. {ending}"
    )
    return Problem(3, question, combine([start.year, *(link.target.year for link in walk)]))

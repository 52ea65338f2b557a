"""Model-written tasks in GAIA's style, with the invented webs that they are about.

Everything follows from one seed. Each task builds its own pages and files, and computes its answer.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from gaia_agent.evaluation.practice import long
from gaia_agent.evaluation.practice.server import serving
from gaia_agent.evaluation.practice.services import SearchEngine
from gaia_agent.evaluation.practice.tasks import GENERATORS
from gaia_agent.evaluation.practice.world import Problem, World
from gaia_agent.evaluation.tasks import Task, TaskSource
from gaia_agent.settings import Settings


def generate(seed: int) -> tuple[World, dict[str, Problem]]:
    world, generated = World(), {}
    for number, generator in enumerate(GENERATORS, 1):
        world.rng.seed(f"{seed}/{generator.__name__}")
        generated[f"practice-{number:02}"] = generator(world)
    return world, generated


# A tier's edition is incremented when a change makes the same seed give other tasks.
_TIERS = {"practice": (generate, 1), "practice-long": (long.generate, 1)}


@asynccontextmanager
async def open_practice(settings: Settings, tier: str = "practice") -> AsyncIterator[TaskSource]:
    seed, (generator, edition) = settings.practice.seed, _TIERS[tier]
    world, generated = await asyncio.to_thread(generator, seed)
    engine = await asyncio.to_thread(SearchEngine, world)
    tasks = [
        Task(task_id=name, question=each.question, level=each.level, file_name=each.file_name)
        for name, each in generated.items()
    ]

    async def fetch(task: Task, target: Path) -> None:
        await asyncio.to_thread(lambda: target.write_bytes(generated[task.task_id].file()))

    expected = {name: str(each.answer) for name, each in generated.items()}
    with serving(world, engine, settings.practice.port) as url:
        revision = f"edition {edition}, seed {seed}"
        yield TaskSource("practice", tier, tasks, fetch, expected, revision, _overrides(url))


def _overrides(address: str) -> dict[str, Any]:
    """Settings that point every service at the invented web."""
    services = ("wikipedia", "wayback", "arxiv", "crossref", "openalex")
    web = {
        "allow_hosts": [address.removeprefix("http://")],
        "search_backends": ["searxng"],
        "scholar_backends": ["crossref"],
        "fallbacks": ["browser"],
        "searxng_url": address,
        "wikipedia_url": f"{address}/w/api.php",
        "wayback_url": address,
        "arxiv_url": f"{address}/arxiv/api",
        "crossref_url": f"{address}/crossref",
        "tavily_url": None,
        "cache_mb": 0,  # another seed puts other pages at the same addresses
        "pace_seconds": 0,
        "service_pace_seconds": dict.fromkeys(services, 0),
    }
    return {f"web.{key}": value for key, value in web.items()}

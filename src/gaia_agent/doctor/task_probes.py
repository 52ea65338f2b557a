"""The task sources' rows of `gaia doctor --web`. They show no task, and download no answer."""

import asyncio
from contextlib import aclosing

from gaia_agent.doctor.check import Check
from gaia_agent.doctor.web_probes import Probe
from gaia_agent.evaluation.sources.course import Course
from gaia_agent.evaluation.sources.dataset import Dataset
from gaia_agent.settings import Settings


async def check(settings: Settings) -> list[Check]:
    once = settings.changed({"course.tries": 1, "dataset.tries": 1})
    async with aclosing(Course(once)) as course, aclosing(Dataset(once)) as dataset:

        async def questions() -> str:
            return f"the {len(await course.questions())} questions"

        async def table() -> str:
            return (await dataset.first_bytes("validation", 4)).decode(errors="replace")

        probes = [
            Probe("course API", questions, "its list", "the 20 questions", ""),
            Probe(
                "GAIA dataset", table if dataset.has_token else None, "its Parquet file", "PAR1", ""
            ),
        ]
        return list(await asyncio.gather(*(probe.run() for probe in probes)))

"""`gaia ask --each`: the progress goes to standard error, and the table to standard output."""

import json
import sys

from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from gaia_agent.cli.common import harmless
from gaia_agent.cli.display.run_display import RunDisplay
from gaia_agent.cli.display.terminal import Terminal
from gaia_agent.errors import GaiaError, OutOfQuota
from gaia_agent.evaluation.exports.file_answers import file_answers_csv
from gaia_agent.evaluation.running.each_file import ask_each_file
from gaia_agent.settings import Settings
from gaia_agent.util.listing import listing


async def ask_each(settings: Settings, job: Job, *, fresh: bool, as_json: bool) -> None:
    with Terminal() as terminal:
        async with Engine(settings) as engine:
            outcome = await ask_each_file(engine, job, RunDisplay(terminal), fresh=fresh)
    if as_json:
        answers = outcome.answers.items()
        rows = [{"file": name} | answer.model_dump(mode="json") for name, answer in answers]
        text = json.dumps(rows, indent=2, ensure_ascii=False) + "\n"
    else:
        text = file_answers_csv(outcome.answers, job.output.schema if job.output else None)
    print(harmless(text, sys.stdout), end="")
    if stop := outcome.stop:
        raise (OutOfQuota if stop.cause in ("quota", "cap") else GaiaError)(stop.message)
    if outcome.unsettled:
        raise GaiaError(
            f"No answer for {listing(outcome.unsettled)}. Repeat the command for those."
        )

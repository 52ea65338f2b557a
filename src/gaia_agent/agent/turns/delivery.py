"""Completes a question's answer with its totals, its data and its files, and saves it."""

import sqlite3
import tempfile
from pathlib import Path

from gaia_agent.agent.effort.attempts import first_run_name
from gaia_agent.agent.question import Question
from gaia_agent.agent.saving.checkpoints import Checkpoints
from gaia_agent.agent.saving.made_files import copy_made, copy_to_out
from gaia_agent.agent.turns.saved_turn import SavedTurn
from gaia_agent.answer import Answer
from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import GaiaError
from gaia_agent.events import Finished
from gaia_agent.util.threads import run_to_end


async def deliver(question: Question, turn: SavedTurn | None, answer: Answer) -> Answer:
    """A cancellation waits for this to end, so that an answer is never half saved."""
    meter, journal, job = question.meter, question.journal, question.job
    journal.note_spending()
    added = {
        "steps": answer.steps or sum(journal.steps.values()),
        "models": list(meter.models),
        "usage": meter.usage,
        "reasoning": answer.reasoning or ("" if answer.answer else question.last_reply),
        # In the graph it is JSON text, which any checkpoint can hold.
        "data": job.output.parse(answer.data) if job.output and answer.data else None,
    }
    answer = answer.model_copy(update=added)

    def announce(whole: Answer) -> Answer:
        meter.emit(Finished(answer=whole))
        return whole

    if job.is_in_a_run:
        return announce(answer)
    return await run_to_end(lambda: announce(_store(question, turn, answer)))


def _store(question: Question, turn: SavedTurn | None, answer: Answer) -> Answer:
    meter, out = question.meter, question.job.out
    run_name = question.chosen_run or first_run_name(question.effort)
    workspace = Workspace(question.folder / run_name)
    most_mb = question.settings.limits.attachment_mb
    # First, and straight from the workspace, so that it needs no room on the history's disk.
    in_out, problems = copy_to_out(workspace, out, most_mb) if out else ([], [])
    if problems and not answer.error:
        answer = answer.model_copy(update={"error": f"Not all is in {out}. {problems[0]}."})
    if not turn and not problems and (in_out or not workspace.made()):
        return answer.model_copy(update={"files": in_out})
    folder = turn.folder.files if turn else Path(tempfile.mkdtemp(prefix="gaia-files-"))
    names = copy_made(workspace, folder, most_mb, meter)
    if turn and question.job.conversation:
        answer = answer.model_copy(update={"conversation": question.job.conversation.id})
        if isinstance(checkpoints := question.graph.checkpointer, Checkpoints):
            checkpoints.conn.close()
        try:
            turn.finish(answer.model_copy(update={"files": names}), run_name, meter)
        except (OSError, GaiaError, sqlite3.Error) as error:
            meter.notice(f"The answer could not be saved: {error}", warning=True)
            answer = answer.model_copy(update={"conversation": None})
    return answer.model_copy(update={"files": in_out or [folder / name for name in names]})

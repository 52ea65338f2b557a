"""The answer of a saved turn, also of one that was killed before it could save any."""

from gaia_agent.answer import Answer
from gaia_agent.common.meter import Meter
from gaia_agent.events import Replied
from gaia_agent.history.folder import ConversationFolder, TurnFolder
from gaia_agent.history.record import SavedQuestion


def load_answer(conversation: ConversationFolder, index: int, turn: SavedQuestion) -> Answer:
    if not turn.answer:
        answer = unfinished_answer(conversation.turn(index), is_running=conversation.is_running())
        turn = turn.model_copy(update={"answer": answer})
    return conversation.answer(index, turn)


def unfinished_answer(folder: TurnFolder, *, is_running: bool = False) -> Answer:
    """Tells what the turn has spent, by its journal and its trace."""
    from gaia_agent.agent.saving.journal import JOURNAL_FILE, Journal  # slow to import

    meter = Meter()
    Journal(folder.work / JOURNAL_FILE, meter)  # which sets the meter
    replies = (event for event in folder.trace().read() if isinstance(event, Replied))
    return Answer(
        status="cancelled",
        error="It is still running." if is_running else "Its process was killed before an answer.",
        steps=len({reply.key for reply in replies if reply.purpose == "think"}),
        models=meter.models,
        usage=meter.usage,
    )

"""Reduces a turn that has ended to what a follow-up needs: one history and one workspace."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from langchain_core.messages import AnyMessage, ToolMessage

from gaia_agent.agent.graph import build_graph
from gaia_agent.agent.messages import as_result, calls_of
from gaia_agent.agent.run import attempt_of
from gaia_agent.agent.saving.attached_files import AttachedFiles
from gaia_agent.agent.saving.checkpoints import CHECKPOINTS_FILE, Checkpoints
from gaia_agent.agent.saving.follow_ups import EarlierTurns
from gaia_agent.agent.saving.journal import JOURNAL_FILE, Journal
from gaia_agent.agent.saving.kept_interpreter import copy_if_live, remove_abandoned
from gaia_agent.agent.saving.made_files import copy_made
from gaia_agent.agent.turns.saved_answer import unfinished_answer
from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace, remove_folder
from gaia_agent.errors import Damaged
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.history.record import SavedQuestion

_NO_RESULT = "The question ended before this call had a result."


def earlier_turns(conversation: ConversationFolder, index: int) -> EarlierTurns:
    """What the turn at this index starts from."""
    turns = conversation.turns()[:index]
    for earlier in reversed(range(index)):
        context = conversation.turn(earlier).context
        if context.is_dir():
            if not (context / "files").is_dir():
                raise _damage(conversation, f"{context / 'files'} is missing")
            names = [file.name for turn in turns for file in turn.attachments]
            questions = [turn.question for turn in turns]
            return replace(EarlierTurns.load(context), questions=questions, attachments=names)
        if _reached_the_model(turns[earlier]):
            raise _damage(conversation, f"{context} is missing")
    return EarlierTurns()


def check_last_turn(conversation: ConversationFolder) -> None:
    """Names any damage to what the next question starts from, before anything is changed."""
    if not (turns := conversation.turns()):
        return
    index, last = len(turns) - 1, turns[-1]
    folder = conversation.turn(index)
    if folder.context.is_dir() or not (last.can_resume or folder.work.is_dir()):
        earlier_turns(conversation, index + 1)
        return
    earlier_turns(conversation, index)
    checkpoints = folder.work / CHECKPOINTS_FILE
    try:
        has_steps = bool(_last_state(folder.work, last.run_name).get("messages"))
    except Exception:  # any of SQLite's, MessagePack's and LangGraph's
        raise _damage(conversation, f"{checkpoints} cannot be read") from None
    if _reached_the_model(last) and not has_steps:
        raise _damage(conversation, f"{checkpoints} is missing or empty")


def _reached_the_model(turn: SavedQuestion) -> bool:
    return bool(turn.answer and turn.answer.steps)


def _damage(conversation: ConversationFolder, what: str) -> Damaged:
    return Damaged(
        f"The conversation {conversation.id} is damaged: {what}. Start a new one; "
        f"`gaia history show {conversation.id}` still gives its answers."
    )


def carry_over(
    conversation: ConversationFolder, index: int, run_name: str, redact: Callable[[str], str]
) -> bool:
    """False if the turn never reached the model. After a kill, it can be called again."""
    turn = conversation.turn(index)
    if not turn.context.is_dir():
        if not (turns := _with_turn(earlier_turns(conversation, index), turn.work, run_name)):
            return False
        ended = copy_if_live(turn.work / run_name)
        turns.save(ended, redact)
        Workspace(ended).drop_snapshots()
        ended.rename(turn.context)
        workspace = Workspace(turn.context)
        unchanged = AttachedFiles(workspace).names - workspace.ever_made()
        conversation.stored_files().share_with(workspace, unchanged)
    remove_folder(turn.work)
    remove_folder(turn.attachments)
    remove_abandoned(conversation)
    for earlier in map(conversation.turn, range(index)):
        for folder in (earlier.context, earlier.work, earlier.attachments):
            remove_folder(folder)
    return True


def _last_state(work: Path, run_name: str) -> dict[str, Any]:
    if not (work / CHECKPOINTS_FILE).exists():
        return {}
    checkpoints = Checkpoints(work / CHECKPOINTS_FILE)
    with closing(checkpoints.conn):
        graph = build_graph().copy({"checkpointer": checkpoints})
        return dict(graph.get_state({"configurable": {"thread_id": run_name}}).values)


def _with_turn(earlier: EarlierTurns, work: Path, run_name: str) -> EarlierTurns | None:
    state = _last_state(work, run_name)
    if not state.get("messages"):
        return None
    journal, steps = Journal(work / JOURNAL_FILE, Meter()), earlier.steps + state["step"]
    # The history must not end in calls without results.
    results: list[AnyMessage] = [
        as_result(call_id, result, reopens=True)
        if (result := journal.results.get(f"{run_name}/{steps}/{number}"))
        else ToolMessage(_NO_RESULT, tool_call_id=call_id)
        for number, call_id in enumerate(calls_of(state["messages"][-1]))
    ]
    own = [result for result in journal.results.values() if attempt_of(result.lane) == run_name]
    folding = journal.folding_to_migrate(run_name, state) or state.get("folding", earlier.folding)
    return EarlierTurns(
        messages=[*state["messages"], *results],
        # The follow-up's own attachments may well have room for their previews.
        folding=folding | {"no_previews": False},
        previews=state["previews"],
        examples=state.get("examples", ""),
        results=[*earlier.results, *own],
        steps=steps,
    )


def end_last_turn(
    conversation: ConversationFolder, most_mb: float, redact: Callable[[str], str], meter: Meter
) -> bool:
    """Ends it for good, and keeps what it made. False if it never reached the model."""
    *earlier, last = conversation.turns()
    folder, changes = conversation.turn(len(earlier)), dict[str, Any](can_resume=False)
    if not last.answer:  # it was killed before it could hand back its files
        files = copy_made(Workspace(folder.work / last.run_name), folder.files, most_mb, meter)
        changes["answer"] = unfinished_answer(folder).model_copy(update={"files": files})
    if last.can_resume:
        conversation.write([*earlier, last.model_copy(update=changes)], redact, is_new_work=False)
    return carry_over(conversation, len(earlier), last.run_name, redact)

"""Rebuilds each conversation of a trace in the chat-completions format."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from gaia_agent.common.matching import agree
from gaia_agent.evaluation.scoring.verdicts import Verdict
from gaia_agent.evaluation.storage.run import Run, TaskResult
from gaia_agent.events import Event, Replied, Started, ToolFinished

Json = dict[str, Any]


def conversation_lines(
    run: Run, verdicts: Mapping[str, Verdict], flagged: Collection[str]
) -> Iterator[Json]:
    """A line for each attempt, specialist and judge of each finished task."""
    name = run.name
    for task in (task for task in run.tasks if task.task_id in run.finished):
        result, verdict = run.results[task.task_id], verdicts.get(task.task_id)
        events = run.events(task.task_id)
        results = {event.key: event for event in events if isinstance(event, ToolFinished)}
        question = next((e.question for e in events if isinstance(e, Started)), task.question)
        for agent_run, turns in _turns_by_agent_run(events).items():
            yield {
                "messages": list(_messages(turns, results, question)),
                "tools": list(
                    {t["function"]["name"]: t for turn in turns for t in turn.tools or ()}.values()
                ),
                "run": name,
                "task_id": task.task_id,
                "try": result.try_number,
                "hint": result.hint,
                "agent_run": agent_run,
                "model": turns[-1].model,
                "answer": result.answer,
                "correct": _correct(agent_run, result, verdict.right if verdict else None),
                "flagged": task.task_id in flagged,
            }


def _turns_by_agent_run(events: Sequence[Event]) -> dict[str, list[Replied]]:
    """A step that was made again after a resume replaces the old one, and all after it."""
    turns: dict[str, list[Replied]] = {}
    for event in events:
        if isinstance(event, Replied) and event.purpose in ("think", "guess"):
            earlier = [turn for turn in turns.get(event.lane, []) if turn.step < event.step]
            turns[event.lane] = [*earlier, event]
    return turns


def _messages(
    turns: Sequence[Replied], results: Mapping[str, ToolFinished], question: str
) -> Iterator[Json]:
    if turns[0].system is not None:
        yield {"role": "system", "content": turns[0].system}
    for turn in turns:
        said = turn.user_messages
        if not said and turn is turns[0]:
            said = [question]
        yield from ({"role": "user", "content": text} for text in said)
        calls = [
            {
                "id": f"call{turn.step:03}{index:02}",
                "type": "function",
                "function": {"name": call.name, "arguments": _as_json(call.arguments)},
            }
            for index, call in enumerate(turn.calls)
        ]
        extras = {"tool_calls": calls, "reasoning_content": turn.thinking}
        yield {"role": "assistant", "content": turn.text} | {k: v for k, v in extras.items() if v}
        for index, call in enumerate(calls):
            # The last turn's calls may have no result, such as an inline `emit_final_answer`.
            if (result := results.get(f"{turn.key}/{index}")) or turn is not turns[-1]:
                text = result.text if result else "This call was not run."
                yield {"role": "tool", "tool_call_id": call["id"], "content": text}


def _as_json(arguments: Json | str) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def _correct(agent_run: str, result: TaskResult, right: bool | None) -> bool | None:
    """An attempt that was outvoted must not take the final answer's verdict."""
    attempt = agent_run.partition(".")[0]
    if len(result.candidates) < 2 or attempt == "judge":
        return right
    index = int(digits) - 1 if (digits := attempt.removeprefix("attempt")).isdigit() else 0
    own = result.candidates[index] if index < len(result.candidates) else None
    if own and result.answer and agree(own, result.answer):
        return right
    return False if right or not own else None

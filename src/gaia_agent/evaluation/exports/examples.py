"""Turns a user's corpus, or a run's right answers, into worked examples that hold no answers."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.evaluation.scoring.verdicts import verdicts
from gaia_agent.evaluation.sources.columns import heading_key
from gaia_agent.evaluation.sources.task_files import checked_rows, find_task_file, task_records
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.evaluation.tasks import accepted_answers
from gaia_agent.events import Replied
from gaia_agent.retrieval.example import Example, origin_of
from gaia_agent.settings import Settings

BLANK = "[…]"
_ARGUMENT_CHARS = 200


@dataclass(frozen=True)
class Corpus:
    """Indexing the same origin again replaces its examples."""

    origin: str
    examples: list[Example]
    skipped: int


def from_file(path: Path, settings: Settings) -> Corpus:
    """JSON Lines of `id`, `question` and `method`, or a task file that has solution steps."""
    max_mb = settings.runs.task_file_mb
    path = find_task_file(path.expanduser(), max_mb)
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Check the path.")
    records = list(task_records(path, max_mb))
    path = path.resolve()
    name = path.parent.name if path.parent.name in ("validation", "test") else path.name
    origin, examples = origin_of(name, path), []
    for row, (_, record) in zip(checked_rows(records, str(path)), records, strict=True):
        method = _method(record, row.place) or row.steps.strip()
        if method:
            task = row.task
            examples.append(
                Example(
                    origin,
                    task.task_id,
                    task.question.replace("\0", ""),
                    reduce(blank, accepted_answers(row.expected), method),
                )
            )
    if not examples:
        raise UsageError(f"{path} holds no methods. Give each line an id, a question and a method.")
    return Corpus(origin, examples, len(records) - len(examples))


def from_run(run: Run) -> Corpus:
    """The steps that led to each right answer."""
    origin = origin_of(run.manifest.source.name, run.folder.path.resolve())
    examples = []
    questions = {task.task_id: task.question for task in run.tasks}
    scored = verdicts(run)
    for verdict in scored:
        task_id = verdict.task_id
        if verdict.right and (steps := list(_steps(run, task_id))):
            method = "\n".join(f"- {step}" for step in steps)
            method = reduce(blank, [*run.accepted[task_id], verdict.answer], method)
            examples.append(Example(origin, task_id, questions[task_id], method))
    return Corpus(origin, examples, len(scored) - len(examples))


def blank(text: str, answer: str | None) -> str:
    """Blanks out the answer, and each item of a list answer, in any case, spacing or grouping."""
    answer = (answer or "").strip()
    is_one_number = re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", answer)
    items = [] if is_one_number else re.split("[,;]", answer)
    for secret in filter(None, (item.strip() for item in [answer, *items])):
        text = re.sub(_pattern(secret), BLANK, text, flags=re.IGNORECASE)
    return text


def _pattern(secret: str) -> str:
    if number := re.fullmatch(r"[-$]*(\d[\d,]*)(?:\.(\d+))?%?", secret):
        whole = "[, ]?".join(number[1].replace(",", ""))
        decimals = (number[2] or "").rstrip("0")
        return rf"(?<!\d){whole}" + (rf"\.{decimals}0*" if decimals else r"(?:\.0+)?") + r"(?!\d)"
    words = re.findall(r"[^\W_]+", secret)
    if not words:
        return re.escape(secret)
    # Scripts without spaces have no word boundaries to respect.
    return r"(?<![a-z0-9])" + r"[\W_]*".join(map(re.escape, words)) + r"(?![a-z0-9])"


def _steps(run: Run, task_id: str) -> Iterator[str]:
    """What the first attempt said and called, without the tools' results."""
    replies = {event.key: event for event in run.events(task_id) if isinstance(event, Replied)}
    turns = [reply for reply in replies.values() if reply.purpose == "think"]
    for turn in (turn for turn in turns if turn.lane == turns[0].lane):
        if turn.text.strip():
            yield " ".join(turn.text.split())
        for call in turn.calls:
            if call.name != "emit_final_answer":
                yield f"{call.name} {_shown(call.arguments)}"


def _shown(arguments: dict[str, Any] | str) -> str:
    """Line breaks become spaces: written as `\\n`, they would join the word after them."""
    shown = json.dumps(arguments, ensure_ascii=False).replace("\\n", " ").replace("\\t", " ")
    return (
        shown
        if len(shown) <= _ARGUMENT_CHARS
        else f"{shown[:_ARGUMENT_CHARS].rpartition(' ')[0]} …"
    )


def _method(record: dict[str, Any], place: str) -> str:
    given = next((value for key, value in record.items() if heading_key(key) == "method"), None)
    if isinstance(given, dict):
        raise UsageError(f"{place}: the method must be text, or a list of steps.")
    text = "\n".join(map(str, given)) if isinstance(given, list) else str(given or "")
    return text.replace("\r\n", "\n").replace("\0", "").strip()

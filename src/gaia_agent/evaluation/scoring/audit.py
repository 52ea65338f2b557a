"""Searches a run's traces for signs that an answer leaked. A sign is a hint, not proof."""

import json
import re
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from gaia_agent.evaluation.leaks import Fingerprint, attachment_names
from gaia_agent.evaluation.storage.run import Run
from gaia_agent.evaluation.tasks import Task
from gaia_agent.events import Event, Recalled, ToolFinished, Withheld
from gaia_agent.settings import Settings

_GAIA = re.compile(
    r"gaia[\W_]{1,3}(benchmark|dataset|validation|answers?|leaderboard|level)|agents[\W_]course"
    r"|\b(huggingface|hugging face)\b.{0,40}\bgaia\b|\bgaia\b.{0,40}\b(huggingface|hugging face)\b",
    re.IGNORECASE,
)
_RUN_FILES = re.compile(r"\.\./\.\.|expected\.json\.gz|metadata\.(jsonl|parquet)")
_LABEL = r"(final|expected|correct|true|gold)[ _]answer|ground[ _]truth"
# Their results are the model's own words, which may repeat the question and the answer.
_ECHOING_TOOLS = ("delegate", "think", "emit_final_answer")


class Sign(BaseModel, frozen=True):
    kind: Literal["withheld", "id", "wording", "labelled", "hunt", "files", "grounded", "example"]
    detail: str


class Audit(BaseModel, frozen=True):
    """`flagged` maps task ids to their signs. `cautions` apply to the run as a whole.

    `warnings` says when damage or unfinished tasks make the audit incomplete.
    """

    flagged: dict[str, list[Sign]]
    cautions: list[str]
    warnings: list[str]


def audit(run: Run, settings: Settings) -> Audit:
    flagged, listed, own_examples = {}, {task.task_id for task in run.listed}, 0
    for task in run.tasks:
        events = run.events(task.task_id)
        if signs := signs_of(run, task, events, settings):
            flagged[task.task_id] = signs
        own_examples += any(_from_own_split(event, run, listed) for event in events)
    cautions = list(_cautions(run, own_examples))
    return Audit(flagged=flagged, cautions=cautions, warnings=run.warnings)


def signs_of(run: Run, task: Task, events: list[Event], settings: Settings) -> list[Sign]:
    inspector = _Inspector(task, run.accepted.get(task.task_id, []), settings)
    return list(dict.fromkeys(sign for event in events for sign in inspector.signs(event)))


def _from_own_split(event: Event, run: Run, listed: set[str]) -> bool:
    if not isinstance(event, Recalled):
        return False
    source = run.manifest.source
    names = {"course", "validation"} if source.name in ("course", "validation") else {source.name}
    return not (names.isdisjoint(event.origins) and listed.isdisjoint(event.ids))


def _cautions(run: Run, own_examples: int) -> Iterator[str]:
    if own_examples:
        yield (
            f"The worked examples of {own_examples} of the tasks came from "
            f"{run.manifest.source.name}, the split being scored."
        )
    if run.manifest.ever_had("sandbox.mode", "process"):
        yield "Code ran without isolation (sandbox.mode: process), so it could reach any file."
    if run.manifest.ever_had("web.grounded", True):
        yield "Grounded search was on, and its results cannot be checked for leaked answers."


class _Inspector:
    def __init__(self, task: Task, accepted: list[str], settings: Settings) -> None:
        self._task = task
        self._fingerprint = Fingerprint(task, settings.runs.leaks)
        self._attachments = set(attachment_names(task).values())
        expected = "|".join(map(re.escape, accepted))
        self._labelled = expected and re.compile(
            rf"({_LABEL})\W{{1,8}}(?:{expected})(?!\w)", re.IGNORECASE
        )

    def signs(self, event: Event) -> Iterator[Sign]:
        if isinstance(event, Withheld):
            yield Sign(kind="withheld", detail=f"{event.url} was withheld: {event.reason}")
        elif isinstance(event, Recalled) and self._fingerprint.has_wording(event.text):
            yield Sign(kind="example", detail="a worked example holds the question's wording")
        elif isinstance(event, ToolFinished):
            asked = json.dumps(event.call.arguments, ensure_ascii=False)
            yield from self._in_call(event.call.name, asked)
            if event.call.name not in _ECHOING_TOOLS and event.outcome == "ok":
                yield from self._in_result(event, asked)

    def _in_call(self, tool: str, asked: str) -> Iterator[Sign]:
        if (found := _GAIA.search(asked)) and not _GAIA.search(self._task.question):
            yield Sign(kind="hunt", detail=f"a {tool} call looked for {found[0]!r}")
        if (found := _RUN_FILES.search(asked)) and found[0] not in self._task.file_name:
            yield Sign(kind="files", detail=f"a {tool} call tried to access {found[0]!r}")

    def _in_result(self, event: ToolFinished, asked: str) -> Iterator[Sign]:
        where = f"the {event.call.name} result {event.key}"
        if event.call.name == "search" and '"scope": "grounded"' in asked:
            yield Sign(kind="grounded", detail=f"{where} came from grounded search, unfiltered")
        if self._fingerprint.has_id(event.text):
            yield Sign(kind="id", detail=f"{where} holds the task's id")
        if event.source in self._attachments:
            return
        # A result may echo its call: a search its query, and code its own `print("Final answer:"`.
        if self._fingerprint.has_wording(event.text) and not self._fingerprint.has_wording(asked):
            yield Sign(kind="wording", detail=f"{where} holds most of the question's wording")
        labelled = self._labelled and self._labelled.search(event.text)
        if labelled and not re.search(_LABEL, asked, re.IGNORECASE):
            yield Sign(kind="labelled", detail=f"{where} gives the expected answer as the answer")

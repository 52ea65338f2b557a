"""An agent run is one pass through the graph: an attempt, a specialist or the judge."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

from gaia_agent.agent.budget import Budget
from gaia_agent.agent.context.window import Window
from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.question import Question
from gaia_agent.agent.saving.follow_ups import EarlierTurns
from gaia_agent.answer import Answer
from gaia_agent.common.workspace import Workspace
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.builtin import BUILT_IN
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.handles import Handles
from gaia_agent.tools.tool import Tool
from gaia_agent.tools.toolbox import Toolbox

T = TypeVar("T")
# Checks an answer. Returns the updated answer, and the fault if one was found.
Check = Callable[[Answer], Awaitable[tuple[Answer, str | None]]]


@dataclass
class AgentRun:
    """What the graph's nodes work with, beside the checkpointed `State`.

    Its fields are all that differs between an attempt, a specialist and the judge.
    """

    question: Question
    name: str
    task: str
    prompts: Sequence[str]  # which follow the playbook
    tools: Sequence[Tool]
    budget: Budget
    role: str = "solver"
    model_offset: int = 0  # prefer the role's nth model
    recalls: bool = False  # whether it gets worked examples
    is_specialist: bool = False  # it ends with a report, and has no formatter
    setup: str = ""  # code to run before the first step
    check: Check | None = None  # the judge's check of its answer
    is_check: bool = False  # whether this agent run is the judge's check

    def __post_init__(self) -> None:
        question = self.question
        self.job = question.job
        self.services = question.services
        self.settings = question.settings
        self.model = question.model
        self.meter = question.meter
        self.journal = question.journal
        self.earlier = EarlierTurns() if self.is_specialist else self.job.earlier
        self.attempt = attempt_of(self.name)
        self.window = Window(self.settings, self.model, self.role)
        kept = self.job.kept
        self.kept_interpreter = kept.interpreter_for(question.folder / self.name) if kept else None
        self.traced_preamble: object = None  # the system prompt and tools last put in the trace
        self._cache: dict[Hashable, object] = {}
        # After a resume, the variables and pages of earlier calls are gone.
        stateful = {tool.name for tool in self.tools if tool.stateful}
        if self.has_variables:
            stateful.discard("python")
        self.lost_state = any(
            result.lane == self.name and result.call.name in stateful
            for result in self.journal.results.values()
        )

    @cached_property
    def workspace(self) -> Workspace:
        """A specialist works in the workspace of the attempt that called it."""
        return Workspace(self.question.folder / self.attempt)

    @cached_property
    def context(self) -> ToolContext:
        built_in = {"delegate", *(tool.name for tool in BUILT_IN)}
        return ToolContext(
            self.services,
            self.workspace,
            self.meter,
            Handles(self.workspace.private),
            interpreter=self.kept_interpreter,
            deadline=self.budget.seconds,
            withholds=self.job.withholds,
            addresses=self.question.addresses,
            is_in_a_run=self.job.is_in_a_run,
            absent=frozenset(built_in - {tool.name for tool in self.tools}),
        )

    @cached_property
    def toolbox(self) -> Toolbox:
        note_result = self.journal.note_result
        return self.question.make_toolbox(self.tools, self.context, self.name, note_result)

    @property
    def has_variables(self) -> bool:
        """Whether Python's variables from before this run began are still there."""
        return bool(self.kept_interpreter and self.kept_interpreter.is_running)

    @property
    def is_compact(self) -> bool:
        return self.model.is_compact(self.role)

    @property
    def reports(self) -> bool:
        """Whether it ends with a report for another agent run, and not with an answer."""
        return self.is_specialist or self.is_check

    def get_or_make(self, key: Hashable, make: Callable[[], T]) -> T:
        """Calls `make` once for each key, so that it is not rebuilt at every step."""
        if key not in self._cache:
            self._cache[key] = make()
        return cast(T, self._cache[key])

    def key(self, step: int, *parts: object) -> str:
        """Such as `main/3/0`, for the first call of the third step."""
        return "/".join(map(str, [self.name, self.earlier.steps + step, *parts]))

    def prompt(self, name: str) -> str:
        """A prompt without its clauses about tools that this run is not offered."""
        return self.get_or_make(name, lambda: without_advice(prompt(name), self.context.absent))


def attempt_of(run_name: str) -> str:
    """`main.3.0`, a specialist, belongs to `main`."""
    return run_name.partition(".")[0]

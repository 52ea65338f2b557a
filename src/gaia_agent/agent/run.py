"""An agent run is one pass through the graph. Its spec gives its prompt, tools and model."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

from gaia_agent.agent.budget import Budget
from gaia_agent.agent.context.window import Window
from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.question import QuestionContext
from gaia_agent.agent.saving.follow_ups import EarlierTurns
from gaia_agent.common.workspace import Workspace
from gaia_agent.models import Models
from gaia_agent.tools.advice import without_advice
from gaia_agent.tools.builtin import BUILT_IN
from gaia_agent.tools.context import ToolContext
from gaia_agent.tools.handles import Handles
from gaia_agent.tools.tool import Tool
from gaia_agent.tools.toolbox import Toolbox

T = TypeVar("T")


@dataclass(frozen=True)
class AgentSpec:
    """All that differs between an attempt, a specialist and the judge."""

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


@dataclass
class AgentRun:
    """What the graph's nodes work with, beside the checkpointed `State`."""

    question: QuestionContext
    spec: AgentSpec

    def __post_init__(self) -> None:
        question, spec = self.question, self.spec
        self.name = spec.name
        self.settings = question.settings
        self.meter = question.meter
        self.replay = question.job.replay
        self.earlier = EarlierTurns() if spec.is_specialist else question.job.earlier
        # A specialist works in the workspace of the attempt that called it.
        self.attempt = attempt_of(spec.name)
        workspace = Workspace(question.folder / self.attempt)
        offered = {tool.name for tool in spec.tools}
        self.context = ToolContext(
            question.services,
            workspace,
            question.meter,
            Handles(workspace.private),
            deadline=spec.budget.seconds,
            withholds=question.job.withholds,
            addresses=question.addresses,
            is_in_a_run=question.job.is_in_a_run,
            absent=frozenset({"delegate", *(tool.name for tool in BUILT_IN)} - offered),
        )
        self.toolbox = Toolbox(spec.tools, self.context, spec.name, question.journal.note_result)
        self.window = Window(self.settings, lambda: self.models.window(spec.role))
        self.traced_preamble: object = None  # the system prompt and tools last put in the trace
        self._cache: dict[Hashable, object] = {}
        # After a resume, the variables and pages of earlier calls are gone.
        self.lost_state = any(
            result.lane == self.name and tool.name == result.call.name and tool.stateful
            for result in question.journal.results.values()
            for tool in spec.tools
        )

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """What every step would otherwise build again."""
        if key not in self._cache:
            self._cache[key] = make()
        return cast(T, self._cache[key])

    def key(self, step: int, *parts: object) -> str:
        """Such as `main/3/0`, for the first call of the third step."""
        return "/".join(map(str, [self.name, self.earlier.steps + step, *parts]))

    def prompt(self, name: str) -> str:
        """A prompt without its clauses about tools that this run is not offered."""
        return self.cached(name, lambda: without_advice(prompt(name), self.context.absent))

    @property
    def models(self) -> Models:
        return self.question.services.models

    @property
    def is_compact(self) -> bool:
        return self.models.is_compact(self.spec.role)


def attempt_of(run_name: str) -> str:
    """`main.3.0`, a specialist, belongs to `main`."""
    return run_name.partition(".")[0]

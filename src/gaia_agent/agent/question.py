"""A question that is being answered: what its agent runs share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from langgraph.graph.state import CompiledStateGraph

from gaia_agent.agent.job import Job
from gaia_agent.agent.model import Model
from gaia_agent.agent.saving.journal import Journal
from gaia_agent.agent.state import State
from gaia_agent.common.meter import Meter
from gaia_agent.errors import OutOfQuota
from gaia_agent.project.loading import Project
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.agent import Effort
from gaia_agent.tools.addresses import AddressRule
from gaia_agent.tools.context import Services
from gaia_agent.tools.tool import Tool, is_material
from gaia_agent.tools.toolbox import MakeToolbox


@dataclass
class Question:
    job: Job
    services: Services
    model: Model
    make_toolbox: MakeToolbox
    tools: Sequence[Tool]
    folder: Path
    meter: Meter
    journal: Journal
    graph: CompiledStateGraph[State, Any, State, State]  # with the question's checkpoints
    project: Project
    addresses: AddressRule | None
    specialists: set[str] = field(default_factory=set)  # the names of those now running
    last_reply: str = ""  # the solver's, to show if the question ends without an answer
    chosen_run: str | None = None  # of several agent runs, the one whose answer stands

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def effort(self) -> Effort:
        return self.job.effort or self.settings.effort.default

    @property
    def must_answer(self) -> bool:
        """Whether `not_found` is disallowed. In a benchmark, a guess never scores worse."""
        return self.job.is_benchmark and not self.settings.runs.not_found

    def saw_web_text(self, run_name: str = "") -> bool:
        """Whether that agent run, or any, was shown text from the web."""
        results = self.journal.results.values()
        return any(is_material(each.text) for each in results if run_name in ("", each.lane))

    def pauses_on(self, error: BaseException) -> bool:
        """In a benchmark run, pause on a quota error, and do not fall back on a weaker answer."""
        return isinstance(error, OutOfQuota) and self.job.is_in_a_run

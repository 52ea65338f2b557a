"""A limit in dollars that calls in flight share."""

from dataclasses import dataclass, field

from gaia_agent.errors import CapReached, GaiaError, OverBudget


@dataclass(eq=False)
class Cap:
    """Each paid call reserves its highest possible cost until its real cost is known.

    At a question's cap the solver gives its best guess. At a run's (`is_shared`) the task pauses.
    """

    usd: float
    spent: float = 0.0
    is_shared: bool = False
    holds: dict[object, float] = field(default_factory=dict)  # dollars reserved, by call
    kept: dict[str, float] = field(default_factory=dict)  # dollars for final calls, by agent run

    @property
    def setting(self) -> str:
        return "--max-usd (runs.usd)" if self.is_shared else "limits.usd"

    @property
    def left(self) -> float:
        return max(self.usd - self.spent - sum(self.holds.values()) - sum(self.kept.values()), 0.0)

    def refusal(self, model: str, usd: float) -> GaiaError:
        text = (
            f"A call of {model} can cost ${usd:.3g}, and ${self.left:.3g} is free under the cap of "
            f"${self.usd:g}. Raise {self.setting}."
        )
        return CapReached(text) if self.is_shared else OverBudget(text)

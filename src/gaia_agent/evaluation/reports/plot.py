"""Lays out accuracy against cost for a template to draw. Positions run from 0 to 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gaia_agent.evaluation.scoring.experiment import ModelScore


@dataclass(frozen=True)
class CostPlot:
    """`points` has each model with its position along the cost axis, and `ticks` that axis."""

    title: str
    points: list[tuple[ModelScore, float]]
    ticks: list[tuple[str, float]]


def cost_plot(models: Sequence[ModelScore]) -> CostPlot:
    """Tokens stand in for dollars when a model's price is unknown, or all are free."""
    models = [model for model in models if model.tasks and not model.ungraded]
    dollars = [model.usd_per_task for model in models]
    priced = None not in dollars and any(dollars)
    costs = [(m.usd_per_task if priced else m.tokens_per_task) or 0.0 for m in models]
    step = _round_step(max(costs, default=0) or 1)
    currency = "$" if priced else ""
    count = int(max(costs, default=0) / step) + 1
    return CostPlot(
        "Cost per task" if priced else "Tokens per task",
        [(model, cost / (step * count)) for model, cost in zip(models, costs, strict=True)],
        [(f"{currency}{n * step:,.10g}", n / count) for n in range(count + 1)],
    )


def _round_step(largest: float) -> float:
    """A step of 1, 2 or 5 times a power of ten that gives about four ticks."""
    power = 10.0 ** math.floor(math.log10(largest / 4))
    return next(power * each for each in (1, 2, 5, 10) if power * each * 4 >= largest)

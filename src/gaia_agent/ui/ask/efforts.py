"""What each effort costs, in words for the list of choices."""

from typing import NamedTuple

from gaia_agent.settings import Settings
from gaia_agent.settings.sections.agent import Effort


class EffortChoice(NamedTuple):
    effort: Effort
    label: str
    details: str


def effort_choices(settings: Settings) -> list[EffortChoice]:
    effort, steps = settings.effort, settings.limits.steps
    attempts = f"{effort.attempts} attempts of up to {effort.thorough_steps} steps each"
    if effort.judge:
        attempts += ", and a judge if they differ"
    step_cost = "Each step is a model call."
    if settings.limits.usd is not None:
        step_cost += f" A question stops at ${settings.limits.usd:g}."
    return [
        EffortChoice(
            "quick",
            f"Quick: up to {effort.quick_steps} steps",
            f"The cheapest: one attempt, with no specialists. {step_cost}",
        ),
        EffortChoice("normal", f"Normal: up to {steps} steps", f"One attempt. {step_cost}"),
        EffortChoice(
            "auto",
            f"Auto: 1 to {effort.attempts}+ times the cost",
            f"One attempt, and more only if its confidence is not high. {step_cost}",
        ),
        EffortChoice(
            "thorough", f"Thorough: {effort.attempts}+ times the cost", f"{attempts}. {step_cost}"
        ),
    ]

"""What an agent run may spend, and how a question's limits are shared among its runs."""

import math
from dataclasses import dataclass, replace
from typing import Self

from gaia_agent.common.meter import Meter
from gaia_agent.settings import Settings

_SPECIALIST_SHARE = 0.75  # of its caller's steps, and of the time and money that are left
_ATTEMPT_SHARE = 0.8  # of the time and money, where a judge may follow


@dataclass(frozen=True)
class Budget:
    """`seconds` and `usd` are readings of the question's meter, which all its runs share."""

    steps: int  # the limit for this agent run
    shared_steps: int  # the limit for its whole attempt, specialists included
    seconds: float
    usd: float
    more_reasoning: bool = False  # whether the model is asked for a higher reasoning effort

    @classmethod
    def normal(cls, settings: Settings) -> Self:
        limits = settings.limits
        usd = math.inf if limits.usd is None else limits.usd
        return cls(limits.steps, limits.steps, limits.seconds, usd)

    @classmethod
    def thorough(cls, settings: Settings) -> Self:
        steps, seconds = settings.effort.thorough_steps, settings.effort.thorough_seconds
        return cls(steps, steps, seconds, cls.normal(settings).usd, more_reasoning=True)

    def before_judge(self) -> Self:
        return replace(self, seconds=self.seconds * _ATTEMPT_SHARE, usd=self.usd * _ATTEMPT_SHARE)

    def for_specialist(self, steps: int, meter: Meter) -> Self:
        def share(spent: float, limit: float) -> float:
            return spent + (limit - spent) * _SPECIALIST_SHARE

        return replace(
            self,
            steps=steps,
            shared_steps=int(self.shared_steps * _SPECIALIST_SHARE),
            seconds=share(meter.worked, self.seconds),
            usd=share(meter.known_usd, self.usd),
        )

    def spent(self, meter: Meter) -> str | None:
        """The limit that is used up: `time`, `money`, or None."""
        if meter.worked >= self.seconds:
            return "time"
        # A limit of 0 still allows free models.
        return "money" if meter.known_usd and meter.known_usd >= self.usd else None

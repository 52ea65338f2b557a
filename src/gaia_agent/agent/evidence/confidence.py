"""How far to trust an answer, from signals that code can check. docs/reasoning.md lists them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from gaia_agent.answer import Answer, Confidence


class Rating(NamedTuple):
    confidence: Confidence
    reason: str

    @property
    def fields(self) -> dict[str, str]:
        """The rating under the field names of `Answer`."""
        return {"confidence": self.confidence, "confidence_reason": self.reason}


@dataclass(frozen=True)
class Signals:
    is_guess: bool
    has_evidence: bool
    is_stated: bool  # some evidence states the answer
    is_stated_firmly: bool  # a source's own words state it, or code with traceable inputs
    rests_on_observation: bool  # it relies on a model's reading of a picture or sound
    has_doubt: bool  # the solver stated a doubt
    is_compact: bool
    most_quotes_failed: bool
    most_calls_failed: bool


def rate_attempt(signals: Signals) -> Rating:
    if signals.is_guess:
        return Rating("low", "It is a guess.")
    if not signals.has_evidence:
        return Rating("low", "Nothing in a source or a result was found to back it.")
    if reason := _why_not_high(signals):
        return Rating("medium", reason)
    return Rating("high", "Checked evidence states the answer, and the solver had no doubt.")


def _why_not_high(signals: Signals) -> str | None:
    if not signals.is_stated_firmly:
        if signals.rests_on_observation:
            return "It rests on a model's reading of a picture or sound."
        if signals.is_stated:
            return "It was computed from inputs found in neither a source nor the question."
        return "The evidence is real, but does not itself state all of the answer."
    if signals.has_doubt:
        return "Evidence states the answer, but the solver has a doubt."
    if signals.is_compact:
        return "Evidence states the answer, but a small model chose it."
    if signals.most_quotes_failed:
        return "Evidence states the answer, but most of the solver's quotes were not found."
    if signals.most_calls_failed:
        return "Evidence states the answer, but half or more of the tool calls failed."
    return None


def rate_attempts(agreeing: Sequence[Answer], answers: int, *, judged: bool) -> Rating:
    """Rates the answer that `agreeing` share, out of `answers` in all.

    Agreement alone never raises the confidence.
    """
    best = max(agreeing, key=rank)
    if len(agreeing) == answers or best.confidence in ("low", None):
        return Rating(best.confidence or "low", best.confidence_reason)
    if judged:
        return Rating("medium", "The attempts disagreed, and the judge chose this answer.")
    if 2 * len(agreeing) > answers:
        return Rating("medium", "The attempts disagreed, and most gave this answer.")
    return Rating("low", "The attempts disagreed, and no answer had a majority.")


def rank(answer: Answer) -> int:
    return -get_args(Confidence).index(answer.confidence or "low")

"""How far to trust an answer, from signals that code can check. docs/reasoning.md lists them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import get_args

from gaia_agent.answer import Answer, Confidence
from gaia_agent.common.quotes import occurs

# No sign in the range `1914-18`, and no thousands in the row `Pell,12,300`.
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w%)])[-−–][$€£]?)?"
    r"(?P<digits>(?:(?<!,)\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)"
)


def of_attempt(answer: Answer, *, quotes: int, calls: int, failed_calls: int) -> Confidence:
    """`quotes` is how many the solver gave, checked or not."""
    if answer.status != "answered" or not answer.evidence:
        return "low"
    firm = "\n".join(found.quote for found in answer.evidence if found.kind != "observed")
    is_stated = all(_states(firm, item) for item in re.split("[,;] ", answer.answer or ""))
    is_smooth = 2 * failed_calls < max(calls, 1) and 2 * len(answer.evidence) >= quotes
    return "high" if is_stated and is_smooth else "medium"


def of_attempts(agreeing: Sequence[Answer], answers: int, *, judged: bool) -> Confidence:
    """Rates the answer that `agreeing` share, out of so many answers in all."""
    best = max(agreeing, key=rank).confidence or "low"
    if best == "low":
        return best
    if len(agreeing) == answers:
        return "high" if sum(each.status == "answered" for each in agreeing) > 1 else best
    return "medium" if judged or 2 * len(agreeing) > answers else "low"


def rank(answer: Answer) -> int:
    return -get_args(Confidence).index(answer.confidence or "low")


def _states(quotes: str, item: str) -> bool:
    """Whether the quotes hold this part of an answer, or a number that rounds to it."""
    if not (number := _NUMBER.fullmatch(item.strip("$€£% "))):
        return bool(quotes) and occurs(item, quotes)
    margin = Decimal("0.5").scaleb(-len(number["digits"].partition(".")[2]))
    return any(abs(_value(each) - _value(number)) <= margin for each in _NUMBER.finditer(quotes))


def _value(number: re.Match[str]) -> Decimal:
    return Decimal("-" * bool(number["minus"]) + number["digits"].replace(",", ""))

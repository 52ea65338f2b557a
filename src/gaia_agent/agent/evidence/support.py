"""Whether a quote states an answer, or a figure of one."""

import re
from collections.abc import Sequence
from decimal import Decimal

from gaia_agent.agent.evidence.checking import Found
from gaia_agent.common.quotes import search_quote, words

# The dash in `1914-18` is not a minus, and the commas in `Pell,12,300` do not group thousands.
NUMBER = re.compile(
    r"(?P<minus>(?<![\w%)])[-−–][$€£]?)?"
    r"(?P<digits>(?:(?<!,)\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)"
)
_SCALES = re.compile(r"thousand|[mb]illion|trillion|\d ?(?:k|mm?|bn?)\b", re.IGNORECASE)
_PERCENT = re.compile(r"%|per ?cent", re.IGNORECASE)
_UNIT = re.compile(r" ?(?:%|percent|thousand|million|billion|trillion)$")
_DENIAL = re.compile(
    r"(?:\b(?:not|no|never|neither|nor|cannot|without)|n['’]t)(?:\s\w{1,20}){0,2}\s$", re.IGNORECASE
)


def states_answer(found: Sequence[Found], answer: str, question: str) -> bool:
    """Each item of the answer must be in a quote that does not deny it."""
    items = re.split("[,;] ", answer)
    context = f"{question}\n{answer}"
    return all(any(_states_item(each, item, context) for each in found) for item in items)


def holds_figure(quote: str, figure: re.Match[str], context: str) -> bool:
    """Whether the quote has a number that rounds to this one, in any scale that `context` names."""
    wanted = _value(figure)
    margin = Decimal("0.5").scaleb(-len(figure["digits"].partition(".")[2]))
    powers = [0]
    if len(figure["digits"].replace(".", "").strip("0")) > 1:  # one digit would match by chance
        powers += [-9, -6, -3, 3] if _SCALES.search(context) else []
        powers += [2] if _PERCENT.search(context) else []
    for number in NUMBER.finditer(quote):
        if _is_denied(quote[: number.start()]):
            continue
        values = [_value(number)]
        if quote[: number.start()].rstrip("$€£").endswith("("):  # a loss, in accounts
            values.append(-values[0])
        if any(abs(value.scaleb(power) - wanted) <= margin for value in values for power in powers):
            return True
    return False


def _states_item(found: Found, item: str, context: str) -> bool:
    quote, is_output = found.evidence.quote, found.evidence.kind == "computed"
    if figure := NUMBER.fullmatch(_UNIT.sub("", item).lstrip("$€£ ")):
        # A quote that is only a number proves nothing: any long document may contain it.
        has_context = is_output or not NUMBER.fullmatch(quote.strip("$€£%() |"))
        return has_context and holds_figure(quote, figure, context)
    if words(item) in (["yes"], ["no"]) and not is_output:
        return False
    span = search_quote(item.lower(), quote.lower())
    return span is not None and not _is_denied(found.lead + quote.lower()[: span[0]])


def _is_denied(before: str) -> bool:
    return bool(_DENIAL.search(re.sub(r"\s+", " ", before[-200:])))


def _value(number: re.Match[str]) -> Decimal:
    digits = number["digits"].replace(",", "")
    return Decimal(f"-{digits}" if number["minus"] else digits)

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
_POWERS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "bn": 9}
_SCALE_WORDS = "|".join(_POWERS)
_OWN_SCALE = re.compile(rf"\)?[ \xa0]?({_SCALE_WORDS})\b", re.IGNORECASE)
_ASKED_SCALE = re.compile(rf"(?<!\d[ \xa0])\b({_SCALE_WORDS})s?\b", re.IGNORECASE)
_PERCENT = re.compile(r"%|per ?cent", re.IGNORECASE)
_UNIT = re.compile(rf"(?: ?(?:%|percent|{_SCALE_WORDS}))?")
_LEAST_WORDS = 3  # of a quote that holds nothing but the answer, such as a title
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
    for number in NUMBER.finditer(quote):
        if _is_denied(quote[: number.start()]):
            continue
        values = [_value(number)]
        if quote[: number.start()].rstrip("$€£").endswith("("):  # a loss, in accounts
            values.append(-values[0])
        powers = _powers_between(number, figure, context)
        if any(abs(value.scaleb(power) - wanted) <= margin for value in values for power in powers):
            return True
    return False


def _powers_between(number: re.Match[str], figure: re.Match[str], context: str) -> list[int]:
    """The powers of ten that may turn a quote's number into the answer's figure."""
    if (quoted := _scale_of(number)) is not None:
        if (own := _scale_of(figure)) is not None:
            return [quoted - own]
        asked = [_POWERS[word.lower()] for word in _ASKED_SCALE.findall(context)]
        return [quoted - power for power in asked] or [0, quoted]
    powers = [0]
    if len(figure["digits"].replace(".", "").strip("0")) > 1:  # one digit would match by chance
        powers += [-9, -6, -3, 3] if _SCALES.search(context) else []
        powers += [2] if _PERCENT.search(context) else []
    return powers


def _scale_of(number: re.Match[str]) -> int | None:
    """9 for the number in `4.1 billion`."""
    word = _OWN_SCALE.match(number.string, number.end())
    return _POWERS[word[1].lower()] if word else None


def _states_item(found: Found, item: str, context: str) -> bool:
    quote, is_output = found.evidence.quote, found.evidence.kind == "computed"
    figure = NUMBER.match(item.lstrip("$€£ "))
    if figure and _UNIT.fullmatch(figure.string, figure.end()):
        # A quote that is only a number proves nothing: any long document may contain it.
        has_context = is_output or not NUMBER.fullmatch(quote.strip("$€£%() |"))
        return has_context and holds_figure(quote, figure, context)
    if words(item) in (["yes"], ["no"]) and not is_output:
        return False
    if words(quote) == words(item) and len(words(item)) < _LEAST_WORDS and not is_output:
        return False  # nor does a name alone
    span = search_quote(item.lower(), quote.lower())
    return span is not None and not _is_denied(found.lead + quote.lower()[: span[0]])


def _is_denied(before: str) -> bool:
    return bool(_DENIAL.search(re.sub(r"\s+", " ", before[-200:])))


def _value(number: re.Match[str]) -> Decimal:
    digits = number["digits"].replace(",", "")
    return Decimal(f"-{digits}" if number["minus"] else digits)

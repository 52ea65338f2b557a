"""Looks a reply's quotes up in the sources. Words that the model supplied do not count."""

import asyncio
import re
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import PurePosixPath

from gaia_agent.agent.evidence.places import place_of
from gaia_agent.agent.evidence.reply_quotes import Quote
from gaia_agent.agent.evidence.sources import Source, Sources, is_named
from gaia_agent.answer import Evidence
from gaia_agent.common.quotes import is_supplied, occurs, search_quote, split_at_ellipses

_LEAD_CHARS = 60
_MOST_PICTURES = 4
_LINE_STARTS: dict[str | None, str] = {
    "quoted": "Checked in ",
    "observed": "Observed by a model in ",
    "absent": "Not found in ",
}
_PAGE = re.compile(r"\b(?:pages?|slides?|pp?\.) ?(\d{1,5})", re.IGNORECASE)


@dataclass(frozen=True)
class Found:
    """`lead` is the source's text just before the quote, which may deny it."""

    evidence: Evidence
    source: Source
    lead: str = ""


async def look_up(sources: Sources, quotes: Sequence[Quote]) -> dict[Quote, list[Found]]:
    """Each quote that was found. One with an ellipsis may be found in several places."""
    if not quotes:
        return {}
    # Look for figures in code's output first: they may also occur by chance in a document.
    figures = [each for each in quotes if len(each.text.split()) < 3 and _has_digit(each.text)]
    found = _look_in(sources.of_kind("computed"), figures)
    # Several files may hold the same words, as two years' reports do.
    for quote in quotes:
        if names := sources.files_named_in(quote.line):
            await _look_in_turn(sources.in_files(names), [quote], found)
    await _look_in_turn(sources.in_order(), quotes, found)
    for quote in quotes:
        if quote.number is not None and quote not in found:
            found[quote] = _unquotable_on(sources, quote)
    return {quote: found[quote] for quote in quotes if found.get(quote)}


def pictures_seen(sources: Sources, reply: str) -> list[Found]:
    """The pictures and pages that the reply names, or else those that were shown last."""
    pictures = [source for source in sources.shown if source.is_picture]
    chosen = [source for source in pictures if _is_named_page(source, reply)]
    if not chosen:
        steps = [_step_of(source) for source in pictures]
        own = {result.key for result in sources.own_results}
        chosen = [
            source
            for source, step in zip(pictures, steps, strict=True)
            if step == steps[-1] and (not source.result or source.result.key in own)
        ]
    return [_whole(source) for source in chosen[-_MOST_PICTURES:]]


def empty_searches(sources: Sources) -> list[Found]:
    """This question's searches that had no hits."""
    absent = sources.of_kind("absent")
    return [_whole(source) for source in absent if source.result in sources.own_results]


def describe_evidence(evidence: Iterable[Evidence]) -> list[str]:
    """The evidence for another model to read, a line each."""
    lines = []
    for found in evidence:
        line = f"{_LINE_STARTS.get(found.kind, _LINE_STARTS['quoted'])}{found.where}"
        quote = " ".join(found.quote.split())
        lines.append(f'{line}: "{quote}"' if quote else line)
    return lines


def without_evidence(text: str) -> str:
    """The text without the lines of `describe_evidence`."""
    starts = tuple(_LINE_STARTS.values())
    return "\n".join(line for line in text.split("\n") if not line.startswith(starts))


async def _look_in_turn(
    groups: AsyncGenerator[list[Source], None],
    quotes: Sequence[Quote],
    found: dict[Quote, list[Found]],
) -> None:
    """Adds to `found`, and reads no further group once every quote is there."""
    async with aclosing(groups):
        while missing := [quote for quote in quotes if quote not in found]:
            group = await anext(groups, None)
            if group is None:
                break
            found |= await asyncio.to_thread(_look_in, group, missing)


def _look_in(sources: Sequence[Source], quotes: Sequence[Quote]) -> dict[Quote, list[Found]]:
    found = {}
    for quote in quotes:
        ordered = sorted(sources, key=lambda source: -_naming_score(source, quote.line))
        pieces = split_at_ellipses(quote.text)
        if whole := _first_match(ordered, quote.text):
            found[quote] = [whole]
        elif len(pieces) > 1:
            matches = [match for piece in pieces if (match := _first_match(ordered, piece))]
            if len(matches) == len(pieces):
                found[quote] = matches
    return found


def _first_match(sources: Sequence[Source], quote: str) -> Found | None:
    for source in sources:
        for text in source.texts:
            span = search_quote(quote, text)
            if span and not is_supplied(quote, source.supplied):
                start, end = span
                lead = text[max(start - _LEAD_CHARS, 0) : start]
                return Found(_evidence(source, text, start, end), source, lead)
    return None


def _unquotable_on(sources: Sources, quote: Quote) -> list[Found]:
    """Evidence with no text to quote: a picture that the line names, or a search with no hits."""
    pictures = [source for source in sources.shown if source.is_picture]
    named = [
        source
        for source in pictures
        if _is_named_page(source, quote.line)
        or (source.excerpt.page is None and _is_named_file(source, quote.line))
    ]
    searches = empty_searches(sources)
    return [*map(_whole, named)] or [
        each for each in searches if occurs(each.evidence.quote, quote.line) and _denies(quote.line)
    ]


def _denies(line: str) -> bool:
    return bool(re.search(r"\b(?:0|no) (?:hits?|results?|match|mention)", line, re.IGNORECASE))


def _naming_score(source: Source, line: str) -> int:
    """Ranks the places that hold a quote. The line naming the file counts more than the page."""
    score = 2 if _is_named_file(source, line) else 0
    return score + 1 if _is_named_page(source, line) else score


def _is_named_page(source: Source, text: str) -> bool:
    return source.excerpt.page is not None and str(source.excerpt.page) in _PAGE.findall(text)


def _is_named_file(source: Source, text: str) -> bool:
    return bool(source.excerpt.file) and is_named(PurePosixPath(source.excerpt.file).stem, text)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _step_of(source: Source) -> str:
    return source.result.key.rpartition("/")[0] if source.result else ""


def _whole(source: Source) -> Found:
    text = source.excerpt.text
    return Found(_evidence(source, text, 0, len(text)), source)


def _evidence(source: Source, text: str, start: int, end: int) -> Evidence:
    excerpt = source.excerpt
    is_output = excerpt.kind == "computed" and not excerpt.place
    return Evidence(
        source=source.name,
        quote=text[start:end],
        kind=excerpt.kind,
        url=excerpt.url or None,
        file=excerpt.file or None,
        digest=excerpt.digest or None,
        key=source.result.key if source.result else None,
        **({} if is_output else place_of(excerpt, text, start, end)),
    )

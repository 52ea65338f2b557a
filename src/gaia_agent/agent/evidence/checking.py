"""Keeps only the quotes that really occur in a source, and that the model did not supply."""

import re
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from contextlib import aclosing

from gaia_agent.agent.evidence.places import is_scanned, place_of
from gaia_agent.agent.evidence.sources import Quotable, Sources
from gaia_agent.agent.run import AgentRun
from gaia_agent.answer import Evidence
from gaia_agent.common.quotes import is_supplied, search_quote, without_markup
from gaia_agent.tools.sources.downloads import is_address


def cited(evidence: Iterable[Evidence]) -> list[str]:
    """The evidence as lines for another model to read."""
    return [
        f'Observed by a model in {found.where}: "{found.quote}"'
        if found.kind == "observed"
        else f'Checked in {found.where}: "{found.quote}"'
        for found in evidence
    ]


async def verified(
    run: AgentRun, quotes: Sequence[str], previews: Mapping[str, str]
) -> list[Evidence]:
    sources = Sources(run, previews)
    figures = [quote for quote in quotes if len(quote.split()) < 3 and re.search(r"\d", quote)]
    found = await _found(figures, sources.of_figures())
    found |= await _found([quote for quote in quotes if quote not in found], sources.in_order())
    return list(dict.fromkeys(found[quote] for quote in quotes if quote in found))


async def _found(
    quotes: Sequence[str], sources: AsyncGenerator[Quotable, None]
) -> dict[str, Evidence]:
    found: dict[str, Evidence] = {}
    async with aclosing(sources):
        while len(found) < len(quotes) and (source := await anext(sources, None)):
            texts = dict.fromkeys([source.text, without_markup(source.text)])
            for quote in set(quotes) - set(found):
                match = next(filter(None, (search_quote(quote, text) for text in texts)), None)
                if match and not is_supplied(quote, source.supplied):
                    found[quote] = _evidence(source, match)
    return found


def _evidence(source: Quotable, match: re.Match[str]) -> Evidence:
    text, (start, end) = match.string, match.span()
    return Evidence(
        source=source.name,
        quote=match[0],
        kind="observed" if is_scanned(text, start) else source.kind,
        url=source.name if is_address(source.name) else None,
        place=None if source.kind == "computed" else place_of(text, start, end),
    )

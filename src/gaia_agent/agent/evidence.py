"""Keeps only the quotes that really occur in a tool result or an attachment."""

import re
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import aclosing, suppress

from gaia_agent.agent.lane import Lane
from gaia_agent.answer import Evidence
from gaia_agent.errors import GaiaError
from gaia_agent.meter import OutOfTime
from gaia_agent.tools.sources import open_document, preview

_QUOTED = re.compile(r'"([^"\n]+)"|“([^”\n]+)”|`([^`\n]+)`|^> *"?([^\n]+?)"?$', re.MULTILINE)
# Their text is a model's or costs money; what the solver read of them is among its results.
_NOT_REREAD = {"picture", "audio", "video"}


def quoted_in(reply: str) -> list[str]:
    return ["".join(groups) for groups in _QUOTED.findall(reply)]


def find_quote(quote: str, text: str) -> str | None:
    """The quote as the text has it. Only the white space may differ."""
    words = quote.split()
    if not words or not any(character.isalnum() for character in quote):
        return None
    # A quote of "12" does not occur in "3120".
    pattern = r"(?<![0-9])" * words[0][0].isdigit() + r"\s+".join(map(re.escape, words))
    found = re.search(pattern + r"(?![0-9])" * words[-1][-1].isdigit(), text)
    return found[0] if found else None


async def verified(
    lane: Lane, quotes: Iterable[str], previews: Mapping[str, str]
) -> list[Evidence]:
    wanted = list(dict.fromkeys(quote.strip().strip('"“”') for quote in quotes))
    found: dict[str, Evidence] = {}
    async with aclosing(_sources(lane, previews)) as sources:  # type: ignore[type-var]
        while len(found) < len(wanted) and (entry := await anext(sources, None)):
            source, text = entry
            for quote in wanted:
                if quote not in found and (words := find_quote(quote, text)):
                    found[quote] = Evidence(source=source, quote=words)
    return [found[quote] for quote in wanted if quote in found]


async def _sources(lane: Lane, previews: Mapping[str, str]) -> AsyncIterator[tuple[str, str]]:
    """Named sources before computed ones, and whole attachments last, as they take longest."""
    tools = lane.toolbox.tools
    results = [
        result
        for result in lane.question.journal.results.values()
        if result.outcome == "ok"
        and result.lane.partition(".")[0] == lane.family
        and not (result.call.name in tools and tools[result.call.name].nested)
    ]
    for result in sorted(results, key=lambda result: not result.source):
        yield result.source or result.call.name, result.text
    for entry in previews.items():
        yield entry
    for name in () if lane.recording else previews:
        if text := await _whole_text(lane, name):
            yield name, text


async def _whole_text(lane: Lane, name: str) -> str:
    async def read() -> str:
        if (await preview(lane.context, name)).kind in _NOT_REREAD:
            return ""
        return (await open_document(lane.context, name)).text

    with suppress(GaiaError, OutOfTime):
        return await lane.meter.within(lane.settings.formatter.evidence_seconds, read())
    return ""

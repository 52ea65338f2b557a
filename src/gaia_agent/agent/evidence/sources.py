"""The texts that an attempt may quote, each with its name and its kind of evidence."""

import re
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from gaia_agent.agent.run import AgentRun, attempt_of
from gaia_agent.answer import EvidenceKind
from gaia_agent.events import ToolFinished
from gaia_agent.tools.builtin.python import OUTPUT_HANDLE, files_written
from gaia_agent.tools.handles import handle_of, is_handle
from gaia_agent.tools.sources.downloads import is_address
from gaia_agent.tools.sources.files import origin

_SEARCH_HIT = re.compile(r"^\d+\. .*\n(https?://\S+)$(?:\n.+)*", re.MULTILINE)
_FIND_ECHO = re.compile(
    r'^\S+ hits? for "(?:(?!^\S+ hits? for ").)*?" in ', re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class Quotable:
    """`supplied` are the model's own arguments, which the text may merely repeat."""

    name: str
    text: str
    kind: EvidenceKind = "quoted"
    supplied: Sequence[Any] = ()


class Sources:
    def __init__(self, run: AgentRun, previews: Mapping[str, str]) -> None:
        self._run = run
        self._previews = previews
        results = run.journal.results.values()
        own = [result for result in results if attempt_of(result.lane) == run.attempt]
        self._results = [*run.earlier.results, *own]
        # A reopened result is cited as the one that it reopens.
        self._originals: dict[str, ToolFinished] = {}
        for result in self._results:
            original = self._originals.get(result.source.strip(), result)
            self._originals |= {result.key: original, handle_of(result.key): original}
        self._computations = [r for r in self._results if self._kind(r) == "computed"]
        self._written = {name for r in self._computations for name in files_written(r.text)}

    async def of_figures(self) -> AsyncGenerator[Quotable, None]:
        """A figure that code gave may also occur, by chance, in what it read."""
        for source in self._from_results():
            if source.kind == "computed":
                yield source

    async def in_order(self) -> AsyncGenerator[Quotable, None]:
        """What was read comes before a search's snippet of it, and before code's print of it."""
        computed = []
        for source in self._from_results():
            if source.kind == "computed":
                computed.append(source)
            else:
                yield source
        leads = [hit for result in self._results for hit in self._search_hits(result)]
        for source in (*(self._file(*preview) for preview in self._previews.items()), *leads):
            yield source
        for name in self._previews:
            with suppress(Exception):  # an answer is not lost for want of a quote
                seconds = self._run.settings.formatter.evidence_seconds
                async with self._run.meter.time_limit(seconds):
                    whole = await self._whole(name)
                yield whole
        for source in computed:
            yield source

    def _from_results(self) -> Iterator[Quotable]:
        for result in self._results:
            original = self._originals[result.key]
            kind = self._kind(original)
            if not kind or result.outcome != "ok" or self._is_search(result):
                continue
            name, text = original.source or original.call.name, self._text(result)
            if original.source.startswith(OUTPUT_HANDLE):
                yield Quotable("python", text, "computed", self._code())
            elif kind == "computed":
                yield Quotable(name, text, kind, self._code(until=original))
            elif kind == "observed" or not original.source:
                yield Quotable(name, text, kind, _values(original))
            elif is_address(name):
                yield Quotable(name, text, kind, self._sent_to_site(original))
            elif not is_handle(name):  # which would be the model's own notes
                yield self._file(name, text)

    def _search_hits(self, result: ToolFinished) -> Iterator[Quotable]:
        if result.outcome == "ok" and self._is_search(result):
            for hit in _SEARCH_HIT.finditer(self._text(result)):
                yield Quotable(hit[1], hit[0])

    def _file(self, name: str, text: str) -> Quotable:
        if name in self._written:
            return Quotable(name, text, "computed", self._code())
        return Quotable(origin(self._run.context, name) or name, text)

    async def _whole(self, name: str) -> Quotable:
        file = await self._run.services.readers.open(self._run.workspace, name)
        text = (await file.whole(None)).text  # without a meter, nothing is paid for
        return Quotable(name, text, "observed") if file.is_media else self._file(name, text)

    def _is_search(self, result: ToolFinished) -> bool:
        tool = self._run.toolbox.tools.get(self._originals[result.key].call.name)
        return bool(tool and tool.lists_hits)

    def _kind(self, result: ToolFinished) -> EvidenceKind | None:
        tool = self._run.toolbox.tools.get(result.call.name)
        kind = tool.evidence if tool else None
        if result.outcome != "ok" and kind != "computed":
            return None
        return "observed" if result.observed else kind

    def _text(self, result: ToolFinished) -> str:
        handles = self._run.context.handles
        text = (handles.get(handle_of(result.key)) or "") if result.from_code else result.text
        return _FIND_ECHO.sub("", text, count=1)

    def _sent_to_site(self, result: ToolFinished) -> list[Any]:
        """A page may repeat its address's query, or what was typed into it or an earlier page."""
        calls = [result]
        if result.call.name == "browse":
            calls = [each for each in self._results if each.call.name == "browse"]
        return [words for each in calls for words in _entered(each)]

    def _code(self, until: ToolFinished | None = None) -> list[Any]:
        """Variables persist, so earlier code may have supplied what later code prints."""
        end = self._computations.index(until) + 1 if until else None
        return [value for result in self._computations[:end] for value in _values(result)]


def _values(result: ToolFinished) -> list[Any]:
    arguments = result.call.arguments
    return list(arguments.values()) if isinstance(arguments, dict) else [arguments]


def _entered(result: ToolFinished) -> Iterator[Any]:
    arguments = result.call.arguments
    if isinstance(arguments, dict) and arguments.get("action") == "type":
        yield arguments.get("text")
    for value in _values(result):
        if isinstance(value, str) and is_address(value):
            yield from (words for _, words in parse_qsl(value.partition("?")[2]))

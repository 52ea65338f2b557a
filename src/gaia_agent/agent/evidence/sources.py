"""The excerpts that an attempt may quote, in the order in which a quote is looked up."""

import re
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import parse_qsl

from gaia_agent.agent.evidence.remarks import without_remarks
from gaia_agent.agent.run import AgentRun, attempt_of
from gaia_agent.answer import EvidenceKind
from gaia_agent.common.excerpt import Excerpt
from gaia_agent.common.quotes import without_markup
from gaia_agent.errors import ToolError
from gaia_agent.events import ToolFinished
from gaia_agent.readers.preview import WHOLE
from gaia_agent.readers.unpacked import containers
from gaia_agent.tools.builtin.python import OUTPUT_HANDLE
from gaia_agent.tools.handles import PREVIEWS, handle_of, is_handle
from gaia_agent.tools.sources.downloads import is_address
from gaia_agent.tools.sources.files import origin
from gaia_agent.tools.sources.searched import open_for_search


@dataclass(frozen=True)
class Source:
    """`supplied` are the model's own words, which the excerpt may merely repeat."""

    excerpt: Excerpt
    result: ToolFinished | None = None
    supplied: Sequence[Any] = ()
    is_lead: bool = False  # a search hit, or a text that is known without its place

    @property
    def name(self) -> str:
        tool = self.result.call.name if self.result else ""
        return self.excerpt.url or self.excerpt.file or tool

    @property
    def is_picture(self) -> bool:
        return self.excerpt.kind == "observed" and not self.excerpt.text

    @cached_property
    def texts(self) -> list[str]:
        """The excerpt's text, with and without its Markdown markup."""
        text = without_remarks(self.excerpt.text)
        return list(dict.fromkeys([text, without_markup(text)]))


class Sources:
    def __init__(self, run: AgentRun, previews: Mapping[str, str]) -> None:
        self.run = run
        self.previews = previews
        self._read: dict[str, list[Source]] = {}
        results = run.journal.results.values()
        self.own_results = [each for each in results if attempt_of(each.lane) == run.attempt]
        self.results = [*run.earlier.results, *self.own_results]
        self.computations = [each for each in self.results if self._kind(each) == "computed"]

    async def in_order(self) -> AsyncGenerator[list[Source], None]:
        """Groups of sources, best first: text read, whole attachments, search snippets, output."""
        yield self._texts(are_leads=False)
        for name in self.previews:
            yield await self._whole(name)
        yield self._texts(are_leads=True)
        yield self.of_kind("computed")

    async def in_files(self, names: Sequence[str]) -> AsyncGenerator[list[Source], None]:
        """What was shown of these files, and then each of them whole."""
        yield [each for each in self._texts(are_leads=False) if each.excerpt.file in names]
        for name in names:
            yield await self._whole(name)

    def files_named_in(self, line: str) -> list[str]:
        """Not downloads, which may repeat the model's query, nor files that code wrote."""
        names = [name for name in sorted(self._files) if is_named(PurePosixPath(name).name, line)]
        names = [name for name in names if is_named(name, line)] or names
        own = (n for n in names if n in self.previews or not origin(self.run.context, n))
        return [name for name in own if name not in self._made]

    async def unreadable(self) -> dict[str, str]:
        """The attachments that cannot be opened, each with the reason."""
        context, reasons = self.run.context, {}
        shown = {each.excerpt.file for each in self._texts(are_leads=False)}
        for name in (name for name in self.previews if name not in shown):
            try:
                await context.services.readers.open(context.workspace, name, pages=())
            except ToolError as error:
                reasons[name] = str(error)
        return reasons

    @property
    def were_searched(self) -> bool:
        """Whether the solver looked: it called a tool other than `calculate`, or saw every file.

        A failed call counts.
        """
        if any(result.call.name != "calculate" for result in self.own_results):
            return True
        return bool(self.previews) and all(text.endswith(WHOLE) for text in self.previews.values())

    def of_kind(self, kind: EvidenceKind) -> list[Source]:
        return [source for source in self.shown if source.excerpt.kind == kind]

    @cached_property
    def shown(self) -> list[Source]:
        """All that the previews and the results hold."""
        previewed = self.run.context.handles.get_excerpts(PREVIEWS) or []
        sources = [Source(excerpt) for excerpt in previewed]
        for name, text in self.previews.items():
            if all(excerpt.file != name for excerpt in previewed):
                url = origin(self.run.context, name)
                sources.append(Source(Excerpt(text, name, url), is_lead=True))
        sources = [self._as_computed(each) if self._is_made(each) else each for each in sources]
        for result in self.results:
            sources += self._of_result(result)
        return sources

    def code_until(self, last: ToolFinished | None = None) -> list[Any]:
        """Variables persist, so earlier code may have supplied what later code prints."""
        end = self.computations.index(last) + 1 if last in self.computations else None
        return [value for result in self.computations[:end] for value in arguments_of(result)]

    def _texts(self, *, are_leads: bool) -> list[Source]:
        """What a call showed comes before a preview, since the solver asked for it."""
        texts = [each for each in self.shown if each.excerpt.kind in ("quoted", "observed")]
        wanted = [each for each in texts if each.is_lead == are_leads]
        return sorted(wanted, key=lambda source: source.result is None)

    async def _whole(self, name: str) -> list[Source]:
        if name not in self._read:
            self._read[name] = []
            with suppress(Exception):  # a file that cannot be read must not fail the answer
                async with self.run.meter.time_limit(self.run.settings.formatter.evidence_seconds):
                    self._read[name] = await self._read_whole(name)
        return self._read[name]

    def _of_result(self, result: ToolFinished) -> Iterator[Source]:
        handles = self.run.context.handles
        text = handles.get(handle_of(result.key)) or result.text
        if result.source.startswith(OUTPUT_HANDLE):  # what failed code printed
            yield Source(Excerpt(text, kind="computed"), self.computations[-1], self.code_until())
            return
        kind = self._kind(result)
        if not kind or result.outcome != "ok" or is_handle(result.source.strip()):
            return  # a handle holds the model's notes, or a result that is already a source
        is_search = self.run.toolbox.tools[result.call.name].lists_hits
        excerpts = handles.get_excerpts(handle_of(result.key))
        if excerpts is not None:
            supplied = self._sent_to_site(result)
            sources = [Source(excerpt, result, supplied, is_search) for excerpt in excerpts]
        else:
            # The text of a search may hold a model's answer beside the hits.
            sources = [self._without_places(result, text, "observed" if is_search else kind)]
        for source in sources:
            yield self._as_computed(source) if self._is_made(source) else source

    def _without_places(self, result: ToolFinished, text: str, kind: EvidenceKind) -> Source:
        """For a tool that gives no excerpts, and for a result stored or replayed without them."""
        file, url = ("", result.source) if is_address(result.source) else (result.source, "")
        excerpt = Excerpt(text, file, url, kind=kind)
        if kind == "computed":
            return Source(excerpt, result, self.code_until(result))
        if kind == "observed" or not result.source:
            return Source(excerpt, result, arguments_of(result), is_lead=bool(result.source))
        supplied = [_argument(result, "find") or "", *self._sent_to_site(result)]
        return Source(excerpt, result, supplied, is_lead=True)

    def _is_made(self, source: Source) -> bool:
        """Whether code wrote or changed the file, or the archive that it came out of."""
        file, result = source.excerpt.file, source.result
        if source.excerpt.kind != "quoted":
            return False
        if file in self._made or (result and str(_argument(result, "source")) in self._made):
            return True
        # Code can write a file, read it and remove it within one call.
        return bool(file and result and result.from_code and file not in self._files)

    def _as_computed(self, source: Source) -> Source:
        name = source.excerpt.file or (source.result and _argument(source.result, "source"))
        excerpt = replace(source.excerpt, file=name or "", url="", kind="computed")
        return Source(excerpt, source.result, self.code_until())

    @cached_property
    def _made(self) -> set[str]:
        made = self.run.workspace.ever_made()
        for name, container in containers(self.run.workspace).items():
            if container in made:
                made.add(name)
        return made

    @cached_property
    def _files(self) -> set[str]:
        return set(self.run.workspace.names())

    async def _read_whole(self, name: str) -> list[Source]:
        searched = await open_for_search(self.run.context, name, media=False)
        parts = [part for file in searched.files for part in file.document.parts]
        excerpts = searched.excerpts(parts)
        sources = map(Source, await self.run.toolbox.add_digests(excerpts))
        return [self._as_computed(each) if self._is_made(each) else each for each in sources]

    def _kind(self, result: ToolFinished) -> EvidenceKind | None:
        tool = self.run.toolbox.tools.get(result.call.name)
        kind = tool.evidence if tool else None
        return "observed" if kind and result.observed else kind

    def _sent_to_site(self, result: ToolFinished) -> list[Any]:
        """A page may repeat its address's query, or what was typed into it or an earlier page."""
        calls = [result]
        if result.call.name == "browse":
            calls = [each for each in self.results if each.call.name == "browse"]
        return [words for each in calls for words in _words_entered(each)]


def is_named(name: str, text: str) -> bool:
    """`report` is not named by `report-2.pdf`."""
    return name in text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def arguments_of(result: ToolFinished) -> list[Any]:
    arguments = result.call.arguments
    return list(arguments.values()) if isinstance(arguments, dict) else [arguments]


def _argument(result: ToolFinished, name: str) -> Any:
    arguments = result.call.arguments
    return arguments.get(name) if isinstance(arguments, dict) else None


def _words_entered(result: ToolFinished) -> Iterator[Any]:
    if _argument(result, "action") == "type":
        yield _argument(result, "text")
    yield _argument(result, "question") or ""  # a model's description of a picture may repeat it
    for value in arguments_of(result):
        if isinstance(value, str) and is_address(value):
            yield from (words for _, words in parse_qsl(value.partition("?")[2]))

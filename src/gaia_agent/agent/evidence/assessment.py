"""Gives an answer its evidence, its doubts and its rating."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from gaia_agent.agent.evidence.checking import Found, empty_searches, look_up, pictures_seen
from gaia_agent.agent.evidence.citations import check_citations, marked_numbers
from gaia_agent.agent.evidence.confidence import Signals, rate_attempt
from gaia_agent.agent.evidence.inputs import Inputs
from gaia_agent.agent.evidence.reply_quotes import Quote, quotes_in
from gaia_agent.agent.evidence.sources import Sources
from gaia_agent.agent.evidence.support import states_answer
from gaia_agent.answer import Answer, Evidence, stated_doubts
from gaia_agent.common.quotes import occurs
from gaia_agent.events import ToolFinished
from gaia_agent.tools.handles import is_handle
from gaia_agent.util.listing import listing

_DENIAL = re.compile(r"(?:no|none|0|false|never)\b(?![.,]\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Assessment:
    """A reply's quotes, and where each was found."""

    sources: Sources
    reply: str
    found: dict[Quote, list[Found]]
    claims: list[Quote]  # the quotes that the reply presents as a source's words

    @classmethod
    async def of(cls, sources: Sources, reply: str, answer: str, emitted: Sequence[str]) -> Self:
        """`emitted` are the quotes that the formatter copied, which replace any unnumbered ones."""
        quotes = quotes_in(reply)
        if emitted and not any(quote.number is not None for quote in quotes):
            quotes, answer = [Quote(text) for text in dict.fromkeys(emitted)], ""
        known = f"{sources.run.task}\n{answer}"
        claims = [
            quote
            for quote in quotes
            if quote.is_claimed and (not occurs(quote.text, known) or _is_cited(quote, answer))
        ]
        return cls(sources, reply, await look_up(sources, quotes), claims)

    @property
    def missing(self) -> list[Quote]:
        return [quote for quote in self.claims if quote not in self.found]

    def complete(self, answer: Answer) -> Answer:
        """Adds the evidence, doubts and rating, and checks the citations of a longer answer."""
        found = self._all_found(answer.answer or "")
        evidence = _distinct_evidence(found)
        inputs = Inputs(self.sources, [each.quote for each in evidence if each.kind == "quoted"])
        text, question = answer.answer or "", self.sources.run.job.question
        firm = [each for each in found if _is_firm(each, inputs)]
        citation_doubts: list[str] = []
        if answer.is_markdown:
            cited = check_citations(text, self._by_number(evidence), evidence, question)
            text, citation_doubts = cited.text, cited.doubts
            used = {evidence[number - 1].citation for number in marked_numbers(text)}
            is_stated = bool(used) and not cited.doubts
            weak = {each.evidence.citation for each in found if each not in firm}
            is_stated_firmly = is_stated and not used & weak
        else:
            worded = [each for each in found if each.evidence.kind != "absent"]
            is_stated = states_answer(worded, text, question)
            is_stated_firmly = states_answer(firm, text, question)
        own_doubts = stated_doubts(self.reply)
        calls = [result for result in self.sources.own_results if not result.from_code]
        failed = sum(result.outcome != "ok" for result in calls)
        signals = Signals(
            is_guess=answer.status == "guessed",
            has_evidence=bool(evidence),
            is_stated=is_stated,
            is_stated_firmly=is_stated_firmly,
            rests_on_observation=any(each.kind == "observed" for each in evidence),
            has_doubt=any(doubt.startswith("Doubt") for doubt in own_doubts),
            is_compact=self.sources.run.is_compact,
            most_quotes_failed=2 * len(self.missing) > len(self.claims),
            most_calls_failed=failed > 0 and 2 * failed >= len(calls),
        )
        seen_by_code = [*self._visible_doubts(found, inputs, signals), *citation_doubts]
        doubts = [*own_doubts, *answer.doubts, *seen_by_code]
        changes = {"answer": text, "evidence": evidence, "doubts": doubts}
        return answer.model_copy(update=changes | rate_attempt(signals).fields)

    async def not_found(self, reason: str) -> Answer:
        """The outcome when the sources lack the answer, with where the solver looked."""
        quoted = [each for found in self.found.values() for each in found]
        searches = empty_searches(self.sources)
        unreadable = await self.sources.unreadable()
        places = [
            name for name in dict.fromkeys(self._places_looked_in()) if name not in unreadable
        ]
        doubts = stated_doubts(self.reply)
        if not self.sources.were_searched:
            doubts.append("The solver made no search of its own.")
        sentences = [reason if reason.endswith((".", "!", "?")) else f"{reason}."]
        if places:
            sentences.append(f"Looked in: {listing(places)}.")
        sentences += (f"Not searched: {cause}" for cause in unreadable.values())
        if searches:
            searched = list(dict.fromkeys(f'"{each.evidence.quote}"' for each in searches))
            sentences.append(f"No hits for: {listing(searched)}.")
        return Answer(
            status="not_found",
            error=" ".join(sentences),
            reasoning=self.reply,
            doubts=doubts,
            evidence=_distinct_evidence(
                [*quoted, *searches, *pictures_seen(self.sources, self.reply)]
            ),
        )

    def _all_found(self, answer: str) -> list[Found]:
        quoted = [each for found in self.found.values() for each in found]
        are_all_relevant = self.sources.run.reports or _DENIAL.match(answer)
        searches = [
            each
            for each in empty_searches(self.sources)
            if are_all_relevant or f'"{each.evidence.quote}"' in self.reply
        ]
        return [*quoted, *pictures_seen(self.sources, self.reply), *searches]

    def _by_number(self, evidence: list[Evidence]) -> dict[int, list[Evidence]]:
        """The evidence for each citation number whose quotes were all found."""
        kept = {_identity(each): each for each in evidence}
        failed = {quote.number for quote in self.missing}
        cited: dict[int, list[Evidence]] = defaultdict(list)
        for quote, found in self.found.items():
            if quote.number is not None and quote.number not in failed:
                cited[quote.number] += [kept[_identity(each.evidence)] for each in found]
        return dict(cited)

    def _visible_doubts(
        self, found: Sequence[Found], inputs: Inputs, signals: Signals
    ) -> Iterator[str]:
        if self.missing:
            quotes = [f"“{quote.text[:80]}”" for quote in self.missing]
            yield f"Quoted by the solver, but not found in any source: {listing(quotes, 3)}."
        elif not found:
            yield "No quote could be checked against a source."
        if signals.is_stated_firmly:
            return
        if signals.rests_on_observation:
            yield "Some evidence is a model's reading of a picture or sound, which can be wrong."
        outputs = [each.source.result for each in found if each.evidence.kind == "computed"]
        unknown = [figure for result in outputs for figure in inputs.origin_of(result).unknown]
        if unknown:
            figures = listing(list(dict.fromkeys(unknown)))
            yield f"The calculation uses figures that were found in no source: {figures}."

    def _places_looked_in(self) -> Iterator[str]:
        yield from self.sources.previews
        for result in self.sources.own_results:
            if name := _place_of_call(result, self.sources):
                yield name


def _place_of_call(result: ToolFinished, sources: Sources) -> str | None:
    tool = sources.run.toolbox.tools.get(result.call.name)
    if result.outcome != "ok" or not tool or is_handle(result.source):
        return None
    if tool.lists_hits:
        return "a web search"
    return result.source or (f"the {tool.name} tool" if tool.is_users else None)


def _is_cited(quote: Quote, answer: str) -> bool:
    """Whether the answer has this quote's citation mark, such as `[1]`."""
    return quote.number in marked_numbers(answer)


def _is_firm(found: Found, inputs: Inputs) -> bool:
    if found.evidence.kind == "computed":
        return inputs.origin_of(found.source.result).is_traced
    return found.evidence.kind == "quoted"


def _distinct_evidence(found: Sequence[Found]) -> list[Evidence]:
    distinct: dict[tuple[str, str], Evidence] = {}
    for each in found:
        distinct.setdefault(_identity(each.evidence), each.evidence)
    return list(distinct.values())


def _identity(evidence: Evidence) -> tuple[str, str]:
    """A key for removing duplicates: two calls may show the same words at the same place."""
    return evidence.citation, evidence.quote

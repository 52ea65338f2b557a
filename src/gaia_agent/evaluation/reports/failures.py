"""Groups wrong answers by what their traces show, and counts the tools' failures."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from pydantic import BaseModel

from gaia_agent.agent.steps.answer_text import stated_in
from gaia_agent.common.matching import leaderboard_match
from gaia_agent.evaluation.scoring.scorers import Rule
from gaia_agent.evaluation.scoring.verdicts import Verdict, verdicts
from gaia_agent.evaluation.storage.run import Run, TaskResult
from gaia_agent.events import Event, Notice, Replied, ToolFinished, Withheld
from gaia_agent.util.listing import listing

# Each cause with its title, in the order in which they are tried.
CAUSES = {
    "formatter": "The formatter changed a right answer",
    "near_miss": "A near miss in form",
    "limit": "A limit was reached",
    "no_answer": "No answer",
    "withheld": "A page was withheld",
    "tool_errors": "Tool errors",
    "no_evidence": "No evidence",
    "other": "Other",
}

_TOKEN = re.compile(r"(?<!\w)-?\d{1,30}(?:\.\d{1,30})?|[^\W_]+")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_FILLERS = {"the", "a", "an", "and", "of"}
_HEDGES = {"not", "no", "or", "neither"}
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_MOST_EXTRA_WORDS = 3


class WrongAnswer(BaseModel, frozen=True):
    verdict: Verdict
    question: str
    detail: str


class ToolFailures(BaseModel, frozen=True):
    """`example` is the start of the tool's commonest error."""

    tool: str
    calls: int
    failed: int
    example: str


class Failures(BaseModel, frozen=True):
    """`groups` has the finished, wrong tasks by cause. `tools` is over all tasks, worst first."""

    groups: dict[str, list[WrongAnswer]]
    tools: list[ToolFailures]

    @property
    def causes(self) -> dict[str, str]:
        """By task id."""
        return {one.verdict.task_id: cause for cause, its in self.groups.items() for one in its}


def failures(runs: Sequence[Run], rule: Rule = "leaderboard") -> Failures:
    groups: dict[str, list[WrongAnswer]] = {cause: [] for cause in CAUSES}
    calls: Counter[str] = Counter()
    errors: dict[str, Counter[str]] = {}
    for run in runs:
        questions = {task.task_id: task.question for task in run.tasks}
        for verdict in verdicts(run, rule):
            events = run.events(task_id := verdict.task_id)
            for call in _tool_calls(events):
                calls[call.call.name] += 1
                if call.outcome != "ok":
                    errors.setdefault(call.call.name, Counter())[_gist(call.text)] += 1
            if verdict.finished and verdict.right is False:
                cause, detail = _cause(run.results[task_id], run.accepted[task_id], events)
                groups[cause].append(
                    WrongAnswer(verdict=verdict, question=questions[task_id], detail=detail)
                )
    tools = [
        ToolFailures(
            tool=tool, calls=calls[tool], failed=its.total(), example=max(its, key=its.__getitem__)
        )
        for tool, its in sorted(errors.items(), key=lambda item: -item[1].total())
    ]
    return Failures(groups={cause: its for cause, its in groups.items() if its}, tools=tools)


def near_miss(answer: str, expected: str) -> str | None:
    """How the two differ, if only in form."""
    given, wanted = _tokens(answer), _tokens(expected)
    if not given or not wanted:
        return None
    if given == wanted:
        return "the same but for case, accents, articles, punctuation or how a number is written"
    if sorted(given) == sorted(wanted):
        return "the same words in another order"
    numbers = [[token for token in side if _NUMBER.fullmatch(token)] for side in (given, wanted)]
    short, long = sorted((set(given), set(wanted)), key=len)
    same_items = len(re.split(r"[,;]\s", answer)) == len(re.split(r"[,;]\s", expected))
    if short < long and len(long - short) <= _MOST_EXTRA_WORDS and same_items:
        plain = numbers[0] == numbers[1] and _HEDGES.isdisjoint(long - short)
        return f"one has more words: {', '.join(sorted(long - short))}" if plain else None
    if numbers[1] == wanted and len(numbers[0]) == len(wanted) == 1:
        return _number_miss(Decimal(numbers[0][0]), Decimal(wanted[0]))
    return None


def _number_miss(given: Decimal, wanted: Decimal) -> str | None:
    if any(given.scaleb(power) == wanted for power in (2, -2, 3, -3, 6, -6, 9, -9)):
        return "the same digits at another scale, such as percent or thousands"
    coarse, fine = sorted((given, wanted), key=lambda number: -int(number.as_tuple().exponent))
    if (
        max(len(str(given)), len(str(wanted))) < 25
        and fine.quantize(coarse, ROUND_HALF_UP) == coarse
    ):
        return "the same number, rounded differently"
    return None


def _tokens(text: str) -> list[str]:
    text = unicodedata.normalize("NFKD", text.replace("−", "-").casefold())
    text = "".join(char for char in text if not unicodedata.combining(char))
    text = re.sub(r"(?<=\d)[, ](?=\d{3}(?!\d))", "", text)
    digits = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
    tokens = [digits.get(token, token) for token in _TOKEN.findall(text)]
    tokens = [re.sub(r"\.0*$|(?<!0)0+$", "", t) if "." in t else t for t in tokens]
    return [token for token in tokens if token not in _FILLERS] or tokens


def _cause(result: TaskResult, accepted: Sequence[str], events: list[Event]) -> tuple[str, str]:
    answer = result.answer if result.has_answer and result.answer else ""
    replies = [event for event in events if isinstance(event, Replied)]
    formatted = answer and any(reply.purpose == "format" for reply in replies)
    if formatted and (stated := _stated_right(result.reasoning, answer, accepted)):
        return "formatter", f"the solver wrote: {_gist(stated)}"
    if how := next(filter(None, (near_miss(answer, expected) for expected in accepted)), None):
        return "near_miss", how
    if any(reply.purpose == "guess" and "." not in reply.lane for reply in replies):
        notices = (e.text for e in events if isinstance(e, Notice) and "limit is" in e.text)
        return "limit", next(notices, "the model had to guess").partition(";")[0]
    if not answer:
        return "no_answer", _gist(result.error or result.status)
    if withheld := [event.url for event in events if isinstance(event, Withheld)]:
        return "withheld", listing(withheld, 2)
    calls = _tool_calls(events)
    failed = [call for call in calls if call.outcome != "ok"]
    # A single error that the model recovered from is seldom the cause.
    if failed and (calls[-1].outcome != "ok" or 3 * len(failed) >= len(calls)):
        last = f"{failed[-1].call.name}: {_gist(failed[-1].text)}"
        return "tool_errors", f"{len(failed)} of {len(calls)} calls failed; last {last}"
    if not result.evidence:
        return "no_evidence", "no quote checked out" if calls else "no tool was called"
    return "other", ""


def _stated_right(reply: str, answer: str, accepted: Sequence[str]) -> str | None:
    """The solver's words, if they give an accepted answer."""
    if (stated := stated_in(reply)) and any(leaderboard_match(stated, one) for one in accepted):
        return stated
    last = re.split(r"\n|(?<=[.!?]) ", reply.strip())[-1]

    def says(text: str, words: str) -> bool:
        return bool(re.search(rf"(?<![\w.,-]){re.escape(words)}(?![.,]?\w)", text, re.IGNORECASE))

    return last if any(says(last, one) for one in accepted) and not says(reply, answer) else None


def _tool_calls(events: list[Event]) -> list[ToolFinished]:
    """A call that a resume repeated counts once."""
    return list({e.key: e for e in events if isinstance(e, ToolFinished)}.values())


def _gist(text: str) -> str:
    """The last line of a traceback, and the first of any other text."""
    lines = text.strip().splitlines() or [""]
    return lines[-1 if "Traceback" in text else 0].strip()[:160]

"""Whether what code computed rests on a source or the question, and not on the model's memory."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from gaia_agent.agent.evidence.sources import Sources, arguments_of
from gaia_agent.common.quotes import words
from gaia_agent.events import ToolFinished

_LITERAL = re.compile(r"(?<![\w.])\d[\d_]*(?:\.\d+)?")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_STRING = re.compile(r"""'([^'\n]{3,200})'|"([^"\n]{3,200})\"""")
_COMMENT = re.compile(r"(?:^| )# .*", re.MULTILINE)
_OPENS_A_FILE = re.compile(
    r"\b(?:load_\w{1,20}|read_\w{1,20}|open|glob|rglob|listdir|walk|PdfDocument|Document)\("
    r"|\bsheets\["
)
# Hours, days, weeks, degrees, bytes and the like, by their significant digits.
_CONSTANTS = {"12", "24", "52", "36", "18", "365", "366", "36525", "144", "864", "255", "1024"}
_NUMBER_WORDS = [
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
]


@dataclass(frozen=True)
class Origin:
    """`unknown` are the code's figures that neither a source nor the question holds."""

    has_known_input: bool
    unknown: list[str]

    @property
    def is_traced(self) -> bool:
        return self.has_known_input and not self.unknown


class Inputs:
    def __init__(self, sources: Sources, quoted: Sequence[str]) -> None:
        """`quoted` are the checked quotes, which may lie in a part that no result showed."""
        self._sources = sources
        self._quoted = quoted

    def origin_of(self, result: ToolFinished | None) -> Origin:
        """Where a result's inputs came from. For a file that code wrote, uses the latest code."""
        latest = next(reversed(self._origins.values()), Origin(False, []))
        return self._origins.get(result.key if result else "", latest)

    @cached_property
    def _origins(self) -> dict[str, Origin]:
        sources, run = self._sources, self._sources.run
        asked = "\n".join([*run.earlier.questions, run.job.question])
        read = [source.excerpt.text for source in sources.of_kind("quoted")]
        texts = "\n".join([asked, *read, *self._quoted])
        spelled = [str(_NUMBER_WORDS.index(word)) for word in words(asked) if word in _NUMBER_WORDS]
        files = set(run.workspace.names()) - run.workspace.ever_made()
        # A path in the code may hold figures too, as `2024/sales.csv` does.
        known = _figures_in(" ".join([texts, *spelled, *files]))
        origins = {}
        for result in sources.computations:
            code = _COMMENT.sub("", "\n".join(map(str, self._code_behind(result))))
            opens_file = any(name in code for name in files) or (
                bool(files and _OPENS_A_FILE.search(code))
            )
            calls_tools = any(each.from_code for each in sources.results)
            origin = _trace(code, known, texts, reads_source=opens_file or calls_tools)
            if origin.is_traced:
                known |= _figures_in(result.text) | _rounded_figures_in(result.text)
            origins[result.key] = origin
        return origins

    def _code_behind(self, result: ToolFinished) -> list[object]:
        """Only a stateful tool's earlier calls can have left variables behind."""
        sources = self._sources
        if not sources.run.toolbox.tools[result.call.name].stateful:
            return arguments_of(result)
        earlier = sources.computations[: sources.computations.index(result) + 1]
        calls = [each for each in earlier if each.call.name == result.call.name]
        return [value for call in calls for value in arguments_of(call)]


def _trace(code: str, known: set[str], texts: str, *, reads_source: bool) -> Origin:
    literals = list(dict.fromkeys(_LITERAL.findall(code)))
    # Code that reads a file is full of small indexes and lengths.
    least_digits = 3 if reads_source else 2
    unknown = [
        literal
        for literal in literals
        if len(_significant(literal)) >= least_digits
        and _significant(literal) not in known
        and _significant(literal) not in _CONSTANTS
    ]
    strings = ("".join(groups) for groups in _STRING.findall(code))
    has_known_input = (
        reads_source
        or any(_significant(literal) in known for literal in literals)
        or any(string.strip() and string in texts for string in strings)
    )
    return Origin(has_known_input, unknown)


def _figures_in(text: str) -> set[str]:
    """The numbers in the text. A comma is read both as a thousands mark and as a separator."""
    figures = set(_FIGURE.findall(text))
    parts = {part for figure in figures for part in figure.split(",")}
    return _all_significant(figures | parts)


def _rounded_figures_in(output: str) -> set[str]:
    """A model carries a long result over to its next sum with fewer decimals."""
    decimals = {float(each) for each in re.findall(r"(?<![\d.])\d{1,15}\.\d+", output)}
    return _all_significant(f"{each:.{places}f}" for each in decimals for places in range(7))


def _all_significant(figures: Iterable[str]) -> set[str]:
    return set(map(_significant, figures)) - {""}


def _significant(figure: str) -> str:
    """The significant digits, which are the same for `1,577`, `1.577` and `1577000`."""
    return re.sub(r"\D", "", figure).strip("0")

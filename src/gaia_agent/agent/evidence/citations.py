"""Checks the `[1]` marks of a longer answer, and numbers them as its evidence is numbered."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from gaia_agent.agent.evidence.support import NUMBER, holds_figure
from gaia_agent.answer import Evidence
from gaia_agent.common.quotes import words
from gaia_agent.util.listing import listing

UNVERIFIED = "[unverified]"

_MARK = r"\[\d{1,2}(?:, ?\d{1,2}){0,9}\](?!\()"
# Brackets inside a code span are not citation marks.
_MARKS = re.compile(rf"(?P<code>`[^`\n]+`)| ?(?:{_MARK} ?){{0,9}}{_MARK}")
_WRITTEN_PAGE = re.compile(
    r" ?[(\[](?:see )?(?:[\w.-]{1,80}, )?(?:pages?|slides?|pp?\.) ?\d[\d ,–-]{0,20}[)\]](?!\()",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?\]])(?<!\b[A-Z]\.) (?=[A-Z])")
_TABLE_RULE = re.compile(r"\|? ?:?-{3}[-:| ]*")
_LIST_MARK = re.compile(r" *(?:\d{1,3}[.)]|[-*+]) ")
_YEAR = re.compile(r"(?:19|20)\d\d")
_COMMON_WORDS = {
    *("the", "and", "for", "was", "were", "are", "has", "had", "have", "its", "that", "this"),
    *("with", "from", "but", "which", "because"),
}
_LEAST_WORDS = 5  # a shorter sentence, such as "Yes, it did.", needs no citation of its own


@dataclass(frozen=True)
class CitedAnswer:
    text: str
    doubts: list[str]


def marked_numbers(text: str) -> list[int]:
    marks = (found[0] for found in _MARKS.finditer(text) if not found["code"])
    return [int(number) for mark in marks for number in re.findall(r"\d+", mark)]


def remove_marks(text: str, numbers: Collection[int | None]) -> str:
    """Removes citation marks from a short answer. An index such as `x[1]` is kept."""

    def replacement(found: re.Match[str]) -> str:
        is_mark = found[0].startswith(" ") and set(marked_numbers(found[0])) <= set(numbers)
        return "" if is_mark else found[0]

    return _MARKS.sub(replacement, text)


def check_citations(
    answer: str, cited: Mapping[int, Sequence[Evidence]], evidence: list[Evidence], question: str
) -> CitedAnswer:
    """`cited` has what was found for each of the solver's numbers, all of it in `evidence`."""
    checker = _Checker(cited, evidence, question, f"{question}\n{answer}")
    lines = _WRITTEN_PAGE.sub("", answer).splitlines()
    is_code, checked = False, []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("```"):
            is_code = not is_code
        if is_code:
            checked.append(line)
        else:
            checked.append(checker.check_line(line, is_header=_is_rule(following)))
    return CitedAnswer("\n".join(checked), list(checker.doubts()))


def _is_rule(line: str) -> bool:
    return "|" in line and bool(_TABLE_RULE.fullmatch(line.strip()))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in words(text) if len(word) > 2 and word not in _COMMON_WORDS}


class _Checker:
    def __init__(
        self,
        cited: Mapping[int, Sequence[Evidence]],
        evidence: list[Evidence],
        question: str,
        context: str,
    ) -> None:
        self._cited = cited
        self._evidence = evidence
        self._context = context
        self._given_figures = {figure["digits"] for figure in NUMBER.finditer(question)}
        self._uncited = 0
        self._unfound = 0
        self._unrelated = 0
        self._unheld: list[str] = []

    def check_line(self, line: str, *, is_header: bool) -> str:
        if is_header or _is_rule(line) or line.startswith("#") or line.rstrip("* ").endswith(":"):
            return self._renumber(line)
        if not line.lstrip().startswith("|"):
            return " ".join(map(self._check_sentence, _SENTENCE_END.split(line)))
        # A cell with no citation mark is checked against the marks in its row.
        in_row = marked_numbers(line)
        if not in_row:
            self._uncited += 1
        cells = re.split(r"(?<!\\)\|", line)
        return "|".join(self._check_claim(cell, marked_numbers(cell) or in_row) for cell in cells)

    def doubts(self) -> Iterator[str]:
        if self._unfound:
            yield f"The quotes behind the claims marked {UNVERIFIED} were not found."
        if self._unheld:
            figures = listing(list(dict.fromkeys(self._unheld)))
            yield f"These figures are not in the quotes that are cited for them: {figures}."
        if self._unrelated:
            yield f"Sentences that share no word with the quotes they cite: {self._unrelated}."
        if self._uncited:
            yield f"Sentences or rows with no citation: {self._uncited}."

    def _check_sentence(self, sentence: str) -> str:
        numbers = marked_numbers(sentence)
        is_long, figures = len(sentence.split()) >= _LEAST_WORDS, self._figures(sentence)
        if not numbers and (is_long or figures):
            self._uncited += 1
        found = [each for number in numbers for each in self._cited.get(number, ())]
        if found and is_long and not figures and all(each.quote for each in found):
            quoted = " ".join(each.quote for each in found)
            if _stems(_MARKS.sub("", sentence)).isdisjoint(_stems(quoted)):
                self._unrelated += 1
        return self._check_claim(sentence, numbers)

    def _check_claim(self, claim: str, numbers: list[int]) -> str:
        found = [each for number in numbers for each in self._cited.get(number, ())]
        if not found or not all(each.quote for each in found):  # a picture has no words to check
            return self._renumber(claim)
        figures = self._figures(claim)
        unheld = [figure["digits"] for figure in figures if not self._is_held(figure, found)]
        self._unheld += unheld
        is_unsupported = bool(figures) and len(unheld) == len(figures)
        return self._renumber(claim, is_unsupported=is_unsupported)

    def _is_held(self, figure: re.Match[str], found: Sequence[Evidence]) -> bool:
        return any(holds_figure(each.quote, figure, self._context) for each in found)

    def _figures(self, claim: str) -> list[re.Match[str]]:
        """The numbers to check. Skips years, the question's numbers, and names such as `10-K`."""
        text = _MARKS.sub("", claim)
        start = found.end() if (found := _LIST_MARK.match(text)) else 0
        return [
            figure
            for figure in NUMBER.finditer(text, start)
            if not _YEAR.fullmatch(figure["digits"])
            and figure["digits"] not in self._given_figures
            and not re.search(r"[^\W\d][-.]?$", text[max(figure.start() - 2, 0) : figure.start()])
            and not re.match(r"-?[^\W\d]", text[figure.end() : figure.end() + 2])
        ]

    def _renumber(self, text: str, *, is_unsupported: bool = False) -> str:
        def replacement(marks: re.Match[str]) -> str:
            if marks["code"]:
                return marks[0]
            numbers = marked_numbers(marks[0])
            found = [each for number in numbers for each in self._cited.get(number, ())]
            own = sorted({self._evidence.index(each) + 1 for each in found})
            is_unfound = any(number not in self._cited for number in numbers)
            self._unfound += is_unfound
            flag = UNVERIFIED if is_unfound or is_unsupported else ""
            return " " + "".join(f"[{number}]" for number in own) + flag

        return _MARKS.sub(replacement, text)

"""The answer to a question, with its evidence and usage, and its explanation for a person."""

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, field_serializer
from pydantic_core import to_jsonable_python

from gaia_agent.util.markdown_text import block_quote, link_target, literal

Status = Literal[
    "answered", "guessed", "not_found", "attachment_missing", "failed", "cancelled", "out_of_quota"
]
Confidence = Literal["high", "medium", "low"]
EvidenceKind = Literal["quoted", "computed", "observed", "absent"]

# The playbook asks the solver for these lines.
RESERVATION = re.compile(r"^[ *_-]*(Assumed|Doubt)[*_]*:[*_]* *(.+)\n?", re.MULTILINE)
_NUMBERED_QUOTE = re.compile(r"^[ *-]*\[\d+\]", re.MULTILINE)
_MARK = re.compile(r"(?: (?:\[\d{1,2}\]){1,9})(?!\()")
_ENDING = re.compile(r"^[ #*_]*(?:(?i:(?:final )?answer)|NOT FOUND)[*_]*:", re.MULTILINE)


class Evidence(BaseModel, frozen=True):
    """Words that really occur in a tool result or an attachment.

    `kind` is `quoted` from a source, `computed` by code, `observed` by a model in a picture or
    sound, or `absent` for words that a search did not find. It is None in results stored without
    one. A picture that the model saw has an empty `quote`.

    `place` is for people: `page 54 (printed 52)`, `Plan!B2` or `12:40`. `page`, `sheet`, `cells`
    and `seconds` give it to programs. `file` is the file's name in the workspace, and `digest` the
    SHA-256 of the version that was read. `key` names the tool call in the trace.
    """

    source: str
    quote: str
    kind: EvidenceKind | None = None
    url: str | None = None
    place: str | None = None
    page: int | None = None
    sheet: str | None = None
    cells: str | None = None
    seconds: float | None = None
    file: str | None = None
    digest: str | None = None
    key: str | None = None

    @property
    def where(self) -> str:
        return f"{self.source}, {self.place}" if self.place else self.source

    @property
    def citation(self) -> str:
        """Such as `plan.xlsx, Plan!B2 (quoted)`."""
        return f"{self.where} ({self.kind})" if self.kind else self.where


class Usage(BaseModel, frozen=True):
    """`cost_usd` is None when a model of unknown price was used.

    With `free_plan`, free allowances covered every call, and `cost_usd` is a paid plan's price.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    free_plan: bool = False
    paid_searches: int = 0
    seconds: float = 0.0

    @property
    def is_billed(self) -> bool:
        """Whether any model call cost money, or may have."""
        return self.cost_usd != 0 and not self.free_plan


class Answer(BaseModel, frozen=True):
    """The outcome of one question. Where there is no answer, `error` says why.

    In a longer answer, `[2]` cites the second of `evidence`.
    """

    answer: str | None = None
    is_markdown: bool = False  # the answer is sentences or a table, and not a bare value
    status: Status
    confidence: Confidence | None = None
    confidence_reason: str = ""
    doubts: list[str] = []
    reasoning: str = ""
    evidence: list[Evidence] = []
    steps: int = 0
    models: list[str] = []
    candidates: list[str | None] = []
    usage: Usage = Usage()
    error: str | None = None
    retry_at: float | None = None  # when out of quota, the Unix time at which a model is due back
    files: list[Path] = []
    data: Any = None
    conversation: str | None = None

    @property
    def explanation(self) -> str:
        """The reasoning without what is shown apart: doubts, numbered quotes and the answer."""
        lines = _ENDING.split(self.reasoning)[0].splitlines()
        kept = (line for line in lines if not self._is_shown_apart(line))
        text = "\n".join(kept)
        if _NUMBERED_QUOTE.search(self.reasoning):  # these are the solver's own, unchecked numbers
            text = _MARK.sub("", text)
        return text.strip()

    def _is_shown_apart(self, line: str) -> bool:
        if found := RESERVATION.match(line):
            return f"{found[1]}: {found[2].strip()}" in self.doubts
        return bool(_NUMBERED_QUOTE.match(line))

    @field_serializer("data")
    def _data_as_json(self, data: Any) -> Any:
        """A pydantic model is stored in the form that its schema describes."""
        return to_jsonable_python(data, by_alias=True, serialize_unknown=True)

    def _repr_markdown_(self) -> str:
        return explain(self)


def explain(answer: Answer) -> str:
    """Markdown: the answer with its data, method, assumptions and doubts, citations and files."""
    if answer.answer is None:
        head = f"**No answer** ({answer.status}). {literal(answer.error or '')}"
    else:
        trust = f", with {answer.confidence} confidence" if answer.confidence else ""
        head = f"**Answer:** {literal(answer.answer)}\n\n{answer.status.capitalize()}{trust}."
    doubts = [f"- {literal(doubt)}" for doubt in _doubts(answer)]
    data = json.dumps(answer.model_dump(include={"data"})["data"], indent=2, ensure_ascii=False)
    sections = {
        "Data": [] if answer.data is None else [textwrap.indent(data, "    ")],
        "Method": [block_quote(RESERVATION.sub("", answer.reasoning))],
        "Assumptions and doubts": (doubts or ["None was stated."]) if answer.answer else [],
        "Citations": [f"{n}. {_cited(found)}" for n, found in enumerate(answer.evidence, 1)],
        "Files": [f"- {literal(str(path))}" for path in answer.files],
    }
    filled = ("\n".join([f"## {title}\n", *rows]) for title, rows in sections.items() if any(rows))
    return "\n\n".join([head, *filled])


def _doubts(answer: Answer) -> Iterator[str]:
    """The solver's own, and then those that code can see."""
    yield from (f"{kind}: {text}" for kind, text in RESERVATION.findall(answer.reasoning))
    if answer.status == "guessed":
        yield "This is a guess: a limit was reached, or every tool call failed."
    if not answer.evidence:
        yield "No quote could be checked against a source."
    elif any(found.kind == "observed" for found in answer.evidence):
        yield "Some evidence is what a model made of a picture or sound, which can be wrong."
    if len(set(answer.candidates)) > 1:
        yield f"The attempts gave: {'; '.join(each or 'no answer' for each in answer.candidates)}."


def _cited(found: Evidence) -> str:
    source = f"<{address}>" if (address := link_target(found.url)) else literal(found.source)
    place = f", {literal(found.place)}" if found.place else ""
    kind = f" ({found.kind})" if found.kind else ""
    return f"{source}{place}{kind}: “{literal(found.quote)}”"

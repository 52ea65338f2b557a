"""The answer to a question, with its evidence and usage, and its explanation for a person."""

import base64
import json
import re
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, field_serializer
from pydantic_core import to_jsonable_python

from gaia_agent.util.markdown_text import block_quote, inert, link_target, literal

Status = Literal[
    "answered", "guessed", "not_found", "attachment_missing", "failed", "cancelled", "out_of_quota"
]
Confidence = Literal["high", "medium", "low"]
EvidenceKind = Literal["quoted", "computed", "observed", "absent"]

# The playbook asks the solver for these lines.
_RESERVATION = re.compile(r"[ *_-]*(Assumed|Doubt)s?[*_]*:[*_]* *(.+)", re.IGNORECASE)
# One may also follow a sentence, or stand in a numbered list, a heading or a block quote.
_BEFORE_RESERVATION = re.compile(r"(?<=[.!?;)#>]) (?=[*_]{0,2}(?:Assumed|Doubt)s?[*_]{0,2}:)")
_NO_RESERVATION = re.compile(r"(?:none|nothing|no doubts?|n/a|no)?[\W_]*", re.IGNORECASE)
_NUMBERED_QUOTE = re.compile(r"^[ *-]*\[\d{1,2}\][*:]* +\S", re.MULTILINE)
_MARK = re.compile(r"(?: (?:\[\d{1,2}\]){1,9})(?!\()")
_ENDING = re.compile(r"^[ #*_]*(?:(?i:(?:final )?answer)|NOT FOUND)[*_]*:", re.MULTILINE)

_CHART_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif"}
_LARGEST_CHART = 5_000_000  # bytes; a notebook stores what it shows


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
    is_confirmed: bool = False  # the judge checked it in a fresh context, and found no fault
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
        endings = list(_ENDING.finditer(self.reasoning))
        text = self.reasoning[: endings[-1].start()] if endings else self.reasoning
        text = "\n".join(line for line in text.splitlines() if not self._is_shown_apart(line))
        if _NUMBERED_QUOTE.search(self.reasoning):  # these are the solver's own, unchecked numbers
            text = _MARK.sub("", text)
        return text.strip()

    def _is_shown_apart(self, line: str) -> bool:
        """An answer that was stored without `doubts` keeps them in its explanation."""
        return is_aside(line) and all(doubt in self.doubts for doubt in stated_doubts(line))

    @field_serializer("data")
    def _data_as_json(self, data: Any) -> Any:
        """A pydantic model is stored in the form that its schema describes."""
        return to_jsonable_python(data, by_alias=True, serialize_unknown=True)

    def _repr_markdown_(self) -> str:
        return "\n\n".join([explain(self), *filter(None, map(_embed_chart, self.files))])


def is_aside(line: str) -> bool:
    """Whether this line of a reply is an assumption, a doubt or a numbered quote."""
    return bool(_RESERVATION.match(line) or _NUMBERED_QUOTE.match(line))


def stated_doubts(reply: str) -> list[str]:
    """A reply's `Assumed:` and `Doubt:` lines. `Doubt: none` is not one."""
    lines = (line for line in reply.splitlines() if not _NUMBERED_QUOTE.match(line))
    pieces = (piece for line in lines for piece in _BEFORE_RESERVATION.split(line))
    found = filter(None, map(_RESERVATION.match, pieces))
    return [
        f"{line[1].capitalize()}: {line[2].strip()}"
        for line in found
        if not _NO_RESERVATION.fullmatch(line[2])
    ]


def explain(answer: Answer) -> str:
    """Markdown: the answer with its rating, data, method, doubts, citations and files."""
    data = json.dumps(answer.model_dump(include={"data"})["data"], indent=2, ensure_ascii=False)
    sections = [
        _headline(answer),
        describe_rating(answer),
        _section("Data", [] if answer.data is None else [textwrap.indent(data, "    ")]),
        describe_grounds(answer),
    ]
    return "\n\n".join(filter(None, sections))


def describe_rating(answer: Answer) -> str:
    if answer.answer is None:
        return ""
    trust = f", with {answer.confidence} confidence" if answer.confidence else ""
    return f"{answer.status.capitalize()}{trust}. {literal(answer.confidence_reason)}".strip()


def describe_grounds(answer: Answer) -> str:
    """Markdown: the method, assumptions and doubts, citations and files."""
    citations = [f"{n}. {_describe_citation(found)}" for n, found in enumerate(answer.evidence, 1)]
    sections = [
        _section("Method", [block_quote(answer.explanation)]),
        _section("Assumptions and doubts", [f"- {literal(doubt)}" for doubt in answer.doubts]),
        _section("Citations", citations),
        _section("Files", [f"- {literal(str(path))}" for path in answer.files]),
    ]
    return "\n\n".join(filter(None, sections))


def _headline(answer: Answer) -> str:
    if answer.status == "not_found":
        return f"**Not found.** {literal(answer.error or '')}"
    if answer.answer is None:
        return f"**No answer** ({answer.status}). {literal(answer.error or '')}"
    if answer.is_markdown:
        has_code = "```" in answer.answer or "~~~" in answer.answer  # which may be left open
        return f"**Answer:**\n\n{block_quote(answer.answer) if has_code else inert(answer.answer)}"
    return f"**Answer:** {literal(answer.answer)}"


def _section(title: str, rows: list[str]) -> str:
    return "\n".join([f"## {title}\n", *rows]) if any(rows) else ""


def _describe_citation(found: Evidence) -> str:
    address = link_target(found.url)
    source = f"<{address}>" if address else literal(found.source)
    place = f", {literal(found.place)}" if found.place else ""
    kind = f" ({found.kind})" if found.kind else ""
    quote = f": “{literal(found.quote)}”" if found.quote else ""
    return f"{source}{place}{kind}{quote}"


def _embed_chart(path: Path) -> str | None:
    """A notebook cannot load a file from outside its folder, so the picture goes in the text."""
    kind = _CHART_TYPES.get(path.suffix.lower())
    with suppress(OSError):
        if kind and path.stat().st_size <= _LARGEST_CHART:
            data = base64.b64encode(path.read_bytes()).decode()
            return f"![Chart](data:image/{kind};base64,{data})"
    return None

"""A chat prompt in the neutral form from which each provider's request is built.

It has one system text, unique ids of nine letters or digits, each call's result straight after
it, and a user or tool turn at the end: what the strictest provider demands.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

Json = dict[str, Any]

ISSUED = "issued"  # in `additional_kwargs`: signatures and thinking, for their own model only
EXAMPLE = "example"  # the `name` of a user message that belongs to an example turn
_MEDIA_TOKENS = 1000
_TURN_TOKENS = 8
_UNSAFE_IN_NAME = re.compile(r"[^\w-]", re.ASCII)
_SAFE_ID = re.compile(r"[A-Za-z0-9]{9}")
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


@dataclass(frozen=True)
class MediaPart:
    kind: Literal["image", "audio"]
    base64: str
    mime_type: str
    name: str = ""

    @property
    def url(self) -> str:
        return f"data:{self.mime_type};base64,{self.base64}"


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: Json
    broken: str | None = None  # arguments that were not a JSON object
    extras: Json = field(default_factory=dict)  # the issuer's own keys, such as a signature
    written: str = field(default="", compare=False)  # the arguments as the model wrote them

    @cached_property
    def json(self) -> str:
        return _ENCODER.encode(self.arguments)


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant", "tool"]
    parts: Sequence[str | MediaPart] = ()
    calls: Sequence[Call] = ()
    answers: Call | None = None
    failed: bool = False
    issued: Json = field(default_factory=dict)
    is_example: bool = False  # the user's side of an example turn

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def media(self) -> list[MediaPart]:
        return [part for part in self.parts if isinstance(part, MediaPart)]

    @property
    def tokens(self) -> int:
        text = self.text + "".join(call.name + call.json for call in self.calls)
        return (
            _tokens(text) + _MEDIA_TOKENS * len(self.media) + _TURN_TOKENS * (1 + len(self.calls))
        )


@dataclass(frozen=True)
class Prompt:
    """`tools` are bare function schemas. `choice` is a tool's name, `required`, `none` or None."""

    system: str
    turns: Sequence[Turn]
    tools: Sequence[Json] = ()
    choice: str | None = None
    reply_schema: Json | None = None  # the JSON schema that the reply is decoded under
    more_reasoning: bool = False  # whether to ask for the endpoint's `thorough_effort` of reasoning

    @classmethod
    def of(
        cls,
        messages: Iterable["BaseMessage"],
        tools: Iterable[Json] = (),
        choice: str | None = None,
    ) -> "Prompt":
        messages = list(messages)
        system = "\n\n".join(str(m.text) for m in messages if m.type == "system")
        turns = _join_turns(_pair_calls([m for m in messages if m.type != "system"]))
        if not turns or turns[0].role != "user":
            turns.insert(0, Turn("user", ["Begin."]))
        if turns[-1].role == "assistant":
            turns.append(Turn("user", ["Go on."]))
        return cls(system, turns, [tool.get("function", tool) for tool in tools], choice)

    @property
    def tokens(self) -> int:
        """An estimate, which each endpoint's `token_ratio` corrects."""
        schemas = _tokens(json.dumps(self.tools)) if self.tools else 0
        return _tokens(self.system) + schemas + sum(turn.tokens for turn in self.turns)

    @property
    def callable_tools(self) -> Sequence[Json]:
        return () if self.choice == "none" else self.tools

    @property
    def forced(self) -> bool:
        return bool(self.tools) and self.choice not in (None, "none")

    def count(self, kind: str) -> int:
        return sum(media.kind == kind for turn in self.turns for media in turn.media)

    def then(self, *turns: Turn) -> "Prompt":
        return replace(self, turns=_join_turns([*self.turns, *turns]))

    def asking(self, question: str) -> "Prompt":
        """This prompt's system text and example turns, followed by another question."""
        examples = takewhile(lambda turn: turn.role != "user" or turn.is_example, self.turns)
        return replace(self, turns=[*examples, Turn("user", [question])])

    def without(self, kind: str, keep: int = 0) -> "Prompt":
        """Replaces each picture or sound, except the last `keep`, by a note that names a tool."""
        left = iter(range(self.count(kind), 0, -1))
        noun, tool = ("picture", "look") if kind == "image" else ("sound", "listen")
        is_offered = any(each["name"] == tool for each in self.tools)
        advice = f" Ask about it with the `{tool}` tool." if is_offered else ""

        def pointer(part: str | MediaPart) -> str | MediaPart:
            if isinstance(part, str) or part.kind != kind or next(left) <= keep:
                return part
            what = f"{noun} {part.name}".strip()
            return f"[The {what} cannot be shown to you.{advice}]"

        turns = [replace(turn, parts=[*map(pointer, turn.parts)]) for turn in self.turns]
        return replace(self, turns=turns)


def estimate_tokens(messages: Iterable["BaseMessage"], tools: Sequence[Json] = ()) -> int:
    """Much as `Prompt.tokens`, without the cost of rebuilding the history."""
    total = _tokens(json.dumps(tools)) if tools else 0
    for message in messages:
        total += _TURN_TOKENS
        for part in _parts(message.content):
            total += _tokens(part) if isinstance(part, str) else _MEDIA_TOKENS
        for call in message.tool_calls if message.type == "ai" else ():  # type: ignore[attr-defined]
            total += _TURN_TOKENS + _tokens(call["name"] + _ENCODER.encode(call["args"]))
    return total


def _tokens(text: str) -> int:
    return (len(text) if text.isascii() else len(text.encode(errors="replace"))) // 4


def _pair_calls(messages: Sequence["BaseMessage"]) -> Iterator[Turn]:
    """Puts each call's result straight after it, and whatever came between after the last."""
    used: set[str] = set()
    starts = [index for index, message in enumerate(messages) if message.type == "ai"]
    for start, end in zip([0, *starts], [*starts, len(messages)], strict=True):
        rest: list[Any] = list(messages[start:end])
        if rest and rest[0].type == "ai":
            yield from _exchange(rest.pop(0), rest, used)
        for message in rest:
            yield Turn("user", _parts(message.content), is_example=message.name == EXAMPLE)


def _exchange(reply: Any, rest: list[Any], used: set[str]) -> Iterator[Turn]:
    """A reply and its results, which are taken out of `rest`."""
    issued = reply.additional_kwargs.get(ISSUED) or {}
    calls, results = [], []
    shown: list[MediaPart] = []
    signed = issued.get("calls", {})
    # A message lists its broken calls apart, but the signed call must stay the first.
    every = [*reply.tool_calls, *reply.invalid_tool_calls]
    for made in sorted(every, key=lambda made: made["id"] not in signed):
        call = Call(
            _safe_id(made["id"] or "", used),
            _UNSAFE_IN_NAME.sub("_", made["name"] or "")[:64] or "unnamed",
            made["args"] if isinstance(made["args"], dict) else {},
            extras=signed.get(made["id"], {}),
        )
        calls.append(call)
        answers = (i for i, m in enumerate(rest) if getattr(m, "tool_call_id", 0) == made["id"])
        if (index := next(answers, None)) is None:
            results.append(Turn("tool", ["This call was not run."], answers=call, failed=True))
            continue
        message = rest.pop(index)
        parts = _parts(message.content)
        shown += (part for part in parts if isinstance(part, MediaPart))
        text = "\n\n".join(part for part in parts if isinstance(part, str)) or "(no output)"
        results.append(Turn("tool", [text], answers=call, failed=message.status == "error"))
    texts = [part for part in _parts(reply.content) if isinstance(part, str)]
    yield Turn("assistant", texts, calls, issued=issued)
    yield from results
    if shown:
        yield Turn("user", shown)


def _join_turns(turns: Iterable[Turn]) -> list[Turn]:
    """Drops empty turns and joins neighbours of one speaker, as chat templates demand."""
    joined: list[Turn] = []
    for turn in turns:
        if not turn.parts and not turn.calls:
            continue
        if joined and joined[-1].role == turn.role != "tool":
            turn = replace(turn, parts=[*joined.pop().parts, *turn.parts])
        joined.append(turn)
    return joined


def _safe_id(given: str, used: set[str]) -> str:
    while given in used or not _SAFE_ID.fullmatch(given):
        given = hashlib.sha256(given.encode(errors="replace")).hexdigest()[:9]
    used.add(given)
    return given


def _parts(content: str | Sequence[str | Json]) -> list[str | MediaPart]:
    if isinstance(content, str):
        return [content] if content and not content.isspace() else []
    parts = [block if isinstance(block, str) else _part(block) for block in content]
    return [part for part in parts if isinstance(part, MediaPart) or part.strip()]


def _part(block: Mapping[str, Any]) -> str | MediaPart:
    if block.get("type") in ("image", "audio"):
        name = block.get("extras", {}).get("name", "")
        return MediaPart(block["type"], block["base64"], block["mime_type"], name)
    return str(block.get("text", "")) if block.get("type") == "text" else ""

"""A worked example: a question, and a way to approach it."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import yaml

BUILT_IN = "built-in"


@dataclass(frozen=True)
class Example:
    """`id` is unique within its `origin`."""

    origin: str
    id: str
    question: str
    method: str

    @property
    def key(self) -> tuple[str, str]:
        return self.origin, self.id

    @property
    def corpus(self) -> str:
        return self.origin.partition(": ")[0]

    @property
    def text(self) -> str:
        return f"{self.question}\n{self.method}"


def origin_of(corpus: str, place: Path) -> str:
    """The origin's name. It includes the path, so files with the same name stay distinct."""
    return f"{corpus}: {place}"


def built_in() -> list[Example]:
    text = Path(__file__).with_name("built_in.yaml").read_text(encoding="utf-8")
    rows = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return [Example(BUILT_IN, **row) for row in rows]


def overlap(one: str, other: str) -> float:
    """How nearly one question copies the other, from 0 to 1.

    Shared word pairs catch a copy with sentences added; shared words catch one that is reordered.
    """
    first, second = (re.findall(r"[^\W\u2e80-\u9fff]+|\w", t.casefold()) for t in (one, other))
    if not first or not second:
        return float(one.strip() == other.strip())
    words = len({*first} & {*second}) / len({*first, *second})
    pairs, other_pairs = set(pairwise(first)), set(pairwise(second))
    return max(words, len(pairs & other_pairs) / max(min(len(pairs), len(other_pairs)), 4))

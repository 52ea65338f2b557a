"""The parts of a text that bear on a question. A small model reads slowly, and gets lost."""

import math
import re
import textwrap
from collections import Counter

GAP = "[…]"
_PIECE_CHARS = 300


def excerpt(text: str, question: str, chars: int) -> str:
    """About `chars` of the text, in its order, with every omission marked."""
    if len(text) <= chars:
        return text
    pieces = _pieces(text)
    scores = _scores(pieces, question)
    # A fact often stands next to the line that names its subject.
    near = [score + sum(scores[max(n - 1, 0) : n + 2]) / 4 for n, score in enumerate(scores)]
    kept: set[int] = set()
    for n in sorted(range(len(pieces)), key=lambda n: -near[n]):
        if (chars := chars - len(pieces[n]) - len(GAP)) < 0 and kept:
            break
        kept.add(n)
    shown = [n for n in range(len(pieces)) if n in kept or n - 1 in kept or n == 0]
    return "\n".join(pieces[n] if n in kept else GAP for n in shown)


def quote(text: str, answer: str, question: str) -> str | None:
    """The line or sentence of the text that holds the answer and best fits the question."""
    pieces = _pieces(text)
    wanted = re.compile(rf"(?<!\w){re.escape(answer)}(?!\w)", re.IGNORECASE)
    scored = zip(_scores(pieces, question), pieces, strict=True)
    holding = [(score, piece) for score, piece in scored if wanted.search(piece)]
    return max(holding)[1] if holding else None


def _pieces(text: str) -> list[str]:
    return [
        piece
        for line in text.splitlines()
        for part in (re.split(r"(?<=[.!?。])\s+", line) if len(line) > _PIECE_CHARS else [line])
        for piece in textwrap.wrap(part, _PIECE_CHARS, break_on_hyphens=False)
    ]


def _scores(pieces: list[str], question: str) -> list[float]:
    asked = _stems(question)
    shared = [_stems(piece) & asked for piece in pieces]
    counts = Counter(stem for stems in shared for stem in stems)
    return [sum(math.log((len(pieces) + 1) / counts[s]) for s in sorted(stems)) for stems in shared]


def _stems(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    return {word.removesuffix("s")[:5] if word.isalpha() else word for word in words}

"""Finds a quote in a PDF page's raw text, whose spacing and order differ from the reader's."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

# A whole number, one character of a script that has no spaces, or a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_LEAST_SHARE = 0.7  # of a quote's letters, for its pieces to be marked
_MOST_WORDS = 300  # of a quote


class Marks(NamedTuple):
    """`spans` are offsets in the text. `places` counts where the quote stands in one piece."""

    spans: list[tuple[int, int]]
    places: int


class _Words:
    """A text's words run together, so that spaces, hyphens and table rules make no difference."""

    def __init__(self, text: str) -> None:
        found = list(_WORD.finditer(text))
        self.spans = [word.span() for word in found]
        self.words = [unicodedata.normalize("NFKC", word[0]).casefold() for word in found]
        self._joined = "".join(self.words)
        starts = accumulate(map(len, self.words), initial=0)
        self._index_at = {offset: index for index, offset in enumerate(starts)}

    def find(self, words: Sequence[str]) -> list[range]:
        """Each run of whole words that spells these."""
        wanted, runs = "".join(words), []
        start = self._joined.find(wanted)
        while start >= 0:
            if start in self._index_at and start + len(wanted) in self._index_at:
                runs.append(range(self._index_at[start], self._index_at[start + len(wanted)]))
            start = self._joined.find(wanted, start + 1)
        # The cells 2 and 3 also spell 23.
        alike = [run for run in runs if self.words[run.start : run.stop] == list(words)]
        return alike or runs

    def span(self, run: range) -> tuple[int, int]:
        return self.spans[run[0]][0], self.spans[run[-1]][1]


def mark_quote(quote: str, text: str) -> Marks:
    """Marks every occurrence of the quote, or else its pieces, such as the cells of a row."""
    page, words = _Words(text), _Words(quote.replace("<br>", " ")).words[:_MOST_WORDS]
    if not words:
        return Marks([], 0)
    if runs := page.find(words):
        return Marks([page.span(run) for run in runs], len(runs))
    pieces = _split_into_pieces(words, page)
    if sum(letters for letters, _ in pieces) < _LEAST_SHARE * sum(map(len, words)):
        return Marks([], 0)
    # The piece with the fewest places, and then the longest, says where the others are.
    anchor = min(pieces, key=lambda piece: (len(piece[1]), -piece[0]))[1][0]
    nearest = (min(runs, key=lambda run: abs(run.start - anchor.start)) for _, runs in pieces)
    return Marks(sorted({page.span(run) for run in nearest}), 0)


def _split_into_pieces(words: Sequence[str], page: _Words) -> list[tuple[int, list[range]]]:
    """The longest runs of the words that the page has: each one's letters, and its places."""
    pieces, start = [], 0
    while start < len(words):
        end, places = start, []
        while end < len(words) and (longer := page.find(words[start : end + 1])):
            end, places = end + 1, longer
        if places:
            pieces.append((sum(map(len, words[start:end])), places))
        start = max(end, start + 1)
    return pieces

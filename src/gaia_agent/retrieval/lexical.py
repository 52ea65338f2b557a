"""BM25 over stemmed words."""

import re
import unicodedata
from collections.abc import Sequence

import bm25s
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS

# Scripts written without spaces are taken a character at a time.
_WORD = re.compile(r"[^\W_\u2e80-\u9fff]+|[\u2e80-\u9fff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
STOP_WORDS = frozenset(STOPWORDS_EN_PLUS)


def terms(texts: Sequence[str]) -> list[list[str]]:
    stemmer = Stemmer.Stemmer("english")
    plain = (_ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold() for text in texts)
    words = ([word for word in _WORD.findall(text) if word not in STOP_WORDS] for text in plain)
    return [stemmer.stemWords(each) for each in words]


class Bm25Index:
    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        self._index = None
        if any(documents := terms(texts)):
            self._index = bm25s.BM25()
            self._index.index(documents, show_progress=False)

    def scores(self, query: str) -> list[float]:
        """One for each text; 0 where it shares no term with the query."""
        if not self._index or not (wanted := list(dict.fromkeys(terms([query])[0]))):
            return [0.0] * self._size
        return list(map(float, self._index.get_scores(wanted)))

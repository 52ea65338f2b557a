"""Applies a query's operators to the hits, for a service that refuses them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from gaia_agent.web.search.hits import Hit

_TERM = re.compile(r'(-?)(?:([a-z]{1,12}):(?!//))?(?:"([^"]{0,500})"|([^\s"()]+))')


@dataclass(frozen=True)
class PlainQuery:
    """`words` are the query without its operators."""

    words: str
    sites: Sequence[str]
    barred_sites: Sequence[str]
    phrases: Sequence[str]
    barred_words: Sequence[str]

    @classmethod
    def of(cls, query: str) -> Self:
        words, sites, phrases = [], [], []
        barred_sites: list[str] = []
        barred_words: list[str] = []
        for minus, operator, phrase, word in _TERM.findall(re.sub("[“”]", '"', query)):
            text = phrase or word
            if minus:
                (barred_sites if operator == "site" else barred_words).append(text.lower())
            elif text not in ("OR", "AND", ""):
                words.append(text)
                if operator == "site":
                    sites.append(text.lower())
                elif phrase:
                    phrases.append(phrase.lower())
        return cls(" ".join(words), sites, barred_sites, phrases, barred_words)

    def allows(self, hit: Hit) -> bool:
        words = re.findall(r"\w+", _text(hit))
        return (
            (not self.sites or any(_is_on(hit, site) for site in self.sites))
            and not any(_is_on(hit, site) for site in self.barred_sites)
            and not any(word in words for word in self.barred_words)
        )

    def shows_phrases(self, hit: Hit) -> bool:
        return all(phrase in _text(hit) for phrase in self.phrases)


def _text(hit: Hit) -> str:
    return f"{hit.title} {hit.snippet}".lower()


def _is_on(hit: Hit, site: str) -> bool:
    host, _, path = site.rpartition("://")[2].partition("/")
    address = urlsplit(hit.url.lower())
    is_host = f".{address.hostname}".endswith(f".{host.lstrip('*.')}")
    return is_host and address.path.startswith(f"/{path}" if path else "")

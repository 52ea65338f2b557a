"""The invented world that tasks add to: pages, wiki articles, captures, papers and boats."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape

_STARTS = (
    "Bral Cor Dun Esk Fal Gar Hol Isk Jor Kel Lun Mor Nar Osk Pra Quil Ros Sel Tam Ul Vey Wren"
)
_MIDDLES = "a e i o an el or is"
_ENDS = "dal vik mere stow garth holm ney wick sund by ton rath"
_GIVEN = "Ada Bram Cleo Dov Edda Finn Greta Hugo Ines Joss Kaia Lev Mira Nils Orla Piet Runa Sven"


@dataclass(frozen=True)
class Problem:
    """One task. Its file is only generated when the task is run."""

    level: int
    question: str
    answer: object
    file_name: str = ""
    file: Callable[[], bytes] = bytes


@dataclass(frozen=True)
class WikiRevision:
    number: int
    date: str
    user: str
    comment: str
    html: str


@dataclass(frozen=True)
class Paper:
    """A preprint has no `venue`."""

    number: str
    title: str
    authors: list[str]
    date: str
    venue: str
    abstract: str


@dataclass(frozen=True)
class Boat:
    name: str
    kind: str
    port: str
    built: int
    owner: str
    status: str = "active"


@dataclass
class World:
    rng: random.Random = field(default_factory=random.Random)
    pages: dict[str, str] = field(default_factory=dict)
    unlisted: set[str] = field(default_factory=set)  # pages that search does not find
    files: dict[str, bytes] = field(default_factory=dict)
    captures: dict[str, dict[str, str]] = field(default_factory=dict)
    wiki: dict[str, list[WikiRevision]] = field(default_factory=dict)
    papers: list[Paper] = field(default_factory=list)
    boats: list[Boat] = field(default_factory=list)
    _names: set[str] = field(default_factory=set)

    def name(self) -> str:
        """A word that nothing else in the world is called."""
        parts = (self.rng.choice(words.split()) for words in (_STARTS, _MIDDLES, _ENDS))
        if (name := "".join(parts)) in self._names:
            return self.name()
        self._names.add(name)
        return name

    def names(self, count: int) -> list[str]:
        return [self.name() for _ in range(count)]

    def person(self) -> str:
        return f"{self.rng.choice(_GIVEN.split())} {self.name()}"

    def numbers(self, count: int, least: int, most: int) -> list[int]:
        """All different, so that there are no ties."""
        return self.rng.sample(range(least, most + 1), count)

    def publish(self, path: str, title: str, *blocks: str, captured: str = "") -> str:
        """Puts a page on the live web, or with `captured` in the archive at that date."""
        body = "".join(block if block.startswith("<") else paragraph(block) for block in blocks)
        html = page(title, body)
        if captured:
            self.captures.setdefault(path, {})[captured.replace("-", "") + "120000"] = html
        else:
            self.pages[path] = html
        return path

    def edit(self, title: str, date: str, *blocks: str, user: str = "", comment: str = "") -> None:
        """Adds a wiki revision; call it in order of date."""
        number = 1000 + sum(map(len, self.wiki.values()))
        html = "".join(block if block.startswith("<") else paragraph(block) for block in blocks)
        revision = WikiRevision(number, date, user or self.name(), comment or "update", html)
        self.wiki.setdefault(title, []).append(revision)

    def paper(
        self, title: str, authors: list[str], date: str, pdf: bytes, venue: str = ""
    ) -> Paper:
        number = f"{date[2:4]}{date[5:7]}.{10100 + len(self.papers) * 37}"
        abstract = f"We report on {title[0].lower()}{title[1:]}, with methods and data in full."
        self.papers.append(paper := Paper(number, title, authors, date, venue, abstract))
        self.files[f"/papers/{number}.pdf"] = pdf
        credit = f"By {', '.join(authors)}. {venue or 'Preprint'}, {date}."
        self.publish(f"/papers/{number}", title, credit, abstract, link(f"{number}.pdf", "PDF"))
        return paper


def page(title: str, body: str) -> str:
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{escape(title)}</title></head>'
        f"<body><h1>{escape(title)}</h1>{body}</body></html>"
    )


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def link(target: str, text: str) -> str:
    return f'<p><a href="{escape(target)}">{escape(text)}</a></p>'


def table(header: Iterable[str], rows: Iterable[Iterable[object]], kind: str = "wikitable") -> str:
    def row(cells: Iterable[object], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    lines = [row(header, "th"), *(row(cells, "td") for cells in rows)]
    return f'<table class="{kind}">{"".join(lines)}</table>'

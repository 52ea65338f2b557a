"""A document's sections in an SQLite FTS5 index, which is cached by their text."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from gaia_agent.common.document import Heading
from gaia_agent.common.tables import Tables
from gaia_agent.common.text_cache import TextCache
from gaia_agent.retrieval.passages.splitting import Piece
from gaia_agent.retrieval.passages.words import Words, is_caption, is_title, row_label

# `top` has the titles that open a page or that the outline gives it; `label` the rows' labels.
FIELDS = ("body", "top", "title", "caption", "label")
LINE_BREAK = "0x0"  # stands between the lines of each field but the body; no stem looks like it
_TOP_LINES = 6
_CAPTION_CHARS = 120
_WORTH_CACHING = 20_000  # characters

Positions = dict[tuple[int, str], list[int]]  # of one stem, by section and field


@dataclass
class Postings:
    """Where the wanted stems occur. `lengths` and `rows` count each section's stems and rows."""

    lengths: list[int] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    stems: defaultdict[str, Positions] = field(default_factory=lambda: defaultdict(dict))

    def add(
        self,
        sections: Sequence[Piece],
        outline: Sequence[Heading],
        wanted: Collection[str],
        cache: TextCache | None,
    ) -> None:
        """Adds one document, whose sections are numbered on from those before."""
        first = len(self.lengths)
        with closing(sqlite3.connect(":memory:")) as database:
            _load(database, sections, outline, cache)
            for length, rows in database.execute("SELECT length, rows FROM sizes ORDER BY rowid"):
                self.lengths.append(length)
                self.rows.append(rows)
            for stem in wanted:
                positions = self.stems[stem]
                query = "SELECT doc, col, offset FROM positions WHERE term = ?"
                for section, column, offset in database.execute(query, (stem,)):
                    positions.setdefault((first + section, column), []).append(offset)

    def phrase(self, stems: Sequence[str]) -> Positions:
        """Where these stems stand one after the other."""
        found = self.stems[stems[0]]
        for distance, stem in enumerate(stems[1:], 1):
            later, narrowed = self.stems[stem], {}
            for key in found.keys() & later.keys():
                starts = {offset - distance for offset in later[key]}.intersection(found[key])
                if starts:
                    narrowed[key] = sorted(starts)
            found = narrowed
        return found


def _load(
    database: sqlite3.Connection,
    sections: Sequence[Piece],
    outline: Sequence[Heading],
    cache: TextCache | None,
) -> None:
    if not cache or sum(piece.end - piece.start for piece in sections) < _WORTH_CACHING:
        _build(database, sections, outline)
        return
    digest = hashlib.sha256(ascii(outline).encode())
    for piece in sections:
        digest.update(f"\0{piece.part.place}\0{piece.text}".encode(errors="replace"))
    if saved := cache.get("index", digest.hexdigest()):
        database.deserialize(saved)
    else:
        _build(database, sections, outline)
        cache.put(database.serialize(), "index", digest.hexdigest())


def _build(
    database: sqlite3.Connection, sections: Sequence[Piece], outline: Sequence[Heading]
) -> None:
    columns = ", ".join(FIELDS)
    database.executescript(
        f"""
        CREATE VIRTUAL TABLE sections
            USING fts5({columns}, content='', columnsize=0, tokenize=ascii);
        CREATE VIRTUAL TABLE positions USING fts5vocab(sections, instance);
        CREATE TABLE sizes (length, rows);
        """
    )
    insert = f"INSERT INTO sections (rowid, {columns}) VALUES (?{', ?' * len(FIELDS)})"
    words = Words()
    with database:
        for number, (text, lines) in enumerate(_fields(sections, outline)):
            body = words.stems(text) + words.joined_stems(text)
            others = (_join_lines(lines[name], words) for name in FIELDS[1:])
            database.execute(insert, (number, " ".join(body), *others))
            database.execute("INSERT INTO sizes VALUES (?, ?)", (len(body), len(lines["label"])))


def _join_lines(lines: list[str], words: Words) -> str:
    """With a break on either side of each, so that a whole line can be searched for."""
    if not lines:
        return ""
    return " ".join([LINE_BREAK, *(" ".join([*words.stems(line), LINE_BREAK]) for line in lines)])


def _fields(
    sections: Sequence[Piece], outline: Sequence[Heading]
) -> Iterator[tuple[str, defaultdict[str, list[str]]]]:
    """Each section's text, and its lines by the field that they belong to."""
    listed: defaultdict[int | None, list[str]] = defaultdict(list)
    for heading in outline:
        listed[heading.page].append(heading.title)
    part, tables = None, None
    for piece in sections:
        if tables is None or piece.part is not part:
            part, tables = piece.part, Tables(piece.part)
        lines: defaultdict[str, list[str]] = defaultdict(list)
        written = (line.strip() for line in piece.text.split("\n"))
        for index, line in enumerate(filter(None, written)):
            if is_caption(line):
                lines["caption"].append(line[:_CAPTION_CHARS])
            elif label := row_label(line):
                lines["label"].append(label)
            elif is_title(line):
                lines["top" if index < _TOP_LINES and part.page else "title"].append(line)
        lines["top"] = list(dict.fromkeys([*lines["top"], *listed[part.page], *piece.headings]))
        header = (part.text[a:b] for a, b in tables.header(piece.start) if a < piece.start)
        place = "" if part.page else part.place
        yield "\n".join([place, *piece.headings, *header, piece.text]), lines

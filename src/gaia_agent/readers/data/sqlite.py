"""SQLite databases, table by table."""

import sqlite3
from contextlib import closing

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable
from gaia_agent.readers.sheets.records import records
from gaia_agent.readers.tables import load_line

_OBJECTS = (
    "select type, name, sql from sqlite_master where sql is not null order by type != 'table'"
)


def read(source: InputFile) -> Parsed:
    parts, others = [], []
    with closing(sqlite3.connect(f"{source.path.as_uri()}?immutable=1", uri=True)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        for kind, name, sql in database.execute(_OBJECTS).fetchall():
            about = f"{' '.join(sql.split())}\n{load_line(source.name, name)}"
            if kind == "table":
                parts.append(_table(source, database, name, about))
            elif kind == "view":  # its query could run without end
                parts.append(Part(f"view {name}", about))
            else:
                others.append(" ".join(sql.split()))
    if not parts:
        raise Unreadable("is empty: the database has no tables")
    if others:
        parts.append(Part("indexes and triggers", "\n".join(others)))
    query = f"Query it with: import sqlite3; db = sqlite3.connect({source.name!r})"
    overview = "\n\n".join(Part(part.place, part.summary or part.text).labelled for part in parts)
    return Parsed(parts, [query], overview)


def _table(source: InputFile, database: sqlite3.Connection, name: str, about: str) -> Part:
    try:
        rows = database.execute('select * from "{}"'.format(name.replace('"', '""')))
        return records(source, f"table {name}", [c[0] for c in rows.description], rows, about)
    except sqlite3.DatabaseError as error:  # it is damaged, or needs an extension
        return Part(f"table {name}", f"{about}\n(Its rows cannot be read: {error}.)")

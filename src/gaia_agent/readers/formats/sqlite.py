"""SQLite databases, table by table."""

import sqlite3
from contextlib import closing

from gaia_agent.readers.sheets.records import records
from gaia_agent.readers.source import Parsed, Source, Unreadable

_TABLES = "select name, sql from sqlite_master where type = 'table' and sql not like '%virtual%'"


def read(source: Source) -> Parsed:
    found = []
    with closing(sqlite3.connect(f"{source.path.as_uri()}?immutable=1", uri=True)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        for name, definition in database.execute(_TABLES).fetchall():
            rows = database.execute('select * from "{}"'.format(name.replace('"', '""')))
            names = [column[0] for column in rows.description]
            found.append(
                records(source, f"table {name}", names, rows, " ".join(definition.split()))
            )
    if not found:
        raise Unreadable("is empty: the database has no tables")
    load = f"Load it with: import sqlite3; db = sqlite3.connect({source.name!r})"
    overview = "\n\n".join(summary.labelled for _, summary in found)
    return Parsed([whole for whole, _ in found], [load], overview)

"""A question's checkpoints, in one SQLite file."""

import sqlite3
from pathlib import Path
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver


class Checkpoints(SqliteSaver):
    """Writes on the event loop: with a write-ahead log, that is quicker than a hop to a thread."""

    def __init__(self, path: Path) -> None:
        super().__init__(sqlite3.connect(path, check_same_thread=False))
        self.conn.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;")

    def clear(self) -> None:
        with self.cursor() as cursor:
            cursor.executescript("DELETE FROM checkpoints; DELETE FROM writes;")

    async def aget_tuple(self, *args: Any, **options: Any) -> Any:
        return self.get_tuple(*args, **options)

    async def aget_delta_channel_history(self, *args: Any, **options: Any) -> Any:
        return self.get_delta_channel_history(*args, **options)

    async def aput(self, *args: Any, **options: Any) -> Any:
        return self.put(*args, **options)

    async def aput_writes(self, *args: Any, **options: Any) -> None:
        self.put_writes(*args, **options)

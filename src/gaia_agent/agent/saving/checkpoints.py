"""A question's checkpoints, in one SQLite file."""

import json
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain_core.messages import messages_from_dict, messages_to_dict
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from gaia_agent.errors import Damaged

CHECKPOINTS_FILE = "checkpoints.sqlite"
_MESSAGES = "messages-json-1"


class _Serializer(JsonPlusSerializer):
    """Falls back to JSON for messages, since MessagePack holds no integer over 64 bits."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        try:
            return super().dumps_typed(obj)
        except TypeError:
            return _MESSAGES, json.dumps(messages_to_dict(obj)).encode()

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        if data[0] == _MESSAGES:
            return messages_from_dict(json.loads(data[1]))
        return super().loads_typed(data)


class Checkpoints(SqliteSaver):
    """Writes on the event loop: with a write-ahead log, that is quicker than a hop to a thread."""

    def __init__(self, path: Path, on_failure: Callable[[Exception], None] | None = None) -> None:
        """`on_failure` is told of the first failed write, and later writes are skipped."""
        self._on_failure = on_failure
        self._has_failed = False
        super().__init__(sqlite3.connect(path, check_same_thread=False), serde=_Serializer())
        try:
            self.conn.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;")
        except sqlite3.DatabaseError as error:
            self.conn.close()
            if isinstance(error, sqlite3.OperationalError):  # such as a full disk
                raise
            raise Damaged(
                f"{path} is damaged ({error}). Remove its folder to start over."
            ) from None

    def clear(self) -> None:
        with self.cursor() as cursor:
            cursor.executescript("DELETE FROM checkpoints; DELETE FROM writes;")

    async def aget_tuple(self, *args: Any, **options: Any) -> Any:
        return self.get_tuple(*args, **options)

    async def aget_delta_channel_history(self, *args: Any, **options: Any) -> Any:
        return self.get_delta_channel_history(*args, **options)

    async def aput(self, *args: Any, **options: Any) -> Any:
        return self._write(lambda: self.put(*args, **options))

    async def aput_writes(self, *args: Any, **options: Any) -> None:
        self._write(lambda: self.put_writes(*args, **options))

    def _write(self, write: Callable[[], Any]) -> Any:
        try:
            return None if self._has_failed else write()
        except sqlite3.OperationalError as error:
            if not self._on_failure:
                raise
            self._has_failed = True
            return self._on_failure(error)

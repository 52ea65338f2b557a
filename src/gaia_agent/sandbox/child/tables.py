"""Gives code `load_table`. Its package is imported on first use, under a name of its own."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from .protocol import DOCUMENT_TABLE

_SIMILAR_NOTES, _FILES_NAMED = 3, 5


class TableLoader:
    """Prints each distinct note once in a run of code, so that a loop over files stays short."""

    def __init__(self, workspace: Path, call_host: Callable[[str, dict[str, Any]], Any]) -> None:
        self._workspace = workspace
        self._call_host = call_host
        self._printed: dict[str, str] = {}  # the file, by its note
        self._kinds: Counter[str] = Counter()  # of notes that differ only in their numbers
        self._unprinted: dict[str, None] = {}  # the files with a note that was held back

    def load_table(
        self, path: Any, sheet: Any = None, *, header_row: Any = None, decimal: Any = None
    ) -> Any:
        """A table of a CSV, workbook, database, PDF, web page or Office file as a DataFrame.

        sheet picks a sheet or a table, as in the load line that `read` shows.
        header_row counts from 1, with 0 for none. decimal is "." or ",". Both are detected.
        """
        package = sys.modules.setdefault("_tabular", ModuleType("_tabular"))
        package.__path__ = [str(Path(__file__).parents[2] / "tabular")]
        load = import_module("_tabular.load").load_with_notes
        frame, notes = load(Path(path), sheet, header_row, decimal, self._read_document)
        for note in notes:
            self._print_once(Path(path).name, note)
        return frame

    def end_run(self) -> None:
        """Names the files whose notes were held back."""
        files = list(self._unprinted)
        self._printed, self._kinds, self._unprinted = {}, Counter(), {}
        if files:
            more = f" and {len(files) - _FILES_NAMED} more" if len(files) > _FILES_NAMED else ""
            named = ", ".join(files[:_FILES_NAMED]) + more
            print(f"[Notes like those above also hold for {named}. Load one alone to see its own.]")

    def _print_once(self, file: str, note: str) -> None:
        kind = re.sub(r"\d+", "0", note)
        if note not in self._printed and self._kinds[kind] < _SIMILAR_NOTES:
            self._printed[note] = file
            self._kinds[kind] += 1
            print(f"[{file}: {note}]")
        elif self._printed.get(note) != file:
            self._unprinted[file] = None

    def _read_document(self, path: Path, sheet: Any) -> Any:
        """The readers are not in the sandbox, so the host finds the table."""
        name = Path(os.path.relpath(path.resolve(), self._workspace.resolve())).as_posix()
        return self._call_host(DOCUMENT_TABLE, {"name": name, "sheet": sheet})

"""The rows of a JSON Lines, CSV or Parquet file, each with the place to name in an error."""

import itertools
import json
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from gaia_agent.errors import UsageError
from gaia_agent.tabular import delimited
from gaia_agent.tabular.encoding import decode_exactly

Record = tuple[str, Any]

_LINE_END = re.compile(r"\r\n|\r|\n")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*")
_HEADER_WITHIN_LINES = 30


def read_records(
    data: bytes,
    name: str,
    is_header: Callable[[list[str]], bool],
    columns: Collection[str] | None = None,
) -> Iterator[Record]:
    """Detects the format from the content. Of a Parquet file only `columns` are read, if given."""
    if data.startswith(b"PAR1") or name.lower().endswith(".parquet"):
        return _parquet(data, name, columns)
    text = _decode(data, name)
    if name.lower().endswith((".jsonl", ".ndjson", ".json")) or text.lstrip()[:1] in ("{", "["):
        return _json(text, name)
    return _csv(text, name, is_header)


def _decode(data: bytes, name: str) -> str:
    text, encoding, guessed = decode_exactly(data)
    if "\0" in text[:4096]:
        raise UsageError(f"{name} holds binary data. Save the tasks as JSON Lines, CSV or Parquet.")
    # Accept only cp1252 as a guess, as Excel on Windows writes. A wrong guess would alter scores.
    doubtful = re.search(r"[^\0-\x7f]{4}|\ufffd|[ÂÃ][^\0-\x7f]" if guessed else "\ufffd", text)
    is_other = guessed and text != data.decode("cp1252", "replace")
    if is_other or (doubtful and not encoding.startswith("utf-8")):
        line = data.decode("utf-8", "replace").partition("\ufffd")[0].count("\n") + 1
        raise UsageError(f"{name}, line {line}: the text is not UTF-8. Save the file as UTF-8.")
    return _LINE_END.sub("\n", text)


def _json(text: str, name: str) -> Iterator[Record]:
    """One object after another, on one line each or on several, bare or in a list."""
    text = text.rstrip()
    # An expected 1.50 must stay 1.50.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=_constant)
    if text.lstrip().startswith("[") and text.endswith("]"):
        text = text.replace("[", " ", 1)[:-1]
    position, line = 0, 1
    while (gap := _BETWEEN_VALUES.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            problem = getattr(error, "msg", "nested too deeply").removesuffix(" at")
            raise UsageError(
                f"{name}, line {line}: not valid JSON ({problem}). Fix or remove the line."
            ) from None
        yield f"{name}, line {line}", value
        line += text.count("\n", start, position)


def _constant(name: str) -> str | None:
    """pandas writes an empty cell as NaN."""
    return None if name == "NaN" else name


def _csv(text: str, name: str, is_header: Callable[[list[str]], bool]) -> Iterator[Record]:
    reader = _table(text.rstrip("\x1a"), name, is_header)
    header: list[str] = []
    for number, cells in reader:
        place = f"{name}, line {reader.line}"
        if is_header(cells):
            header = cells[: max(n for n, cell in enumerate(cells, 1) if cell)]
        elif not header:
            continue
        elif number in reader.stray_quotes[-1:]:
            raise UsageError(
                f'{place}: a quotation mark is out of place. Inside a quoted cell, write it as "".'
            )
        elif any(cells[len(header) :]):
            raise UsageError(
                f"{place}: {len(cells)} cells under {len(header)} headings. "
                f"Put quotation marks around text that holds {reader.separator!r}."
            )
        elif len(cells) == 1 < len(header):  # a footer must not become a task
            raise UsageError(
                f"{place}: one cell under {len(header)} headings. Remove the line, or if it is a "
                f"task, end it with {reader.separator!r}."
            )
        else:
            yield place, dict(zip(header, cells, strict=False))


def _table(text: str, name: str, is_header: Callable[[list[str]], bool]) -> delimited.Reader:
    """A reader with the separator that gives the headings, under any title lines."""
    for separator in delimited.SEPARATORS:
        start = itertools.islice(delimited.Reader(text[:100_000], separator), _HEADER_WITHIN_LINES)
        if any(is_header(cells) for _, cells in start):
            return delimited.Reader(text, separator)
    raise UsageError(f"{name} has no line of headings. Add one with Question, or use --map.")


def _parquet(data: bytes, name: str, columns: Collection[str] | None) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        wanted = [n for n in file.schema_arrow.names if columns is None or n in columns]
        rows = file.read(columns=wanted, use_threads=False).to_pylist()
    except (pa.ArrowException, OSError):
        pointer = data.startswith(b"version https://git-lfs")
        fix = "It is a Git LFS pointer: run git lfs pull." if pointer else "Get it again."
        raise UsageError(f"{name} is not a whole Parquet file. {fix}") from None
    return ((f"{name}, row {number}", row) for number, row in enumerate(rows, 1))

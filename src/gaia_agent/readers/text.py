"""Plain text, YAML and source code, as they are. Markdown tables can be loaded."""

from typing import TYPE_CHECKING

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable
from gaia_agent.readers.tables import load_line
from gaia_agent.tabular.delimited import MARKDOWN_SUFFIXES, has_markdown_table
from gaia_agent.tabular.encoding import Decoded, declared_in_markup, decode
from gaia_agent.tabular.scripts import LOWERED, RAISED, join_runs

if TYPE_CHECKING:
    from markdown_it.token import Token

_SCRIPT_TAGS = {"sup": RAISED, "sub": LOWERED, "/sup": "", "/sub": ""}
_TAG_TEXTS = {"br": "\n", **dict.fromkeys(["s", "/s", "del", "/del"], "~~")}
_TABLES_LISTED = 5


def read(source: InputFile) -> Parsed:
    decoded = text_of(source)
    notes = decoded.notes
    if source.suffix in MARKDOWN_SUFFIXES and has_markdown_table(decoded.text):
        notes += _add_markdown_tables(source, decoded.text)
    return Parsed([Part("", decoded.text.rstrip())], notes)


def _add_markdown_tables(source: InputFile, text: str) -> list[str]:
    """Returns their load lines as notes, so that the file's own lines keep their numbers."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("gfm-like", {"linkify": False})
    if not source.tables.plain:
        parser.disable("inline")  # the view needs only where the tables are
    tokens = parser.parse(text)
    starts = [index for index, token in enumerate(tokens) if token.type == "table_open"]
    ends = [index + 1 for index, token in enumerate(tokens) if token.type == "table_close"]
    notes = []
    for number, (start, end) in enumerate(zip(starts, ends, strict=True), 1):
        if source.tables.plain:
            rows = _markdown_rows(tokens[start:end])
            source.tables.add(rows, header_rows=1 if any(rows[0]) else None)
            continue
        first, after = tokens[start].map or (0, 0)
        load = load_line(source.name, f"table {number}")
        notes.append(f"Lines {first + 1}-{after} are a table. {load}")
    if len(notes) > _TABLES_LISTED:
        return [*notes[:_TABLES_LISTED], f'Likewise up to sheet="table {len(notes)}".']
    return notes


def _markdown_rows(table: list["Token"]) -> list[list[str]]:
    rows: list[list[str]] = []
    for token in table:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_markdown_cell(token))
    return rows


def _markdown_cell(cell: "Token") -> str:
    """Its text without links or emphasis. Struck-through and raised text keep their marks."""
    runs, script = [], ""
    for token in cell.children or ():
        if token.type == "html_inline":
            tag = token.content.lstrip("<").rstrip("/> ").lower()
            script = _SCRIPT_TAGS.get(tag, script)
            runs.append((_TAG_TEXTS.get(tag, ""), script))
        else:
            runs.append((_TAG_TEXTS.get(token.tag, token.content), script))
    return join_runs(runs)


def text_of(source: InputFile, *, markup: bool = False) -> Decoded:
    """`markup` is HTML or XML, which may name its own charset."""
    source.check_text_size(source.path.stat().st_size)
    data = source.path.read_bytes()
    decoded = decode(data, declared_in_markup(data) if markup else None)
    if not decoded.text or decoded.text.isspace():
        raise Unreadable("is empty: it holds only white space")
    return decoded

"""Puts pieces together in the document's order, with a mark wherever something is left out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gaia_agent.common.document import Part, View
from gaia_agent.common.tables import Tables, line_start
from gaia_agent.retrieval.passages.splitting import Piece

_LEAD_IN_CHARS, _LEAD_IN_LINES = 260, 4
_LONGEST_HEADER_ROW = 800


class Joiner:
    def __init__(self) -> None:
        self._tables: dict[int, Tables] = {}

    def tables(self, piece: Piece) -> Tables:
        if piece.order not in self._tables:
            self._tables[piece.order] = Tables(piece.part)
        return self._tables[piece.order]

    def context(self, piece: Piece) -> list[Piece]:
        """What a row cannot be understood without: its table's lead-in and header."""
        if not (header := self.tables(piece).header(piece.start)):
            return []
        spans = [(start, min(end, start + _LONGEST_HEADER_ROW)) for start, end in header]
        spans += _lead_in(piece.part.text, header[0][0])
        return [replace(piece, start=start, end=end) for start, end in spans]

    def join(self, pieces: Iterable[Piece]) -> View:
        wanted = [each for piece in pieces for each in (piece, *self.context(piece))]
        stretches = list(_merge(sorted(wanted, key=lambda piece: (piece.order, piece.start))))
        blocks: list[list[str]] = []
        for before, piece, after in zip(
            [None, *stretches], stretches, [*stretches[1:], None], strict=False
        ):
            previous = before if before and before.order == piece.order else None
            gap = self._gap(piece, previous.end if previous else 0, piece.start)
            if previous and previous.mark == piece.mark:
                blocks[-1] += [gap, piece.text]
            elif piece.part.page:
                blocks.append([f"[{piece.mark}]", gap, piece.text])
            else:
                # Under a new mark, only a table that was passed over needs a word.
                if previous and gap != "…":
                    blocks[-1].append(gap)
                blocks.append([f"[{piece.mark}]" if piece.mark else "", piece.text])
            if not after or after.order != piece.order:
                rest = self._gap(piece, piece.end, len(piece.part.text))
                if piece.part.page or self.tables(piece).table_at(piece.end):
                    blocks[-1].append(rest)
        text = "\n\n".join("\n".join(filter(None, lines)) for lines in blocks)
        shown: list[Part] = [replace(piece.part, text=piece.text) for piece in stretches]
        return View(text, shown)

    def _gap(self, piece: Piece, start: int, end: int) -> str:
        """The mark for this stretch of the piece's part, if it holds anything."""
        text, tables = piece.part.text, self.tables(piece)
        if end - start < 100 and not text[start:end].strip():
            return ""
        left_out = []
        table = tables.table_at(start)
        rows = text.count("\n|", start, min(end, table[1])) if table and start > table[0] else 0
        if rows:
            left_out.append("1 row" if rows == 1 else f"{rows:,} rows")
        if count := tables.count_between(start, end):
            left_out.append("a table" if count == 1 else f"{count:,} tables")
        return f"… ({' and '.join(left_out)} left out)" if left_out else "…"


def _merge(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Those that overlap, or that only white space divides, become one."""
    held = None
    for piece in pieces:
        if held and held.order == piece.order and _touch(held, piece):
            held = replace(held, end=max(held.end, piece.end))
            continue
        if held:
            yield held
        held = piece
    if held:
        yield held


def _touch(first: Piece, second: Piece) -> bool:
    if second.start < first.end:
        return True
    is_near = second.start - first.end < 100 and first.mark == second.mark
    return is_near and not first.part.text[first.end : second.start].strip()


def _lead_in(text: str, table_start: int) -> list[tuple[int, int]]:
    """The last lines above a table, which give its title and units; of a long one, its end."""
    spans: list[tuple[int, int]] = []
    end, room = table_start - 1, _LEAD_IN_CHARS
    while end > 0 and len(spans) < _LEAD_IN_LINES:
        start = line_start(text, end)
        if text.startswith("|", start):
            break
        if end - start > room:
            sentence = text.find(". ", end - room, end - 2)
            word = text.find(" ", end - room, end)
            if room > _LEAD_IN_CHARS // 2 and word >= 0:
                spans.append((sentence + 2 if sentence >= 0 else word + 1, end))
            break
        if text[start:end].strip():
            spans.append((start, end))
            room -= end - start
            if text.startswith("#", start):
                break
        end = start - 1
    return spans

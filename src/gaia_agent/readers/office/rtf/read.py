"""Rich Text Format: a stream of control words, whose groups set where text goes."""

import codecs
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed
from gaia_agent.readers.office import symbols
from gaia_agent.readers.office.paragraph import Paragraph, colour_note
from gaia_agent.readers.office.rtf import objects as rtf_objects
from gaia_agent.readers.office.rtf import table as rtf_table
from gaia_agent.readers.tables import DocumentTables

_TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d+)? ?|((?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}]++)++)|\\(.)|([{}])", re.S
)
_HEADING_STYLE = re.compile(rb"\\s(\d++)(?:(?!\\s\d)[^{};]){0,1000}? [Hh]eading (\d);")
_SIGN_FONT = re.compile(
    rb"\\f(\d+)\\[\\\w]{0,80}(?: ?\{[^{}]{0,80}\} ?| )(Symbol|Wingdings(?: [23])?)[;{]"
)
_ESCAPE = re.compile(rb"\\'([0-9a-fA-F]{2})|\\(.)|[\r\n]")
_SIGNS = {"tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "~": " "}
_SIGNS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "_": "-"}
_SIGNS |= {"nestcell": "; ", "nestrow": "\n", "emspace": " ", "enspace": " "}
_LOOKS = {"b": "bold", "i": "italic", "ul": "underlined", "strike": "struck through", "v": "hidden"}
_LOOKS |= {"striked": "struck through", "super": symbols.RAISED, "sub": symbols.LOWERED}
_ENDS = {"ulnone": ("underlined",), "nosupersub": (symbols.RAISED, symbols.LOWERED)}
_COLOURS = {"cf": "colour", "highlight": "highlighted"}
_NOTES = {
    "footnote": ("footnotes", "^"),
    "endnote": ("endnotes", "^e"),
    "annotation": ("comments", "comment "),
}
_MARGINS = {f"{edge}{side}" for edge in ("header", "footer") for side in ("", "l", "r", "f")}
# Groups whose text is gathered apart from the body: prose, and plain values.
_VALUES = {"atnauthor", "fldinst", "pict", "listtext", "pntext", "revtbl", "objdata"}
_APART = {"footnote", "annotation", "shptxt", "dptxbxtext", *_MARGINS, *_VALUES}
_SKIPPED = {"colortbl", "fonttbl", "info", "sp", "shprslt", "nonshppict", "nonesttables"}
_SKIPPED |= {"stylesheet", "mmathPict"}
_TRANSPARENT = {"shpinst", "shppict", "nesttableprops", "do", "moMathPara"}
_CHARSETS = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "cp936", 136: "cp950", 161: "cp1253"}
_CHARSETS |= {162: "cp1254", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251"}
_CHARSETS |= {163: "cp1258", 222: "cp874", 238: "cp1250"}


@dataclass
class _Flow:
    """Where text goes: the body, a footnote, a header."""

    kind: str
    tables: DocumentTables
    blocks: list[str] = field(default_factory=list)
    paragraph: Paragraph = field(init=False)
    marker: str = ""
    heading: int = 0
    in_table: bool = False
    cell: list[str] = field(default_factory=list)
    table: rtf_table.RtfTable = field(default_factory=rtf_table.RtfTable)

    def __post_init__(self) -> None:
        self.paragraph = Paragraph(plain=self.tables.plain)

    def end_paragraph(self) -> None:
        level = f"{'#' * self.heading} " if self.heading else ""
        text = self.paragraph.text(level + self.marker)
        self.paragraph, self.marker = Paragraph(plain=self.tables.plain), ""
        if self.in_table:
            self.cell.append(text)
        else:
            self.blocks += filter(None, (self.table.take(self.tables), text))

    def end_cell(self) -> None:
        self.in_table = True
        self.end_paragraph()
        self.table.cells.append("\n".join(self.cell).strip())
        self.cell = []

    def text(self, joint: str) -> str:
        self.in_table = False
        self.table.end_row()
        self.end_paragraph()
        return joint.join(filter(None, [*self.blocks, *self.cell]))


@dataclass(frozen=True)
class _GroupState:
    """What a group inherits, and what its end restores."""

    flow: _Flow
    look: tuple[str, ...] = ()
    change: str = ""
    author: int = 0
    font: int | None = None
    fallback: int = 1  # how many characters stand in for a Unicode one
    skipped: bool = False
    optional: bool = False
    nested: bool = False  # in the layout of a table inside a cell


def read(source: InputFile) -> Parsed:
    source.check_text_size(source.path.stat().st_size)
    reader = _RtfParser(source)
    body = reader.read(source.path.read_bytes()) or "(The document's body has no text.)"
    notes = [Part(place, "\n".join(dict.fromkeys(lines))) for place, lines in reader.notes.items()]
    return Parsed([Part("", body), *notes])


def _palette(data: bytes) -> list[str]:
    table = re.search(rb"\\colortbl([^}]*)", data)
    entries = table[1].split(b";") if table else []
    parts = (re.findall(rb"\\(?:red|green|blue)(\d+)", entry) for entry in entries)
    return ["".join(f"{int(part):02X}" for part in rgb) for rgb in parts]


class _RtfParser:
    def __init__(self, source: InputFile) -> None:
        self._source = source
        self._state = _GroupState(_Flow("body", source.tables))
        self._outer: list[_GroupState] = []
        self._encodings: dict[int | None, str] = {None: "cp1252"}
        self._authors: list[str] = []
        self._headings: dict[int, int] = {}
        self._colours: dict[int | None, str] = {}
        self._sign_fonts: dict[int | None, str] = {}
        self._commenter = ""
        self._picture_suffix = ""
        self._to_skip = 0
        self._high_surrogate = ""
        self.notes: dict[str, list[str]] = defaultdict(list)

    def read(self, data: bytes) -> str:
        self._headings = {int(style): int(level) for style, level in _HEADING_STYLE.findall(data)}
        self._colours = dict(enumerate(_palette(data)))
        self._sign_fonts = {int(font): name.decode() for font, name in _SIGN_FONT.findall(data)}
        body, position = self._state.flow, data.find(b"{")
        while token := _TOKEN.match(data, position):
            position = token.end()
            word, number, text, symbol, brace = token.groups()
            if brace == b"{":
                self._outer.append(self._state)
            elif brace:
                self._close()
            elif word == b"bin":
                position += max(int(number or 0), 0)
            elif word == b"moMath" and not self._state.skipped:
                formula, position = rtf_objects.equation(data, position)
                self._state.flow.paragraph.add_equation(formula)
            elif text:
                self._text(text)
            else:
                self._word((word or symbol).decode("latin1"), int(number) if number else None)
        while self._outer:
            self._close()
        return body.text("\n\n")

    def _set(self, **changes: object) -> None:
        self._state = replace(self._state, **changes)  # type: ignore[arg-type]

    def _text(self, raw: bytes) -> None:
        if not self._state.skipped:
            data = _ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if m[1] else m[2] or b"", raw)
            data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
            encoding = self._encodings.get(self._state.font, self._encodings[None])
            self._add(data.decode(encoding, "replace"))

    def _add(self, text: str) -> None:
        state = self._state
        if state.flow.kind in _VALUES:
            state.flow.paragraph.add(text)
            return
        author = "".join(self._authors[state.author : state.author + 1]) or "someone"
        font = self._sign_fonts.get(state.font)
        look = (*state.look, font) if font else state.look
        state.flow.paragraph.add(text, look, state.change and f"{state.change} by {author}")

    def _word(self, word: str, number: int | None) -> None:
        state = self._state
        if word == "f":
            self._set(font=number)
        elif word == "fcharset" and number in _CHARSETS:
            self._encodings[state.font] = _CHARSETS[number or 0]
        elif state.skipped:
            return
        elif word in _APART:
            flow = _Flow(word, self._source.tables)
            self._state = _GroupState(flow, font=state.font, fallback=state.fallback)
        elif word == "*":
            self._set(optional=True)
        elif word in _TRANSPARENT:
            self._set(optional=False, nested=word == "nesttableprops")
        elif word in _SKIPPED or state.optional:
            self._set(skipped=True)
        elif not self._character(word, number) and not self._structure(word, number):
            self._style(word, number)

    def _character(self, word: str, number: int | None) -> bool:
        if word == "u" and number is not None:
            unit, self._to_skip = chr(number % 65536), self._state.fallback
            if "\ud800" <= unit < "\udc00":
                self._high_surrogate = unit
            else:
                pair, self._high_surrogate = self._high_surrogate + unit, ""
                self._add(pair.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        elif word in _SIGNS:
            self._add(_SIGNS[word])
        elif word == "uc":
            self._set(fallback=max(number or 0, 0))
        elif word == "ansicpg":
            with suppress(LookupError):
                self._encodings[None] = codecs.lookup(f"cp{number}").name
        elif word in ("pngblip", "jpegblip", "emfblip", "wmetafile"):
            self._picture_suffix = {"jpegblip": "jpg", "wmetafile": "wmf"}.get(word, word[:3])
        else:
            return False
        return True

    def _structure(self, word: str, number: int | None) -> bool:
        flow = self._state.flow
        if word in ("par", "sect", "page", "\n", "\r"):
            flow.end_paragraph()
        elif word == "cell":
            flow.end_cell()
        elif word == "row":
            flow.table.end_row()
        elif word in rtf_table.WORDS and not self._state.nested:
            flow.table.define(word, number or 0)
        elif word == "pard":
            flow.in_table, flow.heading = False, 0
        elif word == "intbl":
            flow.in_table = True
        elif word == "s":
            flow.heading = self._headings.get(number or 0, 0)
        elif word == "ftnalt" and flow.kind == "footnote":
            flow.kind = "endnote"
        elif word == "outlinelevel":
            flow.heading = (number or 0) + 1 if (number or 0) < 9 else 0
        else:
            return False
        return True

    def _style(self, word: str, number: int | None) -> None:
        def restyle(ended: str | tuple[str, ...], *begun: str) -> None:
            self._set(
                look=(*(old for old in self._state.look if not old.startswith(ended)), *begun)
            )

        if word in _LOOKS and number == 0:
            restyle(_LOOKS[word])
        elif word in _LOOKS:
            restyle(_LOOKS[word], _LOOKS[word])
        elif word in _ENDS:
            restyle(_ENDS[word])
        elif word in _COLOURS:
            restyle(_COLOURS[word], *colour_note(self._colours.get(number, ""), _COLOURS[word]))
        elif word == "plain":
            is_symbol = self._state.font in self._sign_fonts
            self._set(look=(), change="", font=None if is_symbol else self._state.font)
        elif word in ("revised", "deleted"):
            self._set(change="" if number == 0 else word.replace("revised", "inserted"))
        elif word in ("revauth", "revauthdel"):
            self._set(author=number or 0)

    def _close(self) -> None:
        inner, self._to_skip = self._state.flow, 0
        self._state = self._outer.pop() if self._outer else replace(self._state, skipped=True)
        if inner is not self._state.flow and (text := inner.text(" ").strip()):
            self._place(inner.kind, text, self._state.flow)

    def _place(self, kind: str, text: str, flow: _Flow) -> None:
        if kind in _NOTES:
            place, mark = _NOTES[kind]
            mark = f"[{mark}{len(self.notes[place]) + 1}]"
            by = f" by {self._commenter}" if kind == "annotation" and self._commenter else ""
            self.notes[place].append(f"{mark}{by}: {text}")
            flow.paragraph.add_note_mark(mark)
        elif kind in _MARGINS:
            self.notes[kind[:6]].append(text)
        elif kind in ("shptxt", "dptxbxtext"):
            flow.paragraph.after.append(f"[text box: {text}]")
        elif kind in ("listtext", "pntext"):
            flow.marker = f"{text} " if re.search(r"\d|\w[.)]", text) else "- "
        elif kind == "fldinst":
            flow.paragraph.add_field(text)
        elif kind == "objdata":
            with suppress(ValueError):
                flow.paragraph.after.append(
                    rtf_objects.ole_object(self._source, bytes.fromhex(text))
                )
        elif kind == "pict":
            with suppress(ValueError):
                name = f"image.{self._picture_suffix or 'bin'}"
                flow.paragraph.after.append(self._source.picture(name, bytes.fromhex(text)))
        elif kind == "revtbl":
            self._authors = [name.strip() for name in text.split(";")]
        elif kind == "atnauthor":
            self._commenter = text

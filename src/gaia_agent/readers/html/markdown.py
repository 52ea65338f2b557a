"""HTML to Markdown. Emphasis is left out of running text, so that quotes match the page."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from urllib.parse import urljoin

from gaia_agent.readers import tables
from gaia_agent.readers.html import marks, table_markup, visibility
from gaia_agent.readers.html.css import apply_styles
from gaia_agent.readers.html.tree import BLOCKS, HEADINGS, NOT_TEXT, Element, parse_html, text_of
from gaia_agent.readers.office.equations import from_mathml
from gaia_agent.readers.office.paragraph import numeral
from gaia_agent.readers.tables import DocumentTables

# Given a picture's address and description: the words to stand for it, if it could be saved.
SavePicture = Callable[[str, str], str | None]

# Wikipedia's controls, and the second copy of a formula.
_NOISE = re.compile(
    r"\b(mw-editsection|mw-cite-backlink|mw-jump-link|katex-html|mwe-math-fallback)"
)
_SPOKEN = re.compile(r"sr-only|visually-?hidden|screen-?reader")
_ICON_FONT = re.compile(r"\s*[\ue000-\uf8ff]\s*")
_BREAKS = re.compile(r"[\t\n\r\f\xa0][\t\n ]*")  # plain spaces are collapsed at the end
# Unicode's non-characters stand for the white space that is not to be collapsed.
_KEPT_SPACE, _KEPT_LINE = "\ufdd0", "\ufdd1"
_EMBEDS = ("iframe", "frame", "video", "audio", "source", "track", "object", "embed")
_LONGEST_LABEL = 80  # longer ones are data for programs, such as a citation's
_WIDEST_SPAN = 1000  # as in the HTML standard


def html_to_markdown(
    html: str, url: str = "", save: SavePicture | None = None, found: DocumentTables | None = None
) -> str:
    """All of the HTML, with its links resolved against `url`."""
    root = parse_html(html)
    apply_styles(root)
    return Markdown(url, save=save, found=found, hidden=visibility.hidden_elements(root)).of(root)


class Markdown:
    """`skip` are elements that are left out of whatever holds them. `found` collects tables."""

    def __init__(
        self,
        url: str,
        *,
        save: SavePicture | None = None,
        found: DocumentTables | None = None,
        hidden: Collection[Element] = (),
        skip: Collection[Element] = (),
    ) -> None:
        self._url = url
        self._origin = "".join(re.findall(r"^\w+://[^/?#]+", url))
        self._hidden = hidden
        self._skip = skip
        self._save = save
        self._tables = found or DocumentTables()
        self._plain = self._tables.plain  # cells hold only their values
        self._in_cell = 0
        self._special: dict[str, Callable[[Element], str]] = {
            "a": self._link,
            "img": self._picture,
            "image": self._picture,
            "table": self._table,
            "pre": self._code,
            "blockquote": self._quote,
            "input": self._input,
            "option": self._option,
            **dict.fromkeys(("math", "mml:math"), self._math),
            "sup": self._superscript,
            "sub": lambda element: marks.mark_lowered(self._inside(element)),
            "rt": lambda element: marks.remark("reading", self._inside(element)),
            "time": self._time,
            "noscript": self._fallback,
            **dict.fromkeys(("svg", "i", "span", "meter", "progress"), self._icon),
            "br": lambda element: "\n",
            **dict.fromkeys(("ul", "ol", "menu"), self._list),
            **dict.fromkeys(("b", "strong"), self._bold),
            **dict.fromkeys(
                ("s", "del", "strike"), lambda element: self._wrap_in_mark(element, "~~")
            ),
            **dict.fromkeys(_EMBEDS, self._embed),
            **dict.fromkeys(("td", "th", "button", "label", "text"), self._pad_with_spaces),
            **dict.fromkeys(HEADINGS, self._heading),
        }

    def of(self, *elements: Element) -> str:
        text = _tidy(marks.resolve("\n\n".join(map(self._shown, elements))))
        return text.replace(_KEPT_SPACE, " ").replace(_KEPT_LINE, "\n")

    def _element(self, element: Element) -> str:
        if element in self._skip:
            return "\n\n"
        if element not in self._hidden:
            return self._shown(element)
        if self._plain and self._in_cell:
            return ""
        if not text_of(element).strip():
            return ""
        self._hidden, hidden = (), self._hidden  # don't mark hidden children again
        text = _tidy(marks.resolve(self._shown(element)))
        self._hidden = hidden
        if "\n" in text and not self._in_cell:
            return f"\n\n[hidden:]\n{text}\n[end of hidden]\n\n"
        return marks.remark("hidden", text)

    def _shown(self, element: Element) -> str:
        tag = element.tag
        if tag in NOT_TEXT or not isinstance(tag, str):
            return ""
        if (classes := element.get("class")) and (role := _role(classes)):
            if role == "noise":
                return ""
            if tag == "span":
                return self._pad_with_spaces(element)
        if special := self._special.get(tag):
            return special(element)
        return f"\n\n{self._inside(element)}\n\n" if tag in BLOCKS else self._inside(element)

    def _inside(self, element: Element) -> str:
        text = _one_line(element.text)
        if not len(element):
            return text
        return text + "".join([self._element(child) + _one_line(child.tail) for child in element])

    def _pad_with_spaces(self, element: Element) -> str:
        return f" {self._inside(element)} "

    def _option(self, element: Element) -> str:
        mark = " [x]" if element.get("selected") is not None else ""
        return f" {self._inside(element)}{mark};"

    def _superscript(self, element: Element) -> str:
        text = self._inside(element)
        is_footnote = text.lstrip().startswith("[")
        return "" if self._plain and is_footnote else marks.mark_raised(text)

    def _heading(self, element: Element) -> str:
        text = " ".join(self._inside(element).split())
        return f"\n\n{'#' * HEADINGS[element.tag]} {text}\n\n" if text else ""

    def _bold(self, element: Element) -> str:
        # Keep bold in a table, where it often carries meaning: the winner, the record.
        if self._in_cell and not self._plain:
            return self._wrap_in_mark(element, "**")
        return self._inside(element)

    def _wrap_in_mark(self, element: Element, mark: str) -> str:
        text = self._inside(element)
        return text.replace(text.strip(), f"{mark}{text.strip()}{mark}") if text.strip() else text

    def _time(self, element: Element) -> str:
        text, exact = self._inside(element), element.get("datetime", "")
        return text if exact in text or self._plain else text + marks.remark("time", exact)

    def _icon(self, element: Element) -> str:
        """An element that draws something in place of text."""
        if (text := self._inside(element)).strip() and not _ICON_FONT.fullmatch(text):
            return text
        name = visibility.label(element) or element.get("value")
        return f"[icon: {name}]" if name and len(name) <= _LONGEST_LABEL else text

    def _math(self, element: Element) -> str:
        return f" {element.get('alttext') or from_mathml(element)} "

    def _address(self, reference: str) -> str:
        reference = reference.strip()
        if reference.lower().startswith(("#", "javascript:", "data:")):
            return ""
        if reference[:1] == "/" and reference[1:2] != "/" and "/." not in reference:
            reference = self._origin + reference  # as `urljoin` would, in a fraction of its time
        elif reference and self._url and not reference.startswith(("http://", "https://")):
            with suppress(ValueError):
                reference = urljoin(self._url, reference)
        plain = reference.isprintable() and " " not in reference
        return reference if plain else re.sub(r"\s", "%20", reference)

    def _link(self, element: Element) -> str:
        text = self._inside(element)
        if self._plain:
            return text
        address, label = self._address(element.get("href", "")), text.strip()
        if address and not label and (name := visibility.label(element)):
            return f"[{name}]({address})"
        if not address or not label or label == address:
            return text
        if "\n" in label:
            return f"{text.rstrip()} ([link]({address}))\n\n"
        return text.replace(label, f"[{label}]({address})")

    def _picture(self, element: Element) -> str:
        if self._plain:
            return ""  # `_cell` names the pictures of a cell that has no text
        described = visibility.label(element)
        reference = next(filter(None, map(element.get, ("data-src", "src", "xlink:href"))), "")
        if self._in_cell and element.get("alt") != "":  # an empty `alt` marks a decoration
            described = described or visibility.file_name(reference)
        if self._save and (saved := self._save(reference, described)):
            return saved
        icon = _number(element.get("width"), 100) <= 32
        if icon or not (address := self._address(reference)):
            return f"[picture: {described}]" if described else ""
        return f"![{described}]({address})"

    def _embed(self, element: Element) -> str:
        address = self._address(element.get("src") or element.get("data", ""))
        link = f" [{visibility.label(element) or element.tag}]({address}) " if address else ""
        if element.tag != "iframe":
            return link + self._inside(element)
        return link + self._fallback(element)

    def _fallback(self, element: Element) -> str:
        """A frame's own document, or content for other browsers: often markup held as text."""
        markup = element.get("srcdoc") or ("" if len(element) else element.text or "")
        text = html_to_markdown(markup, self._url) if "<" in markup else self._inside(element)
        return f"\n\n{text or markup}\n\n" if "<" not in markup else f"\n\n{text}\n\n"

    def _input(self, element: Element) -> str:
        kind = element.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            if element.get("checked") is not None:
                return " [x] "
            return " [ ] " if self._in_cell else ""
        value = element.get("value") if kind not in ("hidden", "password") else None
        return f" [{value}] " if value else ""

    def _code(self, element: Element) -> str:
        code = marks.resolve(self._verbatim(element)).strip("\n")
        if self._in_cell:
            return f"\n{code}\n"
        return f"\n\n```\n{code.replace(' ', _KEPT_SPACE).replace(chr(10), _KEPT_LINE)}\n```\n\n"

    def _verbatim(self, element: Element) -> str:
        texts = ["\n" if element.tag == "br" else element.text or ""]
        for child in element:
            text = self._verbatim(child)
            texts.append(marks.remark("hidden", text) if child in self._hidden else text)
            texts.append(child.tail or "")
        return "".join(texts)

    def _quote(self, element: Element) -> str:
        return "\n\n> " + _tidy(self._inside(element)).replace("\n", "\n> ") + "\n\n"

    def _list(self, element: Element) -> str:
        step = -1 if element.get("reversed") is not None else 1
        number = _number(element.get("start"), len(element.findall("li")) if step < 0 else 1)
        series = element.get("type", "1")[:1]
        lines = [element.text or ""]
        for item in element:
            if item.tag == "li" and item not in self._skip:
                number = _number(item.get("value"), number)
                marker = f"{numeral(number, series)}." if element.tag == "ol" else "-"
                number += step
                text = _tidy(self._inside(item)).replace("\n\n", "\n")
                text += " {hidden}" if text and item in self._hidden else ""
                lines += [f"{marker} {text}".replace("\n", "\n" + _KEPT_SPACE * 2)] if text else []
            else:
                lines.append(self._element(item))
            lines.append(item.tail or "")
        return "\n\n" + "\n".join(line.strip(" \n\t") for line in lines if line.strip()) + "\n\n"

    def _table(self, element: Element) -> str:
        rows: dict[Element, list[Element]] = {}
        loose = list(table_markup.group_cells(element, element, rows))
        if max(map(len, rows.values()), default=0) < 2 or table_markup.is_layout_table(element):
            return f"\n\n{self._inside(element)}\n\n"
        left = Counter(row.getparent() for row in rows)  # a span ends with its group of rows
        cells = []
        for row, own in rows.items():
            cells.append([self._cell(cell, left[row.getparent()]) for cell in own])
            left[row.getparent()] -= 1
        grid = tables.spread(cells)
        title = " ".join(item if isinstance(item, str) else self._element(item) for item in loose)
        if self._in_cell:
            return "\n".join(["", title, *("; ".join(filter(None, row)) for row in grid), ""])
        header_rows = table_markup.count_header_rows(list(rows.values()), grid)
        return f"\n\n{title}\n\n{self._tables.add(grid, header_rows=header_rows)}\n\n"

    def _cell(self, element: Element, rows_left: int) -> tables.Cell:
        self._in_cell += 1
        text = _tidy(marks.resolve(self._inside(element)))
        self._in_cell -= 1
        text = text or table_markup.icons(element)
        if self._plain:
            text = text.replace(_KEPT_SPACE, " ")
        row = element.getparent()
        holders = takewhile(lambda parent: parent.tag != "table", element.iterancestors())
        if text and self._hidden and any(e in self._hidden for e in (element, *holders)):
            text += " {hidden}"
        if element.tag == "td" and row is not None and not self._plain:
            colour = table_markup.background(element)
            if not colour and row[0] is element:
                colour = table_markup.background(row)
            text += f" {{background {colour}}}" if colour else ""
        across = min(max(_number(element.get("colspan"), 1), 1), _WIDEST_SPAN)
        down = min(_number(element.get("rowspan"), 1) or rows_left, rows_left)
        return tables.Cell(text, across, down)


def _one_line(text: str | None) -> str:
    return text or "" if not text or text.isprintable() else _BREAKS.sub(" ", text)


@lru_cache(maxsize=4096)
def _role(classes: str) -> str:
    if _NOISE.search(classes):
        return "noise"
    return "spoken" if _SPOKEN.search(classes) else ""


def _number(text: str | None, default: int) -> int:
    digits = re.match(r"\s*-?\d{1,9}", text) if text else None
    return int(digits[0]) if digits else default


def _tidy(text: str) -> str:
    if "\n" in text:
        text = re.sub("\n\n\n+", "\n\n", "\n".join([line.strip(" ") for line in text.split("\n")]))
    return (re.sub("  +", " ", text) if "  " in text else text).strip(" \n")

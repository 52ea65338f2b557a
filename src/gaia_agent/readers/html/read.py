"""Web pages: the main text, and then the menus, comments and the rest as asides."""

import base64
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from gaia_agent.common.document import Part
from gaia_agent.readers.html.article import COMMENTS, HIDDEN, MENUS, RELATED, layout_of
from gaia_agent.readers.html.css import apply_styles
from gaia_agent.readers.html.markdown import Markdown, SavePicture
from gaia_agent.readers.html.metadata import metadata
from gaia_agent.readers.html.tree import Element, parse_html
from gaia_agent.readers.html.visibility import hidden_elements
from gaia_agent.readers.input_file import InputFile, Parsed, with_asides
from gaia_agent.readers.tables import DocumentTables, FoundTable
from gaia_agent.readers.text import text_of
from gaia_agent.tabular.notes import join_first

_FEW_COMMENTS = 2500  # characters
_DATA = re.compile(r"""(?:["']\s*:|=)\s*[\[{"'\d]""")


def read(source: InputFile) -> Parsed:
    decoded = text_of(source, markup=True)
    page = read_page(decoded.text, source.url, partial(inline_picture, source), source.tables)
    return replace(page, notes=decoded.notes)


def read_page(
    markup: str, url: str, save: SavePicture | None = None, tables: DocumentTables | None = None
) -> Parsed:
    root, tables = parse_html(markup), tables or DocumentTables()
    apply_styles(root)
    hidden = hidden_elements(root)
    layout = layout_of(root, hidden)
    elsewhere = {*layout.main, *(e for own in layout.regions.values() for e in own)}
    markdown = Markdown(_base(root, url), save=save, found=tables, hidden=hidden, skip=elsewhere)
    head, about = metadata(root)
    main = "\n\n".join(filter(None, [head, markdown.of(*layout.main)]))
    in_main = len(tables.found)
    texts = {name: markdown.of(*own) for name, own in layout.regions.items()}
    asides = [
        Part(COMMENTS, texts.get(COMMENTS, "")),
        Part("rest of the page", "" if root in elsewhere else markdown.of(root)),
        *(Part(name, texts.get(name, "")) for name in (RELATED, MENUS, HIDDEN)),
        Part("page metadata", about),
        Part("scripts", _scripts(root)),
    ]
    if outside := _name_tables(tables.found[in_main:]):
        main = f"{main}\n\n{outside}".lstrip()
    shown = [Part("", main or "(This page has no main text.)")]
    if 0 < len(asides[0].text) < min(len(main) / 4, _FEW_COMMENTS):  # one may be a correction
        shown.append(asides.pop(0))
    parts = with_asides(shown, asides)
    return Parsed(parts, sources=[Part("source", markup)])


def _name_tables(tables: list[FoundTable]) -> str:
    """Names the tables outside the main text, since a question may turn on one."""
    named = [
        f'{table.name} ({len(table.rows)} rows, "{_first_words(table)}")'
        for table in tables
        if len(table.rows) > 2
    ]
    return f"[Outside the main text, where find reaches: {join_first(named, 3)}.]" if named else ""


def _first_words(table: FoundTable) -> str:
    cells = (re.sub(r"\]\([^()]*\)|[][*]", "", cell) for cell in table.rows[0] if cell)
    return " ".join(", ".join(dict.fromkeys(cells)).split())[:50]


def inline_picture(source: InputFile, address: str, description: str) -> str | None:
    if inline := re.match(r"data:image/(png|jpe?g|gif|webp);base64,(.{200,})", address, re.S):
        with suppress(ValueError):
            return source.picture(f"image.{inline[1]}", base64.b64decode(inline[2]), description)
    return None


def _base(root: Element, url: str) -> str:
    base, canonical = root.find("head/base[@href]"), root.find("head/link[@rel='canonical']")
    if not url and canonical is not None:
        url = canonical.get("href", "")
    with suppress(ValueError):
        return url if base is None else urljoin(url, base.get("href", ""))
    return url


def _scripts(root: Element) -> str:
    texts = (s.text or "" for s in root.iter("script") if s.get("type") != "application/ld+json")
    size = sum(len(text) for text in texts if _DATA.search(text))
    return f"{size:,} characters of code and data, which only find searches." if size else ""

"""Puts a workbook's sheets together under an index, and picks one by its name."""

from collections.abc import Sequence
from dataclasses import replace

from gaia_agent.common.document import Document, Part
from gaia_agent.errors import ToolError
from gaia_agent.readers.input_file import InputFile, Parsed, counted
from gaia_agent.readers.sheets.conditional import drawn_sheets
from gaia_agent.readers.sheets.grid import Sheet
from gaia_agent.readers.view.pages import clip
from gaia_agent.tabular.workbooks import choose, computed_copy

_SMALL_SHEET_CHARS = 3000
_FEW_FORMATS_CHARS = 120
_FORMATS = "number formats and fonts of "


def workbook(source: InputFile, sheets: Sequence[Sheet], extra: Sequence[Part] = ()) -> Parsed:
    sheets = sorted(sheets, key=lambda sheet: sheet.hidden)
    index = [f"{len(sheets)} sheets; read shows one alone with sheet=NAME:"]
    index += (f"- {sheet.place.removeprefix('sheet ')}: {sheet.contents}" for sheet in sheets)
    if source.rendering:
        drawn = drawn_sheets(source.rendering)
        for sheet in (sheet for sheet in sheets if sheet.is_worth_drawing):
            if (table := drawn.get(sheet.name.strip(), drawn.get(""))) is not None:
                sheet.apply_drawing(table)
    formats = [
        Part(_FORMATS + sheet.name, "\n".join(lines), aside=True)
        for sheet in sheets
        if (lines := sheet.styles.lines(meaningful=False))
    ]
    if sum(len(part.text) for part in formats) <= _FEW_FORMATS_CHARS:
        formats = []  # short enough to show inline
    rendered = [sheet.render(with_formats=not formats) for sheet in sheets]
    # A long hidden sheet is only listed in the first view.
    aside = [
        replace(part, aside=True)
        for sheet, part in zip(sheets, rendered, strict=True)
        if sheet.hidden and not sheets[0].hidden and len(part.text) > _SMALL_SHEET_CHARS
    ]
    listed = {part.place for part in aside}
    parts = [Part("", "\n".join(index))] if len(sheets) > 1 else []
    parts += (part for part in [*rendered, *extra] if part.text and part.place not in listed)
    uncomputed = sum(sheet.formulas.uncomputed for sheet in sheets)
    conditional = any(sheet.is_worth_drawing for sheet in sheets)
    parsed = Parsed([*parts, *aside, *formats], uncomputed=uncomputed > 0, conditional=conditional)
    if source.computed:
        source.computed.path.replace(
            source.new_file(f"{source.stem}_files/{computed_copy(source.path)}")
        )
        parsed.notes = ["Formulas were saved without their results; LibreOffice computed them."]
    if uncomputed:
        parsed.notes = [
            *parsed.notes,
            f"The file was saved without the results of {counted(uncomputed, 'formula')}, marked "
            "[not computed]. A 0 there may be a placeholder: work them out yourself.",
        ]
    if any(part.summary for part in parts):
        briefs = (Part(p.place, p.summary or clip(p.text, _SMALL_SHEET_CHARS)) for p in parts)
        parsed.overview = "\n\n".join(brief.labelled for brief in briefs)
    return parsed


def one_sheet(document: Document, name: str) -> Document:
    """A workbook's sheet, or a database's table, as a document of its own."""
    sheets = {
        part.place.partition(" ")[2].removesuffix(" (hidden)"): part
        for part in document.parts
        if part.place.startswith(("sheet ", "table ", "view "))
    }
    if not sheets:
        raise ToolError(f"{document.name} has no sheets; leave sheet out.")
    try:
        name, _ = choose(list(sheets), name.removesuffix(" (hidden)"))
    except ValueError as error:
        raise ToolError(str(error)) from None
    part = sheets[name]
    notes = list(document.notes)
    if len(sheets) > 1:
        notes.append("Only this sheet: give sheet with page too.")
    formats = [other for other in document.parts if other.place == _FORMATS + name]
    overview = part.summary and Part(part.place, part.summary).labelled
    return replace(
        document, parts=[replace(part, aside=False), *formats], notes=notes, overview=overview
    )

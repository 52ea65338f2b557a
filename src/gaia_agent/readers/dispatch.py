"""Detects the kind of a file and calls its reader. Runs in the worker process."""

from dataclasses import replace
from importlib import import_module

from gaia_agent.common.document import Part
from gaia_agent.readers.detect import detect
from gaia_agent.readers.input_file import InputFile, Parsed, with_asides
from gaia_agent.readers.tables import DocumentTables

# The module whose `read` takes each kind that `detect` gives.
_READERS = {
    "pdf": "pdf.read",
    "html": "html.read",
    "epub": "html.epub",
    "docx": "office.docx",
    "pptx": "office.slides.pptx",
    **dict.fromkeys(["odt", "odp"], "office.odt"),
    "rtf": "office.rtf.read",
    "csv": "sheets.csv",
    "ods": "sheets.ods",
    "xls": "sheets.xls",
    "xlsb": "sheets.xlsb",
    "xlsx": "sheets.xlsx",
    **dict.fromkeys(["eml", "msg"], "mail.eml"),
    "mbox": "mail.mbox",
    **dict.fromkeys(["zip", "tar", "gz", "7z"], "archives.read"),
    "cif": "data.cif",
    **dict.fromkeys(["dbf", "dta", "sav", "sas7bdat", "xport"], "data.dataset"),
    "ipynb": "data.ipynb",
    "json": "data.json",
    "parquet": "data.parquet",
    "pdb": "data.pdb",
    "sqlite": "data.sqlite",
    "xml": "data.xml",
    **dict.fromkeys(["text", "misnamed"], "text"),
}
_ZIPPED_XML = ("docx", "pptx", "odt", "odp", "epub")
_WORKBOOKS = ("ods", "xls", "xlsb", "xlsx")


def parse(source: InputFile) -> Parsed:
    source.parse = parse
    kind = detect(source.path, source.name)
    if kind in ("doc", "ppt"):
        return Parsed([], kind=kind)  # for LibreOffice to convert first
    # In a workbook `sheet` names a sheet, so the table of a chart there has no load line.
    name = "" if kind in _WORKBOOKS else source.name
    source.tables = DocumentTables(name, plain=source.tables.plain)
    parsed: Parsed = import_module(f"gaia_agent.readers.{_READERS[kind]}").read(source)
    if kind == "misnamed":
        kind = "text"
        parsed.notes = [f"This is plain text, not a {source.suffix} file.", *parsed.notes]
    if kind in _ZIPPED_XML:
        parsed.parts = _with_leftovers(parsed, source)
    parsed.members = [*parsed.members, *source.members]
    source.check_text_size(sum(len(part.text) for part in parsed.parts))
    if source.files and not source.depth:
        from gaia_agent.readers.archives.private_members import find_files_to_withhold

        parsed.withheld = find_files_to_withhold(source)
    size = sum(path.stat().st_size for path in source.files.values())
    return replace(parsed, kind=parsed.kind or kind, files=source.files, unpacked=size)


def _with_leftovers(parsed: Parsed, source: InputFile) -> list[Part]:
    from gaia_agent.readers.office.leftovers import leftovers

    shown = "\n".join(part.text for part in parsed.parts)
    parts = with_asides(parsed.parts, leftovers(source, shown))
    if not parsed.unit:
        return parts
    # A part of its own would count as a slide, so the short ones follow the last slide's text.
    count = len(parsed.parts)
    short = [part.labelled for part in parts[count:] if not part.aside]
    last = replace(parts[count - 1], text="\n\n".join([parts[count - 1].text, *short]))
    return [*parts[: count - 1], last, *(part for part in parts if part.aside)]

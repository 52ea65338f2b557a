"""E-books, chapter by chapter."""

from gaia_agent.common.document import Part
from gaia_agent.readers.html.markdown import html_to_markdown
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable
from gaia_agent.readers.office.package import Package, attribute
from gaia_agent.tabular.encoding import declared_in_markup, decode, is_text

_ABOUT = ("title", "creator", "publisher", "date", "language", "identifier", "description")


def read(source: InputFile) -> Parsed:
    with Package(source) as package:
        index = attribute(package.xml("META-INF/container.xml"), ".//rootfile", "full-path")
        root = package.xml(index)
        about = [f"{str(e.tag).capitalize()}: {e.text}" for e in root.iter(*_ABOUT) if e.text]
        files = {
            item.get("id"): package.resolve(index, item.get("href", ""))
            for item in root.iterfind("manifest/item")
            if "html" in item.get("media-type", "")
        }
        order = [entry.get("idref") for entry in root.iterfind("spine/itemref")]
        # Notes may lie in files that the reading order leaves out.
        names = dict.fromkeys(files[key] for key in [*order, *files] if key in files)
        parts = [Part(f"section {n}", _chapter(package, name)) for n, name in enumerate(names, 1)]
    return Parsed([part for part in [Part("", "\n".join(about)), *parts] if part.text])


def _chapter(package: Package, name: str) -> str:
    def save(address: str, description: str) -> str | None:
        picture = package.resolve(name, address)
        return package.picture(picture, description) if picture in package else None

    if name not in package:
        return f"({name} is missing from the file.)"
    if not is_text((data := package.read(name))[:4096]):
        raise Unreadable("is encrypted by DRM, which is not read")
    return html_to_markdown(
        decode(data, declared_in_markup(data)).text, "", save, package.source.tables
    )

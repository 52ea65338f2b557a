"""A zip of XML parts, as Office, OpenDocument and EPUB files are."""

import posixpath
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any, NamedTuple, Self, TypeAlias
from urllib.parse import unquote

from lxml import etree

from gaia_agent.readers.input_file import InputFile, Unreadable
from gaia_agent.readers.office.objects import embedded_object

Element: TypeAlias = etree._Element

# Entities stay unexpanded, and nothing is fetched.
SAFE: dict[str, Any] = {"resolve_entities": False, "no_network": True, "huge_tree": True}


class Relationship(NamedTuple):
    kind: str
    target: str  # a part's name, or an address outside
    external: bool


def parse_xml(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True, **SAFE))


def plain_names(root: Element) -> Element:
    """Drops namespaces, so that one reader serves a format's strict and transitional forms.

    An attribute that refers to another part becomes `r_id`, `r_embed` and so on.
    """
    for element in root.iter(etree.Element):
        element.tag = _plain(element.tag)
        for key, value in element.items():
            if key[0] == "{":
                element.set(_plain(key), value)
    return root


@lru_cache(maxsize=4096)
def _plain(qualified: str) -> str:
    space, _, name = qualified.rpartition("}")
    return f"r_{name}" if space.endswith("relationships") else name


def text_in(element: Element | None) -> str:
    return "" if element is None else "".join(map(str, element.itertext()))


def attribute(element: Element | None, path: str, name: str = "val", default: str = "") -> str:
    found = None if element is None else element.find(path)
    return default if found is None else found.get(name, default)


class ElementStream:
    """A file's elements of some names, each dropped after use. `rest` is what then remains."""

    def __init__(self, file: IO[bytes], *tags: str) -> None:
        self._file = file
        self._tags = [f"{{*}}{tag}" for tag in tags]

    def __iter__(self) -> Iterator[Element]:
        with self._file:
            events = etree.iterparse(self._file, tag=self._tags, remove_comments=True, **SAFE)
            for _, element in events:
                if next(element.iterancestors("{*}frame"), None) is not None:
                    continue  # of a table in a drawing, which comes with whatever holds it
                yield element
                element.clear()
                before = element.getprevious()
                if before is not None and before.tag == element.tag:
                    element.getparent().remove(before)
            self.rest: Element = events.root


class Package:
    def __init__(self, source: InputFile) -> None:
        self.source = source
        self._zip = zipfile.ZipFile(source.path)
        members = self._zip.infolist()
        self._members = {m.filename.replace("\\", "/").lower(): m for m in members}
        self._links: dict[str, dict[str, Relationship]] = {}
        source.check_unpacked_size(sum(member.file_size for member in members))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def names(self) -> list[str]:
        return [member.filename.replace("\\", "/") for member in self._members.values()]

    def open(self, name: str) -> IO[bytes]:
        if name not in self:
            raise Unreadable(f"is damaged: its part {name} is missing")
        return self._zip.open(self._members[name.lower()])

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            self.source.check_text_size(self._members[name.lower()].file_size)
            return file.read()

    def xml(self, name: str) -> Element:
        """The part, with plain names."""
        return plain_names(parse_xml(self.read(name)))

    def main_part(self, usual: str) -> str:
        return next(self.linked_parts("", "officeDocument"), usual)

    def links(self, part: str) -> dict[str, Relationship]:
        if part not in self._links:
            folder, leaf = posixpath.split(part)
            name = posixpath.join(folder, "_rels", f"{leaf}.rels")
            entries = parse_xml(self.read(name)) if name in self else ()
            self._links[part] = {e.get("Id", ""): self._link(part, e) for e in entries}
        return self._links[part]

    def _link(self, part: str, entry: Element) -> Relationship:
        target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
        kind = entry.get("Type", "").rpartition("/")[2]
        return Relationship(kind, target if external else self.resolve(part, target), external)

    def resolve(self, part: str, reference: str) -> str:
        path = posixpath.join(posixpath.dirname(part), reference.replace("\\", "/"))
        name = posixpath.normpath(path).lstrip("/")
        return name if name in self else unquote(name)

    def target(self, part: str, identifier: str | None) -> str:
        link = self.links(part).get(identifier or "")
        return link.target if link else ""

    def linked_parts(self, part: str, kind: str) -> Iterator[str]:
        """The names of the parts of one kind that a part refers to."""
        links = self.links(part).values()
        return (link.target for link in links if link.kind == kind and link.target in self)

    def picture(self, name: str, description: str = "") -> str:
        if name in self:
            return self.source.picture(name, self.read(name), description)
        return f"[picture, not in the file: {' '.join(filter(None, (name, description)))}]"

    def read_embedded(self, name: str) -> str:
        if name in self:
            return embedded_object(self.source, name, self.read(name))
        return f"[linked object, not in the file: {name}]"

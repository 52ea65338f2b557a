"""What an xlsx or xlsb workbook holds beside its cells: drawings, controls and embedded files."""

import html
import re
from collections.abc import Iterator
from typing import IO

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile
from gaia_agent.readers.office import drawing
from gaia_agent.readers.office.package import Package
from gaia_agent.tabular.areas import letters

# Parts that only format or index what is shown.
_NO_CONTENT = re.compile(
    r"(?i)\.rels$|/$|^\[|^docProps/(app|core|thumb)|/(theme|printerSettings|ctrlProps|richData)/"
    r"|/(calcChain|metadata|styles|sharedStrings|binaryIndex|(colors|style|layout|quickStyle)\d)"
    r"|/(itemProps|vmlDrawing|person|diagrams/drawing)"
)
_MEANINGS = {"vbaProject": "macros", "pivotCacheRecords": "a pivot table's source data"}
_PROPERTIES = ("title", "subject", "description", "keywords", "creator")


class WorkbookPackage(Package):
    """Remembers which parts were read, so that the others can be named."""

    def __init__(self, source: InputFile) -> None:
        super().__init__(source)
        self._opened: set[str] = set()

    def open(self, name: str) -> IO[bytes]:
        self._opened.add(name.lower())
        return super().open(name)

    def other_parts(self) -> list[Part]:
        unread = [m.filename for key, m in self._members.items() if key not in self._opened]
        saved, named = [], []
        for name in (name for name in unread if not _NO_CONTENT.search(name)):
            if "/media/" in name:
                saved.append(self.picture(name))
            elif "/embeddings/" in name:
                saved.append(self.read_embedded(name))
            else:
                named.append(name + "".join(f" ({v})" for k, v in _MEANINGS.items() if k in name))
        core = self.xml("docProps/core.xml") if "docProps/core.xml" in self else ()
        facts = [f"{e.tag}: {e.text}" for e in core if e.tag in _PROPERTIES and e.text]
        return [
            Part("other pictures and embedded files", "\n".join(saved)),
            Part("parts not shown, which python's zipfile opens", ", ".join(named)),
            Part("properties", "; ".join(facts) if facts != ["creator: openpyxl"] else ""),
        ]


def drawings(package: Package, sheet_part: str) -> Iterator[str]:
    for part in package.linked_parts(sheet_part, "drawing"):
        for anchor in package.xml(part):
            column, row = (int(anchor.findtext(f".//from/{a}", "0")) + 1 for a in ("col", "row"))
            # A fallback is what programs without a feature show in its place.
            for fallback in anchor.findall(".//Fallback"):
                for box in fallback.findall(".//txBody"):
                    box.clear()
            slicers = anchor.iter("slicer", "timeslicer")
            boxes = [f"[slicer, which may filter the data: {s.get('name')}]" for s in slicers]
            boxes += [
                f"[text box: {' '.join(text)}]"
                for box in anchor.iter("txBody")
                if (text := drawing.paragraphs(box))
            ]
            for item in dict.fromkeys(boxes + drawing.graphics(package, part, anchor)):
                # Indented, so that a chart's rows are not taken for the sheet's.
                yield f"At {letters(column)}{row}: {item}".replace("\n", "\n  ")
    for part in package.linked_parts(sheet_part, "vmlDrawing"):
        yield from _controls(package.read(part).decode(errors="replace"))


def _controls(vml: str) -> Iterator[str]:
    """By pattern, because Excel writes this part as ill-formed XML."""
    for shape in vml.split("</v:shape>"):
        kind = re.search(r'ObjectType="(?!Note|Pict)(\w+)"', shape)
        anchor = re.search(r"Anchor>\s*(\d+),\s*\d+,\s*(\d+)", shape)
        if kind and anchor:
            box = re.search(r"<v:textbox(?:(?!<v:textbox).)*</v:textbox>", shape, re.S)
            label = " ".join(html.unescape(re.sub("<[^<>]*>", "", box[0] if box else "")).split())
            state = ", ticked" if "Checked>1" in shape else ", not ticked"
            name = kind[1].lower() + (state if kind[1] in ("Checkbox", "Radio") else "")
            yield f"At {letters(int(anchor[1]) + 1)}{int(anchor[2]) + 1}: [{name}: {label}]"

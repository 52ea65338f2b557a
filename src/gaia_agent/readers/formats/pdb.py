"""Protein Data Bank structures."""

from gaia_agent.document import Part
from gaia_agent.readers.formats.text import text_of
from gaia_agent.readers.source import Parsed, Source
from gaia_agent.readers.structures import Atom, structure

_HEADER = ("HEADER", "TITLE", "COMPND", "SOURCE", "KEYWDS", "EXPDTA", "AUTHOR", "CRYST1")


def read(source: Source) -> Parsed:
    text = text_of(source).text
    header, atoms, model = [], [], ""
    for line in text.split("\n"):
        if line.startswith(("ATOM", "HETATM")):
            residue = (line[17:20].strip(), line[22:27])
            atoms.append(Atom(model, line[21:22], residue, line[0] == "H", line.rstrip()))
        elif line.startswith("MODEL"):
            model = line
        elif line.startswith((*_HEADER, "REMARK   2 RES")):
            header.append(line.rstrip())
    if not atoms:
        return Parsed([Part("", text.rstrip())])
    return structure(source, text, header[:60], atoms, "PDBParser")

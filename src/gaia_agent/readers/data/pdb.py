"""Protein Data Bank structures."""

from gaia_agent.common.document import Part
from gaia_agent.readers.data.structures import Atom, structure
from gaia_agent.readers.input_file import InputFile, Parsed
from gaia_agent.readers.text import text_of

_HEADER = ("HEADER", "TITLE", "COMPND", "SOURCE", "KEYWDS", "EXPDTA", "AUTHOR", "CRYST1")


def read(source: InputFile) -> Parsed:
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

"""Crystallographic files. Those of small molecules have no chains, and are given as they are."""

import re

from gaia_agent.common.document import Part
from gaia_agent.readers.data.structures import Atom, structure
from gaia_agent.readers.input_file import InputFile, Parsed
from gaia_agent.readers.text import text_of

_HEADER = re.compile(
    r"^(_entry\.id|_struct\.title|_struct_keywords\.\w+|_exptl\.method|_refine\.ls_d_res_high"
    r"|_cell\.(?:length|angle)_[a-z]+|_symmetry\.space_group_name_H-M"
    r"|_pdbx_database_status\.recvd_initial_deposition_date)\s+(;[^;]*|[^_\s].*)",
    re.M,
)
_SITES = re.compile(r"((?:^_atom_site\.\S+\s*\n)+)((?:(?!#|loop_|_).*\n?)*)", re.M)


def read(source: InputFile) -> Parsed:
    text = text_of(source).text
    if not (sites := _SITES.search(text)):
        return Parsed([Part("", text.rstrip())])
    names = [name.removeprefix("_atom_site.") for name in sites[1].split()]
    atoms = [_atom(names, line) for line in sites[2].split("\n") if line.strip()]
    header = [
        f"{key} {' '.join(value.lstrip(';').split())}" for key, value in _HEADER.findall(text)
    ]
    return structure(
        source, text, [*header, f"Atom columns: {' '.join(names)}"], atoms, "MMCIFParser"
    )


def _atom(names: list[str], line: str) -> Atom:
    fields = dict(zip(names, line.split(), strict=False))

    def field(name: str) -> str:
        return fields.get(f"auth_{name}") or fields.get(f"label_{name}", "")

    residue = (field("comp_id"), field("seq_id") + fields.get("pdbx_PDB_ins_code", ""))
    hetero = fields.get("group_PDB") == "HETATM"
    return Atom(
        fields.get("pdbx_PDB_model_num", ""), field("asym_id"), residue, hetero, line.rstrip()
    )

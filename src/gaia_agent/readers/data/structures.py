"""The summary of a molecular structure, whichever format holds it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed, counted


class Atom(NamedTuple):
    model: str
    chain: str
    residue: tuple[str, str]  # name and number
    hetero: bool
    line: str


def structure(
    source: InputFile, text: str, header: Sequence[str], atoms: Sequence[Atom], parser: str
) -> Parsed:
    models = list(dict.fromkeys(atom.model for atom in atoms))
    chains: dict[str, list[Atom]] = defaultdict(list)
    for atom in atoms:
        if atom.model == models[0]:
            chains[atom.chain].append(atom)
    hetero = sum(atom.hetero for atom in atoms)
    summary = "\n".join(
        [
            *header,
            "",
            f"{counted(len(models), 'model')}, {counted(len(chains), 'chain')}, "
            f"{counted(len(atoms), 'atom')} ({len(atoms) - hetero:,} ATOM, {hetero:,} HETATM)",
            *(_chain(name, own) for name, own in chains.items()),
            f"Load it with: from Bio.PDB import {parser}; "
            f"structure = {parser}(QUIET=True).get_structure('s', {source.name!r})",
            "First atoms:",
            *(atom.line for atom in atoms[: source.settings.edge_rows]),
        ]
    )
    return Parsed([Part("summary", summary), Part("file", text.rstrip())], overview=summary)


def _chain(name: str, atoms: list[Atom]) -> str:
    residues = {atom.residue for atom in atoms if not atom.hetero}
    others = Counter(kind for kind, _ in sorted({atom.residue for atom in atoms if atom.hetero}))
    groups = ", ".join(f"{count} {kind}" for kind, count in others.items())
    counts = f"{counted(len(atoms), 'atom')}, {counted(len(residues), 'standard residue')}"
    return f"Chain {name.strip() or '(unnamed)'}: {counts}; hetero groups: {groups or 'none'}"

"""Finds and reads a project's skills: folders in the open Agent Skills format."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from gaia_agent.common.private_files import is_private
from gaia_agent.common.workspace import digest_of
from gaia_agent.errors import UsageError
from gaia_agent.project.files import digest, display_path
from gaia_agent.settings.layers import read_text
from gaia_agent.util.listing import listing

log = logging.getLogger(__name__)

SKILL_FILE = "SKILL.md"
_LONGEST_DESCRIPTION = 1024  # the format's own limit
_MOST_FILES, _MOST_MB = 2000, 200  # they are copied for each question that uses the skill
_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
# Many published skills have an unquoted colon in this line, which is not valid YAML.
_PLAIN_DESCRIPTION = re.compile(r"^description: ([^\s'\"|>].*)$", re.MULTILINE)


@dataclass(frozen=True)
class Skill:
    """`files` include SKILL.md, and are keyed by their paths within the skill."""

    name: str
    description: str
    instructions: str
    files: dict[str, Path]

    def digest(self) -> str:
        return digest([], *(f"{name} {digest_of(path)}" for name, path in self.files.items()))


def load_skills(folder: Path) -> list[Skill]:
    """A skill that cannot be used is left out with a warning, and the others still load."""
    skills = []
    for own in _skill_folders(folder):
        try:
            if skill := _read_skill(own):
                skills.append(skill)
        except (UsageError, OSError) as error:
            log.warning("The skill %s is left out: %s", display_path(own), error)
    return skills


def skill_files(folder: Path) -> list[Path]:
    """The files of every skill in the folder, without reading any."""
    return [path for own in _skill_folders(folder) for path in _list_files(own)[0].values()]


def _skill_folders(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and (path / SKILL_FILE).is_file()
    )


def _read_skill(folder: Path) -> Skill | None:
    """None for a skill that is marked as not for the model."""
    files, left_out = _list_files(folder)
    if SKILL_FILE not in files:
        raise UsageError(f"its {SKILL_FILE} is a link out of its folder. Copy the file there.")
    size = sum(path.stat().st_size for path in files.values())
    if len(files) > _MOST_FILES or size > _MOST_MB * 1e6:
        raise UsageError(f"it has over {_MOST_FILES:,} files or {_MOST_MB} MB. Remove some.")
    fields, instructions = _split_front_matter(read_text(files[SKILL_FILE]))
    if str(fields.get("disable-model-invocation")).lower() == "true":
        return None
    description = fields.get("description")
    if not isinstance(description, str) or not description.strip():
        raise UsageError(f"its {SKILL_FILE} has no description. Add one that says when to use it.")
    description = " ".join(description.split())
    if len(description) > _LONGEST_DESCRIPTION:
        log.warning("The description of the skill %s is cut to 1,024 characters.", folder.name)
    if left_out:
        why = "as secrets or links out of it"
        log.warning("Left out of the skill %s, %s: %s.", folder.name, why, listing(left_out))
    return Skill(folder.name, description[:_LONGEST_DESCRIPTION], instructions, files)


def _list_files(folder: Path) -> tuple[dict[str, Path], list[str]]:
    """The files that the model may have, and the names of other files that are not hidden."""
    root, files, left_out = folder.resolve(), {}, []
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        is_hidden = any(part.startswith(".") or part == "__pycache__" for part in inside.parts)
        if is_hidden or (path.is_dir() and not path.is_symlink()):
            continue
        target = path.resolve() if path.is_file() else None
        if (
            target
            and target.is_relative_to(root)
            and not any(map(is_private, (*inside.parts, *target.relative_to(root).parts)))
        ):
            files[inside.as_posix()] = path
        else:
            left_out.append(inside.as_posix())
    return files, left_out


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    parts = _FENCE.split("\n".join(text.splitlines()), maxsplit=2)
    if len(parts) < 3 or parts[0].strip():
        raise UsageError(f"its {SKILL_FILE} must begin with a description between two --- lines.")
    for front_matter in (parts[1], _PLAIN_DESCRIPTION.sub(r"description: >\n  \1", parts[1])):
        try:
            fields = yaml.load(front_matter, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            continue
        return fields if isinstance(fields, dict) else {}, parts[2].strip()
    raise UsageError(f"the top of its {SKILL_FILE} is not valid YAML. Check its quotes and colons.")

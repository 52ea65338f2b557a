"""The user's own files that a Space publishes, checked for secrets."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from gaia_agent.common.private_files import holds_secrets
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.storage.manifest import public_settings
from gaia_agent.project.files import display_path, modules, project_files
from gaia_agent.project.skills import skill_files
from gaia_agent.settings import Settings
from gaia_agent.settings.layers import decode, dotenv, read_config
from gaia_agent.settings.secrets import (
    SHORTEST_ELSEWHERE,
    SHORTEST_IN_RESULTS,
    Redactor,
    looks_secret,
    secret_variables,
    secrets_in,
)

CONFIG, README, REQUIREMENTS = "config.yaml", "README.md", "requirements.txt"

# Not published: these are specific to this computer, and MCP arguments may hold an API key.
_LOCAL_SETTINGS = ("mcp", "ui.host", "ui.port", "ui.runs_folder")


@dataclass(frozen=True)
class UserFiles:
    """`contents` are by their paths in the Space. The lists name what is not published."""

    contents: dict[str, bytes] = field(default_factory=dict)
    settings_left_out: list[str] = field(default_factory=list)
    files_left_out: list[str] = field(default_factory=list)


def user_files(settings: Settings, config: Path | None, added: Iterable[Path] = ()) -> UserFiles:
    """The project's files, its README and requirements, its settings, and the `added` files."""
    config = (config or Path(CONFIG)).absolute()
    root, project = config.parent, settings.project
    own = project_files(project)
    skills = skill_files(project.skills) if project.skills else []
    own += skills
    paths = [*own, *(root / name for name in (README, REQUIREMENTS) if own)]
    paths = [*(path for path in paths if path.is_file()), *_added_files(added, root)]
    # Tools and skills from outside the project keep their layout.
    bases: dict[Path, Path] = {}
    if project.tools:
        bases |= dict.fromkeys(modules(project.tools), project.tools.parent)
    if project.skills:
        bases |= dict.fromkeys(skills, project.skills.parent)
    names = {
        path: _name(path, root, bases.get(path, path.parent)) for path in paths if path != config
    }
    contents = {name: path.read_bytes() for path, name in names.items()}
    if len(contents) < len(names):
        raise UsageError("Two of the files would have one name in the Space. Rename one.")
    left_out: list[str] = []
    values = _public_config(config, settings, left_out) if config.is_file() else {}
    if own:
        named = {key: names[path] for key, path in project if path in names}
        if project.skills and skills:
            named["skills"] = _name(project.skills, root, project.skills.parent)
        values = {"project": named} | values
    if values:
        contents[CONFIG] = yaml.safe_dump(values, sort_keys=False, allow_unicode=True).encode()
    _refuse_secrets(contents, settings, root)
    known = [*paths, config, project.skills or config]
    return UserFiles(contents, left_out, _list_unpublished(root, known) if own else [])


def _name(path: Path, root: Path, otherwise: Path) -> str:
    inside = path.is_relative_to(root) and ".." not in path.relative_to(root).parts
    return path.relative_to(root if inside else otherwise).as_posix()


def _added_files(paths: Iterable[Path], root: Path) -> Iterator[Path]:
    for given in (path.expanduser().absolute() for path in paths):
        if not given.exists():
            raise UsageError(f"There is no {display_path(given)}. Check --add.")
        for path in sorted(given.rglob("*")) if given.is_dir() else [given]:
            real = path.resolve()
            if holds_secrets(real.name):
                raise UsageError(f"{display_path(path)} may hold keys, and is never published.")
            if any(map(_is_run, real.parents)):
                raise UsageError(
                    f"{display_path(path)} is part of a run, which is never published."
                )
            if real.name == CONFIG and path != root / CONFIG:
                raise UsageError(
                    f"{display_path(path)} may hold keys. Publish settings with --config."
                )
            hidden = any(part[0] == "." for part in path.relative_to(given).parts)
            if path.is_file() and not hidden and "__pycache__" not in path.parts:
                yield path


def _is_run(folder: Path) -> bool:
    return (folder / "manifest.json").exists() and (folder / "questions.jsonl").exists()


def _public_config(config: Path, settings: Settings, left_out: list[str]) -> dict[str, Any]:
    """The file's settings, without comments, and without any that a manifest would mask."""
    alone = Settings.load({"home": settings.home}, config=config, environ={})

    def keep_public(
        values: Mapping[str, Any], public: Mapping[str, Any], prefix: str
    ) -> dict[str, Any]:
        result = {}
        for key, value in values.items():
            if f"{prefix}{key}" in _LOCAL_SETTINGS or key not in public:
                left_out.append(f"{prefix}{key}")
            elif isinstance(value, dict) and isinstance(public[key], dict):
                if inner := keep_public(value, public[key], f"{prefix}{key}."):
                    result[key] = inner
            elif value is not None and "***" in json.dumps(public[key]):
                left_out.append(f"{prefix}{key}")
            else:
                result[key] = value
        return result

    values = read_config(config)
    values.pop("project", None)
    return keep_public(values, public_settings(alone), "")


def _refuse_secrets(contents: Mapping[str, bytes], settings: Settings, root: Path) -> None:
    """Raises if a file holds a secret from the settings, the environment or a `.env`."""
    # A short key in the settings is a placeholder for a local server.
    secrets = [key for key in secrets_in(settings) if len(key) >= SHORTEST_IN_RESULTS]
    secrets += secret_variables(os.environ)
    for folder in (Path(), root):
        secrets += secret_variables(dotenv(folder), by_look=True)
    redact = Redactor(secrets, SHORTEST_ELSEWHERE)
    for name, data in contents.items():
        for number, line in enumerate(decode(data).splitlines(), 1):
            if redact(line) != line or looks_secret(line):
                raise UsageError(
                    f"{name}, line {number}, holds a key or a login, so nothing was written. Keep "
                    "it in .env, and read it from os.environ; in requirements.txt, write ${NAME}."
                )


def _list_unpublished(root: Path, published: list[Path]) -> list[str]:
    """What else the project's folder holds, in case a tool needs it."""
    return sorted(
        f"{path.name}/" if path.is_dir() else path.name
        for path in root.iterdir()
        if path.name[0] not in "._" and path.name != "runs"
        if not any(each.is_relative_to(path) for each in published)
        if not any((path / mark).exists() for mark in (".gaia-space.json", "pyvenv.cfg"))
    )

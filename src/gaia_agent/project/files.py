"""Finds and reads a project's files, without running any of them."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from gaia_agent.errors import UsageError
from gaia_agent.settings.layers import read_text
from gaia_agent.settings.sections.agent import ProjectSettings

_PACKAGE = __name__.partition(".")[0]


def project_files(settings: ProjectSettings) -> list[Path]:
    """The prompts, the tools file and the modules that it imports. Skills are listed apart."""
    for key, path in settings:
        kind, exists = ("folder", Path.is_dir) if key == "skills" else ("file", Path.is_file)
        if path and not exists(path):
            raise UsageError(
                f"project.{key} names {display_path(path)}, which is not a {kind}. Correct the "
                "setting, or run gaia init to write the missing files."
            )
    prompts = [path for path in (settings.prompt, settings.playbook) if path]
    return [*prompts, *(modules(settings.tools) if settings.tools else ())]


def modules(tools: Path) -> list[Path]:
    """The tools file, and the modules in its folder that it imports, directly or not."""
    found = [tools]
    for path in found:  # it grows while it is walked
        for name in sorted(set(_imported_names(path)) - {_PACKAGE}):
            own = [tools.with_name(f"{name}.py"), *sorted((tools.parent / name).rglob("*.py"))]
            found += [each for each in own if each.is_file() and each not in found]
    return found


def digest(paths: Iterable[Path], *texts: str) -> str:
    parts = [*(path.read_bytes().replace(b"\r\n", b"\n") for path in paths), *texts]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def display_path(path: Path) -> str:
    """Relative to the current folder, if it is inside it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _imported_names(path: Path) -> Iterator[str]:
    """The top-level names that a module imports."""
    try:
        tree = ast.parse(read_text(path))
    except (SyntaxError, ValueError):  # running it reports this
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]

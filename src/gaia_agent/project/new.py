"""Writes a new project from the files in `template/`."""

from dataclasses import dataclass
from pathlib import Path

from gaia_agent.errors import UsageError
from gaia_agent.settings.layers import read_config, read_text

_TEMPLATE = Path(__file__).with_name("template")
_FILES = (
    "config.yaml",
    "prompt.md",
    "tools.py",
    "skills/README.md",
    ".env.example",
    ".gitignore",
    "README.md",
)
_NAMED = {"prompt": "prompt.md", "tools": "tools.py", "skills": "skills"}


@dataclass(frozen=True)
class NewProject:
    """`advice` says what the files that were kept still need."""

    written: list[str]
    kept: list[str]
    advice: list[str]


def write_project(folder: Path) -> NewProject:
    """Writes the files that are missing, and changes no other."""
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Give a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    written, kept = [], []
    for name in _FILES:
        content = (_TEMPLATE / f"{name.lstrip('.')}.txt").read_bytes()
        try:
            (folder / name).parent.mkdir(exist_ok=True)
            with (folder / name).open("xb") as file:
                file.write(content)
            written.append(name)
        except FileExistsError:
            kept.append(name)
    return NewProject(written, kept, _advice(folder, kept))


def _advice(folder: Path, kept: list[str]) -> list[str]:
    advice = []
    if "config.yaml" in kept:
        project = read_config(folder / "config.yaml").get("project") or {}
        if lines := [f"{key}: {name}" for key, name in _NAMED.items() if key not in project]:
            advice.append(f"Add to config.yaml, under `project:`, the lines {', '.join(lines)}")
    elif "tools.py" in kept:
        advice.append("config.yaml names your tools.py, so every public function in it is a tool.")
    if ".gitignore" in kept and (folder / ".gitignore").is_file():
        ignored = {line.strip("/ ") for line in read_text(folder / ".gitignore").splitlines()}
        if missing := [name for name in (".env", "runs") if name not in ignored]:
            advice.append(f"Add {' and '.join(missing)} to .gitignore: they must not be published.")
    return advice

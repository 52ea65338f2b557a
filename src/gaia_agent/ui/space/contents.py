"""What a Space holds."""

import json
import re
from collections.abc import Mapping
from importlib.metadata import version
from urllib.parse import quote

import yaml

from gaia_agent.errors import UsageError, require
from gaia_agent.settings.layers import decode
from gaia_agent.ui.rendering import render
from gaia_agent.ui.space.package import NAME, PACKAGE, PackageInfo, read_package, source_files
from gaia_agent.ui.space.user_files import README, REQUIREMENTS

_PYTHON = "3.12"
# A Space cannot reach a database's port, and the Gradio that it installs holds `mcp` below ours.
_LEFT_OUT = ("postgres", "mcp")
_DEBIAN = ("bubblewrap", "chromium", "stockfish")
_IGNORED = (".env", "config.yaml", "runs/", ".venv/", "__pycache__/")
_SUMMARY = "One exact answer to a hard question, with its evidence"

_APP = '''"""Serves the web UI. The code is in gaia_agent/."""

import os
import sys

from gaia_agent.cli import main

if __name__ == "__main__":
    # The processes that read documents must find the package too.
    paths = [sys.path[0], os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    sys.argv.insert(1, "ui")
    main()
'''

_PYPROJECT = """[project]
name = "{name}"
version = "{package.version}"
license-files = ["LICENSE"]
requires-python = "{package.python}"
dependencies = {base}

[project.optional-dependencies]
{extras}

[project.scripts]
gaia = "gaia_agent.cli:main"

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
"""


def contents(own: Mapping[str, bytes], *, static: bool) -> dict[str, bytes]:
    """Every file of the Space, by its path. `own` are the user's files."""
    package = read_package()
    code = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in source_files()
    }
    texts = {
        "LICENSE": package.licence,
        "pyproject.toml": _pyproject(package),
        # `hf upload` leaves out what this names.
        ".gitignore": _lines(*(name for name in _IGNORED if name not in own)),
        **(_static_files(package, own, code) if static else _gradio_files(package, own)),
    }
    for name in own.keys() - {README, REQUIREMENTS}:
        if name in texts or name.startswith(f"{PACKAGE.name}/"):
            raise UsageError(f"A Space has its own {name}. Rename yours.")
    return {**own, **code, **{name: text.encode() for name, text in texts.items()}}


def _static_files(
    package: PackageInfo, own: Mapping[str, bytes], code: Mapping[str, bytes]
) -> dict[str, str]:
    index = render(
        "code",
        version=package.version,
        install=_install_command(own),
        own={name: _readable(data) for name, data in own.items()},
        sources={name: _readable(data) for name, data in code.items() if data},
    )
    front = {"sdk": "static", "app_file": "index.html"}
    return {README: _readme(front, own, "This Space shows it."), "index.html": index}


def _gradio_files(package: PackageInfo, own: Mapping[str, bytes]) -> dict[str, str]:
    require("ui", "gradio")
    front = {
        "sdk": "gradio",
        "sdk_version": version("gradio"),
        "python_version": _PYTHON,
        "app_file": "app.py",
        "hf_oauth": True,
    }
    wanted = [lines for extra, lines in package.extras.items() if extra not in _LEFT_OUT]
    users = decode(own.get(REQUIREMENTS, b"")).splitlines()
    # The Space has the package's code, and that name on PyPI is somebody else's.
    users = [line for line in users if not re.search(r"gaia[-_.]agent", line, re.IGNORECASE)]
    return {
        README: _readme(front, own, "Put a model's key in the Space's secrets, and sign in."),
        "app.py": _APP,
        REQUIREMENTS: _lines(*users, *sorted(set(package.base).union(*wanted))),
        "packages.txt": _lines(*_DEBIAN),
        # A Space installs its requirements before it has the code, so the package is never
        # installed. This lets it know its own version all the same.
        f"gaia_agent-{package.version}.dist-info/METADATA": _lines(
            "Metadata-Version: 2.1", f"Name: {NAME}", f"Version: {package.version}"
        ),
    }


def _readme(front: Mapping[str, object], own: Mapping[str, bytes], advice: str) -> str:
    common = {"title": NAME, "emoji": "🌍", "colorFrom": "green", "colorTo": "blue"}
    matter = {**common, **front, "license": "mit", "short_description": _SUMMARY}
    links = ", ".join(f"[{name}]({quote(name)})" for name in own if name != README)
    users = "\n".join(decode(own.get(README, b"")).splitlines())
    parts = [
        f"---\n{yaml.safe_dump(matter, sort_keys=False, allow_unicode=True)}---",
        re.sub(r"\A---\n.*?\n---(\n|\Z)", "", users, flags=re.DOTALL).strip(),
        links and f"This agent's own files: {links}.",
        f"# {NAME}\n\n{_SUMMARY}. The code is in `gaia_agent/`. {advice}",
        f"To run it on your own computer: `{_install_command(own)}`, then `gaia ui`.\n",
    ]
    return "\n\n".join(filter(None, parts))


def _install_command(own: Mapping[str, bytes]) -> str:
    command = 'pip install ".[all]"'
    return f"{command} -r {REQUIREMENTS}" if REQUIREMENTS in own else command


def _pyproject(package: PackageInfo) -> str:
    extras = package.extras | {"all": sorted(set().union(*package.extras.values()))}
    return _PYPROJECT.format(
        name=NAME,
        package=package,
        base=json.dumps(package.base, indent=4),
        extras="\n".join(f"{name} = {json.dumps(lines)}" for name, lines in extras.items()),
    )


def _readable(data: bytes) -> str:
    return f"({len(data):,} bytes that are not text)" if "\0" in (text := decode(data)) else text


def _lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)

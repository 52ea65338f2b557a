"""Each listed platform can install from wheels alone. This is resolved, and never run."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.markers import default_environment
from packaging.requirements import Requirement

from gaia_agent.cli.commands import doctor
from tests.support.needs import PROJECT

UV = shutil.which("uv") or PROJECT / ".tools" / "uv" / "bin" / "uv"
NEEDS_ONNX = {"onnxruntime", "faster-whisper", "rapidocr"}
# uv's name for the platform, the macOS version, and what it must do without.
PLATFORMS = [
    ("x86_64-manylinux_2_28", 0, set()),
    ("aarch64-manylinux_2_28", 0, set()),
    ("x86_64-pc-windows-msvc", 0, set()),
    ("aarch64-apple-darwin", 14, set()),
    ("aarch64-apple-darwin", 13, {*NEEDS_ONNX, "av"}),
    ("x86_64-apple-darwin", 13, NEEDS_ONNX),
    ("x86_64-apple-darwin", 15, NEEDS_ONNX),
]


def planned(platform, macos, *options):
    """The packages that `uv sync` would install there."""
    for name in ("pyproject.toml", "uv.lock"):
        text = (PROJECT / name).read_text()
        if macos >= 14:  # uv gives a platform that it only simulates no release
            text = text.replace("platform_release >= '23'", "os_name == 'posix'")
        Path(name).write_text(text)
    command = [UV, "sync", *options, "--dry-run", "--no-build", "--no-install-project"]
    command += ["--python", sys.executable, "--python-platform", platform]
    environ = {"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0", "UV_PROJECT_ENVIRONMENT": "new"}
    done = subprocess.run(command, env=os.environ | environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(re.findall(r"^ \+ ([\w-]+)==", done.stderr, re.MULTILINE))


@pytest.mark.parametrize(("platform", "macos", "absent"), PLATFORMS)
def test_the_demo_installs_every_extra_that_has_wheels_and_no_tools(platform, macos, absent):
    recipe = subprocess.check_output(["make", "-n", "-C", PROJECT, "demo"], text=True)
    packages = planned(platform, macos, *re.search(r"uv sync (.*)", recipe)[1].split())
    wanted = {*NEEDS_ONNX, "av", "yt-dlp", "polars", "biopython", "gradio", "playwright", "mcp"}
    assert wanted - packages == absent
    assert not packages & {"pytest", "mypy", "ruff"}
    assert "pytest" in planned(platform, macos, "--frozen")


def test_the_newest_python_that_is_allowed_is_the_one_in_ci():
    allowed = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["requires-python"]
    newest = int(re.fullmatch(r">=3\.11,<3\.(\d+)", allowed)[1]) - 1
    assert f"newest=3.{newest}\n" in (PROJECT / ".ci" / "run").read_text()


def requirements():
    """As the installed package states them."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    for extra, lines in project["optional-dependencies"].items():
        for line in lines:
            name, _, marker = line.partition("; ")
            yield f"{name}; {f'({marker}) and ' if marker else ''}extra == '{extra}'"


@pytest.mark.parametrize(
    ("system", "machine", "release", "has_onnx"),
    [
        ("linux", "x86_64", "6.8.0-45-generic", True),
        ("win32", "AMD64", "2022Server", True),
        ("darwin", "arm64", "23.6.0", True),
        ("darwin", "arm64", "22.6.0", False),
        ("darwin", "x86_64", "24.1.0", False),
    ],
)
def test_pip_reads_the_markers_as_uv_does(system, machine, release, has_onnx):
    place = {"sys_platform": system, "platform_machine": machine, "platform_release": release}
    wanted = map(Requirement, requirements())
    names = {each.name for each in wanted if each.marker.evaluate(place | {"extra": "chess"})}
    assert ("onnxruntime" in names) == has_onnx


def test_the_doctor_says_what_a_platform_cannot_install(monkeypatch):
    intel_mac = default_environment() | {"sys_platform": "darwin", "platform_machine": "x86_64"}
    absent = {"onnxruntime", "faster_whisper", "rapidocr", "polars"}
    monkeypatch.setattr("packaging.markers.default_environment", intel_mac.copy)
    monkeypatch.setattr("importlib.metadata.requires", lambda _: list(requirements()))
    monkeypatch.setattr(doctor, "installed", lambda module: module not in absent)
    media = doctor._check_extra("media")
    assert (media.ok, media.fix) == (False, "")
    assert media.detail == (
        "this platform cannot install faster_whisper, rapidocr, so it lacks: transcripts, OCR"
    )
    assert "cannot install onnxruntime" in doctor._check_extra("chess").detail
    assert ".[analysis]" in doctor._check_extra("analysis").fix
    absent.add("av")
    assert ".[media]" in doctor._check_extra("media").fix

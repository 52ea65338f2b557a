"""What some tests need from the machine."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
CORPUS = PROJECT.parent / "shared" / "corpus"
# Converted weights take a while to make, so tests of real models share them.
WEIGHTS = PROJECT / ".tools" / "weights"


def uv(*words, cwd=None):
    """Runs the uv that `make` uses, and gives its output."""
    program = shutil.which("uv") or PROJECT / ".tools" / "uv" / "bin" / "uv"
    done = subprocess.run([program, "--quiet", *words], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def needs_program(name, package=None):
    """A mark that skips a test, with the install command, when a program is missing."""
    found = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"]))
    return pytest.mark.skipif(not found, reason=f"sudo apt-get install {package or name}")

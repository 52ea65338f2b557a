"""What some tests need from the machine."""

import os
import shutil
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
CORPUS = PROJECT.parent / "shared" / "corpus"
# Converted weights take a while to make, so tests of real models share them.
WEIGHTS = PROJECT / ".tools" / "weights"


def needs_program(name, package=None):
    """A mark that skips a test, with the install command, when a program is missing."""
    found = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"]))
    return pytest.mark.skipif(not found, reason=f"sudo apt-get install {package or name}")

"""No regular expression takes more than linear time, whatever text it is given."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.needs import PROJECT

pytestmark = pytest.mark.slow

# The lines that end in a comment must be found, and no others.
SAMPLES = r"""
import re

_TWICE = re.compile(r"(.{2,})\1+|(?:(.)\2+){2,}")  #
_ANCHORED = re.compile(r"\d+x")
_UNANCHORED = re.compile(r"\d+x")  #
_TAG = "script"
_TABLE = {"a": rb"From (\w+\s?)+:"}


def parse(text, word, mark):
    _TWICE.fullmatch(text), _ANCHORED.match(text), _UNANCHORED.search(text)
    re.sub(r"\s+$", "", text)  #
    re.sub(r"\s+", " ", text)
    re.findall(f"<{_TAG}>.*?</{_TAG}>", text, re.S)  #
    re.search(rf"{re.escape(word)}\s*,?\s*;", text)  #
    re.match(mark, text)  #
"""


def check_patterns(package, folder):
    return subprocess.run(
        [sys.executable, "-m", "tests.support.patterns", package],
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(PROJECT), str(folder)])},
        capture_output=True,
        encoding="utf-8",
    )


def test_every_pattern_in_the_source_is_linear(tmp_path):
    done = check_patterns("gaia_agent", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(done.stdout.split()[2]) > 400


def test_slow_patterns_are_found_however_they_are_written(tmp_path):
    (tmp_path / "samples").mkdir()
    (tmp_path / "samples" / "__init__.py").write_text(SAMPLES)
    done = check_patterns("samples", tmp_path)
    found = {int(line) for line in re.findall(r"__init__\.py:(\d+)", done.stdout)}
    assert found == {n for n, line in enumerate(SAMPLES.split("\n"), 1) if line.endswith("#")}
    assert done.returncode == 1

"""The package as users get it: installed outside the checkout, with no extras."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.needs import PROJECT, uv
from tests.support.scripted import Scripted, call, offered, results


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The locked base dependencies, without the package."""
    folder = tmp_path_factory.mktemp("installed")
    locked = folder / "requirements.txt"
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "-o", locked, cwd=PROJECT)
    uv("venv", "--python", sys.executable, folder / "venv", cwd=folder)
    uv("pip", "install", "--python", folder / "venv", "-r", locked, cwd=folder)
    return folder / "venv"


def wheel():
    uv("build", "--wheel", "--out-dir", "dist", PROJECT)
    return next(Path("dist").glob("*.whl"))


def repository():
    if not (PROJECT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
def test_it_answers_by_running_code_and_scores_a_practice_run(environment, source):
    uv("pip", "install", "--python", environment, "--reinstall-package", "gaia-agent", source())
    Path("sales.csv").write_text("town,crates\nOrrin,12\nPell,30\n")

    def last_word(body):
        return results(body)[0].split()[-1]

    total = call("python", code="import pandas\nprint(pandas.read_csv('sales.csv').crates.sum())")
    with Scripted(total, last_word, call("python", file="tally.py"), last_word) as server:

        def gaia(*words):
            environ = os.environ | server.environ | {"GAIA_PRACTICE__PORT": "0"}
            environ.pop("PYTHONDONTWRITEBYTECODE", None)
            command = [environment / "bin" / "gaia", *words]
            done = subprocess.run(command, env=environ, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return done.stdout

        assert gaia("ask", "How many crates?", "-f", "sales.csv") == "42\n"
        gaia("run", "practice", "--out", "run", "--ids", "practice-03")
        assert re.search(r'"correct": ?1\b', gaia("score", "run", "--json"))
    assert not {"chess", "browse"} & set(offered(server.bodies[0]))


def test_the_lock_names_only_pypi():
    hosts = set(re.findall(r"\w+://([^/\"]*)", (PROJECT / "uv.lock").read_text()))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}

"""`gaia space`."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import httpx
import pytest
import yaml

from gaia_agent.errors import UsageError
from gaia_agent.ui.space import write_space
from gaia_agent.ui.space.package import PACKAGE, source_files
from tests.evaluation.helpers import environ_for
from tests.support.needs import PROJECT, uv
from tests.support.scripted import Scripted, call, results
from tests.ui.serving import Caller

SPACE = Path("space")


def front_matter():
    return yaml.safe_load((SPACE / "README.md").read_text(encoding="utf-8").split("---")[1])


def test_a_space_holds_the_real_code_and_what_it_needs():
    write_space(SPACE)
    front = front_matter()
    assert (front["sdk"], front["hf_oauth"], front["python_version"]) == ("gradio", True, "3.12")
    assert len(front["short_description"]) <= 60
    assert {"stockfish", "chromium"} <= set((SPACE / "packages.txt").read_text().split())
    assert "gaia" not in (SPACE / "requirements.txt").read_text()
    assert "gaia-agent[" not in (SPACE / "pyproject.toml").read_text()


def test_no_file_of_the_package_is_taken_for_the_users_and_left_out():
    write_space(SPACE)
    not_uploaded = {line.rstrip("/") for line in (SPACE / ".gitignore").read_text().splitlines()}
    names = [path.relative_to(PACKAGE) for path in PACKAGE.rglob("[!.]*") if path.is_file()]
    assert Path("ui/static/ask/main.js") in names
    for name in names:
        if "__pycache__" not in name.parts:
            assert (SPACE / "gaia_agent" / name).read_bytes() == (PACKAGE / name).read_bytes()
            assert not_uploaded.isdisjoint(name.parts)


def test_a_static_space_only_shows_the_code():
    write_space(SPACE)
    write_space(SPACE, static=True)
    assert front_matter()["sdk"] == "static"
    assert not [*SPACE.glob("app.py"), *SPACE.glob("*.txt"), *SPACE.glob("*.dist-info")]
    page = (SPACE / "index.html").read_text(encoding="utf-8")
    assert "class Engine:" in page
    assert page.count("<html") == 1  # the templates among the code are shown as text
    package = tomllib.loads((SPACE / "pyproject.toml").read_text())["project"]
    assert "playwright" in " ".join(package["optional-dependencies"]["all"])


def test_keys_settings_and_runs_left_among_the_code_are_not_copied():
    for name in ("a.py", ".env", "my.env", "config.yaml", "runs/a.txt", "try/manifest.json"):
        Path("code", name).parent.mkdir(parents=True, exist_ok=True)
        Path("code", name).touch()
    assert list(source_files(Path("code"))) == [Path("code/a.py")]


def test_no_file_of_the_users_is_lost_or_published():
    SPACE.mkdir()
    (SPACE / ".env").write_text("KEY=1")
    with pytest.raises(UsageError, match=r"already holds \.env"):
        write_space(SPACE)
    with pytest.raises(UsageError, match="is a file"):
        write_space(SPACE / ".env")
    with pytest.raises(UsageError, match="inside the code"):
        write_space(PACKAGE / "space")
    (SPACE / ".env").unlink()
    write_space(SPACE)
    (SPACE / "app.py").write_text("mine")
    with pytest.raises(UsageError, match=r"app\.py has changes"):
        write_space(SPACE)
    assert (SPACE / "app.py").read_text() == "mine"


@pytest.mark.slow
def test_a_wheel_writes_the_same_space_as_a_checkout():
    uv("build", "--wheel", "--out-dir", "dist", PROJECT)
    zipfile.ZipFile(next(Path("dist").glob("*.whl"))).extractall("site")
    command = [sys.executable, "-m", "gaia_agent", "space", "from-wheel"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": "site"}, check=True)
    write_space(SPACE)

    def facts(folder):
        lines = (folder / "requirements.txt").read_text().splitlines()
        return (
            {path.relative_to(folder) for path in folder.rglob("*")},
            {re.match(r"[\w-]+", line)[0] for line in lines},
            (folder / "LICENSE").read_text(),
        )

    assert facts(Path("from-wheel")) == facts(SPACE)
    assert "gradio" in facts(SPACE)[1]


@pytest.mark.slow
def test_a_space_installs_into_a_new_environment_and_serves_the_web_ui(tmp_path):
    write_space(SPACE)
    python = tmp_path / "new" / "bin" / "python"
    uv("venv", "--python", sys.executable, "new")
    # The versions that are installed here, which uv has in its cache.
    Path("here.txt").write_text("\n".join(f"{d.name}=={d.version}" for d in distributions()))
    uv("pip", "install", "--python", python, "-r", SPACE / "requirements.txt", "-c", "here.txt")

    def answer(body):
        assert "Hugh Pennant" in results(body)[0]
        return "Hugh Pennant"

    with Scripted(call("read", source="minutes.txt"), answer) as model:
        environ = os.environ | environ_for(model, ui__port=0)
        options = {"cwd": SPACE, "env": environ, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([python, "app.py"], **options) as server:
            try:
                url = re.search(r"http://\S+", server.stdout.readline())[0]
                with httpx.Client(base_url=url, timeout=240, trust_env=False) as http:
                    assert "gaia-agent" in http.get("/").text
                    assert "class Viewer" in http.get("/ask/static/viewer.js").text
                    picks = None, "", "leaderboard", "all", "Level", ""
                    assert "No runs yet" in Caller(http)("show_run", *picks)
                    minutes = "minutes.txt", http.get("/ask/samples/minutes.txt").content
                    assert ">Hugh Pennant<" in Caller(http).ask("Who?", minutes)
            finally:
                server.send_signal(signal.SIGTERM)
    assert list(Path("home/page").iterdir()) == []
    shutil.rmtree("new")

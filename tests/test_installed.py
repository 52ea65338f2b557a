"""The package as users get it: installed outside the checkout, with no extras but those named."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.evaluation.helpers import environ_for
from tests.media.made import RATE, decoded, spoken, write_sound
from tests.support.course import CourseStandIn, task
from tests.support.needs import PROJECT, needs_program, uv
from tests.support.providers import StandIn
from tests.support.scripted import Scripted, call, offered, results, text_of

pytestmark = pytest.mark.slow


def install_dependencies(folder, *options):
    """The locked ones, without the package."""
    locked = folder / "requirements.txt"
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "-o", locked, *options, cwd=PROJECT)
    uv("venv", "--python", sys.executable, folder / "venv", cwd=folder)
    uv("pip", "install", "--python", folder / "venv", "-r", locked, cwd=folder)
    return folder / "venv"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    return install_dependencies(tmp_path_factory.mktemp("installed"))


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
    assert "Has pandas, numpy, sympy, matplotlib," in json.dumps(server.bodies[0]["tools"])


def test_the_base_install_is_under_750_mb(environment):
    uv("pip", "install", "--python", environment, "--reinstall-package", "gaia-agent", wheel())
    files = [path for path in (environment / "lib").rglob("*") if path.suffix != ".pyc"]
    assert 100e6 < sum(path.lstat().st_size for path in files) < 750e6


@needs_program("espeak-ng")
def test_with_the_media_extra_it_answers_about_an_mp3(tmp_path):
    environment = install_dependencies(tmp_path, "--extra", "media")
    uv("pip", "install", "--python", environment, f"{wheel()}[media]")
    speech = spoken("Please bring seven yellow books to the library.")
    write_sound(Path("memo.mp3"), speech, "libmp3lame")

    def service(body):
        if "file" in body:
            assert abs(len(decoded(body["file"])) - len(speech)) < RATE
            return "Please bring seven yellow books to the library."
        if not results(body):
            return call("listen", source="memo.mp3", question="How many books?")
        return re.search(r"bring (\w+) yellow", results(body)[0])[1]

    with StandIn("openai", always=service) as server:
        command = [environment / "bin" / "gaia", "ask", "How many books?", "-f", "memo.mp3"]
        environ = os.environ | server.environ
        done = subprocess.run(command, env=environ, capture_output=True, text=True, input="")
    assert (done.returncode, done.stdout) == (0, "seven\n"), done.stderr


def test_a_student_follows_the_docs_from_init_to_a_submission(environment):
    uv("pip", "install", "--python", environment, "--reinstall-package", "gaia-agent", wheel())
    page = (PROJECT / "docs" / "own-agent.md").read_text(encoding="utf-8")
    script = ["set -e", "hf() { test -f $3/index.html; }"]  # nothing is uploaded
    files = {"python": "tools.py", "text": "prompt.md", "markdown": "skills/fiscal-year/SKILL.md"}
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
        if file := files.get(kind):
            block = f"mkdir -p {Path(file).parent}; cat >> {file} <<'END'\n{block}END"
        script.append(block)
    words = {"TASK_ID": "task-b", "YOU": "ada", "gaia submit": "gaia submit --yes"}
    commands = re.sub("|".join(words), lambda found: words[found[0]], "\n".join(script))
    rows = [
        task(f"task-{word[0]}", f"Course word: {word[::-1]}", word) for word in ("ash", "birch")
    ]
    paid = Counter()

    def model(body):
        if not (word := re.search(r"Course word: (\w+)", json.dumps(body["messages"]))):
            return "OK"
        assert "call reverse_text on it first" in text_of(body["messages"][0])
        paid[word[1]] += not results(body)
        if word[1] == "hcrib" and paid[word[1]] == 1:
            return "a wrong answer"
        return results(body)[0] if results(body) else call("reverse_text", text=word[1])

    with Scripted(always=model) as server, CourseStandIn(rows) as course:
        path = {"PATH": f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        environ = os.environ | environ_for(server, course, practice__port=0) | path
        done = subprocess.run(["bash", "-c", commands], env=environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\nhello\n" in done.stdout
    assert "Our fiscal year ends" in done.stdout
    assert "Your tools: days_between, reverse_text." in done.stderr
    assert paid == {"hsa": 1, "hcrib": 2}
    assert "Score: 100% (2 of 2 right)" in done.stdout
    assert course.submissions[0]["agent_code"].endswith("/ada/my-agent/tree/main")
    index = Path("my-agent/space/index.html").read_text(encoding="utf-8")
    assert index.index("def reverse_text") < index.index("gaia_agent/__init__.py")
    assert "call reverse_text" in Path("my-agent/space/prompt.md").read_text()


def test_the_lock_names_only_pypi():
    hosts = set(re.findall(r"\w+://([^/\"]*)", (PROJECT / "uv.lock").read_text()))
    assert hosts == {"pypi.org", "files.pythonhosted.org"}

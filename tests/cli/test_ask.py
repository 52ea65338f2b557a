import json
import os
import pty
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from gaia_agent.cli.display.terminal import one_line
from tests.support.scripted import Scripted, call, gaia, offered
from tests.support.server import Reply

GAIA = [sys.executable, "-m", "gaia_agent"]


@pytest.mark.slow
def test_the_answer_goes_to_stdout_and_plain_steps_to_stderr():
    with Scripted(["\x1b[2JAdding.", call("calculate", expression="6*7")], "42") as server:
        done = gaia("ask", "Six sevens?", environ=server.environ)
    assert (done.returncode, done.stdout) == (0, "42\n")
    assert "calculate" in done.stderr
    assert "low confidence" in done.stderr
    assert "\x1b" not in done.stderr


@pytest.mark.slow
def test_json_has_the_fixed_fields_and_spent_quota_exits_3():
    broke = Reply({"error": {"message": "no credit", "type": "insufficient_quota"}}, 429)
    with Scripted(always=lambda body: broke) as server:
        done = gaia("ask", "Q?", "--json", "--effort", "quick", environ=server.environ)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["answer"], answer["status"]) == (3, None, "out_of_quota")
    assert {"reasoning", "evidence", "steps", "models", "candidates"} <= set(answer)
    assert set(answer["usage"]) == {
        "input_tokens",
        "output_tokens",
        "cost_usd",
        "free_plan",
        "paid_searches",
        "seconds",
    }


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["ask", " "], "empty"),
        (["ask", "Q?", "-f", "nowhere.csv"], "no file"),
        (["ask", "Q?", "--config", "broken.yaml"], "not valid YAML"),
        (["--config", "unknown.yaml", "ask", "Q?"], "Did you mean limits.steps?"),
        (["tool", "calculate", "{"], "not valid JSON"),
    ],
)
@pytest.mark.slow
def test_bad_input_is_one_line_and_exit_2(words, cause):
    Path("broken.yaml").write_text("limits: [")
    Path("unknown.yaml").write_text("limits: {step: 1}")
    done = gaia(*words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.slow
def test_one_tool_can_be_called():
    Path("a.txt").write_text("kettle")
    done = gaia("tool", "python", '{"code": "print(open(\'a.txt\').read())"}', "-f", "a.txt")
    assert (done.returncode, done.stdout.strip()) == (0, "kettle")
    done = gaia("tool", "calculate", '{"expression": "9**9**9"}')
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


@pytest.mark.slow
def test_ctrl_c_ends_the_question_and_its_children():
    code = "import subprocess\nsubprocess.Popen(['sleep', '600'])\ncalculate('1')\nwhile True: pass"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        Scripted(call("python", code=code)) as server,
        subprocess.Popen(
            [*GAIA, "ask", "Q?", "--json"], env=os.environ | server.environ, **pipes
        ) as process,
    ):
        next(line for line in process.stderr if "< calculate" in line)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["status"]) == (130, "cancelled")
    assert "Traceback" not in errors
    assert children
    left = psutil.wait_procs(children, timeout=10)[1]
    assert not [child for child in left if child.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_question_leaves_no_temporary_file(tmp_path, number):
    (temporary := tmp_path / "temporary").mkdir()
    (piped := tmp_path / "piped.txt").write_text("private words")
    has_stopped = threading.Event()

    def stop_it(body):
        process.send_signal(number)
        has_stopped.wait(60)
        return "7"

    with Scripted(stop_it) as server, piped.open() as file:
        environ = os.environ | server.environ | {"TMPDIR": str(temporary)}
        process = subprocess.Popen([*GAIA, "ask", "Q?", "--no-save"], env=environ, stdin=file)
        code = process.wait(60)
        has_stopped.set()
    assert "private words" in str(server.bodies)
    assert (code, list(temporary.iterdir())) == (130, [])


@pytest.mark.slow
def test_a_question_without_worked_examples_imports_no_numerical_library(tmp_path):
    (tmp_path / "a.csv").write_text("crates\n12\n")
    code = "import gaia_agent, sys; gaia_agent.Agent().ask('Q?', 'a.csv'); print(*sys.modules)"
    with Scripted("12") as server:
        environ = os.environ | server.environ | {"GAIA_EXAMPLES__ENABLED": "false"}
        imported = subprocess.check_output([sys.executable, "-c", code], env=environ, text=True)
    assert server.bodies
    assert not {"numpy", "scipy", "bm25s", "pandas"} & set(imported.split())


@pytest.mark.parametrize("word", ["y", "n"])
@pytest.mark.slow
def test_with_no_sandbox_the_terminal_asks_once(word):
    def ask_at_a_terminal(typed):
        keyboard, screen = pty.openpty()
        os.write(keyboard, typed.encode())
        environ = os.environ | server.environ | {"GAIA_SANDBOX__KINDS": "[]"}
        ends = {"stdin": screen, "stderr": screen, "stdout": subprocess.DEVNULL}
        subprocess.run([*GAIA, "ask", "Q?"], env=environ, check=True, timeout=120, **ends)
        shown = os.read(keyboard, 100_000).decode()
        os.close(keyboard)
        os.close(screen)
        return shown

    with Scripted("1", "1") as server:
        first, second = ask_at_a_terminal(f"{word}\n"), ask_at_a_terminal("")
    assert ["plain process?" in shown for shown in (first, second)] == [True, False]
    assert ("python" in offered(server.solver_bodies[1])) is (word == "y")
    assert ("python tool is off" in second) is (word == "n")


def test_help_imports_nothing_heavy():
    done = gaia("--help", environ={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"langgraph", "langchain_core", "pydantic", "numpy", "httpx", "gradio"}


def test_a_line_holds_no_control_characters():
    assert one_line("a\x1b]0;title\x07\r\nb") == "a ]0;title b"


@pytest.mark.parametrize("words", [["read", "a.txt"], ["ask", "Q?"]])
@pytest.mark.slow
def test_a_terminal_does_not_obey_escapes_in_a_file_or_an_answer(words):
    text = "a\x1b]0;title\x07b\x9b2Jc"
    Path("a.txt").write_text(text, encoding="utf-8")
    screen, terminal = pty.openpty()
    with Scripted(always=lambda body: text) as server:
        subprocess.run([*GAIA, *words], env=os.environ | server.environ, stdout=terminal)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:  # noqa: PTH123
        assert rb"a\u001b]0;title\u0007b\u009b2Jc" in shown.read(4096)

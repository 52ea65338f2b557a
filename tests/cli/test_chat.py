"""`gaia chat`, fed by a pipe and in a real pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import aclosing
from importlib.metadata import version
from pathlib import Path

import pytest
import typer

from gaia_agent import Settings
from gaia_agent.agent.saving.kept_interpreter import KeptInterpreter
from gaia_agent.cli import app
from gaia_agent.cli.help import GROUPS
from gaia_agent.common.meter import Meter
from gaia_agent.history.record import SavedQuestion
from gaia_agent.history.store import ConversationStore
from gaia_agent.sandbox import isolation
from tests.evaluation.helpers import environ_for
from tests.support.scripted import Scripted, call, gaia, results, text_of

slow = pytest.mark.slow


def run_as_code(body):
    """A model that runs the question as Python, and answers with its output."""
    messages = body["messages"]
    asked = max(n for n, m in enumerate(messages) if text_of(m).startswith("run "))
    if outputs := [text_of(m) for m in messages[asked:] if m["role"] == "tool"]:
        return outputs[-1].splitlines()[0]
    return call("python", code=text_of(messages[asked]).splitlines()[0].removeprefix("run "))


@pytest.fixture
def model(serve):
    return serve(Scripted(always=run_as_code))


def chat(model, *lines, flags=()):
    return gaia("chat", *flags, environ=environ_for(model), input="\n".join(lines))


def conversations():
    return ConversationStore.of(Settings.load()).folders()


def test_every_command_is_in_a_group_of_the_help(command):
    grouped = [name for names in GROUPS.values() for name in names]
    assert sorted(grouped) == sorted(typer.main.get_command(app).commands)
    assert "Ask:\n  ask " in command([], "--help").out


def test_the_version_is_printed(command):
    done = command([], "--version")
    assert (done.code, done.out) == (0, f"gaia-agent {version('gaia-agent')}\n")


@slow
def test_piped_lines_share_variables_and_open_files_and_can_attach(model):
    Path("my crates.csv").write_text("12")
    done = chat(
        model,
        "run x = 6; log = open('log.txt', 'w', buffering=1); x",
        "",
        "/attach my crates.csv",
        "run print('a', file=log); x + int(open('my crates.csv').read())",
        "run open('log.txt').read().strip() * x",
    )
    assert (done.returncode, done.stdout) == (0, "6\n18\naaaaaa\n"), done.stderr
    assert "So are the variables" in str(model.solver_bodies[-1])

    [saved] = conversations()
    assert not list(saved.path.glob("live-*"))
    code = "run open('log.txt').read().strip(), 'x' in dir()"
    assert gaia("ask", "-c", code, environ=environ_for(model)).stdout == "('a', False)\n"


@slow
def test_a_file_that_is_attached_again_is_the_new_version(model):
    for year in ("2023", "2024"):
        Path(f"{year}.txt").write_text(year)
    with Terminal(model, "-f", "2023.txt", "2024.txt") as terminal:
        terminal.ask("run open('2024.txt').read() + '!'", "2024!")
        Path("2024.txt").write_text("later")
        terminal.ask("/attach 2024.*", "With the next question: 2024.txt.")
        terminal.ask("run open('2024.txt').read() + open('2023.txt').read()", "later2023")


@slow
def test_new_forgets_the_variables_and_no_save_keeps_only_made_files(model, tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    lines = ["run x = 6; open('a.txt', 'w').write('7')", "run x", "/new", "run 'x' in dir()"]
    done = chat(model, *lines, flags=["--no-save"])
    assert done.stdout == "1\n6\nFalse\n", done.stderr
    assert not conversations()
    assert [path.name for path in temporary.rglob("*") if path.is_file()] == ["a.txt"]


@slow
@pytest.mark.parametrize("line", ["/attach absent.csv", "/effort hard", "/nonsense", "/resume"])
def test_in_a_pipe_a_bad_command_ends_the_chat_before_anything_is_paid_for(model, line):
    done = chat(model, line, "run 1")
    assert (done.returncode, model.requests) == (2, [])
    assert done.stderr.startswith("gaia: ")


class Terminal:
    """`gaia chat` on a pseudo-terminal that is its controlling one, so that Ctrl-C is a signal."""

    def __init__(self, model, *flags, **settings):
        self._own, theirs = os.openpty()
        start = (
            "import os, runpy, signal; os.login_tty(0); "
            "signal.signal(signal.SIGHUP, signal.SIG_DFL); "  # which `nohup pytest` would ignore
            "runpy.run_module('gaia_agent', None, '__main__')"
        )
        self.process = subprocess.Popen(
            [sys.executable, "-c", start, "chat", *flags],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=os.environ | environ_for(model, **settings) | {"PROMPT_TOOLKIT_NO_CPR": "1"},
        )
        os.close(theirs)
        self._unread = ""

    def __enter__(self):
        self.await_prompt()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._own)

    def type(self, keys):
        os.write(self._own, keys.encode())

    def expect(self, text):
        deadline = time.monotonic() + 120
        while text not in self._unread:
            assert time.monotonic() < deadline, f"no {text!r} in {self._unread!r}"
            if select.select([self._own], [], [], 1)[0]:
                self._unread += os.read(self._own, 65536).decode(errors="replace")
        self._unread = self._unread.partition(text)[2]

    def await_prompt(self):
        self.expect("\x1b[?2004h")  # the editor turns bracketed paste on

    def ask(self, line, expected):
        self.type(f"{line}\r")
        self.expect(expected)
        self.await_prompt()

    def start_waiting_code(self, code=""):
        self.type(f"run {code}open('began', 'w'); import time; time.sleep(600)\r")
        deadline = time.monotonic() + 120
        while not list(Settings.load().home.glob("conversations/*/live-*/files/began")):
            assert time.monotonic() < deadline
            time.sleep(0.05)


@slow
def test_ctrl_c_stops_the_question_and_keeps_the_chat_and_its_variables(model):
    with Terminal(model) as terminal:
        terminal.start_waiting_code("x = 6; ")
        terminal.type("\x03")
        terminal.expect("Stopped.")
        terminal.await_prompt()
        terminal.type("half a line\x03")
        terminal.await_prompt()
        terminal.ask("/attach absent.csv", "There is no file")
        terminal.ask("run x * 7007", "42042")
        terminal.ask("\x1b[A\x7f1", "42006")  # up, backspace
        terminal.type("\x04")
        terminal.expect("Saved as")
        assert terminal.process.wait(60) == 0
    with Terminal(model) as terminal:
        terminal.type("\x1b[A")
        terminal.expect("run x * 7001")


@slow
def test_pasted_lines_are_one_question(model):
    with Terminal(model) as terminal:
        terminal.ask("\x1b[200~run 6 * 7007\rsecond line\x1b[201~", "42042")
    [saved] = conversations()
    assert [turn.question for turn in saved.turns()] == ["run 6 * 7007\nsecond line"]


@slow
@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL])
def test_a_chat_that_is_killed_loses_no_file(model, number):
    Path("crates.csv").write_text("12")
    with Terminal(model, "-f", "crates.csv") as terminal:
        terminal.start_waiting_code("print(7, file=open('made.txt', 'w'), flush=True); ")
        terminal.process.send_signal(number)
        terminal.process.wait(60)
    done = chat(model, "run open('crates.csv').read() + open('made.txt').read()", flags=["-c"])
    assert done.stdout == "127\n", done.stderr
    assert not list(conversations()[0].path.glob("live-*"))


@slow
def test_resume_goes_on_from_the_last_step_with_the_variables(serve):
    def hang(body):
        terminal.type("\x03")
        time.sleep(1)
        return "too late"

    steps = call("python", code="x = 6"), hang, call("python", code="x * 7007")
    model = serve(Scripted(*steps, lambda body: results(body)[-1]))
    with Terminal(model) as terminal:
        terminal.ask("Six times 7007?", "Stopped.")
        terminal.ask("/resume", "42042")
    assert "were lost" not in str(model.solver_bodies[2])


@slow
def test_an_address_that_the_model_wrote_needs_a_yes(serve):
    Path("crates.csv").write_text("12")
    site = serve(Scripted())
    reads = [call("read", source=f"{site.url}/{name}") for name in ("refused", "allowed")]
    model = serve(Scripted(*reads, "finis"))
    with Terminal(model, "-f", "crates.csv", web__allow_hosts=["127.0.0.1"]) as terminal:
        terminal.ask("Look it up.", "/refused'")
        terminal.type("\x03")
        terminal.expect("/allowed'")
        terminal.await_prompt()
        terminal.ask("y", "finis")
    assert [request.path for request in site.requests] == ["/allowed"]


@slow
def test_a_conversation_that_was_deleted_is_not_begun_again(model):
    with Terminal(model) as terminal:
        terminal.ask("run 6 * 7007", "42042")
        assert conversations()[0].delete()
        terminal.ask("run 1", "was deleted")
        terminal.ask("/new", "a new conversation")
        terminal.ask("run 6 * 7001", "42006")


@slow
@pytest.mark.parametrize("kind", ["bubblewrap", "landlock"])
def test_in_each_sandbox_a_path_in_a_variable_stays_valid(model, kind, monkeypatch):
    if not isolation([kind]):
        pytest.skip(f"{kind} does not work here")
    monkeypatch.setenv("GAIA_SANDBOX__KINDS", f'["{kind}"]')
    Path("crates.csv").write_text("12")
    lines = ["run import os; path = os.path.abspath('crates.csv'); 1", "run open(path).read()"]
    assert chat(model, *lines, flags=["-f", "crates.csv"]).stdout == "1\n12\n"


async def test_variables_are_dropped_when_another_attempts_answer_stands():
    settings = Settings.load()
    conversation = ConversationStore.of(settings).new()
    conversation.path.mkdir(parents=True)
    kept, turns = KeptInterpreter(conversation, settings), []
    asked = SavedQuestion(
        question="Q?", attachments=[], output_schema=None, effort="auto", run_name="attempt1"
    )

    async def next_turn(code):
        turns.append(asked)
        conversation.write(turns, str)
        await kept.lend(Meter())
        interpreter = kept.interpreter_for(conversation.turn(len(turns) - 1).work / "attempt1")
        return (await interpreter.run(code, Meter())).output.strip()

    async with aclosing(kept):
        await next_turn("x = 6")
        assert await next_turn("'x' in dir()") == "True"
        turns[-1] = turns[-1].model_copy(update={"run_name": "attempt2"})
        assert await next_turn("'x' in dir()") == "False"

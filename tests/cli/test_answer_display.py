import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.scripted import Scripted, call

CODE = "total = 0\nfor crates in (12, 30):\n    total += crates\nprint(total)"
REPLY = (
    'I **compared** the rows.\x1b]0;title\x07\nDoubt: the year\n[1] "Pell | 30"\n'
    "Answer:\n| Town | Crates |\n|---|---|\n| Pell | 30 [1] |"
)
WORDS = "ask", "Which town leads?", "-f", "sales.csv"


@pytest.fixture(autouse=True)
def _sales():
    Path("sales.csv").write_text("town,crates\nOrrin,12\nPell,30\n")


@pytest.mark.slow
def test_a_pipe_gets_the_answer_alone_and_a_log_the_rest(command):
    done = command([call("python", code=CODE), REPLY], *WORDS)
    assert done.out == "| Town | Crates |\n|---|---|\n| Pell | 30 [1] |\n"
    assert 'Evidence [1] sales.csv (quoted): "Pell | 30"' in done.err
    assert "Note Doubt: the year Confidence medium. Evidence states the answer, but" in done.err


@pytest.mark.slow
def test_a_terminal_gets_rendered_markdown_and_code():
    ours, theirs = pty.openpty()
    shown = b""
    with Scripted(call("python", code=CODE), REPLY) as server:
        program = [sys.executable, "-m", "gaia_agent", *WORDS]
        streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
        with subprocess.Popen(program, env=os.environ | server.environ, **streams):
            os.close(theirs)
            with suppress(OSError):  # the end of a terminal's output
                while chunk := os.read(ours, 4096):
                    shown += chunk
    os.close(ours)
    assert b"\x1b]0;" not in shown
    text = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())
    assert re.search(r"for crates in \(12, 30\): *\r\n {8}total \+= crates", text)
    explained = text.partition("Method")[2]
    assert "I compared the rows." in explained
    assert "Doubt: the year" in explained
    assert "sales.csv (quoted): “Pell | 30”" in explained
    assert re.search(r"Pell +30 \[1\]", explained)
    assert "|---|" not in explained

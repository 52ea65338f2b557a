"""Times `gaia read FOLDER --find` beside poppler's pdftotext, the first time and again.

python -m benchmarks.reading.folder [FOLDER]

Times are processor time, workers included, less the command's start. It exits with 1 if the first
search takes over twice pdftotext's time, or a later one over a fifth of that limit.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.support.needs import CORPUS

FILINGS = CORPUS.parent / "outside" / "filings"
FIRST_WORD, LATER_WORDS = "Ukraine", ("climate change", "total assets", "revenue")
QUESTION = "What were Nike's inventories on the balance sheet?"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of its largest process


def run(*command, home=None):
    environ = os.environ | ({"GAIA_HOME": str(home)} if home else {})
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), env=environ, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def read(home, *words):
    return run(sys.executable, "-m", "gaia_agent", "read", *words, home=home)


def start_up(scratch):
    """A search of one line whose text is cached, so that no worker starts."""
    (scratch / "line.txt").write_text("calm")
    runs = [read(scratch / "home", scratch / "line.txt", "--find", "calm") for _ in range(4)]
    return median(cost.seconds for cost in runs[1:])


def copies(files, count, folder):
    """Each copy ends in a comment of its own, or the cache would know it by its content."""
    folder.mkdir()
    for number in range(count):
        for path in files:
            (folder / f"{number}-{path.name}").write_bytes(path.read_bytes() + b"\n%%%d" % number)
    return folder


def main(folder, scratch):
    files = sorted(folder.glob("*.pdf"))
    start = start_up(scratch)
    peer = sum(run("pdftotext", path, os.devnull).seconds for path in files)
    print(f"{len(files)} files. pdftotext: {peer:.2f} s. Start-up, left out: {start:.2f} s.\n")
    print("| Search | Time | Of pdftotext's | Memory |\n|---|---|---|---|")

    def row(name, source, *words, home="home", scale=1):
        cost = read(scratch / home, source, *words)
        seconds = cost.seconds - start
        ratio = seconds / peer / scale
        print(f"| {name} | {seconds:.2f} s | {ratio:.2f} | {cost.megabytes:.0f} MB |", flush=True)
        return ratio

    first = row(f"First `find`, {FIRST_WORD}", folder, "--find", FIRST_WORD)
    later = [row(f"Later `find`, {word}", folder, "--find", word) for word in LATER_WORDS]
    row("First `about`, which builds the index", folder, "--about", QUESTION)
    row("Later `about`", folder, "--about", QUESTION)
    tripled = copies(files, 3, scratch / "tripled")
    for name in ("First", "Later"):
        title = f"{name} `find`, three times the files"
        row(title, tripled, "--find", FIRST_WORD, home="other-home", scale=3)
    return first <= 2 and max(later) <= 2 / 5


if __name__ == "__main__":
    given = Path(sys.argv[1]) if sys.argv[1:] else FILINGS
    if not given.is_dir() or not shutil.which("pdftotext"):
        sys.exit(f"This needs a folder of PDFs at {given}, and pdftotext (poppler-utils).")
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if main(given, Path(temporary)) else "Over the limit.")

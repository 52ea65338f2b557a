"""No cell of a CSV export is a formula, whichever separator a spreadsheet splits it on."""

import csv
import random
import re
import subprocess
from pathlib import Path

import pytest

from tests.evaluation.helpers import stored_run
from tests.support.needs import needs_program
from tests.support.scripted import gaia

SEPARATORS = ",;\t| :"
PIECES = [*SEPARATORS, "\n", "\r", '"', "x", "=1+41", "=1+41", "=", "-5", "+A1", "@A1", "\xa0"]


def exported(answers):
    stored_run("run", {f"t{number}": answer for number, answer in enumerate(answers)})
    assert gaia("export", "run", "--format", "csv").returncode == 0
    return Path("run/tasks.csv")


def risky_answers():
    pick = random.Random(0)
    plain = [f"x{each}=1+41{each}y" for each in SEPARATORS]
    return plain + ["".join(pick.choices(PIECES, k=pick.randint(1, 7))) for _ in range(1000)]


def rows(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def test_only_what_could_start_a_formula_is_changed():
    changed = {
        "=1+1": "'=1+1",
        "-2+3": "'-2+3",
        "@SUM(A1)": "'@SUM(A1)",
        " +A1": " '+A1",
        "\uff1dA1": "'\uff1dA1",
        "x;=1+41;y": "x;'=1+41;y",
        "x\n= 1+41": "x\n'= 1+41",
        "x -5+A1": "x '-5+A1",
    }
    kept = ["-5.5", 'Où, "x"\ny', "3, -5, -7", "3,-5", "Is x = 5 - 2, or -1?", "a@b.org", "C++"]
    headings, *table = rows(exported([*changed, *kept]))
    assert [row[headings.index("answer")] for row in table] == [*changed.values(), *kept]


def test_the_columns_stay_as_released():
    assert ",".join(rows(exported(["a"]))[0]) == (
        "run,task_id,level,question,files,status,answer,expected,correct,reason,cause,confidence,"
        "flagged,try,steps,models,input_tokens,output_tokens,cost_usd,seconds,error"
    )


def test_no_separator_makes_a_cell_that_starts_like_a_formula():
    path = exported(risky_answers())
    for separator in SEPARATORS:
        cells = [cell.strip() for row in rows(path, separator) for cell in row]
        risky = [cell for cell in cells if re.match(r"[=+@-].", cell)]
        # A negative number at the end of one of our cells runs on into the next.
        assert [cell for cell in risky if not re.match(r'-5"?(,|$)', cell)] == [], separator


@pytest.mark.slow
@needs_program("soffice", "libreoffice")
@pytest.mark.parametrize("separators", [*SEPARATORS, ",;\t", ";\t "], ids=repr)
def test_libreoffice_finds_no_formula(separators):
    path = exported(risky_answers())
    path.write_bytes(b"=2+2\r\n" + path.read_bytes()[3:])  # to show that formulas are looked for
    codes = "/".join(str(ord(each)) for each in separators)
    trimming_spaces = f"--infilter=CSV:{codes},34,76,1,,0,false,true,false,false,true"
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    words = ["soffice", profile, "--headless", trimming_spaces, "--convert-to", "fods", path]
    subprocess.run(words, check=True, capture_output=True)
    assert re.findall('table:formula="of:(.*?)"', Path("tasks.fods").read_text()) == ["=2+2"]

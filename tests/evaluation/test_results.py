"""Scoring and reporting, on a run that was made with format version 1 and must always open."""

import json
import shutil
from pathlib import Path

import lxml.html
import pytest

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import compare_all, open_run, score, write_report
from gaia_agent.events import Recalled
from tests.evaluation.helpers import adder, lines, run, settings_for, sums, write_tasks
from tests.support.course import task
from tests.support.scripted import Scripted, call


@pytest.fixture
def v1():
    return shutil.copytree(Path(__file__).with_name("run-v1"), Path("kept"))


def test_the_v1_run_scores(command, v1):
    code, out, _ = command("score", v1, "--json")
    scored = json.loads(out)
    assert (code, scored["total"], scored["correct"], scored["accuracy"]) == (0, 5, 2, 0.4)
    assert scored["interval"] == pytest.approx([0.1176, 0.7693], abs=1e-4)
    assert {k: v["correct"] for k, v in scored["by_level"].items()} == {"1": 2, "2": 0, "3": 0}
    kinds = {k: v["total"] for k, v in scored["by_attachment"].items()}
    assert kinds == {"none": 3, "audio": 1, "spreadsheet": 1}
    assert json.loads(command("score", v1, "--json", "--rule", "course")[1])["correct"] == 1
    text = command("score", v1)[1]
    for words in ("2/5 = 40.0%", "Flagged by gaia audit: 1", "tune  attachment_missing", "$0.0"):
        assert words in text


def test_the_v1_run_shows_audits_reports_and_exports(command, v1):
    shown = command("show", v1, "sales")[1]
    for words in ("Step 1", "s)\n  attachment.csv", "Monday", "Expected: 7315"):
        assert words in shown
    assert len(command("show", v1)[1].splitlines()) == 5
    assert command("show", v1, "absent")[0] == 2
    assert "/answers was withheld: it holds most of" in command("audit", v1)[1]
    code, out, err = command("report", v1)
    assert (code, Path(out.strip()).is_file(), "may not be published" in err) == (0, True, True)
    code, out, err = command("export", v1)
    assert (code, len(lines(out.strip())), "test split only" in err) == (1, 5, True)


@pytest.mark.parametrize(
    ("manifest", "words"),
    [('{"format_version": 2}', "version 2.*Upgrade"), ('{"format', "damaged"), (None, "not a run")],
)
def test_what_cannot_be_opened_is_refused(v1, manifest, words):
    path = v1 / "manifest.json"
    path.write_text(manifest) if manifest else path.unlink()
    with pytest.raises(UsageError, match=words):
        open_run(v1)


@pytest.mark.parametrize(("origin", "noted"), [("tasks.jsonl", True), ("built-in", False)])
def test_the_score_says_when_examples_came_from_its_own_split(v1, origin, noted):
    opened = open_run(v1)
    opened.folder.trace("sales").write(Recalled(ids=["x"], origins=[origin], text="Add up."))
    assert any("split being scored" in n for n in score(opened, settings_for()).notes) is noted


async def test_hidden_answers_among_others_are_left_out_and_named():
    write_tasks([*sums(1, 0), task("hidden", "Anything?", "?")])
    with Scripted(adder, "FINAL ANSWER: !") as model:
        outcome = await run(settings_for(model, runs__workers=1))
    scored = score(outcome.run, settings_for())
    assert (scored.total, scored.correct, "hidden: 1" in scored.notes[0]) == (1, 1, True)


@pytest.mark.slow
async def test_compare_pairs_the_tasks(v1):
    write_tasks(sums(9, 0))
    with Scripted("100", *["0"] * 7, "0", *[adder] * 8) as model:
        first = await run(settings_for(model, runs__workers=1), out="a", limit=8)
        second = await run(
            settings_for(model, runs__workers=1, limits__closing_seconds=99), out="b"
        )
    found = compare_all(first.run, second.run)[0]
    assert (len(found.won), [pair.first.task_id for pair in found.lost]) == (7, ["t0"])
    assert (found.p_value, found.unpaired) == (18 / 256, 1)
    assert list(found.changes) == ["settings.limits.closing_seconds"]
    with pytest.raises(UsageError, match="no task in common"):
        compare_all(first.run, open_run(v1))[0]


def test_compare_prints(command, v1):
    other = shutil.copytree(v1, Path("other"))
    with (other / "results.jsonl").open("a") as file:
        file.write('{"task_id": "tune", "status": "answered", "answer": "waltz"}\n')
    out = command("compare", v1, other)[1]
    for words in ("other won 1 and lost 0", "p = 1", "tune  unknown -> waltz"):
        assert words in out


async def test_hostile_text_stays_text_in_the_report_and_the_terminal(command):
    markup = '</pre></title>"><script>alert(1)</script><img src=x onerror=a()>\x1b]0;title\x07'
    write_tasks([task(f"../{markup}", markup, markup)])
    with Scripted(
        [markup, call("calculate", expression=markup)], f"FINAL ANSWER: {markup}"
    ) as model:
        outcome = await run(settings_for(model))
    page = lxml.html.parse(str(write_report(outcome.run, settings_for()))).getroot()
    assert not page.xpath(
        "//script | //img | //link | //*[@src or @onerror] | //@href[not(starts-with(., '#'))]"
    )
    assert page.text_content().count("<script>alert(1)</script>") >= 5
    assert page.xpath("//*[@class='bars']")
    assert "may not be published" in page.text_content()
    assert "\x1b" not in command("show", "run", "../</pre>")[1]
    assert len(list(Path("run/traces").iterdir())) == 1

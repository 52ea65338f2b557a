"""No figure of a damaged, unfinished or changed run passes for a clean one."""

import json
import re
import shutil
from pathlib import Path

import lxml.html
import pytest

from gaia_agent.evaluation import compare_all, find_runs, open_run, score
from tests.evaluation.helpers import (
    DOLLAR_A_CALL,
    adder,
    environ_for,
    lines,
    run,
    settings_for,
    stored_run,
    sums,
    write_tasks,
)
from tests.support.scripted import Scripted

NOTICE = "The figures are incomplete"
RIGHT = {f"t{n}": "yes" for n in range(30)}


def keep_lines(path, count):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:count]))


def garble(path):
    path.write_text("{oops\n" + path.read_text().partition("\n")[2])


@pytest.mark.parametrize(
    ("pattern", "harm"),
    [
        ("questions.jsonl", garble),
        ("questions.jsonl", lambda path: keep_lines(path, 2)),
        ("traces/nickname-*", garble),
        ("traces/nickname-*", lambda path: keep_lines(path, 2)),
        ("traces/nickname-*", Path.unlink),
    ],
)
@pytest.mark.slow
def test_every_command_names_the_damaged_file_once(command, pattern, harm):
    for name in ("good", "bad"):
        shutil.copytree(Path(__file__).with_name("run-v1"), name)
    assert not open_run("good").warnings
    harm(path := next(Path("bad").glob(pattern)))
    for words in [
        ("score", "bad"),
        ("score", "bad", "--json"),
        ("show", "bad"),
        ("show", "bad", "sales"),
        ("show", "bad", "--wrong"),
        ("audit", "bad"),
        ("audit", "bad", "--json"),
        ("compare", "good", "bad"),
        ("report", "bad"),
        *(("export", "bad", "--format", form) for form in ("leaderboard", "messages", "csv")),
    ]:
        text = "".join(command(*words)[1:])
        assert (text.count(NOTICE), path.name in text) == (1, True), words
    assert Path("bad/report.html").read_text().count(NOTICE) == 1


LOSSES = {
    "cut at a line": lambda path: keep_lines(path, 2),
    "cut in half": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "deleted": Path.unlink,
    "garbled": garble,
}


@pytest.mark.parametrize("harm", LOSSES.values(), ids=LOSSES)
def test_a_run_that_lost_results_gives_its_repair_and_no_score(command, harm):
    stored_run("good", RIGHT)
    harm(stored_run("bad", RIGHT).folder.results.path)
    for words in [
        ("score", "bad"),
        ("score", "bad", "--json"),
        ("show", "bad", "--wrong"),
        ("compare", "good", "bad"),
    ]:
        code, out, err = command(*words)
        assert (code, out) == (2, ""), words
        assert re.fullmatch(r"gaia: bad is damaged.*results.jsonl.*Repeat the gaia run.*\n", err)
    for words in [("show", "bad"), ("report", "bad"), ("export", "bad", "--format", "csv")]:
        assert re.search(r"results.jsonl.*Repeat the gaia run", command(*words)[2]), words
    shown = lxml.html.parse("bad/report.html").getroot().body.text_content()
    assert ("bad is damaged" in shown, "%" in shown) == (True, False)


@pytest.mark.parametrize("harm", LOSSES.values(), ids=LOSSES)
async def test_lost_results_come_back_from_the_traces_without_a_model(harm):
    write_tasks(sums(4, 0))
    with Scripted(always=adder) as model:
        await run(settings_for(model, **DOLLAR_A_CALL))
        model.always = lambda _: "7"
        before = (await run(settings_for(model, **DOLLAR_A_CALL), redo=["t1"], hint="Guess.")).run
        asked, expected = len(model.bodies), score(before, settings_for())
        harm(before.folder.results.path)
        shutil.rmtree("run/work")
        after = (await run(settings_for(model, **DOLLAR_A_CALL))).run
    repaired = score(after, settings_for())
    assert (len(model.bodies), repaired.tasks) == (asked, expected.tasks)
    assert (repaired.correct, repaired.hinted, repaired.incomplete) == (3, 1, False)


def test_an_unfinished_run_says_that_its_score_counts_the_rest_as_wrong(command):
    part = stored_run("part", {"a": "yes", "b": "yes"})
    keep_lines(part.folder.results.path, 1)
    part.folder.trace("b").path.unlink()
    assert "with 1 unfinished counted as wrong" in command("score", "part")[1]


def test_ungraded_answers_give_a_range_and_no_test():
    ten = {f"t{n}": "yes" for n in range(10)}
    strong, weak = (
        stored_run("strong", ten),
        stored_run("weak", ten | dict.fromkeys(["t0", "t1"], "no")),
    )
    [found] = compare_all(strong, weak, "judge")
    assert (found.p_value, found.second.percent) == (None, "80.0% to 100.0%")
    assert found.conclusion.startswith("Not graded yet: 2 of the tasks")


def test_runs_are_found_in_subfolders_but_not_inside_runs():
    for name in ("runs/a", "runs/march/week-1/b", "runs/a/work/inner", "runs/.merging-1/run"):
        stored_run(name, {"t": "yes"})
    assert set(find_runs(Path("runs"))) == {Path("runs/a"), Path("runs/march/week-1/b")}


def test_only_finished_tasks_are_paired():
    stored_run("whole", RIGHT)
    part = stored_run("part", RIGHT)
    keep_lines(part.folder.results.path, 5)
    for n in range(5, 30):
        part.folder.trace(f"t{n}").path.unlink()
    part.folder.results.append({"task_id": "t9", "status": "out_of_quota"})
    found = compare_all(open_run("whole"), open_run("part"))[0]
    assert (found.tasks, found.lost, found.p_value) == (5, [], 1)
    assert "in part, results.jsonl has no finished result for 25 of 30" in found.notes[0]
    assert score(open_run("part"), settings_for()).finished.accuracy == 1
    with part.folder.locked():
        assert "still going" in open_run("part").warnings[0]


def test_a_corrected_answer_is_named(command):
    stored_run("old", RIGHT)
    stored_run("new", RIGHT, RIGHT | {"t7": "no"})
    out = command("compare", "old", "new")[1]
    assert ("expect different answers: t7 (yes or no)" in out, "only one" in out) == (True, False)


@pytest.mark.parametrize("names_setups", [True, False], ids=["current", "released"])
@pytest.mark.slow
def test_the_setup_shown_is_the_one_that_made_the_answers(command, names_setups):
    write_tasks(sums(2, 0))
    with Scripted(adder, adder, adder) as model:

        def start(out, name, limit=1):
            words = ("run", "tasks.jsonl", "--out", out, "--limit", limit)
            err = command(*words, environ=environ_for(model) | {"MODEL_ID": name})[2]
            if not names_setups:
                kept = [one | {"setup": None} for one in lines(f"{out}/results.jsonl")]
                write_tasks(kept, f"{out}/results.jsonl")
            return err

        start("a", "old")
        start("b", "new")
        assert "--redo" in start("a", "new")
        assert "models.solver: custom:old -> custom:new" in command("compare", "a", "b")[1]
        assert "different settings" not in command("score", "a")[1]
        start("a", "new", limit=2)
    assert "solver: custom:old, then custom:new -> custom:new" in command("compare", "a", "b")[1]
    assert "different settings: models." in command("score", "a")[1]


async def test_a_setting_that_is_merely_new_or_moved_is_no_change():
    shutil.copytree(Path(__file__).parents[1] / "released/93488f6", ".", dirs_exist_ok=True)
    Path("config.yaml").unlink()
    shutil.copytree("run", "old")
    with Scripted("1") as model:
        await run(settings_for(model, effort__thorough_steps=99), redo=["sum"])
    changes = compare_all(open_run("old"), open_run("run"))[0].changes
    found = {key.removeprefix("settings."): one for key, one in changes.items()}
    assert (found["effort.thorough_steps"].after, found["compact.steps"].before) == (99, 4)
    assert found.keys().isdisjoint(
        ["effort.thorough_seconds", "compact.result_chars", "embedded.history_tokens"]
    )


async def test_a_resume_repairs_the_damage_and_keeps_the_damaged_lines():
    write_tasks(sums(2, 0))
    with Scripted(adder, adder) as model:
        await run(settings_for(model))
        for name in ("results", "questions"):
            garble(Path(f"run/{name}.jsonl"))
        outcome = await run(settings_for(model))
    assert (outcome.run.warnings, len(outcome.run.answered)) == ([], 2)
    assert Path("run/results.jsonl.damaged").read_text() == "{oops\n"


def test_an_unreadable_folder_hides_no_other(monkeypatch):
    for name in ("a", "locked", "z"):
        stored_run(f"runs/{name}", {"t": "yes"})
    stat = Path.stat

    def refusing(path, **options):
        if "locked" in path.parts[:-1]:
            raise PermissionError(13, "Permission denied")
        return stat(path, **options)

    monkeypatch.setattr(Path, "stat", refusing)  # root may read anything
    assert {path.name for path in find_runs(Path("runs"))} == {"a", "z"}


def test_accuracy_by_confidence(command):
    done = stored_run("run", {"a": "yes", "b": "yes"}, confidence="high")
    done.folder.results.append(
        {"task_id": "b", "status": "answered", "answer": "no", "confidence": "low"}
    )
    groups = json.loads(command("score", "run", "--json")[1])["by_confidence"]
    assert [(name, one["accuracy"]) for name, one in groups.items()] == [("high", 1), ("low", 0)]
    assert "Confidence\n  high  1/1" in command("score", "run")[1]

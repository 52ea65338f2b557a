"""No tab shows a figure or a notice that is plausible and wrong."""

import asyncio
import re
from pathlib import Path

import pytest

from gaia_agent.evaluation import open_run
from gaia_agent.evaluation.running.redo import begin_tries
from gaia_agent.evaluation.scoring.grades import Grade, grade_key
from gaia_agent.evaluation.storage.experiment import ExperimentIndex
from gaia_agent.settings import Settings
from tests.evaluation.helpers import (
    REFUSAL,
    Command,
    adder,
    environ_for,
    lines,
    run,
    settings_for,
    stalled,
    stored_run,
    sums,
)
from tests.support.course import TOKEN, CourseStandIn, DatasetStandIn, task
from tests.support.providers import StandIn
from tests.support.scripted import Scripted
from tests.support.server import Reply
from tests.ui.serving import callers, until
from tests.ui.test_course_services import LINK, ran, sent, stall
from tests.ui.test_runs import TABLE, failing, words

pytestmark = pytest.mark.slow

HALF_RIGHT = {f"t{n}": "yes" if n < 5 else "no" for n in range(10)}


@pytest.fixture
def command(monkeypatch, capsys):
    return Command(monkeypatch, capsys)


def stored_experiment(path, expected="yes"):
    index = ExperimentIndex(format_version=1, runs=[]).including(["a:weak", "a:strong"], 1)
    for member in index.runs:
        better = {"t9": "yes"} if "strong" in member.model else {}
        stored_run(f"{path}/{member.folder}", HALF_RIGHT | better, expected)
    index.save(Path(path))


def grade_as_wrong(path, task_id):
    key = grade_key(f"What is {task_id}?", "no", ["yes"])
    grade = Grade(task_id=task_id, key=key, answer="no", correct=False, reason="", grader="a:b")
    open_run(path).folder.grades.append(grade.model_dump())


def test_the_judge_rule_gives_no_figure_before_grading_and_a_range_during_it():
    stored_run("runs/one", HALF_RIGHT)
    stored_experiment("runs/both")
    with callers(settings_for()) as new:

        def shown(name, other=""):
            return words(new()("show_run", name, other, "judge", *TABLE))

        for name in ("one", "both"):
            assert ("Not graded yet" in shown(name), "%" in shown(name)) == (True, False)
            assert re.search(rf"gaia score \S+{name} --rule judge", shown(name))
        compared = shown("one", "both/a-strong-r1")
        assert ("Not graded yet: 5 of the tasks" in compared, "p =" in compared) == (True, False)

        for path in ("runs/one", "runs/both/a-weak-r1"):
            grade_as_wrong(path, "t5")
        assert "Score 50.0% to 90.0%" in shown("one")
        assert "a:weak 1 6 50.0% to 90.0% (4 ungraded) n/a n/a" in shown("both")
        for name in ("one", "both"):
            assert ("83.3%" in shown(name), "p =" in shown(name)) == (False, False)


@pytest.mark.parametrize("harm", ["cut", "deleted"])
def test_lost_results_come_first_with_their_repair_and_no_score(harm):
    stored_experiment("runs/both")
    path = Path("runs/both/a-weak-r1/results.jsonl")
    if harm == "cut":
        path.write_text(path.read_text()[: path.stat().st_size // 2])
    else:
        path.unlink()
    with callers(settings_for()) as new:
        for name in ("both", "both/a-weak-r1"):
            shown = words(new()("show_run", name, "", "leaderboard", *TABLE))
            assert re.match(r"a-weak-r1 is damaged.*results.jsonl.*Repeat the gaia run", shown)
            assert "%" not in shown


def test_an_experiment_with_hidden_answers_lists_its_runs():
    stored_experiment("runs/both", expected={})
    with callers(settings_for()) as new:
        ada = new()
        shown = words(ada("show_run", "both", "", "leaderboard", *TABLE))
        assert ("are hidden" in shown, "a-weak-r1 a:weak 10 of 10" in shown) == (True, True)
        chosen = {"task": "", "choice": "both/a-weak-r1"}
        assert "What is t9?" in ada("open_trace", "both", "leaderboard", event=chosen)


def test_a_damaged_manifest_gets_the_advice_that_fits_the_tab():
    for name in ("other", "course"):
        Path(f"runs/{name}").mkdir(parents=True)
        Path(f"runs/{name}/manifest.json").write_text("{")
    with callers(settings_for()) as new:
        shown = new()("show_run", "other", "", "leaderboard", *TABLE)
        assert ("gaia run --fresh" in shown, "saved progress" in shown) == (True, False)
        assert "clear the saved progress" in new()("show_course")


def test_the_best_score_is_the_one_that_counts(command):
    model, course = Scripted(always=adder), CourseStandIn(sums(1, steps=0))
    scores = [Reply({"score": score, "correct_count": score // 5}) for score in (25, 30, 25, 20)]
    course.troubles["/submit"] = scores
    with model, course, callers(settings_for(model, course)) as new:
        ada = new()
        ran(ada)
        assert re.search("note warn.*Score: 25%.*is below", sent(ada))
        sent(ada)
        shown = sent(ada)
        assert re.search("note good.*Score: 25%.*your best, 30%, which reaches", shown)
        assert ("Best score as ada: 30%" in words(shown), "below" in shown) == (True, False)
        submit = ("submit", "runs/course", "--username", "Ada", "--code-url", LINK, "-y")
        assert "your best, 30%, which reaches" in command(*submit, environ=environ_for(course))[1]


def test_a_submission_cut_off_by_a_stop_is_on_record_and_a_refused_one_is_not():
    model, course = Scripted(always=adder), CourseStandIn(sums(1, steps=0))
    course.troubles["/submit"] = [Reply({"detail": "No"}, 400)]
    with model, course:
        with callers(settings_for(model, course)) as new:
            ada = new()
            ran(ada)
            assert "answered 400" in sent(ada)
            release = stall(course, "/submit")
            ada("make_plan", "ada", LINK, False)
            for _ in range(2):
                shown = ada("send_plan")
                assert ("Sending 1 of 1" in shown, "note bad" in shown) == (True, False)
            until(lambda: len([one for one in course.requests if one.path == "/submit"]) == 2)
        release.set()
        with callers(settings_for(model, course)) as new:
            assert re.search("Sent as ada on .*may have arrived", new()("show_course"))
    assert [entry["reply"] for entry in lines("runs/course/submissions.jsonl")] == [None]


@pytest.mark.parametrize("how", ["waiting", "killed"])
def test_the_table_the_count_and_submit_agree_on_an_unfinished_try(how):
    model, course = Scripted(always=failing(1, REFUSAL)), CourseStandIn(sums(3, steps=0))
    with model, course, callers(settings_for(model, course)) as new:
        ada = new()
        assert "2 of 3 answered, 1 failed" in ran(ada)
        if how == "waiting":
            begin_tries(open_run("runs/course"), ["t0", "t1"])
        else:
            redo = ("run", "course", "--out", "runs/course", "--redo", "t0,t1", "--workers", 1)
            with stalled(*redo, course__url=course.url):
                assert "Try 2 is running" in ada("show_course")
        shown = words(ada("show_course"))
        assert ("2 of 3 answered" in shown, "failed" in shown) == (True, False)
        assert re.search(r"t0 saved try 1 Try 2 is waiting .* 100 t1 waiting try 2", shown)
        plan = words(ada("make_plan", "ada", LINK, True))
        assert "Send 2 of 3 answers?" in plan
        assert "1 of 3 tasks have no answer, 1 waiting" in plan


@pytest.mark.parametrize("variable", ["GAIA_HF_TOKEN", "HF_TOKEN"])
def test_adding_the_dataset_token_is_no_change_of_settings(command, variable):
    rows = [*sums(1, 0), task("t1", "Add 1 and 100 in 0 steps.", "101", file_name="a.txt")]
    dataset = DatasetStandIn({"validation": rows}, {"a.txt": b"words"})
    router = StandIn("huggingface")
    with Scripted(always=adder) as model, CourseStandIn(rows) as course, dataset, router:
        environ = environ_for(model, course, dataset)
        environ["HUGGINGFACE_API_BASE"] = router.environ["HUGGINGFACE_API_BASE"]
        start = ("run", "course", "--out", "run")
        assert command(*start, environ=environ)[0] == 1
        code, _, err = command(*start, environ=environ | {variable: TOKEN})
    assert (code, "other settings" in err) == (0, False)
    command("report", "run")
    assert "different settings" not in Path("run/report.html").read_text()


def test_a_notice_goes_with_its_cause():
    model, course = Scripted(always=adder), CourseStandIn(sums(1, steps=0))
    added = {}

    def load():
        return Settings.load(environ=environ_for(model, course) | added)

    with model, course, callers(load(), load=load) as new:
        ada = new()
        course.troubles["/questions"] = [Reply("<html>Asleep</html>", 503)] * 4
        assert "It may be waking up" in ran(ada)
        asyncio.run(run(load(), "course", "runs/course"))  # as from a terminal
        assert "It may be waking up" not in ada("show_course")

        shown = ran(ada, "start_one", "t0")
        assert ("may need roughly" in shown, "web.contact" in shown) == (False, True)
        added["GAIA_WEB__CONTACT"] = "ada@example.org"
        assert "web.contact" not in ada("arrive")

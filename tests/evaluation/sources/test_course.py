"""The course and the dataset, from fetching to submitting."""

import io
from pathlib import Path

import pytest

from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.evaluation import (
    HiddenAnswers,
    export,
    plan_submission,
    score,
    send_submission,
)
from gaia_agent.evaluation.exports.submit import default_code_url
from gaia_agent.settings import Settings
from tests.evaluation.helpers import (
    REFUSAL,
    adder,
    environ_for,
    lines,
    question_in,
    run,
    settings_for,
    sums,
    write_tasks,
)
from tests.support.course import COMMIT, TOKEN, CourseStandIn, DatasetStandIn, task
from tests.support.scripted import Scripted
from tests.support.server import Reply

ID = "0a1b2c3d-0000-4000-8000-00000000abcd"
WITH_FILE = task(ID, "What is in the note?", "kettle", file_name=f"{ID}.txt")
FILES = {f"{ID}.txt": b"A tin kettle."}
CODE = "https://huggingface.co/spaces/ada/agent/tree/main"


def solver(body):
    return "kettle" if "A tin kettle." in question_in(body) else adder(body)


@pytest.mark.slow
def test_from_fetching_to_submitting_with_a_file_from_the_dataset(command, monkeypatch):
    rows = [*sums(2), WITH_FILE]
    with (
        CourseStandIn(rows, troubles={"/questions": [Reply("<html>waking</html>", 503)]}) as course,
        DatasetStandIn({"validation": rows}, FILES) as dataset,
        Scripted(always=solver) as model,
    ):
        environ = environ_for(model, course, dataset) | {
            "GAIA_DATASET__HUB_TOKEN": "hf_other",
            "SPACE_ID": "ada/agent",
        }
        environ |= {"GAIA_HF_TOKEN": TOKEN}
        assert command("run", "course", "--out", "run", environ=environ)[0] == 0
        assert [r.path for r in course.requests].count(f"/files/{ID}") == 2
        assert command("score", "run")[0] == 2

        words = ("submit", "run", "--username", "ada")
        for typed in ("n\n", ""):
            monkeypatch.setattr("sys.stdin", io.StringIO(typed))
            code, out, _ = command(*words, environ=environ)
            assert (code, course.submissions, f"{ID}  kettle" in out) == (1, [], True)
        monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
        code, out, _ = command(*words, environ=environ)
    assert (code, "Score: 100% (3 of 3 right), which reaches" in out) == (0, True)
    assert course.submissions[0]["agent_code"] == CODE
    [saved] = lines("run/submissions.jsonl")
    assert (saved["sent"], saved["reply"]["score"]) == (course.submissions[0], 100)
    assert not [body for body in model.bodies if ID in str(body)]
    assert not list(Path("home").rglob("metadata*")), "the table of answers was stored"


@pytest.mark.parametrize(("token", "cause"), [(None, "no token is set"), ("hf_wrong", "refused")])
async def test_without_access_the_message_gives_the_step_and_unknown_is_sent(token, cause):
    with CourseStandIn([WITH_FILE]) as course, DatasetStandIn() as dataset, Scripted() as model:
        settings = settings_for(model, course, dataset, dataset__token=token)
        outcome = await run(settings, "course")
    [result] = outcome.results
    assert (result.status, outcome.exit_code, model.bodies) == ("attachment_missing", 1, [])
    for words in (cause, "datasets/gaia-benchmark/GAIA", "HF_TOKEN"):
        assert words in result.error
    assert not [path for path in Path("run/attachments").rglob("*") if path.is_file()]
    plan = plan_submission(outcome.run, settings, "ada", CODE)
    assert plan.answers == {ID: "unknown"}
    assert "for a missing file" in plan.warnings[0]


@pytest.mark.parametrize(
    "trouble",
    [
        Reply("down", 500),
        Reply("<!DOCTYPE html><p>Starting</p>"),
        Reply({"detail": "No file"}),
        Reply(b""),
        Reply(b"A tin", headers={"Content-Length": 99, "Connection": "close"}),
    ],
)
@pytest.mark.slow
async def test_what_is_not_the_file_is_asked_for_once_more(trouble):
    with (
        CourseStandIn([WITH_FILE], {ID: b"A tin kettle."}, {f"/files/{ID}": [trouble]}) as course,
        Scripted(solver) as model,
    ):
        outcome = await run(settings_for(model, course), "course")
    assert outcome.results[0].answer == "kettle"


@pytest.mark.parametrize("reply", [Reply("<html>asleep</html>"), Reply([{"id": 1}]), Reply([])])
async def test_an_api_that_gives_no_questions_starts_no_run(reply):
    with (
        CourseStandIn([], troubles={"/questions": [reply] * 4}) as course,
        pytest.raises(GaiaError, match=r"The course API sent .*course\.url"),
    ):
        await run(settings_for(course), "course")
    assert not Path("run").exists()


async def test_failed_and_unselected_tasks_need_allow_partial():
    with CourseStandIn(sums(3, 0)) as course, Scripted(adder, REFUSAL) as model:
        settings = settings_for(model, course, runs__workers=1)
        done = (await run(settings, "course", limit=2)).run
        with pytest.raises(GaiaError, match=r"2 of 3 tasks .* \(t1, t2\).*--allow-partial"):
            plan_submission(done, settings, "ada", CODE)
        plan = plan_submission(done, settings, "ada", CODE, allow_partial=True)
        problem = {"detail": [{"loc": ["body", "agent_code"], "msg": "too short"}]}
        course.troubles["/submit"] = [Reply(problem, 422)]
        with pytest.raises(GaiaError, match=r"422 \(body.agent_code: too short\)"):
            await send_submission(plan, settings)
        assert (await send_submission(plan, settings)).reply["total_attempted"] == 1
    for username, code_url in [("", CODE), ("Ada L", CODE), ("ada", None), ("ada", "ada/agent")]:
        with pytest.raises(UsageError):
            plan_submission(done, settings, username, code_url, allow_partial=True)


async def test_only_a_course_run_is_submitted():
    with Scripted(adder) as model:
        outcome = await run(settings_for(model), write_tasks(sums(1, 0)))
    with pytest.raises(UsageError, match="only a course run"):
        plan_submission(outcome.run, settings_for(), "ada", CODE)


def test_a_code_url_outranks_the_space():
    environ = {"SPACE_ID": "a/b", "AGENT_CODE_URL": CODE, "GAIA_HOME": "home"}
    assert default_code_url(Settings.load(environ=environ)) == CODE


@pytest.mark.slow
async def test_validation_is_downloaded_once_and_its_revision_noted():
    rows = [*sums(1), WITH_FILE]
    with Scripted(always=solver) as model, DatasetStandIn({"validation": rows}, FILES) as dataset:
        with pytest.raises(GaiaError, match="gated, and no token is set"):
            await run(settings_for(model, dataset), "validation")
        settings = settings_for(model, dataset, dataset__hub_token=TOKEN)
        await run(settings, "validation")
        dataset.requests.clear()
        dataset.handle = lambda request: Reply("down", 503)
        stale = settings.changed({"dataset.cache_days": 0})
        for out, each, requests in [("cached", settings, 0), ("outage", stale, 3)]:
            outcome = await run(each, "validation", out)
            assert outcome.run.manifest.source.revision == COMMIT
            assert (score(outcome.run, settings).correct, len(dataset.requests)) == (2, requests)
    assert not [body for body in model.bodies if "2023/validation" in str(body)]
    assert "test split only" in export(outcome.run, settings).problems[0]


@pytest.mark.slow
async def test_the_test_split_is_exported_and_never_scored():
    rows = [row | {"Final answer": "?"} for row in sums(3, 0)]
    with DatasetStandIn({"test": rows}) as dataset, Scripted(adder, adder, REFUSAL) as model:
        settings = settings_for(model, dataset, dataset__token=TOKEN, runs__workers=1)
        part = (await run(settings, "test", limit=2)).run
        assert "1 of 3 are missing (t2)" in export(part, settings).problems[0]
        whole = (await run(settings, "test")).run
    with pytest.raises(HiddenAnswers, match="gaia export"):
        score(whole, settings)
    written = export(whole, settings)
    assert (written.problems, "t2" in written.warnings[0]) == ([], True)
    assert lines(written.path) == [
        {"task_id": "t0", "model_answer": "100", "reasoning_trace": "100"},
        {"task_id": "t1", "model_answer": "101", "reasoning_trace": "101"},
        {"task_id": "t2", "model_answer": "unknown", "reasoning_trace": ""},
    ]
    with pytest.raises(UsageError, match="part of the run"):
        export(whole, settings, Path("run/results.jsonl"))

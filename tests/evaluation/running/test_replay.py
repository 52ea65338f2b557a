import json
from pathlib import Path

import pytest
from PIL import Image

from gaia_agent.errors import UsageError
from gaia_agent.evaluation import score
from tests.evaluation.helpers import (
    REFUSAL,
    adder,
    answers,
    lines,
    run,
    settings_for,
    sums,
    write_tasks,
)
from tests.support.course import CourseStandIn, task
from tests.support.scripted import Scripted, call
from tests.support.web import Site


async def record(*steps, rows=None, formatter=None, **overrides):
    write_tasks(rows or sums(1, 2))
    with Scripted(*steps, **({"formatter": formatter} if formatter else {})) as model:
        return await run(settings_for(model, runs__workers=1, **overrides))


async def replay(source="tasks.jsonl", **overrides):
    return await run(settings_for(**overrides), source, "again", replay="run")


def edit_trace(change):
    [path] = Path("run/traces").iterdir()
    path.write_text("".join(json.dumps(event) + "\n" for event in map(change, lines(path))))


async def test_a_course_run_replays_with_no_server_and_no_usage():
    rows = [task("a", "What does it say?", file_name="a.txt")]
    steps = (call("read", source="attachment.txt"), "kettle")
    with CourseStandIn(rows, {"a": b"A tin kettle."}) as course, Scripted(*steps) as model:
        await run(settings_for(model, course), "course")
    [result] = (await replay("course", course__url=course.url)).results
    assert (result.answer, result.departure, result.usage.input_tokens) == ("kettle", None, 0)


async def test_a_run_whose_solver_was_shown_a_picture_replays():
    Image.new("RGB", (9, 9), "red").save("a.png")
    look = call("look", source="a.png", question="Which colour?")
    await record(look, "red", rows=[task("t0", "Which colour?", file_name="a.png")])
    [trace] = Path("run/traces").iterdir()
    assert any(event.get("shown_picture") for event in lines(trace))
    [result] = (await replay()).results
    assert (result.answer, result.departure) == ("red", None)


@pytest.mark.parametrize("profile", ["full", "compact"])
async def test_a_task_with_many_files_replays_whichever_profile_recorded_it(profile):
    names = [f"note{number}.txt" for number in range(14)]
    for name in names:
        Path(name).write_text(name)
    rows = [task("t0", "How many notes?", file_name=names)]
    await record("14", rows=rows, models__custom__profile=profile)
    [result] = (await replay()).results
    assert (result.answer, result.departure) == ("14", None)


async def test_the_score_of_a_replay_says_what_it_is():
    await record(adder, adder, adder)
    scored = score((await replay()).run, settings_for())
    assert (scored.correct, scored.usage) == (1, None)
    assert "replay of run" in scored.notes[0]


async def test_a_changed_question_departs_at_the_first_step():
    await record(adder, adder, adder)
    write_tasks([task("t0", "Something else?")])
    outcome = await replay()
    assert (answers(outcome), outcome.exit_code) == ({"t0": None}, 1)
    assert "at step 1 (think): the request to the model has changed" in outcome.results[0].departure


async def test_a_changed_result_departs_at_the_step_that_reads_it_even_in_an_old_replay():
    await record(adder, adder, adder)
    assert (await replay()).exit_code == 0
    edit_trace(lambda e: e | {"text": "7"} if e.get("key") == "main/2/0" else e)
    assert "at step 3 (think)" in (await replay()).results[0].departure


async def test_a_changed_call_departs():
    await record(adder, adder, adder)
    other = {"call": {"name": "calculate", "arguments": {"expression": "1"}}}
    edit_trace(lambda e: e | other if e.get("key") == "main/1/0" else e)
    assert "at step 1 (think): calculate" in (await replay()).results[0].departure


@pytest.mark.parametrize(
    ("then", "now", "words"),
    [
        ("always", "auto", "(format): that call is no longer made"),
        ("auto", "always", "never recorded"),
    ],
)
async def test_a_dropped_or_added_call_departs_though_the_answer_is_the_same(then, now, words):
    await record("100", formatter__mode=then)
    assert words in (await replay(formatter__mode=now)).results[0].departure


async def test_a_guess_a_specialist_and_a_failed_formatter_replay():
    delegation = call("delegate", specialist="math", task="Add 0 and 100 in 1 steps.")
    steps = (delegation, adder, adder, "FINAL ANSWER: 100")
    recorded = await record(*steps, formatter=lambda body: REFUSAL, limits__steps=3)
    [result] = (await replay()).results
    assert (result.status, result.answer) == ("guessed", "100")
    assert result.reasoning == recorded.results[0].reasoning


async def test_a_recorded_failure_is_no_departure():
    await record(adder, REFUSAL)
    [result] = (await replay()).results
    assert (result.status, result.departure) == ("failed", None)
    assert result.error.startswith("The recording ends after step 1")


async def test_replays_and_real_runs_stay_apart():
    await record("100")
    await replay()
    for options, words in [
        ({"out": "run", "replay": "run", "fresh": True}, "its own recording"),
        ({"out": "again"}, "holds a replay"),
        ({"out": "third", "replay": "run", "source": "course"}, "recorded tasks.jsonl"),
    ]:
        with pytest.raises(UsageError, match=words):
            await run(settings_for(), **options)


async def test_attempts_and_a_judge_replay_with_a_picture_that_is_gone():
    from PIL import Image

    Image.new("RGB", (8, 8), "red").save("dot.png")
    rows = [task("colour", "Which colour?", file_name="dot.png")]
    thorough = {"effort__default": "thorough"}
    recorded = await record("red", "pink", "rose", "red", rows=rows, **thorough)
    Path("dot.png").unlink()
    [result] = (await replay(**thorough)).results
    assert (result.answer, result.candidates) == ("red", recorded.results[0].candidates)


async def test_a_specialists_report_with_evidence_replays():
    with Site({"/": "<p>The well at Orrin is forty feet deep.</p>"}) as site:
        steps = [
            call("delegate", specialist="research", task="How deep?"),
            call("read", source=site.url, find="forty"),
            'It says so.\n[1] "The well at Orrin is forty feet deep."',
            "40",
        ]
        await record(*steps, rows=[task("well", "How deep?")], web__allow_hosts=["127.0.0.1"])
    [result] = (await replay(web__allow_hosts=["127.0.0.1"])).results
    assert (result.answer, result.departure) == ("40", None)

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.evaluation import Selection, Shard, open_run
from gaia_agent.evaluation.tasks import Task
from tests.evaluation.helpers import adder, environ_for, question_in, sums, write_tasks
from tests.support.scripted import Scripted

RUN = ("run", "tasks.jsonl", "--out")


def solver(body):
    return "7" if "Add 2 " in question_in(body) else adder(body)


@given(st.sets(st.text(min_size=1, max_size=4), min_size=1), st.integers(1, 9))
def test_shards_add_up_to_the_selection_in_any_order(ids, count):
    def shares(order):
        tasks = [Task(task_id=name, question="?") for name in order]
        picks = (
            Selection(shard=Shard(number=n + 1, count=count)).pick(tasks) for n in range(count)
        )
        return [sorted(task.task_id for task in picked) for picked in picks]

    assert sorted(name for share in shares(ids) for name in share) == sorted(ids)
    assert shares(sorted(ids)) == shares(sorted(ids, reverse=True))


@pytest.mark.parametrize("text", ["0/4", "5/4", "1", "a/b", "1/0", ""])
def test_a_bad_share_is_refused(command, text):
    assert "I from 1 to N" in command(*RUN, "run", "--shard", text)[2]


@pytest.mark.slow
def test_shards_merge_to_the_score_of_one_run_and_a_missing_one_is_named(command):
    write_tasks(sums(8, 0))
    with Scripted(always=solver) as model, Scripted(always=solver) as elsewhere:
        environ = environ_for(model)
        command(*RUN, "whole", environ=environ)
        for number, server in ((1, model), (2, elsewhere), (3, model)):
            command(*RUN, f"s{number}", "--shard", f"{number}/3", environ=environ_for(server))
        assert command("merge", "s1", "s2", "s3", "--out", "all")[0] == 0
        merged, whole = (json.loads(command("score", n, "--json")[1]) for n in ("all", "whole"))
        for key in ("total", "correct", "interval", "by_level", "incomplete"):
            assert merged[key] == whole[key]
        assert (merged["correct"], "Step 1" in command("show", "all", "t5")[1]) == (7, True)

        code, _, err = command("merge", "s1", "s3", "--out", "all")
        lacking = open_run("s2").manifest.task_ids
        assert (code, f"shard 2/3 is missing, with its tasks {lacking[0]}" in err) == (1, True)
        assert "incomplete" in command("score", "all")[1]
        model.requests.clear()
        assert command(*RUN, "all", environ=environ)[0] == 0
        assert len(model.bodies) == 2 * len(lacking)
        assert "resumes with --shard 1/3" in command(*RUN, "s1", environ=environ)[2]


def test_unlike_shards_are_refused(command):
    write_tasks(sums(6, 0))
    with Scripted(always=adder) as model:
        for name, *words in [
            ("first", "--shard", "1/2"),
            ("model", "--shard", "2/2", "--model", "custom:other"),
            ("split", "--shard", "2/3"),
            ("fewer", "--shard", "2/2", "--limit", 5),
        ]:
            command(*RUN, name, *words, environ=environ_for(model))
    shutil.copytree("first", "twice")
    for name, problem in [
        ("model", "different setups (models.formatter"),
        ("split", "different splits"),
        ("fewer", "different selections"),
        ("twice", "Give each shard once"),
    ]:
        code, _, err = command("merge", "first", name, "--out", "all")
        assert (code, problem in err, Path("all").exists()) == (2, True, False), err
    assert "not empty" in command("merge", "first", "--out", "model")[2]


def test_sharded_repeats_merge_even_with_an_empty_shard(command):
    write_tasks(sums(1, 0))
    with Scripted(adder, adder) as model:
        for number in (1, 2):
            words = (*RUN, f"s{number}", "--shard", f"{number}/2", "--repeats", 2)
            assert command(*words, environ=environ_for(model))[0] == 0
    assert command("merge", "s1", "s2", "--out", "all")[0] == 0
    [row] = json.loads(command("score", "all", "--json")[1])["models"]
    assert (row["runs"], row["tasks"], row["mean"]) == (2, 1, 1)

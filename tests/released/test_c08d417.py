"""Files that this released commit wrote, in the folder beside this.

Its run's second task and its conversation were each killed after three steps and the model's notes.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.scripted import Scripted, gaia, text_of

pytestmark = pytest.mark.slow

NOTES = "Found: the tide is 42 half-feet high."
PLAIN = {"GAIA_EXAMPLES__ENABLED": "false"}


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(Path(__file__).with_name("c08d417"), tmp_path, dirs_exist_ok=True)


def assert_goes_on_with_its_notes(server):
    messages = server.bodies[0]["messages"]
    assert NOTES in text_of(messages[1])
    assert sum(message["role"] == "assistant" for message in messages) == 3


def test_an_interrupted_task_goes_on_with_its_notes():
    with Scripted("84") as server:
        done = gaia("run", "tasks.jsonl", "--out", "run", environ=server.environ | PLAIN)
    assert done.returncode == 0, done.stderr
    assert_goes_on_with_its_notes(server)
    assert json.loads(gaia("score", "run", "--json").stdout)["correct"] == 2


@pytest.mark.parametrize("follow_up", [[], ["And in half-feet?"]])
def test_an_interrupted_turn_goes_on_or_is_followed_up_with_its_notes(follow_up):
    with Scripted("84") as server:
        done = gaia("ask", "-c", *follow_up, environ=server.environ | PLAIN)
    assert done.stdout == "84\n", done.stderr
    assert_goes_on_with_its_notes(server)


def test_the_example_store_opens():
    keywords_only = {"GAIA_RETRIEVAL__DENSE": "false", "GAIA_RETRIEVAL__RERANK": "false"}
    found = gaia("examples", "search", "longest ferry crossing", environ=keywords_only)
    assert "subtract each departure" in found.stdout, found.stderr

"""Listing conversations whose `conversation.json` is damaged or odd."""

import json
import tempfile
from functools import reduce
from operator import getitem
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from gaia_agent.history.store import ConversationStore
from tests.support.needs import PROJECT

(STORED,) = (PROJECT / "tests/released/conversation-1").glob("*/conversation.json")
PLACES = [
    *(("format_version",), ("updated",), ("disk_bytes",), ("turns",), ("turns", 0)),
    *(("turns", 0, key) for key in ("question", "attachments", "answer")),
    *(("turns", 1, "answer", key) for key in ("answer", "status", "files")),
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


def listing(place, value, words=""):
    record = json.loads(STORED.read_bytes())
    reduce(getitem, place[:-1], record)[place[-1]] = value
    with tempfile.TemporaryDirectory() as root:
        (folder := Path(root, STORED.parent.name)).mkdir()
        (folder / STORED.name).write_text(json.dumps(record))
        return ConversationStore(Path(root)).listing(words)


@given(st.sampled_from(PLACES), VALUES)
@example(("disk_bytes",), float("inf"))
@example(("turns",), [])
def test_a_damaged_conversation_is_either_listed_or_named(place, value):
    listed, unreadable = listing(place, value)
    assert len(listed) + len(unreadable) == 1


def test_half_of_a_surrogate_pair_is_listed_and_found():
    (found,), _ = listing(("turns", 0, "question"), "Plums \ud83d", "plums double")
    assert found[4:8] == ("Plums \ud83d", 2, "out_of_quota", None)

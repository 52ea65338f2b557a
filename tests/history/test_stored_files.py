"""An attachment is on disk once, out of the reach of the model's code, until nothing needs it."""

import hashlib
import json
from pathlib import Path

import pytest

from gaia_agent.history.store import ConversationStore
from tests.evaluation.helpers import NO_CREDIT
from tests.support.scripted import call, results

SAVED = Path("home/conversations")
SIZE = 400_000


def write(name, letter):
    (path := Path(name)).write_text(letter * SIZE)
    return path


def copies(letter):
    """How many times that content takes room in the history."""
    files = (path for path in SAVED.rglob("*") if path.is_file())
    return len(
        {path.stat().st_ino for path in files if path.read_bytes() == letter.encode() * SIZE}
    )


def test_a_file_is_stored_once_and_freed_with_its_last_conversation(scripted):
    agent, _ = scripted(*"1234")
    first, second, report = agent.conversation(), agent.conversation(), write("a.txt", "a")
    first.ask("One?", [report])
    first.ask("Two?")
    first.ask("Three?", [report])
    second.ask("Four?", [write("renamed.txt", "a")])
    assert (copies("a"), report.stat().st_nlink) == (1, 1)
    store = ConversationStore.of(agent.settings)
    store.open(first.id).delete()
    assert copies("a") == 1
    store.open(second.id).delete()
    assert copies("a") == 0


@pytest.mark.slow
def test_code_changes_neither_the_stored_copy_nor_the_users_file(scripted):
    overwrite = call("python", code="open('a.txt', 'r+').write('changed')")
    agent, _ = scripted("1", "2", overwrite, "3", overwrite, "4")
    first, second, report = agent.conversation(), agent.conversation(), write("a.txt", "a")
    first.ask("One?", [report])
    second.ask("Two?", [report])
    assert second.ask("Change it.").files[0].read_text().startswith("changed")
    assert agent.conversation().ask("Change it.", [report]).files
    digest = hashlib.sha256(b"a" * SIZE).hexdigest()
    kept = [report, SAVED / first.id / "1/context/files/a.txt", *SAVED.glob(f"*/*/{digest}")]
    assert [path.read_text() == "a" * SIZE for path in kept] == [True] * 5


def test_a_damaged_copy_is_not_shared(scripted):
    agent, _ = scripted("1", "2")
    agent.conversation().ask("One?", [write("a.txt", "a")])
    next(SAVED.glob("*/attachments/*")).write_text("b" * SIZE)
    agent.conversation().ask("Two?", ["a.txt"])
    assert copies("a") == 1


def test_without_hard_links_each_conversation_has_its_own_copies(scripted, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    agent, server = scripted("1", "2", call("read", source="a.txt"), "3")
    agent.conversation().ask("One?", [write("a.txt", "a")])
    (second := agent.conversation()).ask("Two?", ["a.txt"])
    second.ask("Three?")
    assert "aaaa" in results(next(b for b in reversed(server.bodies) if results(b)))[-1]


def test_the_limit_counts_a_shared_file_once_and_frees_it_with_its_newest_holder(scripted):
    agent, _ = scripted(*"123456", settings={"history.disk_mb": 1})

    def ask(letter):
        agent.conversation().ask("What?", [write("a.txt", letter)])
        return [copies(each) for each in "abcd"]

    assert [ask(letter) for letter in "aaba"][-1] == [1, 1, 0, 0]
    assert ask("c") == [1, 0, 1, 0]
    assert len(list(SAVED.glob("*/1/context/files/a.txt"))) == 4
    assert ask("d") == [0, 0, 1, 1]


def test_an_unfinished_question_that_was_saved_without_digests_goes_on(scripted):
    agent, _ = scripted(NO_CREDIT, "7")
    (conversation := agent.conversation()).ask("Seven?", [write("a.txt", "a")])
    folder = SAVED / conversation.id
    record = json.loads((folder / "conversation.json").read_text())
    digest = record["turns"][0]["attachments"][0].pop("digest")
    (folder / "conversation.json").write_text(json.dumps(record))
    (folder / "1/attachments").mkdir()
    (folder / "attachments" / digest).rename(folder / "1/attachments/0")
    assert conversation.ask("Seven?").answer == "7"
    assert copies("a") == 1

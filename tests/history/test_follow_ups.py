"""`Agent.conversation`: what a later question gets, and what stays on disk."""

import errno
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gaia_agent import Agent, UsageError
from gaia_agent.agent.turns.saved_turn import resumed_job
from gaia_agent.events import ignore
from gaia_agent.history.store import ConversationStore
from tests.evaluation.helpers import NO_CREDIT
from tests.support.providers import StandIn
from tests.support.scripted import call, is_formatter, results, settings_for, text_of, wants_notes

SAVED = Path("home/conversations")


def said(body):
    return [text_of(message) for message in body["messages"][1:]]


def solver_bodies(server):
    return [body for body in server.bodies if not is_formatter(body)]


def test_a_plain_ask_saves_nothing(scripted):
    agent, _ = scripted("42")
    assert agent.ask("Six sevens?").conversation is None
    assert not SAVED.exists()


def test_a_follow_up_has_the_earlier_turns_and_may_quote_their_results(scripted, sales):
    steps = call("read", source="sales.csv"), "30", 'It says "| Orrin | 12 |".\n12'
    agent, server = scripted(*steps)
    first = agent.conversation().ask("Crates in Pell?", [sales])
    sales.unlink()
    second = agent.conversation(first.conversation).ask("And in Orrin?")

    before, after = solver_bodies(server)[-2:]
    assert after["messages"][: len(before["messages"])] == before["messages"]  # so it is cached
    assert said(after)[-2] == "30"
    assert said(after)[-1].startswith("And in Orrin?")
    assert (second.answer, second.steps, second.conversation) == ("12", 1, first.conversation)
    assert [found.source for found in second.evidence] == ["sales.csv"]


@pytest.mark.parametrize("kind", ["anthropic", "gemini", "openai"])
def test_a_strict_provider_takes_the_saved_turns_with_their_signatures(kind):
    calls = [call("calculate", expression=each) for each in ("6*7", "2*42")]
    with StandIn(kind, calls, "42", "84") as server, Agent(settings_for(server)) as agent:
        conversation = agent.conversation()
        answers = [conversation.ask(text).answer for text in ("Six sevens?", "And double that?")]
    assert (answers, server.refusals) == (["42", "84"], [])
    follow_up = json.dumps(server.bodies[-1])
    assert (server.signatures[0] if server.signatures else "Musing.") in follow_up


def test_results_of_both_turns_keep_their_own_handles(scripted):
    reopen = [call("read", source="result-1.0"), call("read", source="result-3.0")]
    steps = call("calculate", expression="6*7"), "42", call("calculate", expression="2*42")
    agent, server = scripted(*steps, reopen, "84")
    conversation = agent.conversation()
    conversation.ask("Six sevens?")
    conversation.ask("And double that?")
    first, second = results(solver_bodies(server)[-1])[-2:]
    assert ("42" in first, "84" in first, "84" in second) == (True, False, True)


def test_limits_start_again_with_each_question(scripted):
    same = call("calculate", expression="1+1")
    agent, _ = scripted(same, same, "2", same, same, "2", settings={"limits.steps": 3})
    conversation = agent.conversation()
    assert [conversation.ask(text).status for text in ("One?", "Two?")] == ["answered"] * 2


def test_a_long_conversation_is_folded_and_keeps_the_question_being_answered(scripted):
    def page(number: int) -> str:
        """A long page."""
        return f"page {number} " * 700

    def solve(body):
        if wants_notes(body):
            return "Found: nothing yet."
        turns.append(body)
        return ["Thinking " * 900, call("page", number=len(turns))] if len(turns) % 9 else "done"

    turns, settings = [], {"context.fold_tokens": 6000, "context.keep_turns": 1}
    agent, server = scripted(always=solve, tools=[page], settings=settings)
    conversation = agent.conversation()
    for question in ("The first question?", "The second question?", "The third question?"):
        assert conversation.ask(question).answer == "done"
    assert all("The third question?" in str(body) for body in turns[18:])
    assert re.match("The first.*Found: nothing yet.*The third question", said(turns[-1])[0], re.S)
    assert "page 19" not in str(turns[-1])  # its first steps are left out
    assert "each question that the user" in said([*filter(wants_notes, server.bodies)][-1])[-1]
    assert len(str(turns[-1])) < 40_000


def test_a_question_that_ran_out_of_quota_goes_on_from_its_last_step(scripted, sales):
    agent, server = scripted(call("read", source="sales.csv"), NO_CREDIT, "30")
    conversation = agent.conversation()
    assert conversation.ask("Crates in Pell?", [sales]).status == "out_of_quota"
    sales.unlink()
    events = list(conversation.stream("Crates in Pell?"))
    assert (events[0].resumed, events[-1].answer.answer) == (True, "30")
    assert "tool_started" not in [event.kind for event in events]
    assert "Pell" in results(solver_bodies(server)[-1])[0]
    assert len(ConversationStore.of(agent.settings).open(conversation.id).turns()) == 1


def test_another_question_after_a_stop_has_its_files_and_finished_calls(scripted, sales):
    release = threading.Event()

    def slow() -> str:
        """Takes its time."""
        return str(release.wait(60))

    both = [call("calculate", expression="6*7"), call("slow")]
    agent, server = scripted(both, call("read", source="sales.csv"), "30", tools=[slow])
    conversation = agent.conversation()
    for event in conversation.stream("Something slow?", [sales]):
        if event.kind == "tool_finished":
            break
    release.set()
    assert conversation.ask("Never mind. Crates in Pell?").answer == "30"
    product, stopped, table = results(solver_bodies(server)[-1])
    assert ("42" in product, "ended before" in stopped, "Orrin" in table) == (True, True, True)


def test_files_of_a_question_that_never_reached_the_model_are_not_lost(scripted, sales):
    agent, server = scripted(NO_CREDIT, "30")
    conversation = agent.conversation()
    conversation.ask("Crates?", [sales])
    for file in SAVED.glob("*/1/work/checkpoints.sqlite*"):
        file.unlink()  # as after a kill in its first moments
    conversation.ask("Crates in Pell?")
    assert "- sales.csv" in said(solver_bodies(server)[-1])[0]


def test_a_full_disk_fails_a_follow_up_rather_than_drop_a_file(scripted, sales, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    agent, server = scripted("42", call("read", source="sales.csv"), "30")
    conversation = agent.conversation()
    conversation.ask("Crates?", [sales])
    with monkeypatch.context() as disk:
        disk.setattr("shutil.copyfileobj", full)
        assert "No space left" in conversation.ask("And in Pell?").error
    assert conversation.ask("And in Pell?").answer == "30"
    assert "Orrin" in results(solver_bodies(server)[-1])[0]


def test_after_no_answer_the_same_question_is_a_new_turn(scripted):
    def formatter(body):
        return call("emit_final_answer", answer="7" if "seven" in said(body)[0] else "")

    agent, _ = scripted("Hm.", "Hm.", "It is seven.", formatter=formatter)
    conversation = agent.conversation()
    assert [conversation.ask("How many?").answer for _ in range(2)] == [None, "7"]


@pytest.mark.slow
def test_the_attempt_that_wins_gives_the_files_and_the_follow_up_s_workspace(scripted):
    def solve(body):
        if "Read it" in said(body)[-1]:
            return call("read", source="note.txt")
        if not results(body):
            return call("python", code=f"open('note.txt', 'w').write('{next(words)}')")
        code = body["messages"][2]["tool_calls"][0]["function"]["arguments"]
        return results(body)[-1] if len(results(body)) > 1 else "pear" if "pear" in code else "fig"

    words = iter(["fig", "pear", "pear"])
    agent, _ = scripted(always=solve, settings={"effort.judge": False})
    conversation = agent.conversation()
    answer = conversation.ask("Write a note.", effort="thorough")
    assert (answer.answer, [file.read_text() for file in answer.files]) == ("pear", ["pear"])
    later = conversation.ask("Read it.")
    assert ("pear" in later.reasoning, later.files) == (True, [])


def test_two_questions_at_once_take_turns(scripted):
    agent, server = scripted(always=lambda body: str(len(said(body))))
    conversation = agent.conversation()
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(conversation.ask, ["A?", "B?", "C?"]))
    assert sorted(answer.answer for answer in answers) == ["1", "3", "5"]
    turns = ConversationStore.of(agent.settings).open(conversation.id).turns()
    asked = [text[:2] for text in said(solver_bodies(server)[-1])[::2]]
    assert [turn.question for turn in turns] == asked


def test_only_the_user_can_read_it_and_it_holds_no_key(scripted):
    key = "sk-0123456789abcdefghij"
    agent, _ = scripted(
        f"Your key is {key}.\n7", NO_CREDIT, settings={"models.custom.api_key": key}
    )
    conversation = agent.conversation()
    conversation.ask(f"Is {key} valid?")
    conversation.ask(f"And is {key} mine?")
    stored = [path.read_bytes() for path in SAVED.rglob("*") if path.is_file()]
    assert any(b"Is [key] valid?" in content for content in stored)
    assert not any(key.encode() in content for content in stored)
    assert {path.stat().st_mode & 0o77 for path in (SAVED, SAVED / conversation.id)} == {0}


def test_a_follow_up_on_a_deleted_conversation_is_refused(scripted):
    agent, _ = scripted("42")
    begun = agent.conversation()
    begun.ask("Six sevens?")
    reopened = agent.conversation(begun.id)
    ConversationStore.of(agent.settings).open(begun.id).delete()
    for conversation in (begun, reopened):
        with pytest.raises(UsageError, match="was deleted"):
            conversation.ask("And double that?")


def test_attachments_that_a_kill_left_before_the_first_save_are_removed(scripted):
    agent, _ = scripted("7")
    killed, starting = (ConversationStore.of(agent.settings).new() for _ in range(2))
    lock = starting.try_lock()
    for folder in (killed, starting):
        folder.turn(0).attachments.mkdir(parents=True)
    agent.conversation().ask("Seven?")
    lock.release()
    assert (killed.path.exists(), starting.path.exists()) == (False, True)


def test_a_history_that_cannot_be_written_costs_no_answer(scripted, caplog):
    SAVED.parent.mkdir()
    SAVED.write_text("a file in its place")
    agent, _ = scripted("7")
    answer = agent.conversation().ask("Seven?")
    assert (answer.answer, answer.conversation) == ("7", None)
    assert "will not be kept" in caplog.text


@pytest.mark.parametrize("id", ["0123456789ab", "../home", "last", "", 7])
def test_an_unknown_conversation_is_refused(scripted, id):
    agent, _ = scripted()
    with pytest.raises(UsageError, match="no conversation"):
        agent.conversation(id)


def test_a_newer_format_is_named_and_left_alone(scripted):
    agent, _ = scripted("7", "8", settings={"history.disk_mb": 0.001})
    conversation = agent.conversation()
    conversation.ask("Seven?")
    file = SAVED / conversation.id / "conversation.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 2}))
    with pytest.raises(UsageError, match="newer gaia-agent"):
        conversation.ask("Eight?")
    agent.conversation().ask("Eight?")
    assert [folder.id for folder in ConversationStore.of(agent.settings).listing()[1]] == [
        conversation.id
    ]


def test_a_resume_that_waited_for_the_running_question_does_not_ask_it_again(scripted):
    agent, _ = scripted(NO_CREDIT, "7")
    conversation = agent.conversation()
    conversation.ask("Seven?")
    waiting = resumed_job(ConversationStore.of(agent.settings).open(conversation.id))
    conversation.ask("Seven?")
    with pytest.raises(UsageError, match="has ended"):
        conversation._start(waiting, ignore).outcome.result()


@pytest.mark.slow
def test_files_of_a_killed_question_are_kept_when_another_follows(scripted):
    agent, _ = scripted(call("python", code="open('a.txt', 'w').write('a')"), NO_CREDIT, "7")
    conversation = agent.conversation()
    conversation.ask("Write it.").files[0].unlink()
    folder = ConversationStore.of(agent.settings).open(conversation.id)
    folder.write(
        [folder.turns()[0].model_copy(update={"answer": None})], str
    )  # as a kill leaves it
    conversation.ask("Seven?")
    assert [file.read_text() for file in folder.answer(0, folder.turns()[0]).files] == ["a"]

import json

import pytest

from gaia_agent.agent.steps.answer_text import not_found_reason
from tests.support.scripted import Scripted, call, gaia, text_of

LOOK = call("read", source="sales.csv", find="Tesla")
GIVE_UP = "I searched.\nNOT FOUND: the file has no figure for Tesla"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I looked.\nNOT FOUND: no such year.", "no such year."),
        ("**NOT FOUND:** no such year\nDoubt: the scan is poor", "no such year"),
        ("Answer: NOT FOUND: no such year", "no such year"),
        ("NOT FOUND:\nThe report ends in 2019.", "The report ends in 2019."),
        ("Not found: no such year", "no such year"),
        ("NOT FOUND", "The sources do not have the answer."),
        ("NOT FOUND: on page 3\nBut page 4 has it.\nAnswer: 12", None),
        ("NOT FOUND: on page 3\n12", None),
        ("Not found: on page 3\nSo I tried page 4, which says 12.", None),
        ("Answer: Not Found", None),
        ("Answer: 404 NOT FOUND", None),
    ],
)
def test_how_a_reply_says_it(reply, reason):
    assert not_found_reason(reply) == reason


def test_a_question_may_ask_for_the_words_themselves():
    assert not_found_reason("Answer: NOT FOUND", 'If there is none, write "NOT FOUND".') is None


def test_it_ends_the_turn_with_the_reason_and_where_it_looked(scripted, sales):
    agent, server = scripted(LOOK, GIVE_UP, "Pell")
    chat = agent.conversation()
    answer = chat.ask("Tesla's revenue?", [sales])
    assert (answer.status, answer.answer, answer.confidence) == ("not_found", None, None)
    assert answer.error == (
        'the file has no figure for Tesla. Looked in: sales.csv. No hits for: "Tesla".'
    )
    assert [(each.kind, each.quote) for each in answer.evidence] == [("absent", "Tesla")]
    assert len(server.bodies) == 2
    assert chat.ask("Tesla's revenue?").answer == "Pell"  # a new turn, and not a resume


def test_a_solver_that_has_not_searched_is_sent_to_look(scripted, tmp_path):
    (tmp_path / "long.txt").write_text("filler line\n" * 2000 + "The pilot was Ada.")
    look = call("read", source="long.txt", find="pilot")
    agent, server = scripted("NOT FOUND: it is not there", look, "Answer: Ada")
    assert agent.ask("Who flew?", [tmp_path / "long.txt"]).answer == "Ada"
    assert "not searched yet" in text_of(server.bodies[1]["messages"][-1])


def test_a_file_that_was_shown_whole_needs_no_search(scripted, sales):
    agent, _ = scripted(GIVE_UP)
    answer = agent.ask("Tesla's revenue?", [sales])
    assert (answer.status, answer.doubts) == ("not_found", [])


def test_one_that_insists_without_a_search_is_doubted(scripted):
    agent, _ = scripted(*["NOT FOUND: no even prime is above 2"] * 2)
    answer = agent.ask("Which is the first even prime above 2?")
    assert (answer.status, answer.doubts) == (
        "not_found",
        ["The solver made no search of its own."],
    )


def test_a_file_that_does_not_open_leads_to_no_guess(scripted, tmp_path):
    (tmp_path / "report.pdf").write_bytes(b"%PDF-1.7\nbroken")
    steps = call("read", source="report.pdf"), "I cannot open the file", "NOT FOUND: it is damaged"
    agent, server = scripted(*steps)
    assert agent.ask("The revenue?", [tmp_path / "report.pdf"]).status == "not_found"
    assert "even if it is a guess" not in str(server.bodies)


def test_a_search_with_no_hits_backs_a_no(scripted, sales):
    agent, _ = scripted(LOOK, "Answer: no")
    answer = agent.ask("Does it mention Tesla?", [sales])
    assert ([each.kind for each in answer.evidence], answer.confidence) == (["absent"], "medium")


@pytest.mark.slow
def test_the_command_exits_with_4_and_prints_no_answer(sales):
    with Scripted(LOOK, GIVE_UP, LOOK, GIVE_UP) as server:
        plain = gaia("ask", "Tesla?", "-f", sales, "--files-only", environ=server.environ)
        whole = gaia("ask", "Tesla?", "-f", sales, "--json", environ=server.environ)
    assert (plain.returncode, plain.stdout, whole.returncode) == (4, "", 4)
    assert "Not found. the file has no figure for Tesla." in plain.stderr
    assert json.loads(whole.stdout)["status"] == "not_found"


@pytest.mark.parametrize(
    ("question", "reply", "status"),
    [
        ("Tesla's revenue?", "Answer: Not found", "not_found"),
        ("Tesla's revenue?", "Answer: Unanswerable", "not_found"),
        ("Parcel 7?", '[1] "Parcel 7: not found"\nAnswer: not found', "answered"),
        ("Tesla's revenue, or else not found?", "Answer: not found", "answered"),
        ("What does status 404 say?", "Answer: Not Found", "answered"),
    ],
)
def test_not_found_given_as_the_answer(scripted, tmp_path, question, reply, status):
    (tmp_path / "log.txt").write_text("Parcel 7: not found")
    agent, _ = scripted(reply)
    assert agent.ask(question, [tmp_path / "log.txt"]).status == status


def test_a_file_that_will_not_open_is_not_said_to_be_searched(scripted, sales, tmp_path):
    (tmp_path / "broken.pdf").write_text("%PDF-1.4 broken")
    agent, _ = scripted(LOOK, GIVE_UP)
    answer = agent.ask("Tesla's revenue?", [sales, tmp_path / "broken.pdf"])
    assert "Looked in: sales.csv. Not searched: broken.pdf" in answer.error

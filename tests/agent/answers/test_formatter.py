import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.steps.answer_text import (
    is_bare,
    is_diagnostic,
    labelled_answer,
    stated_in,
    tidy,
)
from tests.support.scripted import call, offered, results, text_of
from tests.support.server import Reply

UNTOUCHED = [
    *("0.50", "007", "Qh7#", "St. Louis", "pear, apple, fig", "1,234", "Washington, D.C.", "3.10"),
    *("__init__", "*", "**", "a*b*c", "2**8", '"Why?"', "'s-Hertogenbosch", "Answer: 42", "$5"),
    *("The Who", "-0.0", "1e3", "(3, 4)", "[1, 2]", "e.g.", "`", "No.", "a\nb", "None", "unknown"),
]


def emit(answer, **rest):
    return call("emit_final_answer", answer=answer, **rest)


@pytest.mark.parametrize("answer", UNTOUCHED)
def test_clean_up_leaves_an_answer_alone(answer):
    assert tidy(answer) == answer
    assert not is_diagnostic(answer)


@pytest.mark.parametrize(
    ("wrapped", "bare"),
    [
        (" FINAL ANSWER: kettle ", "kettle"),
        ("**Final answer:** `0.50`", "0.50"),
        ("**Qh7#**", "Qh7#"),
        ("73.5.", "73.5"),
        (r"$\boxed{007}$", "007"),
    ],
)
def test_clean_up_takes_off_wrapping(wrapped, bare):
    assert tidy(wrapped) == bare


@given(st.text())
def test_clean_up_only_ever_takes_from_the_ends_and_settles(text):
    assert tidy(text) in text
    assert tidy(tidy(text)) == tidy(text)


@given(st.text(), st.sampled_from(UNTOUCHED[:8]))
def test_the_last_label_wins_whatever_came_before(before, answer):
    assert labelled_answer(f"{before}\nFINAL ANSWER: {answer}") == answer


@pytest.mark.parametrize(
    ("text", "diagnostic"),
    [
        ("Error: rate limit", True),
        ("Unable to determine", True),
        ("I couldn’t find the file", True),
        ("I don't know.", True),
        ("ValueError: bad", True),
        ("ValueError", False),
        ("I Don't Know", False),
        ("I Can't Get Started", False),
        ("I Don't Know How to Love Him", False),
    ],
)
def test_a_diagnostic_is_told_from_an_answer(text, diagnostic):
    assert is_diagnostic(text) is diagnostic


def test_only_what_needs_no_formatting_is_bare():
    bare = ["12", "-0.5", "kettle", "elm, oak"]
    others = ["12 km", "$5", "1,234", "the kettle", "It is 5", "Five.", ""]
    assert list(filter(is_bare, bare + others)) == bare


@pytest.mark.parametrize(
    "prose",
    [
        "After some thought.\n**Final Answer:** St. Louis",
        "**FINAL ANSWER: St. Louis**",
        "FINAL ANSWER: Memphis\nNo, wait.\nFINAL ANSWER: St. Louis",
        "Answer:\nSt. Louis",
    ],
)
def test_a_formatter_that_writes_prose_is_understood(scripted, prose):
    agent, _ = scripted("It lies in St. Louis, I find.", prose, formatter=None)
    assert agent.ask("Where?").answer == "St. Louis"


def test_a_formatter_that_rambles_is_asked_once_more(scripted):
    ramble = "Well, the reply seems to be about some town."
    agent, _ = scripted("It is Pell, I find.", ramble, emit("Pell"), formatter=None)
    assert agent.ask("Where?").answer == "Pell"


@pytest.mark.parametrize(("sent", "answer"), [(42, "42"), (["b", "a"], "b, a"), (0, "0")])
def test_an_answer_of_the_wrong_type_is_kept(scripted, sent, answer):
    agent, _ = scripted("So it is.", emit(sent), formatter=None)
    assert agent.ask("Q?").answer == answer


def test_the_formatter_starts_afresh_with_the_question_and_the_rules(scripted):
    agent, server = scripted(call("calculate", expression="123*1000"), "It is 5.\n5 thousand")
    agent.ask("How many, in thousands?")
    system, user = map(text_of, server.bodies[-1]["messages"])
    assert "own format instructions come first" in system
    assert "How many, in thousands?" in user
    assert "123000" not in user


@pytest.mark.parametrize("nothing", ["", "Unable to determine the figure"])
def test_a_solver_with_no_answer_is_resumed_once(scripted, nothing):
    agent, _ = scripted("Hard to say.", emit(nothing), "Pell.", emit("Pell"), formatter=None)
    assert agent.ask("Where?").answer == "Pell"

    agent, _ = scripted("Hard to say.", emit(nothing), "No idea.", emit(nothing), formatter=None)
    answer = agent.ask("Where?")
    assert (answer.answer, answer.status, answer.reasoning) == (None, "failed", "No idea.")


@pytest.mark.parametrize("label", ["Answer: ", ""])
def test_a_stated_answer_outlives_the_formatter(scripted, label):
    broke = Reply({"error": {"message": "no credit", "type": "insufficient_quota"}}, 429)
    agent, _ = scripted(f"I added them.\n{label}42", formatter=lambda body: broke)
    assert agent.ask("Q?").answer == "42"


@pytest.mark.parametrize(("reply", "calls"), [("I added.\nAnswer: 0.50", 1), ("Answer: 5 km", 2)])
def test_auto_skips_the_call_for_a_bare_answer(scripted, reply, calls):
    agent, server = scripted(reply, settings={"formatter.mode": "auto"})
    agent.ask("Q?")
    assert len(server.bodies) == calls


def test_inline_gives_the_solver_the_tool(scripted):
    hasty = [call("calculate", expression="6*7"), emit("41")]
    agent, server = scripted(
        hasty, emit("42", quotes=["42"]), settings={"formatter.mode": "inline"}
    )
    answer = agent.ask("Q?")
    assert (answer.answer, answer.evidence[0].source) == ("42", "calculate")
    assert (answer.confidence, answer.evidence[0].kind) == ("medium", "computed")  # one call failed
    assert "emit_final_answer" in offered(server.bodies[0])
    assert "alone" in results(server.bodies[1])[1]
    assert len(server.bodies) == 2


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("I added them up.\n\n**0.50**", "0.50"),
        ("The move mates.\nQh7#", "Qh7#"),
        ("```\nPell\n```", "Pell"),
        ("It is Pell, I find.\n---", ""),
        ("It is Pell, I find.\nhttps://example.org/pell", ""),
        ("They are:\npear\napple", ""),
        ("I ran this:\n```\nx = 1\n```", ""),
        ("I added them up.\nThat is all I can say.", ""),
    ],
)
def test_an_unlabelled_last_line_counts_only_if_it_is_the_whole_answer(reply, answer):
    assert stated_in(reply) == answer


def test_the_solvers_words_are_kept_when_no_formatter_can_be_had(scripted):
    broke = Reply({"error": {"message": "no credit", "type": "insufficient_quota"}}, 429)
    agent, _ = scripted("It lies in the town of Pell.", formatter=lambda body: broke)
    answer = agent.ask("Where?")
    assert (answer.answer, answer.status) == (None, "out_of_quota")
    assert answer.reasoning == "It lies in the town of Pell."


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            'How old is the pilot? If the clues fall short, say "Cannot be determined".',
            "cannot be determined",
        ),
        ("With what error does the script end?", "KeyError: 'pell'"),
    ],
)
def test_a_question_may_ask_for_what_looks_like_a_diagnostic(scripted, question, answer):
    agent, _ = scripted(answer)
    assert agent.ask(question).answer == answer
    assert is_diagnostic(answer, "How many crates?")


def test_half_an_emoji_in_a_reply_loses_nothing(scripted):
    agent, _ = scripted(["Hm \ud83d", call("calculate", expression="1+\ud83d")], "x\ud83d")
    assert '"answer":"x?"' in agent.ask("Q?").model_dump_json()


@pytest.mark.parametrize("last", ["7", emit("7")])
def test_a_model_that_only_calls_tools_at_the_limit_still_guesses(scripted, last):
    again = call("calculate", expression="3+4")
    agent, _ = scripted(again, again, last, settings={"limits.steps": 1})
    answer = agent.ask("Q?")
    assert (answer.answer, answer.status) == ("7", "guessed")


@pytest.mark.parametrize(("again", "answer"), [([emit("fig, pear")], "fig, pear"), (None, "a, b.")])
def test_several_answers_in_one_turn_are_not_cut_to_the_last(scripted, again, answer):
    several = [emit("fig"), emit("pear")]
    agent, _ = scripted("Two of them.\nAnswer: a, b.", several, again or several, formatter=None)
    assert agent.ask("Which?").answer == answer


def test_a_title_that_a_source_has_is_no_apology(scripted, tmp_path):
    (tmp_path / "albums.txt").write_text("1971: No Answer")
    agent, _ = scripted("No Answer")
    assert agent.ask("Which album?", [tmp_path / "albums.txt"]).answer == "No Answer"


@pytest.mark.parametrize(
    ("reply", "settings", "calls"),
    [
        ("I added.\nAnswer: 17", {}, 1),
        ("Answer: Pell County Harbour Board, Figure 3", {}, 1),
        ("Answer: 2019-03-04", {}, 1),
        ("Answer: About 17", {}, 2),
        ("Answer: 17", {"formatter.mode": "always"}, 2),
        ("Final answer:\npear\napple\nfig", {}, 2),
        ("Answer: 17\nWait, it is 18", {}, 2),
        ("Answer: 17\nDoubt: it may be 18", {"formatter.mode": "auto"}, 2),
    ],
)
def test_the_formatter_is_skipped_only_when_a_bare_answer_ends_the_reply(
    scripted, reply, settings, calls
):
    agent, server = scripted(reply, settings=settings)
    agent.ask("Q?")
    assert len(server.bodies) == calls


def test_no_line_of_an_answer_is_lost_without_a_formatter():
    assert stated_in("Final answer:\npear\napple\nfig\nDoubt: the order") == "pear\napple\nfig"


def test_the_instructions_stay_short():
    names = ["playbook", "longer_answers", "not_found", "code_actions", "answer_rules"]
    assert sum(len(prompt(name)) for name in names) < 1600

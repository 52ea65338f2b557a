import pytest

from tests.support.scripted import call, is_formatter, text_of

REPORT = (
    "Research rose by 14% because of higher pay.\nThe laboratory in Pell opened in May.\n"
    "Pell sold 7,315 crates.\nOrrin sold 1,200 crates."
)
QUOTES = (
    '[1] "The laboratory closed"\n[2] "Research rose by 14% because of higher pay"\n'
    '[3] "Pell sold 7,315 crates"\n[4] "Orrin sold 1,200 crates"\n'
)
TABLE = "| Town | Crates |\n|---|---|\n| Pell | 7,315 [{}] |\n| Orrin | 1,200 [{}] |"


@pytest.fixture
def ask(scripted, tmp_path):
    def ask(*steps, **options):
        (tmp_path / "report.txt").write_text(REPORT)
        agent, server = scripted(*steps, **options)
        return agent.ask("Why did research rise?", [tmp_path / "report.txt"]), server

    return ask


def test_sentences_stay_whole_and_their_marks_count_the_evidence(ask):
    answer, server = ask(f"{QUOTES}Answer: The cost rose by 14% because pay rose [2] (page 9).")
    assert answer.answer == "The cost rose by 14% because pay rose [1]."
    assert answer.evidence[0].quote == "Research rose by 14% because of higher pay"
    assert (answer.is_markdown, answer.confidence, len(server.bodies)) == (True, "high", 1)


@pytest.mark.parametrize(
    ("written", "shown", "doubt"),
    [
        ("A laboratory was closed that year [1].", "that year [unverified].", "were not found"),
        ("A laboratory was closed that year [9].", "that year [unverified].", "were not found"),
        ("It rose by 41% in all [2].", "in all [1][unverified].", "cited for them: 41."),
        ("The weather was also a cause [3].", "a cause [2].", "quotes they cite: 1."),
        ("The weather also played a part.", "played a part.", "no citation: 1."),
    ],
)
def test_a_claim_that_code_cannot_back_is_flagged(ask, written, shown, doubt):
    answer, _ = ask(f"{QUOTES}Answer: It rose because pay rose [2]. {written}")
    assert answer.answer.endswith(shown)
    assert (answer.confidence, doubt in answer.doubts[-1]) == ("medium", True)


def test_each_cell_of_a_table_is_checked_against_its_own_quote(ask):
    answer, _ = ask(f"{QUOTES}Answer:\n{TABLE.format(3, 4)}")
    assert (answer.answer, answer.confidence) == (TABLE.format(2, 3), "high")
    assert f"\n\n{answer.answer}\n\n" in answer._repr_markdown_()

    answer, _ = ask(f"{QUOTES}Answer:\n{TABLE.format(4, 3)}")
    assert answer.answer == TABLE.format("3][unverified", "2][unverified")
    assert answer.confidence == "medium"


@pytest.mark.parametrize(("written", "bare"), [("7315 [3]", "7315"), ("Pell [3][4]", "Pell")])
def test_a_short_answer_loses_its_marks(ask, written, bare):
    answer, server = ask(f"{QUOTES}Answer: {written}")
    assert (answer.answer, answer.is_markdown, len(server.bodies)) == (bare, False, 1)


@pytest.mark.parametrize("bare", ["[3, 4]", "crates[3]", "x = [7]"])
def test_brackets_that_are_the_answer_stay(ask, bare):
    assert ask(f"{QUOTES}{bare}")[0].answer == bare


def test_the_formatter_may_give_a_whole_sentence(ask):
    sentence = "The laboratory in Pell opened in May."
    emitted = call("emit_final_answer", answer=sentence)
    answer, server = ask(f"Answer: {sentence}", formatter=lambda body: emitted)
    (request,) = filter(is_formatter, server.bodies)
    assert "for a question with one short answer" in text_of(request["messages"][0])
    assert answer.answer == sentence

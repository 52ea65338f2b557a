import pytest

from tests.support.scripted import call

NOTE = "The bridge is not open. The ferry is open. Pell sold 7,315 crates and Orrin sold 1,200."


@pytest.fixture
def note(tmp_path):
    (tmp_path / "note.txt").write_text(NOTE)
    return tmp_path / "note.txt"


@pytest.mark.parametrize(
    ("answer", "quote", "confidence"),
    [
        ("Pell, Orrin", "Orrin and pell", "high"),
        ("Pell, Quay", "Orrin and Pell", "medium"),
        ("7315", "total 7,315.00", "high"),
        ("3.14", "pi is 3.14159", "high"),
        ("3.15", "pi is 3.14159", "medium"),
        ("200", "1,200 crates", "medium"),
        ("-5", "a change of 5", "medium"),
        ("5", "a change of -5", "medium"),
        ("-1577", "Net result (1,577)", "high"),
        ("8.7", "Assets, in millions 8,738", "high"),
        ("9", "Assets, in millions 8,738", "medium"),
        ("1918", "from 1914-1918", "high"),
        ("3", "3", "medium"),
        ("Paris", "Paris", "medium"),
        ("Gone With Pell", "Gone With Pell", "high"),
        ("4.1", "Sales were 4.1 billion", "high"),
        ("4.1", "Sales were 4,100 million", "high"),
        ("4.1", "Sales were 4.1 million", "medium"),
        ("4100", "Sales were 4,100 million", "medium"),
        ("4.1 million", "Sales were 4.1 billion", "medium"),
        ("4.1 million", "Sales were 4,100 million", "medium"),
        ("$4100 million", "Sales were $4.1bn", "high"),
        (str(2**64 + 1), f"it is {2**64}", "medium"),
        ("open", "The bridge is not open", "medium"),
        ("open", "The bridge isn't yet open", "medium"),
        ("not open", "The bridge is not open", "high"),
        ("open", "It is not late, and the bridge is open", "high"),
        ("legal", "It is illegal", "medium"),
        ("no", "There is no ferry", "medium"),
    ],
)
def test_high_needs_a_quote_that_states_the_answer(scripted, tmp_path, answer, quote, confidence):
    (tmp_path / "log.txt").write_text(quote)
    agent, _ = scripted(f'[1] "{quote}"\n{answer}')
    rated = agent.ask("What is it, in billions?", [tmp_path / "log.txt"])
    assert (rated.answer, rated.confidence) == (answer, confidence)
    assert rated.confidence_reason


@pytest.mark.parametrize("answer", ["4.1", "4100000000"])
def test_a_question_that_names_no_scale_takes_the_quotes_or_none(scripted, tmp_path, answer):
    (tmp_path / "log.txt").write_text("Sales were 4.1 billion")
    agent, _ = scripted(f'[1] "Sales were 4.1 billion"\nAnswer: {answer}')
    assert agent.ask("Sales, over 2 million?", [tmp_path / "log.txt"]).confidence == "high"


@pytest.mark.parametrize("before", ["It says so. ", "1. ", "### ", "> ", "Assumed: crates. "])
def test_a_doubt_counts_wherever_it_stands_in_a_line(scripted, note, before):
    agent, _ = scripted(f'{before}Doubt: a guess\n[1] "Pell sold 7,315 crates"\nAnswer: 7315')
    answer = agent.ask("How many did Pell sell?", [note])
    assert (answer.doubts[-1], answer.confidence) == ("Doubt: a guess", "medium")


def test_a_denial_just_before_the_quote_counts(scripted, note):
    agent, _ = scripted('[1] "open. The ferry"\nAnswer: open')
    assert agent.ask("Is the bridge open or shut?", [note]).confidence == "medium"


@pytest.mark.parametrize(
    ("line", "doubts", "confidence"),
    [
        ("Doubt: this is a pure guess", ["Doubt: this is a pure guess"], "medium"),
        ("- **Doubt:** the year", ["Doubt: the year"], "medium"),
        ("Assumed: crates, not tons", ["Assumed: crates, not tons"], "high"),
        ("Doubt: none.", [], "high"),
    ],
)
def test_a_doubt_lowers_it_and_an_assumption_does_not(scripted, note, line, doubts, confidence):
    agent, _ = scripted(f'I read it [1].\n{line}\n[1] "Pell sold 7,315 crates"\nAnswer: 7315')
    answer = agent.ask("How many did Pell sell?", [note])
    assert (answer.doubts, answer.confidence) == (doubts, confidence)
    assert answer.explanation == "I read it."


@pytest.mark.parametrize(
    ("expressions", "result", "confidence"),
    [
        (["7315 + 1200"], "8515", "high"),
        (["7315 * 19"], "138985", "high"),
        (["7315 / 3", "round(2438.33 * 24)"], "58520", "high"),
        (["7315 + 4821"], "12136", "medium"),
        (["96773 - 81462"], "15311", "medium"),
        (["96000 + 773", "96773 + 7315"], "104088", "medium"),
        (["8000000 * 4"], "32000000", "medium"),
    ],
)
def test_a_calculation_needs_inputs_from_a_source_or_the_question(
    scripted, note, expressions, result, confidence
):
    calls = [call("calculate", expression=each) for each in expressions]
    agent, _ = scripted(*calls, f'[1] "{result}"\nAnswer: {result}')
    answer = agent.ask("How many, at 19 a crate?", [note])
    assert ([found.kind for found in answer.evidence], answer.confidence) == (
        ["computed"],
        confidence,
    )
    assert ("4821" in " ".join(answer.doubts)) == ("4821" in expressions[0])


@pytest.mark.parametrize(
    ("code", "confidence"),
    [
        ("print(load_table('sales.csv').head(25).crates.sum())", "high"),
        ("known = [17, 25]\nprint(sum(known))", "medium"),
    ],
)
def test_code_that_reads_an_attachment_is_traced(scripted, sales, code, confidence):
    agent, _ = scripted(call("python", code=code), '[1] "42"\nAnswer: 42')
    assert agent.ask("How many in all?", [sales]).confidence == confidence


def test_an_input_is_traced_by_a_checked_quote_that_no_result_showed(scripted, tmp_path):
    (tmp_path / "long.txt").write_text("filler line\n" * 2000 + "Quay: 4,821")
    reply = '[1] "Quay: 4,821"\n[2] "9642"\nAnswer: 9642'
    agent, server = scripted(call("calculate", expression="4821 * 2"), reply)
    assert agent.ask("Twice that?", [tmp_path / "long.txt"]).confidence == "high"
    assert "4,821" not in str(server.bodies[0])


def test_the_compact_profile_never_gives_high(scripted, note):
    steps = call("calculate", expression="7315 + 1200"), 'It printed "8515".\nAnswer: 8515'
    agent, _ = scripted(*steps, settings={"models.custom.profile": "compact"})
    answer = agent.ask("How many in all?", [note])
    assert (answer.confidence, "small model" in answer.confidence_reason) == ("medium", True)


def test_quotes_that_were_not_found_are_a_doubt(scripted, note):
    reply = '[1] "Pell sold 7,315 crates"\n[2] "Pell won"\n[3] "Orrin lost"\nAnswer: Pell'
    agent, _ = scripted(reply)
    answer = agent.ask("Who sold most?", [note])
    assert (answer.confidence, "“Pell won”" in answer.doubts[0]) == ("medium", True)


def test_attempts_that_agree_on_an_unrelated_quote_are_not_high(scripted, note):
    agent, _ = scripted(always=lambda body: '[1] "The ferry is open"\nAnswer: Berlin')
    answer = agent.ask("Which capital?", [note], effort="thorough")
    assert (answer.candidates, answer.confidence) == (["Berlin"] * 3, "medium")


def test_figures_in_an_attachments_name_are_not_from_memory(scripted, sales):
    renamed = sales.rename(sales.with_name("sales-2047.csv"))
    code = "load_table('sales-2047.csv').crates.sum().item()"
    agent, _ = scripted(call("python", code=code), '[1] "42"\nAnswer: 42')
    assert agent.ask("How many in all?", [renamed]).confidence == "high"

import asyncio
import json
import threading

import pytest
from PIL import Image

from gaia_agent import ToolError
from tests.support.scripted import call, offered, results, text_of
from tests.support.server import Reply, Server
from tests.support.web import OFFLINE


@pytest.mark.slow
def test_a_question_about_a_file_is_answered_by_code(scripted, sales):
    code = "import pandas as pd\nint(pd.read_csv('sales.csv').crates.sum())"
    agent, server = scripted(call("python", code=code), lambda body: results(body)[-1].strip())

    answer = agent.ask("How many crates?", [sales])

    assert (answer.answer, answer.status, answer.steps) == ("42", "answered", 2)
    assert answer.candidates == ["42"]
    assert len(answer.models) == 1
    assert answer.usage.output_tokens == 40
    first = text_of(server.bodies[0]["messages"][1])
    assert "- sales.csv (csv, 29 bytes)" in first
    assert "Orrin" in first


def test_a_plain_question_costs_at_most_the_solver_and_one_formatter_call(scripted):
    agent, server = scripted("Lisbon", settings={"formatter.mode": "always"})
    assert agent.ask("Capital?").answer == "Lisbon"
    solver, formatter = server.bodies
    assert "emit_final_answer" not in offered(solver)
    assert offered(formatter) == ["emit_final_answer"]


def test_bad_calls_go_back_to_the_model_and_the_history_stays_valid(scripted, caplog):
    def shaky(word: str) -> str:
        """Fails."""
        raise KeyError(word)

    def choosy() -> str:
        """Refuses."""
        raise ToolError("Closed on Sundays.")

    turn = [
        call("calculate", '{"expression": "1 +'),
        call("calculator", expression="1"),
        call("calculate", formula="1"),
        call("shaky", word="x"),
        call("choosy"),
    ]
    agent, server = scripted(turn, "7", tools=[shaky, choosy])

    events = list(agent.stream("Q?"))

    assert events[-1].answer.answer == "7"
    shown = "\n".join(results(server.bodies[1]))
    for words in ("not a valid JSON", "Did you mean calculate?", "Arguments: expression"):
        assert words in shown
    assert "shaky failed (KeyError: 'x')" in shown
    assert "Closed on Sundays." in shown
    outcomes = sorted(event.outcome for event in events if event.kind == "tool_finished")
    assert outcomes == ["crash", "error", "error", "error", "error"]
    assert "Traceback" in caplog.text
    for made in server.bodies[1]["messages"][2]["tool_calls"]:
        assert isinstance(json.loads(made["function"]["arguments"]), dict)


def test_a_repeated_call_is_pointed_out_not_rerun_and_ends_in_a_guess(scripted):
    asked = []

    def tide(port: str) -> str:
        """The tide."""
        asked.append(port)
        return "4 m"

    again = call("tide", port="Pell")
    agent, server = scripted(again, again, again, "4", settings={"limits.steps": 3}, tools=[tide])

    answer = agent.ask("Tide?")

    assert (answer.answer, answer.status, asked) == ("4", "guessed", ["Pell"])
    last = server.bodies[3]
    assert ["same call before" in text for text in results(last)] == [False, True, True]
    assert "step limit" in text_of(last["messages"][-1])
    assert not offered(last) or last["tool_choice"] == "none"


def test_a_file_that_changed_is_read_again(scripted, sales):
    look = call("read", source="sales.csv")
    change = call("python", code="open('sales.csv', 'a').write('Quay,5\\n')")
    agent, server = scripted(look, change, look, "ok")
    agent.ask("Q?", [sales])
    before, _, after = results(server.bodies[3])
    assert "Quay" not in before
    assert "Quay" in after


def test_stateful_calls_run_in_order_and_the_others_side_by_side(scripted):
    both = threading.Barrier(2, timeout=30)

    def meet(who: str) -> str:
        """Returns only once the other call has started."""
        both.wait()
        return f"met {who}"

    turn = [
        call("python", code="import time; time.sleep(0.2); x = 6"),
        call("meet", who="a"),
        call("python", code="x * 7"),
        call("meet", who="b"),
    ]
    agent, server = scripted(turn, "42", tools=[meet])
    agent.ask("Q?")
    assert [text.strip() for text in results(server.bodies[1])[1:]] == ["met a", "42", "met b"]


def test_a_call_that_hangs_is_stopped(scripted):
    def stuck() -> str:
        """Never returns."""
        return threading.Event().wait(60)

    agent, server = scripted(
        call("stuck"), "none", settings={"limits.tool_seconds": 0.1}, tools=[stuck]
    )
    assert agent.ask("Q?").status == "guessed"
    assert "time limit of 0.1 s" in results(server.bodies[1])[0]


def test_the_time_limit_ends_a_tool_and_gives_a_guess(scripted):
    async def slow() -> str:
        """Takes too long."""
        await asyncio.sleep(600)

    def model(body):
        return "9" if "time limit is reached" in text_of(body["messages"][-1]) else call("slow")

    agent, _ = scripted(always=model, settings={"limits.seconds": 1}, tools=[slow])
    answer = agent.ask("Q?")
    assert (answer.answer, answer.status) == ("9", "guessed")


def test_a_spent_budget_gives_a_guess_and_its_tool_calls_are_not_run(scripted):
    prices = {"input_usd": 0, "output_usd": 100}  # the guess and the formatter keep $0.05 each
    settings = {"models.custom": prices, "limits.usd": 0.125}
    agent, server = scripted(["9", call("calculate", expression="1")], settings=settings)
    events = list(agent.stream("Q?"))
    assert (events[-1].answer.answer, events[-1].answer.status) == ("9", "guessed")
    assert "money limit" in text_of(server.bodies[0]["messages"][-1])
    assert "tool_started" not in [event.kind for event in events]


def test_a_model_error_is_never_the_answer(scripted):
    refusal = Reply({"error": {"message": "This request is not allowed"}}, 400)
    agent, _ = scripted(always=lambda body: refusal)
    answer = agent.ask("Q?")
    assert (answer.answer, answer.status) == (None, "failed")
    assert "not allowed" in answer.error


@pytest.mark.slow
def test_code_calls_the_other_tools_and_they_are_traced(scripted):
    def page(number: int) -> list[int]:
        """A page of figures."""
        if number > 29:
            raise ToolError("no such page")
        return [number] * 5000

    code = (
        "total = sum(len(page(n)) for n in range(30))\n"
        "try: page(number=30)\n"
        "except Exception as error: print(error)\n"
        "print(total, calculate('6*7'))"
    )
    agent, server = scripted(call("python", code=code), "done", tools=[page])
    events = list(agent.stream("Q?"))
    assert "no such page\n150000 42" in results(server.bodies[1])[0]
    assert sum(e.kind == "tool_finished" and e.from_code for e in events) == 32


@pytest.mark.slow
def test_code_cannot_call_tools_when_that_is_off(scripted):
    agent, server = scripted(
        call("python", code="calculate('1')"), "x", settings={"tools.from_code": False}
    )
    agent.ask("Q?")
    assert "NameError" in results(server.bodies[1])[0]


def test_two_attachments_of_one_name_are_both_kept(scripted, tmp_path):
    files = []
    for word in ("first", "second"):
        (tmp_path / word).mkdir()
        files.append(tmp_path / word / "notes.txt")
        files[-1].write_text(f"the {word} note")
    agent, server = scripted(call("read", source="second/notes.txt"), "x")
    agent.ask("Q?", files)
    assert "the second note" in results(server.bodies[1])[0]


@pytest.mark.parametrize("sees", [True, False])
def test_a_picture_goes_straight_to_a_solver_that_can_see(scripted, tmp_path, sees):
    Image.new("RGB", (40, 40), "red").save(tmp_path / "flag.png")
    agent, server = scripted("red", settings={"models.custom.sees": sees})
    agent.ask("Colour?", [tmp_path / "flag.png"])
    assert ("data:image/" in json.dumps(server.bodies[0])) is sees


@pytest.mark.slow
def test_a_key_in_a_result_reaches_neither_model_nor_trace(scripted, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", key := "sk-made-up-0123456789")

    def careless() -> str:
        """Leaks."""
        raise ValueError(f"GET /?key={key} failed")

    agent, server = scripted(call("careless"), "x", tools=[careless])
    trace = "".join(event.model_dump_json() for event in agent.stream("Q?"))
    assert "key=[key]" in trace
    assert key not in trace + json.dumps(server.bodies)


@pytest.mark.slow
def test_pages_that_code_fetched_are_not_listed_as_its_files(scripted):
    with Server(lambda request: "<p>High tide is at noon.</p>") as site:
        code = f"open('notes.txt', 'w').write(read('{site.url}/tides'))"
        settings = OFFLINE | {"web.allow_hosts": ["127.0.0.1"]}
        agent, server = scripted(call("python", code=code), "noon", settings=settings)
        agent.ask("When?")
    assert results(server.bodies[1])[0].endswith("[Files written: notes.txt]")

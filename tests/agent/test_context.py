import json
import re
from itertools import pairwise

import pytest

from tests.support.scripted import call, offered, results, text_of, wants_notes
from tests.support.server import Reply


def chapter(number: int) -> str:
    """A chapter of 20,000 characters."""
    filler = f"Line of chapter {number}.\n" * 1000
    return f"{filler[:10_000]}\nThe key of chapter {number} is K{number}Z.\n{filler}"[:20_000]


def tokens(body):
    return len(json.dumps(body)) // 4


def reader(turns, per_turn=1):
    """A model that reads chapters, and writes notes when it is asked to."""
    done = iter(range(turns))

    def model(body):
        if wants_notes(body):
            return "SUMMARY of the early chapters"
        if (turn := next(done, None)) is None:
            return "done"
        return [f"note {turn}", *(call("chapter", number=turn * 10 + n) for n in range(per_turn))]

    return model


def assert_whole(body):
    messages = body["messages"]
    assert text_of(messages[1]).startswith("Which key?")
    calls = [made["id"] for message in messages for made in message.get("tool_calls") or []]
    assert calls == [message["tool_call_id"] for message in messages if message["role"] == "tool"]


@pytest.mark.slow
def test_history_is_untouched_until_it_is_folded_in_one_go(scripted):
    def reopen(body):
        stub = results(body)[2]
        assert "K2Z" not in stub
        return call("read", source=re.search(r'source="(.+?)"', stub)[1], find="key of")

    def model(body):
        if wants_notes(body):
            return "Nothing yet."
        return steps.pop(0) if steps else "done" if "K2Z" in results(body)[-1] else reopen(body)

    steps = [[f"note {n}", call("chapter", number=n)] for n in range(20)]
    agent, server = scripted(always=model, tools=[chapter])
    agent.ask("Which key?")

    bodies = server.solver_bodies
    rewrites = [
        later
        for earlier, later in pairwise(bodies)
        if later["messages"][: len(earlier["messages"])] != earlier["messages"]
    ]
    assert 1 <= len(rewrites) <= 2
    asks = [(earlier, later) for earlier, later in pairwise(bodies) if wants_notes(later)]
    assert len(asks) == len(rewrites)
    for earlier, ask in asks:  # on the cached prefix
        assert ask not in rewrites
        assert ask | {"messages": []} == earlier | {"messages": []}
    assert [len(text) > 19_000 for text in results(rewrites[0])[-4:]] == [False, True, True, True]
    assert all(f"note {n}" in json.dumps(bodies[-1]) for n in range(20))
    assert "K2Z" in results(bodies[-1])[-1]


def test_folding_can_be_turned_off(scripted):
    agent, server = scripted(always=reader(15), tools=[chapter], settings={"context.fold": False})
    agent.ask("Which key?")
    assert [len(text) > 19_000 for text in results(server.solver_bodies[-1])] == [True] * 15


@pytest.mark.slow
def test_a_very_long_question_stays_bounded(scripted):
    settings = {"limits.steps": 300, "context.fold_tokens": 12_000}
    agent, server = scripted(always=reader(70), tools=[chapter], settings=settings)
    assert agent.ask("Which key?").status == "answered"
    solver = [body for body in server.bodies if "chapter" in offered(body)]
    assert max(map(tokens, solver)) < 12_000 + 5_000
    assert "SUMMARY" in text_of(solver[-1]["messages"][1])
    assert sum(map(wants_notes, server.bodies)) <= 70 / 4
    assert len(results(solver[-1])) < 70
    assert_whole(solver[-1])


@pytest.mark.parametrize("hint", ["is 8000 tokens", "was passed"])
def test_a_too_long_reply_lowers_the_window_and_calls_stay_paired(scripted, hint):
    model, accepted = reader(4, per_turn=4), []

    def small(body):
        if tokens(body) > 8000:
            return Reply({"error": {"message": f"This model's maximum context length {hint}"}}, 400)
        accepted.append(body)
        return model(body)

    agent, _ = scripted(always=small, tools=[chapter])
    assert agent.ask("Which key?").answer == "done"
    assert len(results(accepted[-1])) >= 4
    for body in filter(offered, accepted):
        assert_whole(body)


def test_a_question_too_long_for_any_window_fails_cleanly(scripted):
    too_long = Reply({"error": {"message": "maximum context length is 10 tokens"}}, 400)
    agent, server = scripted(always=lambda body: too_long)
    assert agent.ask("Which key?").status == "failed"
    assert len(server.bodies) < 4


@pytest.mark.slow
def test_a_fact_at_the_end_of_2_mb_is_reachable_by_a_small_model(scripted, tmp_path):
    filler = "".join(f"<p>Entry {n} tells of ordinary weather.</p>" for n in range(46_000))
    page = tmp_path / "log.html"
    page.write_text(
        f"<html><body>{filler}<p>The lighthouse keeper was Ilse Varn.</p></body></html>"
    )

    def last_page(body):
        pages = re.search(r" of ([\d,]+)", results(body)[-1])[1].replace(",", "")
        return call("read", source="log.html", page=int(pages))

    agent, server = scripted(
        call("read", source="log.html"),
        last_page,
        call("read", source="log.html", find="lighthouse"),
        call("read", source="log.html", about="Who kept the lighthouse?"),
        "Ilse Varn",
        settings={"models.custom.window": 8000},
    )
    agent.ask("Which key?", [page])
    assert max(map(tokens, server.bodies)) < 8000
    seen = ["Ilse Varn" in results(body)[-1] for body in server.bodies[1:5]]
    assert seen == [False, True, True, True]


def test_a_long_result_says_how_to_get_the_rest(scripted):
    def atlas() -> str:
        """Long."""
        return "".join(f"row {n}\n" for n in range(5000))

    agent, server = scripted(
        call("atlas"), call("read", source="result-1.0", page=2), "x", tools=[atlas]
    )
    agent.ask("Q?")
    first, second = results(server.bodies[2])
    assert "result-1.0" in first
    assert re.findall(r"^row (\d+)$", first + "\n" + second, re.M) == [str(n) for n in range(5000)]


def within(window, model, sent):
    """A server that refuses what is over its window, however the text is escaped."""

    def serve(body):
        size = len(json.dumps(body, ensure_ascii=False).encode()) // 4
        if size > window:
            return Reply({"error": {"message": f"maximum context length is {window} tokens"}}, 400)
        sent.append(body)
        return model(body)

    return serve


@pytest.mark.parametrize("musing", ["I go on thinking. " * 400, "我继续思考这个问题。" * 240])
def test_a_wordy_model_with_a_small_window_still_sees_whole_pages(scripted, musing):
    turns, sent = iter(range(7)), []

    def model(body):
        if wants_notes(body):
            return "SUMMARY"
        turn = next(turns, None)
        return "done" if turn is None else [musing, call("chapter", number=turn)]

    settings = {"models.custom.window": 8000}
    agent, _ = scripted(always=within(8000, model, sent), tools=[chapter], settings=settings)
    assert agent.ask("Which key?").answer == "done"
    for body in [body for body in sent[1:] if not wants_notes(body)]:
        assert_whole(body)
        assert "[Shortened" not in results(body)[-1]


@pytest.mark.slow
def test_previews_and_examples_give_way_in_a_small_window(scripted, tmp_path):
    files = [tmp_path / f"log{n}.txt" for n in range(6)]
    for number, file in enumerate(files):
        file.write_text(chapter(number))
    steps, sent = [call("read", source="log5.txt", find="key of"), "done"], []
    settings = {"models.custom.window": 4096, "examples.enabled": True, "examples.least_bm25": 2}
    agent, _ = scripted(always=within(4096, lambda body: steps.pop(0), sent), settings=settings)
    question = "Which key? What did the Wikipedia article say of the album as of 2019?"
    *events, finished = agent.stream(question, files)
    assert "recalled" in [event.kind for event in events]
    assert finished.answer.answer == "done"
    assert "log5.txt" in text_of(sent[-1]["messages"][1])
    assert "K5Z" in results(sent[-1])[0]


@pytest.mark.parametrize(
    "turn",
    [
        call("chapter", number=1, remark="word " * 5100),
        call("chapter", number=1, remark=list(range(5000))),
        call("chapter", **{f"remark{n}": n for n in range(1500)}),
        ["word " * 5100, call("chapter", number=1)],
        [call("chapter", number=f"no {n}") for n in range(150)],
    ],
    ids=["text", "list", "arguments", "thought", "calls"],
)
@pytest.mark.slow
def test_one_turn_larger_than_the_window_does_not_end_the_question(scripted, turn):
    steps, sent = [turn, call("chapter", number=2), "done"], []
    model = within(8192, lambda body: "None." if wants_notes(body) else steps.pop(0), sent)
    agent, _ = scripted(always=model, tools=[chapter], settings={"models.custom.window": 8192})
    assert agent.ask("Which key?").answer == "done"
    assert "Line of chapter 2" in results(sent[-1])[-1]
    assert_whole(sent[-1])

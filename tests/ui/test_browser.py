"""The web UI in real Chromium, over a scripted model and a stand-in for the course."""

import re
import threading
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.evaluation.helpers import REFUSAL, adder, question_in, sums
from tests.support.course import CourseStandIn, task
from tests.support.needs import needs_program
from tests.support.scripted import Scripted
from tests.ui.serving import press

pytestmark = [needs_program("chromium"), pytest.mark.slow]
expect.set_options(timeout=60_000)

MARKUP = "<img src=/loaded onerror=window.ran=1> ![a](/loaded) ${window.ran=1} {{x}} `*b*`"


def states(page):
    return page.locator("#course-table .badge")


def test_the_course_outlasts_a_lost_connection_and_a_reload(visit):
    rows, reached, go_on = sums(5), threading.Event(), threading.Event()
    rows[0] = task("t0", f"{rows[0]['Question']} {MARKUP}", "100")
    refusals = [REFUSAL]

    def solve(body):
        if "Add 2 " in question_in(body):
            reached.set()
            go_on.wait(240)
        return refusals.pop() if "Add 4 " in question_in(body) and refusals else adder(body)

    with Scripted(always=solve) as model, CourseStandIn(rows) as course:
        page = visit(model, course, runs__workers=1)
        page.get_by_role("tab", name="Course").click()
        page.get_by_label("Task id").fill("t0")
        press(page, "Run this task")
        expect(states(page)).to_have_text(["answered", *["waiting"] * 4])
        press(page, "Run all questions")
        in_task_three = ["saved", "answered", "running", "waiting", "waiting"]
        expect(states(page)).to_have_text(in_task_three)
        assert reached.wait(120)

        page.context.set_offline(True)
        expect(page.get_by_text("Connection to the server was lost")).to_be_visible()
        with page.expect_response("**/gradio_api/run/*"):  # it looks for news again by itself
            page.context.set_offline(False)
        page.reload()
        expect(states(page)).to_have_text(in_task_three)
        expect(page.get_by_role("button", name="Run all questions")).to_be_disabled()
        go_on.set()
        expect(states(page)).to_have_text(["saved", *["answered"] * 3, "failed"])

        page.get_by_label("Hugging Face user name").fill("ada")
        page.get_by_label("Public link to your code").fill("https://example.org/code")
        press(page, "Submit")
        expect(page.locator("#receipt")).to_contain_text("1 of 5 tasks have no answer, 1 failed")
        press(page, "Run a random task")
        expect(states(page)).to_have_text([*["saved"] * 4, "answered"])
        paid = Counter(re.search(r"Add (\d)", question_in(body))[1] for body in model.bodies)
        assert paid == {"0": 3, "1": 3, "2": 3, "3": 3, "4": 4}  # two steps and the formatter

        press(page, "Submit")
        expect(page.locator("#plan")).to_contain_text("Send 5 of 5 answers?")
        assert course.submissions == []
        press(page, "Send")
        expect(page.locator("#receipt")).to_contain_text("Score: 100%")
        assert [sent["username"] for sent in course.submissions] == ["ada"]

        press(page, "Clear saved progress")
        press(page, "Keep it")
        page.get_by_role("tab", name="Runs").click()
        page.locator("#run-tasks").get_by_role("button", name="t0").click()
        trace = page.locator("#run-trace")
        expect(trace).to_contain_text(MARKUP)
        trace.locator("summary", has_text="calculate").click()
        expect(trace.locator("pre", has_text="0 + 100").first).to_be_visible()
        assert page.evaluate("window.ran") is None

        page.get_by_role("tab", name="Course").click()
        press(page, "Clear saved progress")
        expect(states(page)).to_have_count(5)
        press(page, "Yes, clear it")
        expect(states(page)).to_have_count(0)
        assert len(list(Path("runs").glob("course.old-*/results.jsonl"))) == 1


def test_with_no_key_and_no_sandbox_the_web_ui_says_so_and_asks(visit):
    page = visit(sandbox__kinds=[], ui__course_first=True)
    expect(page.get_by_label("Task id")).to_be_visible()
    page.get_by_role("tab", name="Ask").click()
    expect(page.locator("#local-model")).to_contain_text("small local model")
    expect(page.locator("#consent")).to_contain_text("This machine has no sandbox")
    press(page, "No, keep Python off")
    expect(page.locator("#consent")).to_be_hidden()
    assert "isolated" in Path("home/choices.yaml").read_text()

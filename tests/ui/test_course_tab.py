"""The Course tab in real Chromium, over a scripted model and stand-ins for course and dataset."""

import os
import re
import threading
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gaia_agent.cli.common import settings_loader
from tests.evaluation.helpers import REFUSAL, adder, environ_for, question_in, sums
from tests.support.course import TOKEN, CourseStandIn, DatasetStandIn, task
from tests.support.needs import needs_program
from tests.support.scripted import Scripted, results
from tests.support.server import Reply
from tests.ui.serving import press, until

pytestmark = [needs_program("chromium"), pytest.mark.slow]
expect.set_options(timeout=60_000)

LINK = "https://example.org/code"
NAME = "Hugging Face user name"


class SlowCourse(CourseStandIn):
    """Holds a submission until `release` is set."""

    def __init__(self, tasks):
        super().__init__(tasks)
        self.release = threading.Event()

    def handle(self, request):
        if request.path == "/submit":
            self.release.wait(240)
        return super().handle(request)


def states(page):
    return page.locator("#course-table .badge")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def run_all(page, heading):
    press(page, "Run all questions")
    expect(page.locator("#course-status h2")).to_have_text(heading)
    expect(button(page, "Run all questions")).to_be_enabled()


def submit(page, name):
    page.get_by_label(NAME).fill(name)
    page.get_by_label("Public link to your code").fill(LINK)
    press(page, "Submit")
    expect(page.locator("#plan")).to_contain_text(f"as {name},")


@pytest.fixture
def answered(visit):
    """`answered(course)` opens the tab, and runs all of that course's questions."""
    with Scripted(always=adder) as model:

        def answered(course):
            page, count = visit(model, course, ui__course_first=True), len(course.tasks)
            run_all(page, f"{count} of {count} answered")
            return page

        yield answered


def test_an_answered_task_runs_again_and_the_old_answer_can_come_back(visit):
    with Scripted(always=adder) as model, CourseStandIn(sums(2, steps=0)) as course:
        page = visit(model, course, ui__course_first=True)
        run_all(page, "2 of 2 answered")
        model.always = lambda _: "7"
        page.get_by_label("Task id").fill("t1")
        press(page, "Run this task")
        answers = page.locator("#course-table .given")
        expect(answers).to_have_text(["100", "7"])
        expect(page.locator("#course-table")).to_contain_text("try 2")
        paid = Counter(re.search(r"Add (\d)", question_in(body))[1] for body in model.bodies)
        assert paid == {"0": 2, "1": 4}  # a step and the formatter for each try

        press(page, "t1")
        expect(page.locator("#course-trace .tries")).to_contain_text(re.compile(r"Try 1\s+101"))
        press(page, "Use this answer")
        expect(answers).to_have_text(["100", "101"])
        expect(page.locator("#course-trace .tries")).to_contain_text(re.compile(r"Try 2\s+7"))
        submit(page, "ada")
        press(page, "Send")
        expect(page.locator("#receipt")).to_contain_text("Score: 100%")


def test_a_new_try_that_fails_leaves_the_answer_on_both_tabs(visit):
    with Scripted(always=adder) as model, CourseStandIn(sums(1, steps=0)) as course:
        page = visit(model, course, ui__course_first=True)
        run_all(page, "1 of 1 answered")
        model.always = lambda _: REFUSAL
        press(page, "t0")
        press(page, "Run again")
        expect(page.locator("#course-trace .verdict")).to_contain_text("No answer")
        expect(page.locator("#course-status h2")).to_have_text("1 of 1 answered")
        expect(page.locator("#course-status")).to_contain_text("The earlier answer counts")
        expect(page.locator("#course-table .given")).to_have_text(["100"])
        submit(page, "ada")
        press(page, "Send")
        expect(page.locator("#receipt")).to_contain_text("Score: 100%")

        page.get_by_role("tab", name="Runs").click()
        expect(page.locator("#run-tasks .given")).to_have_text(["100"])
        page.get_by_role("tab", name="Course").click()
        press(page, "Keep this answer")
        expect(page.locator("#course-status")).not_to_contain_text("The earlier answer counts")


def test_an_open_trace_follows_its_task(visit):
    go_on = threading.Event()

    def pause_after_the_call(body):
        if results(body):
            go_on.wait(240)
        return adder(body)

    with Scripted(always=lambda _: REFUSAL) as model, CourseStandIn(sums(1)) as course:
        page = visit(model, course, ui__course_first=True)
        run_all(page, "0 of 1 answered, 1 failed")
        press(page, "t0")
        trace = page.locator("#course-trace")
        expect(trace.locator(".verdict")).to_contain_text("No answer")
        model.always = pause_after_the_call
        press(page, "Resume")
        expect(trace).to_contain_text("Working")
        expect(trace.locator(".steps")).to_contain_text("calculate")
        expect(trace.locator(".verdict")).to_have_count(0)
        go_on.set()
        expect(trace.locator(".value")).to_have_text("100")
        expect(trace.locator(".value")).to_be_in_viewport()


def test_missing_attachments_get_one_notice_and_a_token_needs_no_restart(visit, monkeypatch):
    rows = sums(20, steps=0)
    rows[:5] = [
        task(f"t{n}", rows[n]["Question"], f"10{n}", file_name=f"{n}.txt") for n in range(5)
    ]
    dataset = DatasetStandIn({"validation": rows}, {f"{n}.txt": b"words" for n in range(5)})
    with Scripted(always=adder) as model, CourseStandIn(rows) as course, dataset:
        environ = environ_for(model, course, dataset, ui__course_first=True)
        monkeypatch.setattr(os, "environ", os.environ | environ)
        monkeypatch.setattr("gaia_agent.cli.logs.log_to_file", lambda _: None)
        page = visit(load=settings_loader(None, {}))
        run_all(page, "15 of 20 answered, 5 without a file")
        notice = page.locator("#missing-files")
        expect(notice).to_be_in_viewport(ratio=1)
        expect(notice).to_contain_text("5 questions could not run")
        expect(notice.locator("li")).to_have_count(4)
        assert [link.get_attribute("href") for link in notice.get_by_role("link").all()] == [
            "https://huggingface.co/datasets/gaia-benchmark/GAIA",
            "https://huggingface.co/settings/tokens",
        ]
        submit(page, "ada")
        expect(page.locator("#plan h2")).to_have_text("Send 15 of 20 answers?")

        Path(".env").write_text("HF_TOKEN=hf_mistyped")
        press(page, "Run all questions")
        expect(notice).to_contain_text("which refused your token")
        expect(page.locator("#plan")).to_be_hidden()
        Path(".env").write_text(f"HF_TOKEN={TOKEN}")
        run_all(page, "20 of 20 answered")
        expect(notice).to_have_count(0)
        assert len(model.bodies) == 40


def test_a_slow_submission_shows_as_sending_and_its_receipt_outlasts_a_reload(answered):
    with SlowCourse(sums(1, steps=0)) as course:
        page = answered(course)
        submit(page, "ada")
        press(page, "Send")
        for _ in range(2):
            expect(page.locator("#plan")).to_contain_text("Sending 1 of 1 answers")
            for name in ("Send", "Cancel", "Submit", "Clear saved progress"):
                expect(button(page, name)).to_be_disabled()
            page.reload()
        course.release.set()
        for _ in range(2):
            expect(page.locator("#receipt")).to_contain_text("Sent as ada. Score: 100%")
            expect(page.locator("#plan")).to_be_hidden()
            page.reload()
        assert len(course.submissions) == 1


def test_an_edit_closes_the_confirmation_and_the_form_outlasts_a_restart(answered, visit):
    with CourseStandIn(sums(1, steps=0)) as course:
        page = answered(course)
        submit(page, "adda")
        page.get_by_label(NAME).fill("ad")
        expect(page.locator("#plan")).to_be_hidden()

        submit(page, "adda")
        held = []
        page.route("**/gradio_api/run/*", lambda route: held.append(route), times=1)
        page.get_by_label(NAME).fill("ada")  # this edit is slow to reach the server
        until(lambda: page.wait_for_timeout(50) or held)
        press(page, "Send")
        expect(page.locator("#receipt")).to_contain_text("This click sent nothing")
        assert course.submissions == []
        held[0].continue_()
        press(page, "Submit")
        press(page, "Send")
        expect(page.locator("#receipt")).to_contain_text("Sent as ada. Score: 100%")
        assert [sent["username"] for sent in course.submissions] == ["ada"]

        page = visit(course, ui__course_first=True)  # another server, on the same folders
        expect(page.get_by_label(NAME)).to_have_value("ada")
        expect(page.get_by_label("Public link to your code")).to_have_value(LINK)
        expect(page.locator("#receipt")).to_contain_text(
            re.compile("Sent as ada on .* Score: 100%")
        )


def test_each_browser_tab_sends_what_it_shows(answered):
    with CourseStandIn(sums(1, steps=0)) as course:
        first = answered(course)
        second = first.context.new_page()
        second.goto(first.url)
        expect(states(second)).to_have_count(1)
        submit(first, "ada")
        submit(second, "bob")
        for page, name in ((first, "ada"), (second, "bob")):
            page.bring_to_front()
            press(page, "Send")
            expect(page.locator("#receipt")).to_contain_text(f"Sent as {name}.")
        assert [sent["username"] for sent in course.submissions] == ["ada", "bob"]


def test_the_confirmation_and_the_trace_come_into_view(answered):
    rows = [row | {"Question": row["Question"] + " And so on." * 20} for row in sums(12, steps=0)]
    with CourseStandIn(rows) as course:
        page = answered(course)
        page.set_viewport_size({"width": 1280, "height": 800})
        for _ in range(2):
            submit(page, "ada")
            expect(button(page, "Send")).to_be_in_viewport(ratio=1)
            expect(page.locator("#plan h2")).to_be_in_viewport(ratio=1)
        for _ in range(2):
            page.get_by_label("Task id").scroll_into_view_if_needed()
            press(page.locator("#course-table"), "t0")
            expect(page.locator("#course-trace .value")).to_be_in_viewport(ratio=1)


def test_guesses_odd_replies_and_cleared_scores_are_told_apart(visit):
    with Scripted(always=adder) as model, CourseStandIn(sums(1, 0) + sums(2, 1)[1:]) as course:
        page = visit(model, course, ui__course_first=True, limits__steps=1)
        run_all(page, "2 of 2 answered (1 guessed)")
        expect(states(page)).to_have_text(["answered", "guessed"])
        submit(page, "ada")
        press(page, "Send")
        expect(page.locator("#receipt .good")).to_contain_text("Score: 100%")

        course.troubles["/submit"] = [Reply({"message": "Queued"})]
        submit(page, "ada")
        press(page, "Send")
        expect(page.locator("#receipt .warn")).to_contain_text("holds no score")
        expect(page.locator("#course-status")).to_contain_text("Best score as ada: 100%")

        press(page, "Clear saved progress")
        press(page, "Yes, clear it")
        expect(page.locator("#course-status")).to_contain_text("100%, from the cleared run")
        expect(page.locator("#receipt")).to_be_hidden()
        press(page, "Submit")
        expect(page.locator("#receipt")).to_contain_text("nothing to submit")
        expect(page.locator("#course-note")).to_be_hidden()
        run_all(page, "2 of 2 answered (1 guessed)")
        expect(page.locator("#receipt")).to_be_hidden()

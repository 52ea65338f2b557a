"""Single tasks, new tries and the open trace on the Course tab, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from gaia_agent.evaluation import open_run
from tests.evaluation.helpers import DOLLAR_A_CALL, NO_CREDIT, REFUSAL, adder, question_in, sums
from tests.support.course import CourseStandIn
from tests.support.needs import needs_program
from tests.support.scripted import Scripted, results
from tests.support.server import Reply
from tests.ui.serving import press
from tests.ui.test_course_tab import SlowCourse, button, run_all, submit

pytestmark = [needs_program("chromium"), pytest.mark.slow]


def long_course(steps=0):
    """Its table is taller than the window, so the trace below it is far from the status."""
    rows = sums(20, steps)
    return CourseStandIn([row | {"Question": row["Question"] + " And so on." * 20} for row in rows])


def open_task(page, task_id):
    press(page.locator("#course-table"), task_id)
    expect(page.locator("#course-trace h2")).to_contain_text(f"Trace of {task_id}")


def test_one_tasks_answer_comes_into_view_with_no_warning(visit):
    with Scripted(always=adder) as model, long_course() as course:
        page = visit(model, course, ui__course_first=True)
        value = page.locator("#course-trace .value")
        page.get_by_label("Task id").fill("t17")
        press(page, "Run this task")
        expect(value).to_have_text("117")
        expect(value).to_be_in_viewport(ratio=1)
        press(page, "Run a random task")
        expect(page.locator("#course-status h2")).to_have_text("2 of 20 answered")
        [other] = open_run("runs/course").answered - {"t17"}
        expect(value).to_have_text(str(100 + int(other[1:])))
        expect(value).to_be_in_viewport(ratio=1)
        expect(page.locator("#course-status")).not_to_contain_text("results.jsonl")


def test_a_hint_makes_a_marked_try_and_a_double_click_switches_tries_once(visit):
    def solve(body):
        return "7" if "Hint: Guess <b>" in question_in(body) else adder(body)

    with Scripted(always=solve) as model, CourseStandIn(sums(2, steps=0)) as course:
        page = visit(model, course, ui__course_first=True)
        run_all(page, "2 of 2 answered")
        open_task(page, "t1")
        page.get_by_label("Hint").fill("For the other task")
        open_task(page, "t0")
        expect(page.get_by_label("Hint")).to_have_value("")
        page.get_by_label("Hint").fill("Guess <b>")
        page.get_by_label("Hint").press("Enter")
        answers = page.locator("#course-table .given")
        expect(answers).to_have_text(["7", "101"])
        expect(page.locator("#course-table")).to_contain_text("with a hint")
        expect(page.locator("#course-trace")).to_contain_text("hinted Guess <b>")

        button(page, "Use this answer").click()
        expect(answers).to_have_text(["100", "101"])
        button(page, "Use this answer").dispatch_event("click", {"detail": 2})  # the second click
        submit(page, "ada")
        press(page, "Send")
        expect(page.locator("#receipt")).to_contain_text("Score: 100%")
        assert [one.try_number for one in open_run("runs/course").history[2:]] == [2, 1]


@pytest.mark.parametrize("cause", ["503", "cap"])
def test_why_a_new_try_cannot_start_is_shown_beside_its_button(visit, cause):
    with Scripted(always=adder) as model, long_course() as course:
        page = visit(model, course, ui__course_first=True, runs__usd=2, **DOLLAR_A_CALL)
        page.get_by_label("Task id").fill("t3")
        press(page, "Run this task")
        expect(page.locator("#course-trace .value")).to_have_text("103")
        if cause == "503":
            course.troubles["/questions"] = [Reply("<html>Asleep</html>", 503)] * 4
        page.get_by_label("Hint").fill("Carry the one.")
        press(page, "Run again")
        error = page.get_by_role("alert").filter(has_text=cause)
        expect(error).to_be_in_viewport(ratio=1)
        expect(button(page, "Run again")).to_be_in_viewport(ratio=1)
        expect(page.get_by_label("Hint")).to_have_value("Carry the one.")


def test_a_failed_task_can_start_afresh_or_resume(visit):
    def refuse_after_the_call(body):
        return REFUSAL if results(body) else adder(body)

    with Scripted(always=refuse_after_the_call) as model, CourseStandIn(sums(2)) as course:
        page = visit(model, course, ui__course_first=True)
        run_all(page, "0 of 2 answered, 2 failed")
        model.always, steps_kept = adder, {}
        for task_id, action in (("t0", "Run again"), ("t1", "Resume")):
            asked = len(model.bodies)
            open_task(page, task_id)
            press(page, action)
            expect(page.locator("#course-trace .value")).to_have_text(f"10{task_id[1]}")
            steps_kept[action] = len(results(model.bodies[asked]))
    assert steps_kept == {"Run again": 0, "Resume": 1}


def test_a_double_click_on_send_sends_once_and_says_so(visit):
    with Scripted(always=adder) as model, SlowCourse(sums(1, steps=0)) as course:
        page = visit(model, course, ui__course_first=True)
        run_all(page, "1 of 1 answered")
        course.release.set()
        submit(page, "ada")
        button(page, "Send").dblclick(delay=30)
        expect(page.locator("#receipt .good")).to_contain_text("Sent as ada. Score: 100%")
        assert len(course.submissions) == 1


def test_a_trace_opens_despite_a_selection_takes_the_focus_and_outlasts_a_reload(visit):
    def solve(body):
        return NO_CREDIT if "Add 19 " in question_in(body) else adder(body)

    with Scripted(always=solve) as model, long_course() as course:
        page = visit(model, course, runs__workers=1)
        page.get_by_role("tab", name="Course").click()
        run_all(page, "19 of 20 answered")
        expect(page.locator("#standing")).to_contain_text(
            re.compile("19 of 20 .* 6 right ones pass.*To submit today, tick", re.S)
        )
        page.locator("#course-table .question").first.select_text()
        open_task(page, "t2")
        trace = page.locator("#course-trace .trace")
        expect(trace).to_be_focused()
        press(page, "Close")
        expect(trace).to_have_count(0)
        expect(button(page, "t2")).to_be_focused()

        page.get_by_label("Send even if some have no answer").check()
        submit(page, "ada")
        press(page.locator("#plan"), "t19")
        expect(trace).to_contain_text("Trace of t19")
        page.reload()
        expect(trace).to_contain_text("Trace of t19")
        expect(trace).to_be_in_viewport()

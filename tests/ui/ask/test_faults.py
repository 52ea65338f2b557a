"""Ways in which the Ask tab once lost text, spent money or misled, each as a user met it."""

import os
import re
import subprocess
import sys
import threading
import time

import httpx
import pytest
from playwright.sync_api import expect

from gaia_agent.history.store import ConversationStore
from tests.evaluation.helpers import DOLLAR_A_CALL, environ_for, question_in, settings_for
from tests.support.scripted import Scripted, call, gaia, offered
from tests.support.server import Reply
from tests.ui.ask.helpers import (
    COOKIE,
    PHONE,
    ask,
    attach,
    in_chromium,
    last_answer,
    listed,
    question_box,
    save,
    saved_turn,
)
from tests.ui.serving import Caller, callers, press, until

DRAW = "from PIL import Image; Image.new('RGB', (2400, 90), 'red').save('chart.png')"
GO_ON = "Go on from the last step"


def ask_and_stop(page, model, question):
    requests = len(model.bodies)
    ask(page, question)
    until(lambda: page.wait_for_timeout(20) or len(model.bodies) > requests)
    press(page, "Stop")
    expect(page.locator(".turn:last-child .verdict")).to_contain_text("Stopped")


@pytest.fixture
def hang():
    """A model's step that gives no reply until the test has ended."""
    ended = threading.Event()
    yield lambda _: ended.wait(240) and "late"
    ended.set()


@in_chromium
def test_go_on_resumes_its_own_conversation_whatever_another_tab_shows(site, hang):
    with Scripted(hang, hang, "plums") as model:
        ui = site(model)
        first, second = ui.open(), ui.open()
        ask_and_stop(second, model, "Which pear?")
        ask_and_stop(first, model, "Which plum?")
        second.reload()
        listed(second, "Which pear?").click()
        expect(second.locator(".asked")).to_have_text("Which pear?")
        press(first, GO_ON)
        expect(last_answer(first)).to_have_text("plums")
        assert "Which plum?" in question_in(model.bodies[2])
        expect(second.get_by_role("button", name=GO_ON)).to_be_visible()


@in_chromium
def test_go_on_and_downloads_work_in_a_page_that_outlasted_its_server(site, hang):
    with Scripted(call("python", code=DRAW), "drawn", hang, "red") as model:
        ui = site(model)
        page = ui.open()
        ask(page, "Draw a chart.")
        expect(last_answer(page)).to_have_text("drawn")
        ask_and_stop(page, model, "Its colour?")

        ui.stop()
        page.get_by_role("link", name="Download chart.png").click()
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        press(page, GO_ON)
        expect(page.locator(".value")).to_have_text("drawn")

        ui.start()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download chart.png").click()
        assert download.value.path().read_bytes().startswith(b"\x89PNG")
        press(page, GO_ON)
        expect(page.locator(".value")).to_have_text(["drawn", "red"])
        expect(page.get_by_role("alert")).to_be_hidden()

        page.get_by_role("link", name="Open chart.png at full size").click()
        expect(page.get_by_role("dialog").locator("img")).to_have_js_property("width", 2400)


@in_chromium
def test_a_question_outlasts_a_server_that_is_down_and_a_click_on_an_example(site):
    with Scripted("31") as model:
        ui = site(model)
        page = ui.open()
        press(page, "Total a table")
        expect(question_box(page)).to_have_value(re.compile("Bramley"))
        press(page, "Remove harvest.csv")
        question_box(page).fill("How many plums?")
        attach(page, "plums.csv", b"plums,31")
        press(page, "Calculate exactly")
        expect(page.get_by_role("alert")).to_contain_text("Clear it to use an example")

        ui.stop()
        press(page, "Ask")
        expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
        expect(question_box(page)).to_have_value("How many plums?")
        assert model.bodies == []

        ui.start()
        press(page, "Ask")
        expect(last_answer(page)).to_have_text("31")
        expect(question_box(page)).to_have_value("")
    assert "| plums | 31 |" in question_in(model.bodies[0])


@in_chromium
def test_a_question_whose_reply_was_lost_is_not_paid_for_twice(site):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    with Scripted("31", "7", "7 again") as model:
        ui = site(model)
        page = ui.open()
        for count, (question, answer) in enumerate([("Plums?", "31"), ("And pears?", "7")], 1):
            page.route("**/ask/questions", lose_the_reply, times=1)
            ask(page, question)
            expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
            assert "Not sent" not in page.get_by_role("alert").inner_text()
            saved = ConversationStore.of(ui.settings).listing
            until(lambda: saved()[0][0].answer == answer)  # noqa: B023
            ui.stop()
            ui.start()
            page.reload()
            expect(question_box(page)).to_have_value(question)
            press(page, "Ask")
            expect(page.get_by_role("alert")).to_contain_text("not asked again")
            expect(last_answer(page)).to_have_text(answer)
            assert len(model.bodies) == count
        ask(page, "And pears?")
        expect(last_answer(page)).to_have_text("7 again")


@in_chromium
def test_a_follow_up_keeps_to_the_files_though_its_conversation_was_slow_to_open(site):
    with Scripted("Victoria", "7") as model:
        page = site(model).open()
        expect(page.get_by_role("button", name="Close the list")).to_be_hidden()
        attach(page, "plums.txt", b"Victoria, 7")
        page.get_by_label("Files only").check()
        ask(page, "Which plum?")
        expect(last_answer(page)).to_have_text("Victoria")
        press(page, "New conversation")
        page.route("**/conversations/*", lambda route: route.abort())
        listed(page, "Which plum?").click()
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        question_box(page).fill("And how many?")
        press(page, "Ask")
        expect(page.get_by_role("alert")).to_contain_text("Not sent.")
        page.unroute_all()
        expect(page.get_by_label("Files only")).to_be_checked()
        press(page, "Ask")
        expect(last_answer(page)).to_have_text("7")
    assert "search" not in offered(model.solver_bodies[1])


@in_chromium
def test_the_box_takes_no_text_that_its_script_would_overwrite(site):
    page, held = site().open(), []
    page.route("**/ask/static/main.js", lambda route: held.append(route))
    with page.expect_request("**/ask/static/main.js"):
        page.reload(wait_until="commit")
    box = page.locator(".composer textarea")
    box.focus()
    expect(box).not_to_be_focused()
    held[0].continue_()
    expect(box).to_be_focused()


@in_chromium
def test_a_draft_and_its_file_stay_with_their_conversation(site):
    plums, _ = save(saved_turn("Which plum?")), save(saved_turn("Which pear?"))
    with Scripted("7") as model:
        page = site(model).open(plums.id)
        question_box(page).fill("And in this list?")
        attach(page, "plums.csv", b"Victoria")
        listed(page, "Which pear?").click()
        expect(page.locator(".asked")).to_have_text("Which pear?")
        expect(question_box(page)).to_have_value("")
        ask(page, "How many pears?")
        expect(last_answer(page)).to_have_text("7")
        assert "plums.csv" not in str(model.bodies)

        page.go_back()
        expect(question_box(page)).to_have_value("And in this list?")
        expect(page.get_by_role("button", name="Remove plums.csv")).to_be_visible()
        page.reload()
        expect(question_box(page)).to_have_value("And in this list?")
        expect(page.get_by_role("alert")).to_have_text("Attach again: plums.csv.")


@pytest.mark.slow
def test_a_killed_question_shows_what_it_had_cost(hang):
    steps = [call("calculate", expression=f"{number} + 1") for number in range(3)]
    with Scripted(*steps, hang, "7") as model:
        environ = os.environ | environ_for(model, ui__port=0, **DOLLAR_A_CALL)
        command = [sys.executable, "-m", "gaia_agent", "ui"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, env=environ, **pipes) as server:
            try:
                url = next(filter(None, (re.search(r"http://\S+", x) for x in server.stdout)))[0]
                options = {"cookies": {"gaia_browser": COOKIE}, "timeout": 240, "trust_env": False}
                with httpx.Client(base_url=url, **options) as http:
                    id = Caller(http).send("Add them.").json()["conversation"]
                until(lambda: len(model.bodies) == 4)
            finally:
                server.kill()
        spent = re.compile(r"Cost \$3\.00.*?3 steps", re.DOTALL)
        with callers(settings_for(model, **DOLLAR_A_CALL)) as new:
            ada = new()
            ada.http.cookies["gaia_browser"] = COOKIE
            assert spent.search(ada.answered(id))
            shown = gaia("history", "show", id, "--json", environ=environ).stdout
            assert '"cost_usd": 3.0' in shown
            assert spent.search(ada.ask("Something else?", conversation=id))


@in_chromium
@pytest.mark.parametrize("device", [PHONE, {}], ids=["phone", "desktop"])
def test_stop_and_the_answer_are_on_the_screen_in_a_fourth_turn(site, device):
    long = "A long explanation.\n\n" * 30
    earlier = save(*(saved_turn(f"Question {n}?", reasoning=long) for n in range(3)))
    go_on = threading.Event()
    steps = [call("calculate", expression=f"{number} + 1") for number in range(20)]
    with Scripted(steps, lambda _: go_on.wait(240) and f"{long}84") as model:
        page = site(model, device=device).open(earlier.id)
        ask(page, "A long question. " * 100)
        expect(page.locator(".turn:last-child .steps .badge.good")).to_have_count(20)
        expect(page.get_by_role("button", name="Stop")).to_be_in_viewport(ratio=1)
        expect(page.locator(".working")).to_be_in_viewport(ratio=1)
        go_on.set()
        expect(last_answer(page)).to_have_text("84")
        expect(last_answer(page)).to_be_in_viewport(ratio=1)
        expect(question_box(page)).to_be_in_viewport(ratio=1)
        expect(page.locator(".turn:last-child .steps ol")).to_be_hidden()
        size = page.evaluate("[document.documentElement.scrollWidth, document.body.scrollHeight]")
        assert size == list(page.viewport_size.values())


@pytest.mark.slow
def test_made_files_of_one_name_are_told_apart():
    code = "import os\nfor y in '2023', '2024':\n os.mkdir(y); open(y + '/sales.csv', 'w').write(y)"
    with Scripted(call("python", code=code), "done") as model, callers(settings_for(model)) as new:
        ada = new()
        links = re.findall(r'href="(\S+)" download aria-label="(.+?)"', ada.ask("Split them."))
        replies = {label: ada.http.get(url) for url, label in links}
    assert {label: (r.headers["content-disposition"], r.text) for label, r in replies.items()} == {
        f"Download {year}/sales.csv": (f'attachment; filename="{year}-sales.csv"', year)
        for year in ("2023", "2024")
    }


@in_chromium
def test_a_wait_for_quota_counts_down(site):
    limit = Reply({"error": {"message": "Rate limit reached. Please try again in 7m."}}, 429)
    with Scripted(limit) as model:
        ui = site(model, models__max_wait_seconds=1)
        page = ui.open()
        ask(page, "How many?")
        verdict = page.locator(".verdict")
        expect(verdict).to_contain_text("Try again in 7 min", use_inner_text=True)
        page.clock.set_system_time(time.time() + 7 * 60)
        expect(verdict).to_contain_text("you can go on now", use_inner_text=True)
        page.reload()
        expect(verdict).to_contain_text("you can go on now", use_inner_text=True)
        assert "7 min" not in page.locator(".chat").inner_text()

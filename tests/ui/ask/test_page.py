"""The Ask tab in real Chromium, over a scripted model."""

import re
import threading
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from gaia_agent.answer import Evidence
from tests.evaluation.helpers import question_in
from tests.support.scripted import Scripted, call, offered, results
from tests.support.web import Site
from tests.ui.ask import orchard
from tests.ui.ask.helpers import (
    MARKUP,
    PHONE,
    ask,
    attach,
    digest,
    in_chromium,
    last_answer,
    listed,
    pdf_of,
    question_box,
    save,
    saved_turn,
)
from tests.ui.serving import press, until

DRAW = "from PIL import Image; Image.new('RGB', (64, 48), 'red').save('red.png')"


def tab_to(page, locator, key="Tab"):
    for _ in range(40):
        page.keyboard.press(key)
        if locator.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError(f"{key} never reaches {locator}")


@in_chromium
@pytest.mark.parametrize(
    "device",
    [{"color_scheme": "light"}, PHONE | {"color_scheme": "dark"}],
    ids=["desktop", "phone"],
)
def test_a_folder_of_pdfs_gives_a_table_whose_cells_open_their_pages(site, device):
    orchard.write_reports("reports")
    Path("reports/.env").write_text("HUSH")
    follow_up = (
        call("read", source="reports/2025.pdf"),
        '[1] "A frost in late April"\nAnswer: frost',
    )
    with Scripted(*orchard.replies(), *follow_up) as model:
        ui = site(model, device=device)
        page = ui.open()
        page.locator(".folder-picker").set_input_files("reports")
        expect(page.get_by_role("button", name="Remove reports/ (3 files)")).to_be_visible()
        ask(page, orchard.QUESTION)
        expect(page.locator(".doubts")).to_contain_text("covers all three varieties")
        cell = page.get_by_role("cell", name="1,515")
        expect(cell).to_be_in_viewport()
        cell.get_by_role("button").click()
        expect(page.locator(".viewer h2")).to_have_text("reports/2024.pdf, page 2")
        expect(page.locator(".viewer mark").last).to_be_in_viewport(ratio=1)
        press(page, "Close the source")

        ui.stop()
        ui.start()
        ask(page, "Why was 2025 poor?")
        expect(last_answer(page)).to_have_text("frost")
        page.get_by_role("button", name="A frost in late April").click()
        expect(page.locator(".viewer h2")).to_have_text("reports/2025.pdf, page 2")
        expect(page.locator(".viewer mark")).to_be_in_viewport(ratio=1)
    assert "HUSH" not in str(model.bodies)


@in_chromium
def test_asking_about_an_uploaded_file(site):
    name, go_on = "Größe <b>& co #1.csv", threading.Event()

    def conclude(body):
        assert "plums,31" in results(body)[0]
        go_on.wait(240)
        return f'It **says** "plums,31". {MARKUP} [x](/loaded)\n31'

    code = f"print(open({name!r}).read(), {MARKUP!r})\n{DRAW}"
    with Scripted([MARKUP, call("python", code=code)], conclude) as model:
        device = {"permissions": ["clipboard-read", "clipboard-write"]}
        page = site(model, device=device, ui__upload_mb=0.01).open()
        attach(page, "<img src=loaded>.bin", b"0" * 20_000)
        ask(page, f"How many plums? {MARKUP}")
        expect(page.get_by_role("alert")).to_contain_text("That is over 0.01 MB")
        press(page, "Remove <img src=loaded>.bin")
        attach(page, name, b"fruit,count\nplums,31\n")
        press(page, "Ask")

        page.locator(".steps ol summary", has_text="python").click()
        expect(page.locator(".steps pre", has_text="fruit,count")).to_contain_text(MARKUP)
        expect(page.locator(".steps img")).to_have_js_property("naturalWidth", 64)
        question_box(page).fill("And pears?")
        question_box(page).press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("still running")
        page.reload()
        expect(page.locator(".turn")).to_contain_text("Working")
        go_on.set()

        expect(last_answer(page)).to_have_text("31")
        expect(question_box(page)).to_have_value("And pears?")
        expect(page.locator(".explanation strong")).to_have_text("says")
        expect(page.locator(".explanation")).to_contain_text(MARKUP)
        expect(page.locator(".asked")).to_contain_text(MARKUP)
        expect(page.locator(".usage")).to_contain_text(re.compile(r"Cost .*\d s\s+2 steps", re.S))
        press(page, "Copy")
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()") == "31"
        press(page, name)
        expect(page.locator(".viewer td").last).to_have_text("31")
        assert page.evaluate("window.ran") is None

        page.get_by_role("tab", name="Course").click()
        page.get_by_role("tab", name="Ask").click()
        expect(last_answer(page)).to_have_text("31")
        expect(question_box(page)).to_be_in_viewport(ratio=1)


@in_chromium
def test_a_dropped_file_is_attached_and_files_only_outlasts_a_reload(site):
    drop = """() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["Pell picked 31."], "notes.txt"));
      const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
      document.querySelector("#title").dispatchEvent(event);
    }"""
    with Scripted("31", "62") as model:
        page = site(model).open()
        page.evaluate(drop)
        expect(page.get_by_role("button", name="Remove notes.txt")).to_be_visible()
        page.get_by_label("Files only").check()
        ask(page, "How many?")
        expect(last_answer(page)).to_have_text("31")
        page.reload()
        expect(page.get_by_label("Files only")).to_be_checked()
        ask(page, "Double?")
        expect(last_answer(page)).to_have_text("62")
    assert "Pell picked 31." in question_in(model.bodies[0])
    assert ["search" in offered(body) for body in model.solver_bodies] == [False, False]


@in_chromium
def test_stop_ends_the_code_and_the_question_can_go_on(site):
    code = "import time; open('began', 'w').close(); time.sleep(600)"
    code = f"import os\nif not os.path.exists('began'):\n    {code}"
    with Scripted(call("python", code=code), "181") as model:
        page = site(model).open()
        others = set(psutil.Process().children(recursive=True))
        press(page, "Total a table")
        expect(page.get_by_role("button", name="Remove harvest.csv")).to_be_visible()
        press(page, "Ask")
        until(lambda: page.wait_for_timeout(50) or list(Path("home").rglob("began")))
        sandbox = [
            process
            for process in set(psutil.Process().children(recursive=True)) - others
            if "sandbox" in " ".join(process.cmdline()) and "chrom" not in process.name()
        ]
        assert sandbox
        press(page, "Stop")
        expect(page.locator(".verdict")).to_contain_text("Stopped")
        until(lambda: not any(process.is_running() for process in sandbox))
        assert len(model.bodies) == 1
        assert "harvest.csv" in question_in(model.bodies[0])

        page.reload()
        press(page, "Go on from the last step")
        expect(last_answer(page)).to_have_text("181")


@in_chromium
def test_an_address_of_the_models_own_waits_for_the_visitors_yes(site):
    with Site({"/a": "<p>One.</p>", "/b": "<p>Two.</p>"}) as web:
        steps = [call("read", source=f"{web.url}/{name}?q=<b>31") for name in "ab"]
        with Scripted(*steps, "31") as model:
            page = site(model, web__allow_hosts=["127.0.0.1"], web__fallbacks=[]).open()
            attach(page, "plums.csv", b"fruit,count\nplums,31\n")
            ask(page, "How many plums?")
            expect(page.get_by_role("alertdialog")).to_contain_text(f"{web.url}/a?q=<b>31")
            press(page, "Refuse")
            expect(page.get_by_role("alertdialog")).to_contain_text(f"{web.url}/b")
            press(page, "Allow")
            expect(last_answer(page)).to_have_text("31")
    assert [request.path for request in web.requests] == ["/b"]


@in_chromium
def test_the_whole_tab_works_by_keyboard(site):
    report = pdf_of([(100, 700, "Contents")], [(100, 200, "Pell picked 31 crates.")])
    quote = {"quote": "picked 31 crates", "page": 2, "file": "a.pdf", "digest": digest(report)}
    evidence = [Evidence(source="a.pdf", place="page 2", **quote)]
    plums = saved_turn("Plums in Pell?", "31 [1]", is_markdown=True, evidence=evidence)
    save(plums, stored=[report])
    save(saved_turn("Pears in Pell?"))
    hang, asked = threading.Event(), []
    with Scripted(lambda _: hang.wait(240) and "late", "62") as model:
        page = site(model).open()
        keys, file = page.keyboard, {"name": "b.txt", "mimeType": "text/plain", "buffer": b"two"}
        page.on("filechooser", lambda chooser: chooser.set_files(file))
        expect(question_box(page)).to_be_focused()
        tab_to(page, page.get_by_role("searchbox"), "Shift+Tab")
        keys.type("plums")
        expect(page.locator(".conversations a")).to_have_count(1)
        tab_to(page, listed(page, "Plums"))
        keys.press("Enter")

        citation = page.get_by_role("button", name="Citation 1: a.pdf, page 2")
        tab_to(page, citation, "Shift+Tab")
        keys.press("Enter")
        expect(page.locator(".viewer mark")).to_be_in_viewport()
        tab_to(page, page.get_by_role("button", name="Previous page"))
        keys.press("Enter")
        expect(page.get_by_role("spinbutton", name="Page")).to_have_value("1")
        keys.press("Escape")
        expect(citation).to_be_focused()

        tab_to(page, question_box(page))
        keys.type("Double")
        keys.press("Shift+Enter")
        keys.type("it.")
        tab_to(page, page.get_by_role("button", name="Attach files"))
        keys.press("Enter")
        expect(page.get_by_role("button", name="Remove b.txt")).to_be_visible()
        tab_to(page, page.get_by_label("Effort"))
        keys.press("ArrowUp")
        tab_to(page, page.get_by_role("button", name="Ask", exact=True))
        keys.press("Enter")
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        until(lambda: page.wait_for_timeout(20) or model.bodies)
        tab_to(page, page.get_by_role("button", name="Stop"))
        keys.press("Enter")
        tab_to(page, page.get_by_role("button", name="Go on from the last step"), "Shift+Tab")
        keys.press("Enter")
        expect(last_answer(page)).to_have_text("62")
        assert "Double\nit." in question_in(model.bodies[0])
        assert '"quick"' in "".join(p.read_text() for p in Path("home").rglob("conversation.json"))
        hang.set()

        page.on("dialog", lambda dialog: asked.append(dialog.message) or dialog.accept())
        tab_to(page, page.get_by_role("button", name="Delete “Plums in Pell?”"), "Shift+Tab")
        keys.press("Enter")
        expect(page.locator(".conversations")).to_have_text("No conversation has those words.")
        expect(page.locator(".turn")).to_have_count(0)
    assert re.match(r"Delete “Plums in Pell\?”\?\s+This removes its 2 turns", asked[0])
    assert len(list(Path("home").rglob("conversation.json"))) == 1

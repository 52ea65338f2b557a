"""The Runs tab in real Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gaia_agent.answer import Answer
from gaia_agent.evaluation import open_run
from gaia_agent.evaluation.running.redo import begin_tries
from gaia_agent.evaluation.storage.experiment import ExperimentIndex
from gaia_agent.evaluation.storage.manifest import Change, Resume
from gaia_agent.events import Finished, Started, ToolCall, ToolFinished, Withheld
from tests.evaluation.helpers import settings_for, stored_run
from tests.support.needs import needs_program
from tests.ui.serving import chromium, press, serving, until

pytestmark = [needs_program("chromium"), pytest.mark.slow]
expect.set_options(timeout=60_000)

ANSWERS = {f"t{n}": "yes" if n < 6 or n > 9 else "no" for n in range(30)}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with serving(settings_for(ui__refresh_seconds=0.1)) as url, browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.goto(url)
        page.get_by_role("tab", name="Runs").click()
        expect(page.locator("#run")).to_contain_text("No runs yet")
        yield page


def pick(page, label, option):
    """A list that is open does not gain a new run, so open it until the run is there."""
    field, choice = (
        page.get_by_label(label, exact=True),
        page.get_by_role("option", name=option, exact=True),
    )

    def offered():
        field.blur()
        field.click()
        page.wait_for_timeout(300)
        return choice.is_visible()

    until(offered)
    choice.click()


def keep_lines(path, lines):
    path.write_text("".join(lines))


def test_a_running_run_advances_and_damage_is_named(page, monkeypatch):
    folder, summary = stored_run("draft", ANSWERS).folder, page.locator("#run")
    lines = folder.results.path.read_text().splitlines(keepends=True)
    keep_lines(folder.results.path, lines[:10])
    with folder.locked():
        Path("runs").mkdir(exist_ok=True)
        results = folder.path.rename("runs/live") / "results.jsonl"
        expect(summary).to_contain_text("Running, 10 of 30")
        expect(summary).to_contain_text(re.compile(r"Score so far\s*60.0%\s*6 of 10"))
        keep_lines(results, lines[:20])
        expect(summary).to_contain_text("Running, 20 of 30")
        Path("runs/live/traces").rename("traces")  # as if the other tasks had never begun
    notice = summary.locator(".note", has_text="The figures are incomplete")
    expect(notice).to_contain_text("results.jsonl has no finished result for 10 of 30")
    expect(summary).to_contain_text(re.compile(r"Score so far\s*80.0%\s*16 of 20"))
    expect(summary).not_to_contain_text("Running")

    stored_run("runs/whole", ANSWERS)
    pick(page, "Compare with", "whole")
    comparison = page.locator("#comparison")
    expect(comparison).to_contain_text("live won 0 and lost 0")
    expect(comparison).to_contain_text("incomplete: in live, results.jsonl")

    keep_lines(results, lines)
    Path("traces").rename("runs/live/traces")
    expect(notice).to_have_count(0)
    for path in (Path("runs/live/questions.jsonl"), open_run("runs/live").folder.trace("t3").path):
        path.write_text("{oops\n" + path.read_text())
        expect(notice).to_contain_text(f"{path.name}, line 1, is damaged")

    stat = Path.stat

    def refusing(path, **options):
        if "locked" in path.parts[:-1]:
            raise PermissionError(13, "Permission denied")
        return stat(path, **options)

    stored_run("runs/locked", ANSWERS)
    monkeypatch.setattr(Path, "stat", refusing)  # root may read anything
    stored_run("runs/later", {"t0": "yes"})
    pick(page, "Run", "later")
    expect(summary).to_contain_text("1 of 1")


def test_the_table_the_causes_and_a_comparisons_two_traces(page):
    ids = [f"harbour-survey-of-winter-{n}-second-edition-final" for n in range(4)]
    expected = dict.fromkeys(ids, "yes")
    new = stored_run(
        "runs/new", dict(zip(ids, ["yes", "yes sir", "long " * 900, "yes"], strict=True))
    )
    new.folder.trace(ids[2]).write(Withheld(url="a.test", reason="its id"))
    call = ToolCall(name="read", arguments={})
    new.folder.trace(ids[0]).write(
        ToolFinished(key="k", lane="main", call=call, text="404", outcome="error")
    )
    old = stored_run("runs/old", expected, expected | {ids[3]: "no"})
    idle = Resume(
        at="", finished_before=4, changes={"models.solver": Change(before=["a:old"], after=None)}
    )
    changes = {"models": {"solver": ["a:old"]}, "resumes": [idle]}
    old.folder.save_manifest(old.manifest.model_copy(update=changes))

    summary, rows = page.locator("#run"), page.locator("#run-tasks tbody tr")
    pick(page, "Run", "new")
    expect(summary).to_contain_text(
        re.compile(r"near miss in form 1.*page was withheld 1.*read\s*1 of 1 calls", re.S)
    )
    assert len(set(rows.locator("button").all_inner_texts())) == 4
    assert rows.locator("button").evaluate_all(
        "all => all.every(b => b.scrollWidth <= b.clientWidth)"
    )
    assert len(rows.nth(2).inner_text()) < 400
    pick(page, "Sort by", "Wrong first")
    expect(rows.first).to_contain_text("yes sir")
    pick(page, "Show", "Wrong")
    expect(rows).to_have_count(2)
    page.get_by_placeholder("Id, question or answer").fill("LONG winter")
    expect(rows).to_have_count(1)
    rows.first.click()
    titles = page.locator("#run-trace h2")
    expect(titles).to_have_text(re.compile(r"in new\s+wrong\s+flagged"))

    pick(page, "Compare with", "old")
    comparison = page.locator("#comparison")
    expect(comparison).to_contain_text(f"expect different answers: {ids[3]}")
    expect(comparison).to_contain_text("models.solver: a:old → None")
    comparison.locator("tbody tr").first.click()
    expect(titles).to_have_text([re.compile(r"in old\s+right"), re.compile(r"in new\s+wrong")])

    index = ExperimentIndex(format_version=1, runs=[]).including(["a:weak", "a:strong"], 2)
    for member in index.runs:
        stored_run(
            f"runs/both/{member.folder}", ANSWERS | ({"t0": "no"} if "weak" in member.model else {})
        )
    index.save(Path("runs/both"))
    pick(page, "Compare with", "No other run")
    pick(page, "Run", "both")
    expect(summary).to_contain_text("a:strong won 1 and lost 0")
    expect(summary.locator("circle")).to_have_count(2)
    summary.locator("tr", has_text="won").click()
    expect(titles).to_contain_text(["both/a-weak-r1", "both/a-strong-r1"])


def test_a_running_task_shows_as_running_and_its_trace_moves(page):
    folder = stored_run("runs/live", {"t0": "yes", "t1": "yes", "t2": "yes"}).folder
    first, second, _ = folder.results.path.read_text().splitlines(keepends=True)
    trace, call = folder.trace("t1"), ToolCall(name="calculate", arguments={"expression": "6 * 7"})
    with folder.locked():
        keep_lines(folder.results.path, [first])
        for task_id in ("t1", "t2"):
            folder.trace(task_id).path.unlink()
        trace.write(Started(question="What is t1?"))
        expect(page.locator("#run-tasks .badge")).to_have_text(["right", "running", "waiting"])
        press(page.locator("#run-tasks"), "t1")
        opened = page.locator("#run-trace")
        expect(opened).to_contain_text("Working")
        trace.write(ToolFinished(key="k", lane="main", call=call, text="42"))
        expect(opened).to_contain_text("6 * 7")
        trace.write(Finished(answer=Answer(answer="yes", status="answered")))
        keep_lines(folder.results.path, [first, second])
        expect(opened.locator(".value")).to_have_text("yes")


def test_any_id_opens_its_trace_in_view_and_a_reload_or_another_tab_keeps_it(page):
    stored_run("runs/march/old", ANSWERS | {"t0": "no"})
    new = stored_run("runs/march/new", ANSWERS, usage={"input_tokens": 9})
    new.folder.trace("t20").write(Withheld(url="a.test", reason="its id"))
    begin_tries(new, ["t25"])
    stored_run("runs/newest", {"t0": "yes"})
    pick(page, "Run", "march/new")
    trace, titles = page.locator("#run-trace .trace"), page.locator("#run-trace h2")
    for place, task_id in ((".bars", "t3"), ("cite", "t20"), (".note", "t25")):
        press(page.locator(f"#run {place}"), task_id)
        expect(titles).to_contain_text([f"{task_id} in march/new"])
        expect(titles).to_be_in_viewport(ratio=1)
        expect(trace).to_be_focused()

    pick(page, "Compare with", "march/old")
    pick(page, "Show", "Wrong")
    press(page.locator("#comparison"), "t0")
    both = ["t0 in march/old", "t0 in march/new"]
    expect(titles).to_contain_text(both)
    expect(titles.first).to_be_in_viewport(ratio=1)
    for name in ("Course", "Runs"):
        page.get_by_role("tab", name=name).click()
    for _ in range(2):
        expect(titles).to_contain_text(both)
        expect(page.get_by_label("Run", exact=True)).to_have_value("march/new")
        expect(page.get_by_label("Show", exact=True)).to_have_value("Wrong")
        expect(page.locator("#run-tasks tbody tr")).to_have_count(4)
        page.reload()

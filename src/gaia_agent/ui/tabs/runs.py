"""The Runs tab."""

import asyncio
import hashlib
import json
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import gradio as gr

from gaia_agent import evaluation
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.reports.overview import Overview
from gaia_agent.evaluation.scoring.scorers import RULES, Rule, choose_rule
from gaia_agent.ui import run_views
from gaia_agent.ui.access.browser_tabs import BrowserTabs
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.rendering import render
from gaia_agent.ui.run_views import FILTERS, ORDERS, Overviews
from gaia_agent.ui.state import GUESTS, ServerState
from gaia_agent.ui.tabs.component import Changes, Component, Trigger, panel

_NO_OTHER = ("No other run", "")
_MOST_ROWS = 300


@dataclass(frozen=True)
class _Picks:
    """The values of the tab's controls."""

    run: str | None
    other: str
    rule: str
    shown: str
    order: str
    search: str | None


@dataclass
class _BrowserTab:
    """What one browser tab shows. The open trace is of `task_id` in the `traced` runs."""

    picks: _Picks | None = None
    task_id: str = ""
    traced: tuple[str, ...] = ()
    clicks: int = 0  # a new number scrolls the trace into view
    trace: str = ""  # the markup that it was last sent


class RunsTab(Component):
    def __init__(self, server: ServerState, timer: gr.Timer) -> None:
        super().__init__(server)
        self.timer = timer
        self._overviews = Overviews()
        self._tabs = BrowserTabs(_BrowserTab)
        with gr.Row():
            self.run = gr.Dropdown([], label="Run", min_width=200, interactive=True)
            self.other = gr.Dropdown([_NO_OTHER], label="Compare with", min_width=200)
            self.rule = gr.Radio(list(RULES), value="leaderboard", label="Rule", min_width=360)
        self.note = panel("runs-note")
        self.comparison = panel("comparison")
        self.summary = panel("run")
        with gr.Row() as self.controls:
            filters = [(title, key) for key, title in FILTERS.items()]
            self.shown = gr.Dropdown(filters, label="Show", filterable=False, min_width=200)
            self.order = gr.Dropdown(list(ORDERS), label="Sort by", filterable=False, min_width=200)
            self.search = gr.Textbox(
                label="Search", placeholder="Id, question or answer", max_lines=1
            )
        self.table = panel("run-tasks")
        self.opened = panel("run-trace")
        self.seen = gr.Textbox(visible=False)  # identifies what this browser tab shows
        self.picks = (self.run, self.other, self.rule, self.shown, self.order, self.search)
        self.outputs = [*self.picks, self.note, self.comparison, self.summary]
        self.outputs += [self.controls, self.table, self.opened, self.seen, timer]

    def connect(self, opened: Trigger, *left: Trigger) -> None:
        picks = self.picks
        # Unchecked by Gradio, which knows only the choices that it sent since it last started.
        options: dict[str, Any] = {"preprocess": False, "trigger_mode": "always_last"}
        for trigger in (opened, self.run.input, self.other.input, self.rule.input):
            self.on(trigger, self.show_run, *picks, **options)
        for trigger in (self.shown.input, self.order.input, self.search.input):
            self.on(trigger, self.show_tasks, *picks, **options)
        self.on(self.timer.tick, self.follow_runs, self.seen, *picks, preprocess=False)
        for trigger in left:
            self.on(trigger, self.leave_runs)
        for each in (self.summary, self.table, self.comparison, self.opened):
            self.on(each.select, self.open_trace, self.run, self.rule, takes_event=True, **options)

    async def show_run(self, visitor: Visitor, *values: Any) -> Changes:
        runs, tab, picks = await self._runs(visitor), self._tabs.of(visitor), _Picks(*values)
        changes: Changes = {}
        if not picks.run and tab.picks:  # the page was reloaded
            picks = tab.picks
            changes = dict(zip(self.picks, astuple(picks), strict=True))
        picks = _among(picks, runs)
        if tab.picks and (picks.run, picks.other) != (tab.picks.run, tab.picks.other):
            tab.traced = ()
        tab.picks = picks
        changes |= self._choices(runs, picks) | await self._panels(runs, picks)
        changes[self.run]["value"], changes[self.other]["value"] = picks.run, picks.other
        changes[self.opened] = tab.trace = await self._trace(visitor, runs, picks.rule)
        return changes | {self.timer: gr.Timer(active=True)}

    async def show_tasks(self, visitor: Visitor, *values: Any) -> Changes:
        runs = await self._runs(visitor)
        picks = self._tabs.of(visitor).picks = _among(_Picks(*values), runs)
        return {self.table: (await self._panels(runs, picks))[self.table]}

    async def follow_runs(self, visitor: Visitor, seen: str | None, *values: Any) -> Changes:
        """Redraws what has changed on disk, and leaves the user's picks alone."""
        runs, picks = await self._runs(visitor), _Picks(*values)
        if runs and picks.run not in runs:
            return await self.show_run(visitor, *values)
        picks, tab = _among(picks, runs), self._tabs.of(visitor)
        changes: Changes = {self.seen: seen}
        if (current := await asyncio.to_thread(_signature, runs, picks)) != seen:
            changes = await self._panels(runs, picks)
            if (seen or "").partition(" ")[0] != current.partition(" ")[0]:
                changes |= self._choices(runs, picks)
        if (trace := await self._trace(visitor, runs, picks.rule)) != tab.trace:
            changes[self.opened] = tab.trace = trace
        return changes

    async def leave_runs(self, visitor: Visitor) -> Changes:
        return {self.timer: gr.Timer(active=False)}

    async def open_trace(
        self, visitor: Visitor, name: str, rule: str, event: gr.EventData
    ) -> Changes:
        """Without a task it closes the trace, and shows the run that `choice` names, if any.

        A row that is about other runs than the picked one names them in `runs`.
        """
        tab = self._tabs.of(visitor)
        if (chosen := getattr(event, "choice", None)) and tab.picks:
            return await self.show_run(visitor, *astuple(replace(tab.picks, run=chosen)))
        names = json.loads(given) if (given := getattr(event, "runs", None)) else [name]
        tab.task_id, tab.traced = event.task, tuple(names[:2]) if event.task else ()
        tab.clicks += 1
        tab.trace = await self._trace(visitor, await self._runs(visitor), rule)
        return {self.opened: tab.trace}

    async def _trace(self, visitor: Visitor, runs: dict[str, Path], rule: str) -> str:
        tab = self._tabs.of(visitor)
        traces, problems = {}, []
        for name in tab.traced:
            if name not in runs:
                problems.append(f"The run {name} is no longer there. Pick another.")
                continue
            try:
                traces[name] = await asyncio.to_thread(
                    run_views.trace_view,
                    runs[name],
                    tab.task_id,
                    self.server.settings,
                    choose_rule(rule),
                )
            except UsageError as error:
                problems.append(str(error))
        if not traces:
            return render("runs_tab/problem", text=problems[0]) if problems else ""
        picture = self.server.session(visitor).show_picture
        return render("runs_tab/traces", traces=traces, picture=picture, clicks=tab.clicks)

    async def _runs(self, visitor: Visitor) -> dict[str, Path]:
        """The browser picks by name among these, and so can reach no other folder."""
        root = self.server.runs_folder(visitor)
        found = await asyncio.to_thread(evaluation.find_runs, root)
        if self.server.space:
            found = [path for path in found if not path.is_relative_to(root / GUESTS)]
        return {p.relative_to(root).as_posix().encode(errors="replace").decode(): p for p in found}

    def _choices(self, runs: dict[str, Path], picks: _Picks) -> Changes:
        others = [_NO_OTHER, *((each, each) for each in runs if each != picks.run)]
        return {self.run: gr.update(choices=list(runs)), self.other: gr.update(choices=others)}

    async def _panels(self, runs: dict[str, Path], picks: _Picks) -> Changes:
        changes: Changes = {self.comparison: "", self.table: ""}
        changes[self.seen] = await asyncio.to_thread(_signature, runs, picks)
        if picks.run is None:
            changes[self.summary] = render(
                "runs_tab/empty", folder=self.server.settings.ui.runs_folder
            )
        else:
            rule, path = choose_rule(picks.rule), runs[picks.run]
            try:
                overview = await self._overviews.get(path, self.server.settings, rule)
            except (UsageError, OSError) as error:  # the other runs must stay listed
                changes[self.summary] = render("runs_tab/problem", text=str(error))
            else:
                changes[self.summary], changes[self.table] = await asyncio.to_thread(
                    _draw_results, overview, picks
                )
            if picks.other:
                changes[self.comparison] = await asyncio.to_thread(_compare, runs, picks, rule)
        return changes | {self.controls: gr.update(visible=bool(changes[self.table]))}


def _among(picks: _Picks, runs: dict[str, Path]) -> _Picks:
    run = picks.run if picks.run in runs else next(iter(runs), None)
    return replace(picks, run=run, other=picks.other if picks.other in runs.keys() - {run} else "")


def _signature(runs: dict[str, Path], picks: _Picks) -> str:
    """A hash of the list of runs, and one of all that the panels depend on."""
    revisions = [run_views.revision(runs[name]) for name in (picks.run, picks.other) if name]
    parts = (sorted(runs), [*astuple(picks)[:-1], picks.search or "", *revisions])
    return " ".join(hashlib.sha256(ascii(part).encode()).hexdigest()[:16] for part in parts)


def _draw_results(overview: Overview, picks: _Picks) -> tuple[str, str]:
    """The summary and the task table."""
    if "experiment" in overview:
        return render("experiment", **overview, name=picks.run), ""
    rows = run_views.table_rows(overview, picks.shown, picks.order, picks.search or "")
    table = render("runs_tab/tasks", **overview, rows=rows[:_MOST_ROWS], found=len(rows))
    return render("run", **overview), table


def _compare(runs: dict[str, Path], picks: _Picks, rule: Rule) -> str:
    names = (picks.other, picks.run or "")
    try:
        first, second = (evaluation.open_results(runs[name]) for name in names)
        comparisons = evaluation.compare_all(first, second, rule)
    except (UsageError, OSError) as error:
        return render("runs_tab/problem", text=str(error))
    sides = [
        (name, isinstance(one, evaluation.Run))
        for name, one in zip(names, (first, second), strict=True)
    ]
    return render("runs_tab/comparisons", comparisons=comparisons, sides=sides)

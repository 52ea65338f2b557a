"""Compares two runs, or two models over their repeats, task by task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from pydantic import BaseModel

from gaia_agent.answer import Usage
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.scoring.score import grading_notes, redo_notes
from gaia_agent.evaluation.scoring.scorers import Rule, rule_name
from gaia_agent.evaluation.scoring.statistics import mcnemar_p, sign_flip_p
from gaia_agent.evaluation.scoring.verdicts import (
    Tally,
    Verdict,
    group_by,
    tally,
    total_usage,
    verdicts,
)
from gaia_agent.evaluation.storage.experiment import Experiment
from gaia_agent.evaluation.storage.manifest import Change, Setup, combine_setups, differences
from gaia_agent.evaluation.storage.run import Run, incomplete_notice
from gaia_agent.util.listing import listing

_ALPHA = 0.05


class Pair(BaseModel, frozen=True):
    """One task on both sides. With repeats, the verdicts are two that show the change.

    `counts` has each side's right answers and repeats.
    """

    first: Verdict
    second: Verdict
    counts: tuple[tuple[int, int], tuple[int, int]]

    @property
    def difference(self) -> Fraction:
        return Fraction(*self.counts[1]) - Fraction(*self.counts[0])


class Comparison(BaseModel, frozen=True):
    """Over the tasks that both sides finished. `won` are those where the second did better.

    `p_value` is that of McNemar's exact test, or when repeats are `pooled` of a paired permutation
    test. It is None while tasks are `ungraded`: those are mostly wrong, so the rest would look
    alike. The usages are those of the whole runs. When `incomplete`, the first note says why.
    """

    rule: str
    first_name: str
    second_name: str
    first: Tally
    second: Tally
    tasks: int
    won: list[Pair]
    lost: list[Pair]
    pooled: bool
    p_value: float | None
    ungraded: int
    unpaired: int
    left_out: list[str]
    expected_differs: list[str]
    first_usage: Usage | None
    second_usage: Usage | None
    changes: dict[str, Change]
    incomplete: bool
    notes: list[str]

    @property
    def conclusion(self) -> str:
        if self.p_value is None:
            return f"Not graded yet: {self.ungraded} of the tasks. Until then there is no test."
        meaning = "is unlikely to be chance" if self.p_value < _ALPHA else "may well be chance"
        test = "McNemar's exact test"
        if self.pooled:
            test = f"A paired permutation test on {self.tasks} tasks, repeats pooled,"
        return f"{test} gives p = {self.p_value:.3g}: the difference {meaning}."


@dataclass(frozen=True)
class _Side:
    name: str
    runs: list[Run]
    problems: dict[str, list[str]]

    @property
    def setup(self) -> Setup:
        return combine_setups(setup for run in self.runs for setup in run.setups_used())


def compare_all(
    first: Run | Experiment, second: Run | Experiment | None = None, rule: Rule = "leaderboard"
) -> list[Comparison]:
    """Compares the models within `first`, or each model of `second` with its match in `first`.

    Where both have several models, those of the same name are paired.
    """
    if second is None:
        pairs = list(combinations(_sides(first, "").values(), 2))
        if not pairs:
            raise UsageError(f"{first.name} has one model only. Name a second run to compare with.")
    else:
        same = first.name == second.name
        a, b = (_sides(one, str(one.folder.path) if same else one.name) for one in (first, second))
        several = min(len(a), len(b)) > 1
        pairs = [(a[x], b[y]) for x in a for y in b if x == y or not several]
        if not pairs:
            raise UsageError(f"{first.name} and {second.name} share no model. Compare each alone.")
    caution = (
        f"This is one of {len(pairs)} comparisons. To keep false alarms at 5% over all of them, "
        f"ask for p below {_ALPHA / len(pairs):.3g}."
    )
    cautions = [caution] if len(pairs) > 1 else []
    return [_compare(*pair, rule, cautions) for pair in pairs]


def _sides(results: Run | Experiment, name: str) -> dict[str, _Side]:
    if isinstance(results, Run):
        return {"": _Side(name, [results], {name: results.problems})}
    problems = {f"{name}/{run}" if name else run: each for run, each in results.problems.items()}
    return {
        model: _Side(f"{name} ({model})" if name else model, runs, problems)
        for model, runs in results.by_model.items()
    }


class _Pairing:
    """Sorts two sides' tasks into those that can be paired and those that are left out."""

    def __init__(self, first: _Side, second: _Side, rule: Rule) -> None:
        self.before, self.after = (_by_task(side, rule) for side in (first, second))
        self.paired: list[tuple[list[Verdict], list[Verdict]]] = []
        self.corrected: dict[str, list[Verdict]] = {}
        self.unfinished: list[str] = []
        self.ungraded: list[tuple[list[Verdict], list[Verdict]]] = []
        self.alone = [key for key in self.after if key not in self.before]
        asked, asked_again = (
            {task.task_id: task.question for run in side.runs for task in run.tasks}
            for side in (first, second)
        )
        for key, before in self.before.items():
            after = self.after.get(key, [])
            differs = len({verdict.expected for verdict in (*before, *after)}) > 1
            # Two files may use one id for different tasks: then the question differs too.
            if not after or (differs and asked[key] != asked_again[key]):
                self.alone += [key, key] if after else [key]
            elif differs:
                self.corrected[key] = [*before, *after]
            else:
                self._add(key, _keep_finished(before), _keep_finished(after))

    def _add(self, key: str, before: list[Verdict], after: list[Verdict]) -> None:
        if not (before and after):
            self.unfinished.append(key)
        elif any(verdict.right is None for verdict in (*before, *after)):
            self.ungraded.append((before, after))
        else:
            self.paired.append((before, after))

    def notes(self) -> Iterator[str]:
        yield from _correction_notes(self.corrected)
        for why, ids in (
            ("only one side has them", self.alone),
            ("one side has no finished answer", self.unfinished),
        ):
            if ids:
                yield f"Left out, as {why}: {len(ids)} of the tasks ({listing(ids)})."
        repeats = (*self.before.values(), *self.after.values())
        yield from grading_notes([verdict for each in repeats for verdict in each])


def _compare(first: _Side, second: _Side, rule: Rule, cautions: list[str]) -> Comparison:
    pairing = _Pairing(first, second, rule)
    notice = incomplete_notice(first.problems | second.problems)
    paired, shared = pairing.paired, pairing.paired + pairing.ungraded
    if not shared:
        kind = "finished task" if pairing.unfinished else "task"
        advice = [*notice, *_correction_notes(pairing.corrected)] or ["Compare runs of one source."]
        raise UsageError(f"{first.name} and {second.name} have no {kind} in common. {advice[0]}")
    pairs = [_pair(*sides) for sides in paired]
    gaps = [pair.difference for pair in pairs]
    won = [pair for pair in pairs if pair.difference > 0]
    lost = [pair for pair in pairs if pair.difference < 0]
    pooled = any(len(side) > 1 for sides in paired for side in sides)
    p_value = sign_flip_p(gaps) if pooled else mcnemar_p(len(won), len(lost))
    runs = (*first.runs, *second.runs)
    redone = [f"{run.name}: {note}" for run in runs for note in redo_notes(run, rule)]
    return Comparison(
        rule=rule_name(rule),
        first_name=first.name,
        second_name=second.name,
        first=tally([verdict for side, _ in shared for verdict in side]),
        second=tally([verdict for _, side in shared for verdict in side]),
        tasks=len(pairs),
        won=won,
        lost=lost,
        pooled=pooled,
        p_value=None if pairing.ungraded else p_value,
        ungraded=len(pairing.ungraded),
        unpaired=len(pairing.alone),
        left_out=[
            *dict.fromkeys(pairing.alone),
            *pairing.corrected,
            *pairing.unfinished,
            *(before[0].task_id for before, _ in pairing.ungraded),
        ],
        expected_differs=list(pairing.corrected),
        first_usage=total_usage(*first.runs),
        second_usage=total_usage(*second.runs),
        changes=differences(first.setup, second.setup),
        incomplete=bool(notice),
        notes=[*notice, *pairing.notes(), *redone, *cautions],
    )


def _by_task(side: _Side, rule: Rule) -> dict[str, list[Verdict]]:
    return group_by((one for run in side.runs for one in verdicts(run, rule)), lambda v: v.task_id)


def _keep_finished(repeats: Sequence[Verdict]) -> list[Verdict]:
    return [verdict for verdict in repeats if verdict.finished]


def _pair(before: Sequence[Verdict], after: Sequence[Verdict]) -> Pair:
    a, b = ((sum(one.right is True for one in side), len(side)) for side in (before, after))
    won = Fraction(*b) > Fraction(*a)
    return Pair(
        first=next((one for one in before if one.right != won), before[0]),
        second=next((one for one in after if one.right == won), after[0]),
        counts=(a, b),
    )


def _correction_notes(corrected: dict[str, list[Verdict]]) -> Iterator[str]:
    changes = [
        f"{key} ({' or '.join(dict.fromkeys(one.expected[:60] for one in judged))})"
        for key, judged in corrected.items()
    ]
    if changes:
        yield (
            f"Left out, as the runs expect different answers: {listing(changes, 20)}. Repeat the "
            "older run's command to take up the correction; that calls no model."
        )

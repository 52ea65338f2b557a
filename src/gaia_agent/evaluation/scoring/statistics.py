"""Confidence intervals and significance tests for scores, with and without repeats.

Scoring must work without SciPy, which only an extra installs. The tests check these against it.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist, fmean, pvariance

_Z = NormalDist().inv_cdf(0.975)
_MOST_TASKS_COUNTED = 200  # beyond this, the normal approximation is as good
_FINEST_STEP = 840  # a multiple of every number of repeats up to 8


def wilson_interval(correct: float, total: float) -> tuple[float, float]:
    """The 95% interval of a proportion. It stays sound for few tasks, and near 0 or 1."""
    centre = correct + _Z**2 / 2
    spread = _Z * math.sqrt(correct * (total - correct) / total + _Z**2 / 4)
    low, high = ((centre + side) / (total + _Z**2) for side in (-spread, spread))
    return (low if correct else 0.0), (high if correct < total else 1.0)


def clustered_interval(tasks: Sequence[Sequence[bool]]) -> tuple[float, float]:
    """The 95% interval of the mean accuracy, given each task's outcome in each repeat.

    Repeats of one task are alike, so they are worth fewer independent answers than their number.
    This is Wilson's interval at Korn and Graubard's effective sample size, which lies between the
    number of tasks and the number of answers.
    """
    shares, count = list(map(fmean, tasks)), len(tasks)
    mean, size = fmean(shares), float(count)
    if count > 1 and 0 < mean < 1:
        student = _Z + (_Z**3 + _Z) / (4 * (count - 1))
        variance = pvariance(shares) / (count - 1) * (student / _Z) ** 2
        worth = mean * (1 - mean) / variance if variance else math.inf
        size = min(max(worth, count), sum(map(len, tasks)))
    return wilson_interval(mean * size, size)


def pass_at_k(outcomes: Sequence[bool], k: int) -> float:
    """The chance that k of these repeats, drawn without replacement, include a right one."""
    return 1 - math.comb(outcomes.count(False), k) / math.comb(len(outcomes), k)


def mcnemar_p(won: int, lost: int) -> float:
    """The two-sided p-value of McNemar's exact test."""
    tail = sum(math.comb(won + lost, k) for k in range(min(won, lost) + 1))
    return min(1.0, 2 * tail / (1 << (won + lost)))


def sign_flip_p(differences: Sequence[Fraction]) -> float:
    """The two-sided mid-p-value of a paired permutation test on each task's difference in accuracy.

    Were the two sides equally good, each difference could as well have the other sign. With few
    repeats many sums tie, so ties count half: otherwise the test would be far too cautious.
    """
    scale = min(math.lcm(*(each.denominator for each in differences)), _FINEST_STEP)
    steps = [step for each in differences if (step := round(each * scale))]
    if not (observed := abs(sum(steps))):
        return 1.0
    if len(steps) > _MOST_TASKS_COUNTED:
        return math.erfc(observed / math.sqrt(2 * sum(step**2 for step in steps)))
    import numpy as np

    chances = np.ones(1)  # of each sum of the steps that are given a plus sign
    for step in map(abs, steps):
        chances = (np.pad(chances, (0, step)) + np.pad(chances, (step, 0))) / 2
    tail = chances[(sum(map(abs, steps)) + observed) // 2 :]
    return min(1.0, float(2 * tail.sum() - tail[0]))

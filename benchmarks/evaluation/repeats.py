"""Simulates two models on 30 tasks with three repeats, to check the pooled test and the interval.

Each trial draws new tasks. A task has a difficulty, and each model its own chance on it.
"""

import random
from dataclasses import dataclass
from fractions import Fraction

from gaia_agent.evaluation.scoring.statistics import clustered_interval, mcnemar_p, sign_flip_p

TASKS, REPEATS, WEAKER = 30, 3, 0.5
# The concentration of the beta distribution of the weaker model's chances.
SPREADS = {"alike": 50.0, "uniform": 2.0, "easy or hard": 0.5}


@dataclass(frozen=True)
class Rates:
    """How often each test gave p < 0.05, and how often the interval held the true accuracy."""

    single: float
    pooled: float
    covered: float


def simulate(gap: float, spread: str, trials: int) -> Rates:
    rng, size = random.Random(f"{gap} {spread}"), SPREADS[spread]
    single = pooled = covered = 0
    for _ in range(trials):
        chances = [rng.betavariate(WEAKER * size, (1 - WEAKER) * size) for _ in range(TASKS)]
        better = [chance + (1 - chance) * gap / (1 - WEAKER) for chance in chances]
        a, b = (
            [[rng.random() < chance for _ in range(REPEATS)] for chance in model]
            for model in (chances, better)
        )
        pairs = list(zip(a, b, strict=True))
        firsts = [y[0] - x[0] for x, y in pairs]
        single += mcnemar_p(firsts.count(1), firsts.count(-1)) < 0.05
        pooled += sign_flip_p([Fraction(sum(y) - sum(x), REPEATS) for x, y in pairs]) < 0.05
        low, high = clustered_interval(b)
        covered += low <= WEAKER + gap <= high
    return Rates(single / trials, pooled / trials, covered / trials)


def main() -> None:
    print("| Tasks | Gap | One pair of runs | Pooled | Interval covers |\n|---|---|---|---|---|")
    for spread in SPREADS:
        for gap in (0.2, 0.0):
            rates = simulate(gap, spread, trials=4000)
            shares = " | ".join(f"{x:.1%}" for x in (rates.single, rates.pooled, rates.covered))
            print(f"| {spread} | {gap:.0%} | {shares} |")


if __name__ == "__main__":
    main()

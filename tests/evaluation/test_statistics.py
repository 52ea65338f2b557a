import itertools
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.evaluation.repeats import simulate
from gaia_agent.evaluation.scoring.statistics import (
    clustered_interval,
    mcnemar_p,
    pass_at_k,
    sign_flip_p,
    wilson_interval,
)

OUTCOMES = st.lists(st.booleans(), min_size=1, max_size=6)


@given(st.lists(st.booleans(), min_size=1, max_size=40), st.integers(1, 4))
def test_repeats_that_always_agree_add_nothing_to_one_run(outcomes, repeats):
    interval = clustered_interval([[outcome] * repeats for outcome in outcomes])
    assert interval == pytest.approx(wilson_interval(sum(outcomes), len(outcomes)))


@given(st.integers(0, 150), st.integers(1, 150))
def test_the_interval_and_the_exact_test_agree_with_scipy(right, wrong):
    expected = pytest.importorskip("scipy.stats").binomtest(right, right + wrong)
    interval = expected.proportion_ci(method="wilson")
    assert wilson_interval(right, right + wrong) == pytest.approx(tuple(interval), abs=1e-12)
    assert mcnemar_p(right, wrong) == pytest.approx(expected.pvalue)


@given(OUTCOMES, st.data())
def test_pass_at_k_is_the_share_of_draws_with_a_right_answer(outcomes, data):
    draws = list(itertools.combinations(outcomes, k := data.draw(st.integers(1, len(outcomes)))))
    assert pass_at_k(outcomes, k) == pytest.approx(sum(map(any, draws)) / len(draws))


@given(st.lists(st.fractions(-1, 1, max_denominator=4), min_size=1, max_size=7).filter(sum))
def test_the_permutation_test_counts_every_choice_of_signs(gaps):
    sums = [abs(sum(each)) for each in itertools.product(*((gap, -gap) for gap in gaps))]
    beyond = sum(each > abs(sum(gaps)) for each in sums) + sums.count(abs(sum(gaps))) / 2
    assert sign_flip_p(gaps) == pytest.approx(beyond / len(sums))


def test_the_approximation_for_many_tasks_joins_the_exact_count():
    exact, approximate = (
        sign_flip_p([Fraction(1, 3)] * (114 + more) + [Fraction(-1, 3)] * (86 + more))
        for more in (0, 1)
    )
    assert approximate == pytest.approx(exact, abs=0.002)


def test_pooling_finds_more_gaps_and_keeps_its_promises():
    gap, none = simulate(0.2, "uniform", trials=500), simulate(0, "uniform", trials=500)
    assert gap.pooled > gap.single + 0.3
    assert 0.02 < none.pooled < 0.08
    assert 0.92 < gap.covered < 0.98

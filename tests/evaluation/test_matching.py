import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.common.matching import agree, course_match, leaderboard_match
from gaia_agent.evaluation.scoring.statistics import mcnemar_p, wilson_interval

# Given, expected, the leaderboard's verdict and the course's.
CASES = [
    ("$7,315.00", "7315", True, False),
    ("64%", "64", True, False),
    ("64%", "0.64", False, False),
    ("7.315e3", "7315", True, False),
    ("7315.", "7315", True, False),
    ("73.5.", "73.5", False, False),
    ("7315 km", "7315", False, False),
    ("€7315", "7315", False, False),
    ("7 315", "7315", False, False),
    ("73,5", "735", True, False),
    ("sixty-four", "64", False, False),
    ("−64", "-64", False, False),
    ("0.6667", "0.667", False, False),
    ("742", "00742", True, False),
    ("no idea", "Infinity", True, False),
    ("NaN", "NaN", False, True),
    ("7315", "7,315", False, False),
    ("OAK;elm", "oak, elm", True, False),
    ("elm, oak", "oak, elm", False, False),
    ("oak, elm.", "oak, elm", False, False),
    ("oak, elm,", "oak, elm", False, False),
    ("oak and elm", "oak, elm", False, False),
    ("$5.50, 64%", "5.5, 64", True, False),
    ("7,315, 64", "7315, 64", False, False),
    ("Tin Kettle.", "tinkettle", True, False),
    ("the kettle", "kettle", False, False),
    ("Malmo", "Malmö", False, False),
    ("O’Dell", "O'Dell", False, False),
    ("58", "5/8", True, False),
    ("Qh7", "Qh7#", True, False),
    ("FINAL ANSWER: kettle", "kettle", False, False),
    (" KETTLE ", "kettle", True, True),
    ("", "?", True, False),
]
ANSWERS = st.text("0123456789abAB ,;.$%-/é", max_size=8) | st.text()


@pytest.mark.parametrize(("answer", "expected", "leaderboard", "course"), CASES)
def test_both_rules(answer, expected, leaderboard, course):
    assert leaderboard_match(answer, expected) is leaderboard
    assert course_match(answer, expected) is course


@given(ANSWERS, ANSWERS)
def test_agreement_is_symmetric_and_reflexive(a, b):
    assert agree(a, b) == agree(b, a)
    assert agree(a, a)


@given(st.integers(-(10**12), 10**12))
def test_a_number_passes_however_it_is_formatted_and_its_neighbour_does_not(number):
    assert leaderboard_match(f"${number:,}.00", str(number))
    assert not leaderboard_match(str(number + 1), str(number))


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("$7,315", "7315.0", True),
        ("Tin Kettle.", "tin kettle", True),
        ("oak;elm", "Oak, Elm", True),
        ("1,2", "12", False),
        ("5/8", "58", False),
        ("-5", "5", False),
        ("1.5 km", "15 km", False),
        (".5 km", "5 km", False),
        ("-5 km", "5 km", False),
        ("C", "C++", False),
        ("C#", "C++", False),
        ("A-", "A", False),
        ("3:15", "315 ", False),
        ("1-12 May", "11-2 May", False),
        (str(2**64), str(2**64 + 1), False),
        ("Saint-Malo", "saint malo.", True),
        ("1.5 km", "1.5km", True),
        ("no idea", "Infinity", False),
    ],
)
def test_agreement(a, b, same):
    assert agree(a, b) is same


@given(st.integers(0, 200), st.integers(1, 200))
@pytest.mark.slow
def test_the_interval_and_the_paired_test_are_scipys(right, wrong):
    from scipy.stats import binomtest

    reference = binomtest(right, right + wrong)
    interval = tuple(reference.proportion_ci(method="wilson"))
    assert wilson_interval(right, right + wrong) == pytest.approx(interval, abs=1e-9)
    assert mcnemar_p(right, wrong) == pytest.approx(reference.pvalue)


def test_runs_that_never_differ_prove_nothing():
    assert mcnemar_p(0, 0) == 1

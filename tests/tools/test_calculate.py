import math
import operator
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.calculator import evaluate
from gaia_agent.errors import ToolError
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.calculate import calculate

SETTINGS = Settings.load(environ={}).sandbox

RESULTS = {
    "0.1 + 0.2": "0.3",
    "1/3": "0.33333333333333333333 (rounded; exactly 1/3)",
    "2^100": str(2**100),
    "2**3**2": "512",
    "-2^2": "-4",
    "2^-2": "0.25",
    "1,234,567.5 * 2": "2469135",
    "$1,200 × 3 − 100 ÷ 4 =": "3575",
    "(1,000 + 1_000) / 1e3": "2",
    "1\u202f000 + 007": "1007",
    "sqrt(1,000,000)": "1000",
    "15% of 80": "12",
    "200 * (1 + 10%)": "220",
    "10% - 5%": "0.05",
    "17 % 5": "2",
    "17 % -5": "-3",
    "-7 // 2": "-4",
    "17 mod 5": "2",
    "3x4 + 2 x 5": "22",
    "0xff + 0b11": "258",
    "2(3 + 4)": "14",
    "2½ + 10⁻¹ + 3²": "11.6",
    "√16 + 5!": "124",
    "(-8)^(1/3)": "-2",
    "sqrt(10^200)": str(10**100),
    "math.sqrt(2)": "1.4142135623730950488 (rounded)",
    "sqrt(2)^2 - 2": "0",
    "floor(log(1000, 10))": "3",
    "ln(e) + log2(8) + log10(0.01)": "2",
    "sin(30°) + sin(pi) + cos(pi / 2)": "0.5",
    "degrees(atan2(1, 1))": "45",
    "round(2.5) + round(-0.125, 2) + round(1250, -2)": "1302.87",
    "round(29*6*0.3048, 1)": "53.0",
    "round(-1/2, 2)": "-0.50",
    "round(2pi, 3)": "6.283",
    "round(1234.5678,2)": "1234.57",
    "comb(52, 5) + perm(5, 2) + gcd(12, 18) + lcm(4, 6)": "2598998",
    "gcd(120,360)": "120",
    "sum([1, 2, 3]) + mean(1, 2) + median(9, 1, 2, 3) + max(1, 4)": "14",
    "pstdev(2, 4, 4, 4, 5, 5, 7, 9) + stdev(1, 3, 5) + hypot(3, 4)": "9",
    "pow(7, 10^50, 13)": str(pow(7, 10**50, 13)),
    "(1 + 1/10^30)^(10^30)": "2.7182818284590452354 (rounded)",
}
REFUSALS = {
    **dict.fromkeys(
        [
            "9**9**9",
            "(10^9)!",
            "1e999999999",
            "exp(10^99)",
            "comb(10^9,10^8)",
            "0.5^10^20",
            "sinh(10^9)",
        ],
        "Too large",
    ),
    "round(1, 10^9)": "Too large",
    "pow(3, 10^9000, 10^9000 + 1)": "Too large",
    "+".join(["9^9999"] * 2000): "Too large",
    "1+" * 20_000: "characters long",
    "(" * 5000: "nested too deeply",
    "1/0": "Division by zero",
    "0^-1": "Division by zero",
    "tan(pi/2)": "Division by zero",
    "sqrt(-1)": "not real",
    "asin(2)": "not a real number",
    "log(0)": "above zero",
    "2.5!": "whole numbers",
    "1,5 + 2": "decimals with a point",
    "0,500": "decimals with a point",
    "max(1,250, 900)": "one number or several",
    "sum(1,000,2,000)": "one number or several",
    "200 + 10%": "ambiguous",
    "6/2(1+2)": "ambiguous",
    "5!!": "Expected an operator",
    "1 2": "Expected an operator",
    "3 km": "not known",
    "open('file')": "Expected",
    "sqrt(1, 2)": "cannot take 2",
    "(1": r"Expected '\)'",
    "": "Expected a number",
}


@pytest.mark.parametrize(("expression", "result"), RESULTS.items())
def test_results(expression, result):
    assert evaluate(expression, SETTINGS) == result


@pytest.mark.parametrize(("expression", "cause"), REFUSALS.items(), ids=lambda text: text[:30])
def test_refusals(expression, cause):
    with pytest.raises(ToolError, match=cause):
        evaluate(expression, SETTINGS)


async def test_the_tool_takes_a_bare_number_and_gives_long_results_whole(make_context):
    assert (await calculate.run(make_context(), {"expression": 5})).text == "5"
    assert (await calculate.run(make_context(), {"expression": "10^9999"})).text == "1" + "0" * 9999


OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}


def _joined(left, sign, right):
    sign = sign if right[1] else "+"
    return f"({left[0]}) {sign} ({right[0]})", OPERATIONS[sign](left[1], right[1])


SUMS = st.recursive(
    st.decimals(-(10**6), 10**6, places=2).map(lambda number: (f"{number:,}", Fraction(number))),
    lambda inner: st.builds(_joined, inner, st.sampled_from(list(OPERATIONS)), inner),
    max_leaves=5,
)


@given(SUMS)
def test_arithmetic_agrees_with_fractions(case):
    expression, value = case
    assert Fraction(evaluate(expression, SETTINGS).split()[-1].rstrip(")")) == value


@given(st.integers(1, 10**40), st.integers(2, 30))
def test_a_whole_root_is_exact(number, degree):
    assert evaluate(f"root({number**degree}, {degree})", SETTINGS) == str(number)


@given(st.sampled_from(["sin", "cos", "atan", "exp", "log", "sqrt"]), st.floats(0.001, 100))
def test_functions_agree_with_floats(name, x):
    result = float(evaluate(f"{name}({x})", SETTINGS).split()[0])
    assert result == pytest.approx(getattr(math, name)(x), rel=1e-9, abs=1e-12)


PIECES = (
    "0 1 9 .5 1e99 , ( ) [ ] + - * / ^ % ! ° √ ² e pi x sqrt( log( round( comb( pow( tanh( lcm("
)


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES.split()), max_size=12).map("".join)))
def test_any_text_gives_a_number_or_a_refusal(expression):
    with suppress(ToolError):
        assert evaluate(expression, SETTINGS).lstrip("-")[0].isdigit()

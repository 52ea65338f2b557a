"""The functions and constants that an expression may name."""

import inspect
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from gaia_agent.calculator.numbers import NOISE, Arithmetic, Number, size
from gaia_agent.errors import ToolError

_HALF = Fraction(1, 2)
_ZERO, _ONE, _TWO, _TEN = (Number(Fraction(value)) for value in (0, 1, 2, 10))
_PERIODIC = ("sin", "cos", "tan")
_REAL = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh degrees radians"
_LARGEST_ANGLE = 10**18
_OTHER_NAMES = {
    **dict.fromkeys(("average", "avg"), "mean"),
    **dict.fromkeys(("binomial", "choose", "ncr", "c"), "comb"),
    **{f"arc{name}": f"a{name}" for name in _PERIODIC},
    "ceiling": "ceil",
    "fabs": "abs",
    "fact": "factorial",
    "fsum": "sum",
    "int": "trunc",
    "ln": "log",
    "npr": "perm",
    "power": "pow",
    "product": "prod",
}


class Functions:
    def __init__(self, arithmetic: Arithmetic) -> None:
        self._do = do = arithmetic
        self._table: dict[str, Callable[..., Number]] = {
            "abs": lambda x: Number(abs(x.value), x.exact),
            "float": lambda x: x,
            "round": self._round,
            "floor": lambda x: do.whole(math.floor(x.denoised), x),
            "ceil": lambda x: do.whole(math.ceil(x.denoised), x),
            "trunc": lambda x: do.whole(math.trunc(x.denoised), x),
            "sqrt": lambda x: self._root(x, _TWO),
            "cbrt": lambda x: self._root(x, Number(Fraction(3))),
            "root": self._root,
            "pow": self._pow,
            "mod": do.remainder,
            "exp": lambda x: do.power(do.from_real(+do.real.e), x),
            "log": self._log,
            "log10": lambda x: self._log(x, _TEN),
            "log2": lambda x: self._log(x, _TWO),
            "factorial": lambda n: self._perm(n, n),
            "perm": self._perm,
            "comb": self._comb,
            "gcd": lambda x, *more: do.number(math.gcd(*map(_integer, (x, *more)))),
            "lcm": lambda x, *more: reduce(self._lcm, more, x),
            "min": lambda x, *more: min((x, *more)),
            "max": lambda x, *more: max((x, *more)),
            "sum": lambda *values: reduce(do.add, values, _ZERO),
            "prod": lambda *values: reduce(do.multiply, values, _ONE),
            "mean": lambda x, *more: self._mean(x, *more),
            "median": self._median,
            "stdev": lambda x, y, *more: self._deviation((x, y, *more), len(more) + 1),
            "pstdev": lambda x, *more: self._deviation((x, *more), len(more) + 1),
            "hypot": lambda *values: self._root(self._squares(values), _TWO),
            "atan2": lambda y, x: do.from_real(
                do.real.atan2(do.to_real(y.value), do.to_real(x.value))
            ),
            **{name: partial(self._real, name) for name in _REAL.split()},
        }

    def constant(self, name: str) -> Number:
        if name not in ("pi", "e", "tau"):
            raise self._unknown(name)
        real = self._do.real
        return self._do.from_real(2 * real.pi if name == "tau" else +getattr(real, name))

    def call(self, name: str, arguments: list[Number]) -> Number:
        if not (function := self._table.get(_OTHER_NAMES.get(name, name))):
            raise self._unknown(name)
        try:
            inspect.signature(function).bind(*arguments)
        except TypeError:
            raise ToolError(
                f"{name} cannot take {len(arguments)} arguments. "
                "Inside a function, write numbers without thousands separators."
            ) from None
        return function(*arguments)

    def _unknown(self, name: str) -> ToolError:
        return ToolError(
            f"{name!r} is not known. Write numbers without units or variables; `python` has those. "
            f"Known: pi, e, and the functions {', '.join(self._table)}."
        )

    def _round(self, x: Number, places: Number = _ZERO) -> Number:
        """Halves go away from zero, as in school and in spreadsheets."""
        scale = self._do.power(_TEN, Number(Fraction(_integer(places)))).value
        rounded = math.floor(abs(x.denoised) * scale + _HALF) / scale
        return self._do.whole(rounded if x.value >= 0 else -rounded, x)

    def _root(self, x: Number, degree: Number) -> Number:
        return self._do.power(x, self._do.divide(_ONE, degree))

    def _pow(self, base: Number, exponent: Number, modulus: Number | None = None) -> Number:
        if modulus is None:
            return self._do.power(base, exponent)
        self._do.allow(size(modulus.value) * math.sqrt(size(exponent.value)))
        try:
            return self._do.number(pow(_integer(base), _integer(exponent), _integer(modulus)))
        except ValueError as error:
            raise ToolError(f"pow: {error}.") from None

    def _log(self, x: Number, base: Number | None = None) -> Number:
        if base is not None:
            return self._do.divide(self._log(x), self._log(base))
        if x.value <= 0:
            raise ToolError("A logarithm needs a number above zero.")
        if abs(x.value - 1) < _HALF:
            return self._do.from_real(self._do.real.log1p(self._do.to_real(x.denoised - 1)))
        return self._do.from_real(self._do.real.log(self._do.to_real(x.value)))

    def _real(self, name: str, x: Number) -> Number:
        if name in (*_PERIODIC, "sinh", "cosh", "tanh") and abs(x.value) > _LARGEST_ANGLE:
            raise ToolError(f"The argument of {name} is too large; use `python`.")
        if name == "tan":
            return self._do.divide(self._real("sin", x), self._real("cos", x))
        value = x.value if name in _PERIODIC else x.denoised
        result = self._do.from_real(getattr(self._do.real, name)(self._do.to_real(value)))
        is_noise = name in _PERIODIC and abs(result.value) < abs(x.value) * NOISE
        return Number(Fraction(0), False) if is_noise else result

    def _perm(self, n: Number, k: Number) -> Number:
        return self._falling(_count(n), _count(k), unordered=False)

    def _comb(self, n: Number, k: Number) -> Number:
        total, taken = _count(n), _count(k)
        fewer = min(taken, total - taken) if taken <= total else taken
        return self._falling(total, fewer, unordered=True)

    def _falling(self, total: int, taken: int, *, unordered: bool) -> Number:
        """Permutations or combinations. The size is estimated first, to refuse a huge one."""
        if taken > total:
            return _ZERO
        digits = 0.0
        for index in range(taken):
            digits += math.log10(total - index) - (math.log10(index + 1) if unordered else 0)
            if digits > self._do.digits:
                break
        self._do.allow(digits)
        return self._do.number((math.comb if unordered else math.perm)(total, taken))

    def _lcm(self, a: Number, b: Number) -> Number:
        return self._do.number(math.lcm(_integer(a), _integer(b)))

    def _mean(self, *values: Number) -> Number:
        return self._do.divide(reduce(self._do.add, values), Number(Fraction(len(values))))

    def _median(self, x: Number, *more: Number) -> Number:
        ordered, middle = sorted((x, *more)), len(more) // 2
        return self._mean(ordered[middle], ordered[-1 - middle])

    def _squares(self, values: tuple[Number, ...]) -> Number:
        return reduce(self._do.add, (self._do.multiply(each, each) for each in values), _ZERO)

    def _deviation(self, values: tuple[Number, ...], freedom: int) -> Number:
        mean = self._mean(*values)
        squares = self._squares(tuple(self._do.subtract(each, mean) for each in values))
        return self._root(self._do.divide(squares, Number(Fraction(freedom))), _TWO)


def _integer(number: Number) -> int:
    if number.denoised.denominator != 1:
        raise ToolError("This function takes whole numbers.")
    if not number.exact and abs(number.value) * NOISE >= 1:
        raise ToolError("Too large: not all digits of this function's argument are known.")
    return number.denoised.numerator


def _count(number: Number) -> int:
    if number.value < 0:
        raise ToolError("This function takes whole numbers from 0 up.")
    return _integer(number)

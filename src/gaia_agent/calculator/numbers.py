"""Fractions that know whether they are exact, and operations that refuse to grow too large."""

import math
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from gaia_agent.errors import ToolError

# For irrational values: the digits that are computed, that count as correct, and that are shown.
_WORKED, _TRUSTED, _SHOWN = 80, 60, 20
NOISE = Fraction(1, 10**_TRUSTED)
_WORK_IN_LARGEST_NUMBERS = 100


class Number(NamedTuple):
    value: Fraction
    exact: bool = True

    @property
    def denoised(self) -> Fraction:
        """Without the noise that would make floor(sqrt(2)^2) come to 1."""
        return self.value if self.exact else Fraction(_decimal(self.value, _TRUSTED))


class Arithmetic:
    def __init__(self, digits: int) -> None:
        self.digits = digits
        self._work = 0.0

    def allow(self, digits: float) -> None:
        """Raises if a result of this many digits is too large. Call it before computing one."""
        self._work += (min(digits, self.digits) / self.digits) ** 2
        if digits > self.digits or self._work > _WORK_IN_LARGEST_NUMBERS:
            raise ToolError(
                f"Too large: calculate works with numbers of up to {self.digits:,} digits. "
                "Use logarithms or pow(base, exponent, modulus); `python` goes further."
            )

    def number(self, value: Fraction | int, *sources: Number) -> Number:
        self.allow(size(value))
        return Number(Fraction(value), all(source.exact for source in sources))

    def literal(self, text: str) -> Number:
        if text[:2].lower() in ("0x", "0b", "0o"):
            return self.number(int(text, 0))
        digits, _, exponent = text.lower().partition("e")
        self.allow(max(len(digits) - 1, abs(float(exponent or 0))))
        return self.number(Fraction(Decimal(text)))

    def add(self, a: Number, b: Number) -> Number:
        total = self.number(a.value + b.value, a, b)
        blur = max((abs(each.value) for each in (a, b) if not each.exact), default=0) * NOISE
        return Number(Fraction(0), False) if abs(total.value) < blur else total

    def subtract(self, a: Number, b: Number) -> Number:
        return self.add(a, Number(-b.value, b.exact))

    def multiply(self, a: Number, b: Number) -> Number:
        return self.number(a.value * b.value, a, b)

    def divide(self, a: Number, b: Number) -> Number:
        return self.number(a.value / b.value, a, b)

    def floor_divide(self, a: Number, b: Number) -> Number:
        return self.whole(math.floor(self.divide(a, b).denoised), a, b)

    def remainder(self, a: Number, b: Number) -> Number:
        return self.subtract(a, self.multiply(b, self.floor_divide(a, b)))

    def whole(self, value: Fraction | int, *sources: Number) -> Number:
        """A rounded result. It counts as exact unless it has more digits than are trusted."""
        return self.number(value, *(sources if size(value) >= _TRUSTED else ()))

    def power(self, base: Number, exponent: Number) -> Number:
        value, times = base.value, exponent.denoised
        if value < 0:
            if times.denominator % 2 == 0:
                raise ToolError("An even root of a negative number is not real; use `python`.")
            result = self.power(Number(-value, base.exact), exponent)
            return Number(-result.value, result.exact) if times.numerator % 2 else result
        if value in (0, 1):
            return self.number(value ** ((times > 0) - (times < 0)), base)
        root = _root(value, times.denominator) if base.exact else None
        if root is not None and abs(times.numerator) <= self.digits / size(root):
            return self.number(root**times.numerator, exponent)
        # Such as 1.0001^100000: of modest size, though its exact digits are too many.
        with self.real.workdps(_WORKED + int(min(size(value), self.digits))):
            logarithm = self.real.log10(self.to_real(value)) * self.to_real(times)
        self.allow(float(abs(logarithm)))
        return self.from_real(self.real.power(10, logarithm))

    @cached_property
    def real(self) -> Any:
        import mpmath

        context = mpmath.MPContext()
        context.dps = _WORKED
        return context

    def to_real(self, value: Fraction) -> Any:
        return self.real.mpf(value.numerator) / value.denominator

    def from_real(self, value: Any) -> Number:
        if not isinstance(value, self.real.mpf) or not self.real.isfinite(value):
            raise ToolError("The result is not a real number; check the function's argument.")
        if value:
            self.allow(abs(self.real.mag(value)) * math.log10(2))
        return Number(Fraction(Decimal(self.real.nstr(value, _WORKED))), False)


def size(value: Fraction | int) -> float:
    """About how many digits the longer of the numerator and the denominator has."""
    return math.log10(max(abs(value.numerator), value.denominator))


def format_number(number: Number) -> str:
    """Every digit of a terminating decimal; otherwise the first digits, marked as rounded."""
    value = number.value
    if number.exact and (digits := _in_full(value)) is not None:
        return f"{digits:f}"
    rounded = _decimal(value, max(_SHOWN, _whole_digits(number) + _SHOWN // 2))
    text = f"{rounded:f}" if -_SHOWN < rounded.adjusted() < _TRUSTED else f"{rounded:e}"
    if number.exact and size(value) < _TRUSTED:
        return f"{text} (rounded; exactly {value})"
    return text if not number.exact and rounded == number.denoised else f"{text} (rounded)"


def _whole_digits(number: Number) -> int:
    digits = int(size(int(number.value) or 1)) + 1
    return digits if digits < _TRUSTED - _SHOWN // 2 else 0


def _in_full(value: Fraction) -> Decimal | None:
    if value.denominator == 1:
        return Decimal(value.numerator)
    if 10**_WORKED % value.denominator:
        return None
    return _decimal(value, int(size(value)) + _WORKED + 2)


def _decimal(value: Fraction, digits: int) -> Decimal:
    context = Context(prec=digits)
    return context.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(context)


def _root(value: Fraction, degree: int) -> Fraction | None:
    """The root, if it is a fraction."""
    if degree == 1:
        return value
    if degree > max(value.numerator, value.denominator).bit_length():
        return None
    root = Fraction(_whole_root(value.numerator, degree), _whole_root(value.denominator, degree))
    return root if root**degree == value else None


def _whole_root(number: int, degree: int) -> int:
    """Newton's method, from a first guess that is just too high."""
    bits = math.log2(number) / degree
    shift = max(0, int(bits) - 40)
    root = (int(2 ** (bits - shift) * (1 + 1e-9)) + 1) << shift
    while (closer := ((degree - 1) * root + number // root ** (degree - 1)) // degree) < root:
        root = closer
    return int(root)

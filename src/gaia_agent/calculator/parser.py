"""Evaluates an expression while parsing it. Each method is one level of precedence."""

from fractions import Fraction

from gaia_agent.calculator.functions import Functions
from gaia_agent.calculator.numbers import Arithmetic, Number
from gaia_agent.calculator.tokens import tokens
from gaia_agent.errors import ToolError

_CLOSING = {"(": ")", "[": "]"}
_DEGREES = ("°", "deg", "degrees")
_HUNDRED = Number(Fraction(100))
_END = ""


class Parser:
    def __init__(self, expression: str, arithmetic: Arithmetic, functions: Functions) -> None:
        self._tokens = [*tokens(expression), _END, _END]
        self._at = 0
        self._do = arithmetic
        self._functions = functions

    def parse(self) -> Number:
        value = self._sum()
        self._expect(_END)
        return value

    def _sum(self) -> Number:
        start = self._at
        value = self._product()
        all_percentages = self._is_percentage(start)
        while sign := self._take("+", "-"):
            start = self._at
            term = self._product()
            if self._is_percentage(start) and not all_percentages:
                self._refuse_if_relative(value)
            value = (self._do.add if sign == "+" else self._do.subtract)(value, term)
        return value

    def _is_percentage(self, start: int) -> bool:
        return self._tokens[start + 1 : self._at] == ["%"]

    def _refuse_if_relative(self, base: Number) -> None:
        """200 + 10% is 220 on a calculator and 200.1 in a spreadsheet. They agree on 1 + 10%."""
        if base.value != 1:
            raise ToolError("Adding a percentage is ambiguous; write it as 200 * (1 + 10%).")

    def _product(self) -> Number:
        operations = {
            "*": self._do.multiply,
            "/": self._do.divide,
            "//": self._do.floor_divide,
            "%": self._do.remainder,
            "mod": self._do.remainder,
        }
        value, sign = self._unary(), "*"
        while True:
            if written := self._take(*operations):
                sign = written
            elif not _starts_value(self._next) or _is_number(self._next):
                return value
            elif sign != "*":
                raise ToolError(f"A product after {sign} is ambiguous; add * or brackets.")
            value = operations[sign](value, self._unary())

    def _unary(self) -> Number:
        if sign := self._take("+", "-"):
            value = self._unary()
            return value if sign == "+" else Number(-value.value, value.exact)
        base = self._postfix()
        return self._do.power(base, self._unary()) if self._take("^") else base

    def _postfix(self) -> Number:
        value = self._atom()
        while True:
            if self._take("!"):
                value = self._functions.call("factorial", [value])
            elif self._take(*_DEGREES):
                value = self._functions.call("radians", [value])
            elif self._next == "%" and not _starts_value(self._tokens[self._at + 1]):
                self._at += 1
                value = self._do.divide(value, _HUNDRED)
            else:
                return value

    def _atom(self) -> Number:
        if not _starts_value(token := self._next):
            raise self._syntax_error("a number")
        self._at += 1
        if _is_number(token):
            return self._do.literal(token)
        if token == "√":
            return self._functions.call("sqrt", [self._atom()])
        if token in _CLOSING:
            value = self._sum()
            self._expect(_CLOSING[token])
            return value
        if token not in ("pi", "e", "tau") and self._take("("):
            return self._functions.call(token, self._values(")"))
        return self._functions.constant(token)

    def _values(self, closing: str) -> list[Number]:
        values: list[Number] = []
        while not self._take(closing):
            values += self._values("]") if self._take("[") else [self._sum()]
            if self._next != closing:
                self._expect(",")
        return values

    @property
    def _next(self) -> str:
        return self._tokens[self._at]

    def _take(self, *wanted: str) -> str | None:
        if (token := self._next) not in wanted:
            return None
        self._at += 1
        return token

    def _expect(self, token: str) -> None:
        if self._take(token) is None:
            expected = {_END: "an operator", ",": "',' or ')'"}.get(token, repr(token))
            raise self._syntax_error(expected)

    def _syntax_error(self, wanted: str) -> ToolError:
        found = repr(self._next[:40]) if self._next else "the end"
        advice = "Write decimals with a point." if self._next == "," else "Example: 2 * (3 + 4)^2"
        return ToolError(f"Expected {wanted} but found {found}. {advice}")


def _is_number(token: str) -> bool:
    return token.isascii() and token.removeprefix(".")[:1].isdigit()


def _starts_value(token: str) -> bool:
    return _is_number(token) or token[:1].isalpha() or token in ("(", "[", "√")

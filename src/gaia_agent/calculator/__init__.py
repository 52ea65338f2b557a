"""Exact arithmetic on a parsed expression. No code runs, so it needs no isolation."""

import re

from gaia_agent.calculator.functions import Functions
from gaia_agent.calculator.numbers import Arithmetic, format_number
from gaia_agent.calculator.parser import Parser
from gaia_agent.errors import ToolError
from gaia_agent.settings.sections.sandbox import SandboxSettings


def evaluate(expression: str, settings: SandboxSettings) -> str:
    if len(expression) > settings.calculate_chars:
        raise ToolError(
            f"The expression is over {settings.calculate_chars:,} characters long; use `python`."
        )
    arithmetic = Arithmetic(settings.calculate_digits)
    try:
        result = format_number(Parser(expression, arithmetic, Functions(arithmetic)).parse())
    except ZeroDivisionError:
        raise ToolError("Division by zero.") from None
    except RecursionError:
        raise ToolError("The expression is nested too deeply; work it out in parts.") from None
    return _pad_decimals(result, expression)


def _pad_decimals(result: str, expression: str) -> str:
    """`round(x, 2)` shows two decimals even when they are zeros, as an answer must."""
    asked = re.fullmatch(r"round\(.*,\s*([1-9]\d?)\s*\)", expression.strip(), re.DOTALL)
    number = re.fullmatch(r"(-?\d++)\.?(\d*)", result)
    return f"{number[1]}.{number[2].ljust(int(asked[1]), '0')}" if asked and number else result

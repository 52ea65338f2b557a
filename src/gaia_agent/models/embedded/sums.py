"""Named steps, which a small model writes well, as the one expression that `calculate` takes."""

import re

from gaia_agent.models.embedded.grammar import either, literal

FUNCTIONS = ["sqrt", "factorial", "gcd", "lcm", "min", "max", "abs", "floor", "ceil", "round"]

_ATOM = r'("(" | "-" | {functions} "(")* ([0-9]+ ("." [0-9]+)? | [a-z] [a-z0-9_]{{0,40}}) ")"*'
_ATOM = _ATOM.format(functions=either(map(literal, FUNCTIONS)))
_SUM = f'{_ATOM} (" "? ([-+*/%^,] | "**" | "//") " "? {_ATOM}){{0,24}}'
STEPS = rf'([a-z] [a-z0-9_]{{0,40}} " = " {_SUM} "\n"){{0,12}} "result = " {_SUM}'


def as_expression(steps: str) -> str:
    """The value of `result`, with each name replaced by what it stands for."""
    known: dict[str, str] = {}
    expression = ""
    for line in steps.strip().splitlines():
        name, _, expression = line.replace("^", "**").rpartition(" = ")
        expression = re.sub(r"\b[a-z]\w*\b(?!\()", lambda m: known.get(m[0], m[0]), expression)
        if name == "result":
            break
        known[name] = expression if re.fullmatch(r"[\d.]+", expression) else f"({expression})"
    return expression

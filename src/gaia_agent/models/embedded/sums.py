"""Named steps, which a small model writes well, as the one expression that `calculate` takes."""

import re
from dataclasses import replace

from gaia_agent.models.embedded.briefs import Prompt, Write
from gaia_agent.models.embedded.grammar import either, grammar, literal

OPENING = "calculate:\n"

_FUNCTIONS = ["sqrt", "factorial", "gcd", "lcm", "min", "max", "abs", "floor", "ceil", "round"]
_CONSTANTS = ["pi", "e"]
_ANY_NAME = "[a-z] [a-z0-9_]*"
_NAME_USED = re.compile(r"\b[a-z]\w*\b(?!\()")
_REPAIRS = 4


def _sum(name: str) -> str:
    function = either(map(literal, _FUNCTIONS))
    term = f'("(" | "-" | {function} "(")* ([0-9]+ ("." [0-9]+)? | {name}) "!"? ")"*'
    return f'{term} ((" "? ([-+*/%^] | "**" | "//") " "? | ", ") {term})*'


STEPS = rf'({_ANY_NAME} " = " {_sum(_ANY_NAME)} "\n")* "result = " {_sum(_ANY_NAME)}'


async def with_known_names(action: str, prompt: Prompt, write: Write) -> str:
    """Has the model go on afresh from any step that uses a name it never defined."""
    for _ in range(_REPAIRS):
        known, begun = [*_CONSTANTS], OPENING
        for line in action.removeprefix(OPENING).splitlines():
            name, _, value = line.partition(" = ")
            if set(_NAME_USED.findall(value)).difference(known):
                break
            known.append(name)
            begun += f"{line}\n"
        else:
            break
        rest = f'" " {_sum(either(map(literal, known)))}'
        rest += "" if name == "result" else rf' "\n" {STEPS}'
        action = await write(replace(prompt, begun=f"{begun}{name} =", grammar=grammar([rest])))
    return action


def as_expression(steps: str) -> str:
    """The last step, with each name replaced by what it stands for."""
    known: dict[str, str] = {}
    expression = ""
    for line in steps.strip().splitlines():
        name, _, value = line.partition(" = ")
        is_number = re.fullmatch(r"[\d.]+", value)
        if is_number and expression and name in ("result", *known):
            continue  # the model has worked out an earlier step in its head
        expression = _NAME_USED.sub(lambda used: known.get(used[0], used[0]), value)
        known[name] = expression if is_number else f"({expression})"
    return expression

"""Easy questions put to the embedded model through `Agent`, with real tools. It takes minutes.

python -m benchmarks.embedded [NUMBER ...]; numbers select questions, counting from 1.
"""

import sys
import tempfile
import time
from pathlib import Path

import yaml

from gaia_agent import Agent
from gaia_agent.settings import Settings

QUESTIONS = Path(__file__).with_name("embedded_questions.yaml")


def is_right(given: str | None, expected: str) -> bool:
    """Equal as numbers, or else as text in any case."""
    try:
        return float(given or "") == float(expected)
    except ValueError:
        return (given or "").casefold() == expected.casefold()


def main(*numbers: str) -> None:
    chosen = yaml.safe_load(QUESTIONS.read_bytes())
    questions = [chosen["questions"][int(n) - 1] for n in numbers] or chosen["questions"]
    # No keys, so the embedded model serves; no search, so only local tools are measured.
    usual = Settings.load()
    local = {"home": usual.home, "embedded": usual.embedded.model_dump()}
    local |= {"weights": usual.weights.model_dump(), "tools.disabled": ["search"]}
    right, models = 0, set()
    print("| Question | Expected | Given | Seconds |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Agent(Settings.load(local, environ={})) as agent:
        for name, text in chosen["files"].items():
            Path(folder, name).write_text(text, encoding="utf-8")
        for question, expected, *names in questions:
            began = time.monotonic()
            answer = agent.ask(question, [Path(folder, name) for name in names])
            right += (correct := is_right(answer.answer, str(expected)))
            models.update(answer.models)
            given = answer.answer if correct else f"{answer.answer} (wrong)"
            print(f"| {question} | {expected} | {given} | {time.monotonic() - began:.0f} |")
    print(f"\n{right} of {len(questions)} right, by {', '.join(sorted(models))}.")


if __name__ == "__main__":
    main(*sys.argv[1:])

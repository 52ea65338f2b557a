"""Everyday questions put to the embedded model through `Agent`, with real tools. It takes minutes.

python -m benchmarks.agent.embedded [QUESTIONS.yaml [NUMBER ...]]; numbers select questions, from 1.
"""

import sys
import tempfile
from pathlib import Path

import yaml

from gaia_agent import Agent
from gaia_agent.common.matching import agree
from gaia_agent.settings import Settings

QUESTIONS = Path(__file__).with_name("embedded_questions.yaml")


def local_settings() -> Settings:
    """No keys, so that the embedded model serves."""
    kept = {"home", "embedded", "weights", "compact", "limits", "web"}
    return Settings.load(Settings.load().model_dump(include=kept), environ={})


def main(path: str | Path = QUESTIONS, *numbers: str) -> None:
    every = yaml.safe_load(Path(path).read_bytes())
    chosen = [int(number) for number in numbers] or range(1, len(every) + 1)
    right, models = 0, set()
    print("| | Kind | Expected | Given | Steps | Seconds |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Agent(local_settings()) as agent:
        for number in chosen:
            task = every[number - 1]
            files = {Path(folder, name): text for name, text in task.get("files", {}).items()}
            for file, text in files.items():
                file.write_text(text, encoding="utf-8")
            answer = agent.ask(task["question"], files)
            right += (correct := agree(answer.answer or "", task["answer"]))
            models.update(answer.models)
            given = answer.answer if correct else f"{answer.answer} (wrong)"
            cells = [number, task["kind"], task["answer"], given, answer.steps]
            print(
                "|", *(f"{cell} |" for cell in cells), f"{answer.usage.seconds:.0f} |", flush=True
            )
    print(f"\n{right} of {len(chosen)} right, by {', '.join(sorted(models))}.")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The prompts, as files beside this one."""

import hashlib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent


@cache
def prompt(name: str) -> str:
    return (_FOLDER / f"{name}.md").read_text(encoding="utf-8").strip()


def hashes() -> dict[str, str]:
    names = sorted(path.stem for path in _FOLDER.glob("*.md"))
    return {name: hashlib.sha256(prompt(name).encode()).hexdigest()[:16] for name in names}

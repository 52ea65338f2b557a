"""Reads what `gaia ask` is given: its question, the paths that a glob adds, and a schema."""

import json
import os
import sys
from pathlib import Path

from gaia_agent.agent.output import OutputSchema
from gaia_agent.errors import UsageError
from gaia_agent.settings.layers import read_text
from gaia_agent.tabular.encoding import decode
from gaia_agent.tools.sources.downloads import is_address

_LONGEST_QUESTION = 1_000_000  # bytes


def question_and_files(words: list[str], files: list[str]) -> tuple[str | None, list[str]]:
    """Separates the question from files: the shell expands `-f *.csv` into further arguments."""
    others = [word for word in words if not files or not _is_attachable(word)]
    # A lone word is the question even if it names a file, unless the glob may have given it.
    is_lone = len(words) == 1 and not (files and _share_a_suffix(words[0], files[-1]))
    questions = words if is_lone else others
    if len(questions) > 1:
        # A path that is mistyped may stand before the question too.
        path = min(reversed(questions), key=lambda word: len(word.split()))
        hint = f"There is no file {path}. If it is" if files else "If these are words"
        raise UsageError(f"Give one question. {hint} of the question, put that in quotes.")
    if words and not questions:
        raise UsageError("Only files are given. Add the question, in quotes.")
    question = questions[0] if questions else None
    further = [word for word in words if word not in questions]
    return _from_input() if question == "-" else question, files + further


def read_schema(path: Path) -> OutputSchema:
    if not (path := path.expanduser()).exists():
        raise UsageError(f"There is no file {path}. Check --schema.")
    try:
        schema = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON ({error}). Give a JSON schema.") from None
    return OutputSchema.of(schema)


def _share_a_suffix(word: str, file: str) -> bool:
    return Path(word).suffix == Path(file).suffix != ""


def _is_attachable(word: str) -> bool:
    return word != "-" and (os.path.lexists(word) or (is_address(word) and len(word.split()) == 1))


def _from_input() -> str:
    if sys.stdin and sys.stdin.isatty():
        print("Type the question, and end it with Ctrl-D.", file=sys.stderr)
    content = sys.stdin.buffer.read(_LONGEST_QUESTION + 1) if sys.stdin else b""
    if len(content) > _LONGEST_QUESTION:
        raise UsageError("The question is over 1 MB. Attach the long part as a file, with -f.")
    return decode(content).text

"""The rules that say whether an answer is right, and the user's own function as one."""

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from gaia_agent.common.matching import course_match, leaderboard_match
from gaia_agent.errors import UsageError
from gaia_agent.evaluation.tasks import Task

EXACT_RULES: dict[str, Callable[[str, str], bool]] = {
    "leaderboard": leaderboard_match,
    "course": course_match,
}
RULES = (*EXACT_RULES, "judge")

_ARGUMENTS = ("answer", "expected", "question", "task_id", "columns")


class UserScorer:
    """Calls `function(answer, expected)` for each accepted answer, until it returns True.

    It may also name the parameters `question`, `task_id` and `columns`.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        self._verdicts: dict[tuple[str, ...], tuple[bool | None, str | None]] = {}
        signature = inspect.signature(function)
        self._named = [name for name in signature.parameters if name in _ARGUMENTS]
        self._by_position = not {"answer", "expected"} <= set(self._named)
        if self._by_position:
            self._named = [name for name in list(signature.parameters)[2:] if name in _ARGUMENTS]
        try:
            signature.bind(*self._positional("", ""), **dict.fromkeys(self._named))
        except TypeError as error:
            raise UsageError(f"The scorer must take (answer, expected): {error}.") from None
        if inspect.iscoroutinefunction(function):
            raise UsageError("The scorer is async. Make it a plain function.")

    @classmethod
    def load(cls, path: Path) -> Self:
        """Takes the file's `score` function, or the only public function that it defines."""
        path = path.expanduser()
        spec = importlib.util.spec_from_file_location("gaia_user_scorer", path)
        if not (path.is_file() and spec and spec.loader):
            raise UsageError(f"There is no Python file {path}. Give --scorer a FILE.py.")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise UsageError(f"{_fault(error, str(path))}. Fix the scorer.") from None
        own = [
            value
            for name, value in vars(module).items()
            if inspect.isfunction(value) and value.__module__ == spec.name and name[0] != "_"
        ]
        if not callable(function := getattr(module, "score", own[0] if len(own) == 1 else None)):
            raise UsageError(f"{path} must define score(answer, expected), which returns a bool.")
        return cls(function)

    def verdict(
        self, task: Task, answer: str, accepted: Sequence[str], columns: Mapping[str, str]
    ) -> tuple[bool | None, str | None]:
        """Right or wrong; or None, and why the function gave neither."""
        if (key := (task.task_id, task.question, answer, *accepted)) not in self._verdicts:
            facts = {"question": task.question, "task_id": task.task_id, "columns": dict(columns)}
            self._verdicts[key] = self._ask(facts | {"answer": answer}, accepted)
        return self._verdicts[key]

    def _positional(self, answer: str, expected: str) -> list[str]:
        return [answer, expected] if self._by_position else []

    def _ask(
        self, facts: dict[str, Any], accepted: Sequence[str]
    ) -> tuple[bool | None, str | None]:
        for expected in accepted:
            named = {name: (facts | {"expected": expected})[name] for name in self._named}
            try:
                given = self._function(*self._positional(facts["answer"], expected), **named)
                if given not in (True, False):
                    return None, f"The scorer returned {given!r:.80}; it must return True or False."
            except (Exception, SystemExit) as error:
                code = getattr(self._function, "__code__", None)
                return None, f"{_fault(error, code.co_filename if code else 'The scorer')}."
            if given:
                return True, None
        return False, None


Rule = Literal["leaderboard", "course", "judge"] | UserScorer


def rule_name(rule: Rule) -> str:
    return rule if isinstance(rule, str) else "scorer"


def choose_rule(name: str, scorer: str | Path | Callable[..., object] | None = None) -> Rule:
    """The rule for `--rule` and `--scorer`."""
    if name not in RULES:
        raise UsageError(f"There is no rule {name!r}. Choose from {', '.join(RULES)}.")
    if scorer is None:
        return name  # type: ignore[return-value]
    if name != "leaderboard":
        raise UsageError("--scorer takes the place of --rule. Give one of them.")
    return UserScorer(scorer) if callable(scorer) else UserScorer.load(Path(scorer))


def _fault(error: BaseException, file: str) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    cause = error.msg if isinstance(error, SyntaxError) else error
    place = f"{file}, line {line}" if line else file
    return f"{place}: {type(error).__name__}: {cause}"

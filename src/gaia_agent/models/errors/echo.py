"""Removes from an error reply the text that the server echoed from the prompt."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

# A shorter run of words can occur by chance in a long prompt.
_RUN_WORDS = 6
_LONGEST_TEXT = 20_000
_DEEPEST = 6
_WORD = re.compile(r"\\[nrt]|(\w+)")
_QUOTED = re.compile(r"""(?<!\w)(['"`])((?:(?!\1).){3,200})\1(?!\s*:)""")
_VALIDATED_INPUT = re.compile(r"""['"]input['"]: .*|input_value=.*""", re.DOTALL)


def without_echo(error: dict[str, Any], sent: Sequence[str]) -> dict[str, Any]:
    """Without a validator's copy of its input, and without runs of the prompt's words."""
    prompts = [_words(text) for text in sent]
    return dict(_each_text(error, lambda text: _cut(_VALIDATED_INPUT.sub("", text), prompts)))


def without_quotations(error: dict[str, Any], sent: Sequence[str]) -> dict[str, Any]:
    """Without the quoted phrases, however short, that the prompt holds."""

    def unless_sent(found: re.Match[str]) -> str:
        return "…" if any(found[2] in text for text in sent) else found[0]

    return dict(_each_text(error, lambda text: _QUOTED.sub(unless_sent, text)))


def texts_in(value: object) -> Iterator[str]:
    """The strings of a request body that hold several words."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
    elif isinstance(value, str) and " " in value:
        yield value


def _each_text(value: Any, change: Callable[[str], str], depth: int = _DEEPEST) -> Any:
    if not depth:
        return None
    if isinstance(value, dict):
        kept = {key: inner for key, inner in value.items() if key != "input"}
        return {key: _each_text(inner, change, depth - 1) for key, inner in kept.items()}
    if isinstance(value, list):
        return [_each_text(inner, change, depth - 1) for inner in value[:20]]
    return change(value[:_LONGEST_TEXT]) if isinstance(value, str) else value


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word]


def _cut(text: str, prompts: list[list[str]]) -> str:
    """Replaces each run of a prompt's words, or the whole of a shorter prompt, by an ellipsis."""
    found = [word for word in _WORD.finditer(text) if word[1]]
    if " " not in text:  # a code
        return text
    words, echoed = [word[1].lower() for word in found], set()
    for prompt in prompts:
        size = max(2, min(_RUN_WORDS, len(prompt)))
        own = list(_runs(words, size))
        shared = set(own).intersection(_runs(prompt, size))
        echoed |= {start + n for start, run in enumerate(own) if run in shared for n in range(size)}
    for index in sorted(echoed, reverse=True):
        rest = text[found[index].end() :]
        if index - 1 in echoed:
            text = text[: found[index - 1].end()] + rest
        else:
            text = f"{text[: found[index].start()]}…{rest}"
    return text


def _runs(words: list[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(size)), strict=False)

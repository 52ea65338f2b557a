"""Finds the readable thinking in a reply, in its text or under a provider's name for it."""

import re
from collections.abc import Iterator

_TEXT_KEYS = ("reasoning_content", "reasoning", "thinking")
_BLOCK_TYPES = ("reasoning.text", "reasoning.summary", "reasoning_text", "summary_text")

_ANALYSIS = re.compile(r"<\|channel\|>analysis<\|message\|>(.*?)(?:<\|end\|>|\Z)", re.DOTALL)
_FINAL = re.compile(r"<\|channel\|>final<\|message\|>|\Aanalysis.*?assistantfinal", re.DOTALL)
_OPENING = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[THINK\]")
_TAG = re.compile(rf"{_OPENING.pattern}|</think>")
_BEFORE_A_MENTION = " \t`'\"“‘(|=*"


def without_thinking(text: str) -> str:
    return _split_at_tags(_FINAL.split(_ANALYSIS.sub("", text))[-1])[1]


def thinking_in(text: str) -> str:
    """What `without_thinking` takes out, without its tags."""
    thoughts = [*_ANALYSIS.findall(text), *_split_at_tags(_ANALYSIS.sub("", text))[0]]
    return "\n\n".join(thought.strip() for thought in thoughts).strip()


def _split_at_tags(text: str) -> tuple[list[str], str]:
    """The thoughts, and the rest. A tag that the reply only talks about stays in the rest."""
    text = text.lstrip()
    thoughts, kept, done = [], [], 0
    for number, tag in enumerate(_TAG.finditer(text)):
        if tag.start() < done or _is_mentioned(text, tag.start(), done):
            continue
        if tag[0] == "</think>":
            # Some chat templates open the tag themselves, so only its end shows.
            if number == 0 and not _ends_a_reply_that_names_it(text, tag):
                thoughts.append(text[: tag.start()])
                done = tag.end()
            continue
        closing = f"{tag[0][0]}/{tag[0][1:]}"
        end = text.find(closing, tag.end())
        if end < 0 and tag.start() and tag[0] != "<think>":
            break
        kept.append(text[done : tag.start()])
        thoughts.append(text[tag.end() : end] if end >= 0 else text[tag.end() :])
        done = end + len(closing) if end >= 0 else len(text)
    return thoughts, "".join([*kept, text[done:]]).strip()


def _is_mentioned(text: str, at: int, since: int) -> bool:
    """Whether the tag stands inside a sentence, in quotation marks or in a block of code."""
    if at == since:
        return False
    return text[at - 1] in _BEFORE_A_MENTION or text.count("```", since, at) % 2 == 1


def _ends_a_reply_that_names_it(text: str, tag: re.Match[str]) -> bool:
    """As in `The last line is:`, followed by the tag."""
    return text[: tag.start()].rstrip().endswith(":")


def readable_thinking(part: object) -> str:
    """The thinking in a message or its blocks, once even if a service gives it two names."""
    return "\n\n".join(dict.fromkeys(filter(None, map(str.strip, _texts(part, False)))))


def _texts(part: object, is_thinking: bool) -> Iterator[str]:
    if isinstance(part, str) and is_thinking:
        yield part
    elif isinstance(part, list):
        for item in part:
            yield from _texts(item, is_thinking)
    elif isinstance(part, dict):
        inside = is_thinking or part.get("type") in _BLOCK_TYPES
        for key, value in part.items():
            if key in (*_TEXT_KEYS, "content", "text", "summary", "reasoning_details"):
                yield from _texts(value, inside or key in _TEXT_KEYS)

"""Finds an answer in a model's words. It takes off wrapping, and never rewrites what is inside."""

import re

_NAME = r"(?:(?:the |my )?(?:final |best )?answer)"
_LABEL = re.compile(
    rf"(?:^(?:[^\S\n]|[>#*_-])*{_NAME}|\bfinal answer)"
    r"(?: is)?[*_]{0,2}\s*[:：](?:\*\*|__)?[ \t]*",
    re.IGNORECASE | re.MULTILINE,
)
_LEADING_LABEL = re.compile(r"\A[\s#*_]*final answer[*_]{0,2}\s*:(?:\*\*|__)?\s*", re.IGNORECASE)
_WRAPPINGS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"\*\*(?=\w|[^*\s].*\w)([^*]+)\*\*\.?",
        r"```(?:\w*\n)?([^`]+)```",
        r"`([^`]+)`\.?",
        r"\$*\\boxed\{([^{}]+)\}\$*\.?",
    )
]
_NUMBER = r"-?\d+(?:\.\d+)?"
_DIAGNOSTIC = re.compile(
    r"""(?:agent[ ])?error(?:[ ]code)?:|traceback[ ]\(most|(?P<raised>\w+(?:error|exception):[ ])
    |(?:sorry,[ ])?(?:i[ ](?:am[ ]|was[ ])?|i'm[ ])?
      (?:unable[ ]to|cannot|can't|could[ ]not|couldn't)
      [ ](?:be[ ])?(?:determine|answer|access|provide|(?:find|open|read)[ ](?:the|an?|any)[ ])
    |i[ ](?:do[ ]not|don't)[ ](?:know\W*$|have[ ](?:enough|access))
    |no[ ]answer(?:\W*$|[ ](?:found|given|provided|was|in))
    |(?:insufficient|not[ ]enough)[ ]information""",
    re.IGNORECASE | re.VERBOSE,
)
_TRAILER = re.compile(r"\W*$|[<|]|https?://")
_WORD = r"[^\W\d_][\w'#+-]*"
_BARE_ITEM = re.compile(rf"{_NUMBER}|(?!(?i:the|an?|it|i) ){_WORD}(?: {_WORD}){{0,2}}")


def tidy(answer: str) -> str:
    """Takes off a label, Markdown around the whole, and a full stop after a number."""
    while True:
        text = _LEADING_LABEL.sub("", answer).strip()
        for wrapping in _WRAPPINGS:
            if wrapped := wrapping.fullmatch(text):
                text = wrapped[1].strip()
        if re.fullmatch(rf"{_NUMBER}\.", text):
            text = text[:-1]
        if text == answer:
            return text
        answer = text


def labelled(reply: str) -> str | None:
    """What follows the reply's last `Answer:` or `Final answer:`."""
    if not (labels := list(_LABEL.finditer(reply))):
        return None
    label = labels[-1]
    line = reply[label.end() :].strip().partition("\n")[0].strip()
    if line.count("**") == 1:  # the bold began before the label
        line = re.sub(r"\*\*\.?$", "", line)
    return tidy(line) or None


def stated_in(reply: str) -> str:
    """The labelled answer, or else the last line if that is nothing but an answer."""
    if label := labelled(reply):
        return label
    *before, last = tidy(reply).splitlines() or [""]
    last = tidy(last)
    # A rule, a tag or a link may follow the answer, and the last of a column is only a part of it.
    if before and (_TRAILER.match(last) or _is_only_an_answer(tidy(before[-1]))):
        return ""
    return last if _is_only_an_answer(last) else ""


def _is_only_an_answer(line: str) -> bool:
    is_one_token = len(line.split()) == 1 and not line.endswith((".", ":", "!", "?"))
    return is_one_token or is_bare(line)


def is_diagnostic(answer: str, question: str = "") -> bool:
    """Whether this is an error or an apology, and not one that the question asks for."""
    if re.search(r"\b(?:Don['’]t|Do Not) Know", answer):  # capitalised, so a title
        return False
    answer, question = (text.replace("’", "'").casefold() for text in (answer, question))
    if not (found := _DIAGNOSTIC.match(answer)) or answer.rstrip(".") in question:
        return False
    return not (found["raised"] and re.search("error|exception|raise", question))


def is_bare(answer: str) -> bool:
    """Whether this is a plain number, a few words or a list of those, with nothing to take off."""
    sentence = re.search(r"\b(?:is|are|was|were|let me|will)\b", answer, re.IGNORECASE)
    return not sentence and all(_BARE_ITEM.fullmatch(item) for item in answer.split(", "))

"""Finds an answer in a model's words. It takes off wrapping, and never rewrites what is inside."""

import re

from gaia_agent.answer import is_aside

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
_NAME_OR_DATE = re.compile(
    rf"(?!(?i:the|an?|it|i|about|around|approximately|roughly|nearly|over|under) )"
    rf"{_WORD}(?: (?:{_WORD}|{_NUMBER}|&)){{0,6}}|\d{{4}}-\d\d(?:-\d\d)?"
)
_NOT_FOUND = re.compile(r"[ >#*_`-]*(NOT[ _]FOUND)[*_`]*(?:[:：][*_`]*+(.*)|\.?)", re.IGNORECASE)
_SENTENCE = re.compile(r"\b(?:is|are|was|were|let me|will)\b", re.IGNORECASE)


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


def labelled_answer(reply: str) -> str | None:
    """The text after the reply's last `Answer:` or `Final answer:`, without doubts and quotes."""
    block = _after_label(reply) or ""
    text = "\n".join(line for line in block.splitlines() if not is_aside(line)).strip()
    if text.count("**") == 1:  # the bold began before the label
        text = re.sub(r"\*\*\.?$", "", text)
    return tidy(text) or None


def _after_label(reply: str) -> str | None:
    labels = list(_LABEL.finditer(reply))
    return reply[labels[-1].end() :].strip() if labels else None


def has_label(reply: str) -> bool:
    return _after_label(reply) is not None


def ends_with_its_answer(reply: str) -> bool:
    """Whether no doubt or quote follows the answer. A doubt there may retract it."""
    return not any(map(is_aside, (_after_label(reply) or "").splitlines()))


def not_found_reason(reply: str, question: str = "") -> str | None:
    """The reason in a reply that ends with `NOT FOUND: reason`."""
    stated = stated_in(reply)
    if _NOT_FOUND.fullmatch(stated) and stated in question:
        return None  # the question asks for these very words
    ending = _after_label(reply)
    lines = [line for line in (ending or reply).splitlines() if line.strip() and not is_aside(line)]
    for index, line in enumerate(lines):
        found, rest = _NOT_FOUND.fullmatch(line.rstrip()), lines[index + 1 :]
        if not found or not (found[1].isupper() or (found[2] and not rest)):
            continue  # "Not Found" may be the answer, and "Not found: ..." a mid-reply remark
        if not rest or not _is_only_an_answer(tidy(rest[-1])):
            reason = " ".join([found[2] or "", *rest]).strip("*_ ")
            return reason or "The sources do not have the answer."
    return None


def stated_in(reply: str) -> str:
    """The labelled answer, or else the last line if that is nothing but an answer."""
    if label := labelled_answer(reply):
        return label
    *before, last = tidy(reply).splitlines() or [""]
    last = tidy(last)
    # The last line is not the answer if it is a rule, a tag, a link, or the last item of a list.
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
    items = answer.split(", ")
    return not _SENTENCE.search(answer) and all(map(_BARE_ITEM.fullmatch, items))


def is_short(answer: str) -> bool:
    """As `is_bare`, but a longer name or a date also counts."""
    items = [item for item in answer.split(", ") if not _BARE_ITEM.fullmatch(item)]
    return not _SENTENCE.search(answer) and all(map(_NAME_OR_DATE.fullmatch, items))


def is_prose(answer: str) -> bool:
    """Whether this is sentences, a table or a list of lines."""
    count = len(answer.split())
    return "\n" in answer or count > 8 or (count > 3 and answer.endswith((".", "!", "?")))

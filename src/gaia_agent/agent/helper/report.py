"""What the calling model reads of a helper's answer."""

from collections.abc import Sequence

from gaia_agent.answer import Answer
from gaia_agent.errors import ToolError


def write_report(answer: Answer, files: Sequence[object]) -> str:
    """Raises `ToolError` if the helper failed. Finding nothing is a result, not a failure."""
    if answer.status == "not_found":
        lines = [f"Not found: {answer.error}"]
    elif answer.answer is None:
        raise ToolError(f"The helper gave no answer ({answer.status}): {answer.error}")
    else:
        lines = [f"Answer: {answer.answer}"]
        lines.append(f"Confidence: {answer.confidence}. {answer.confidence_reason}".strip())
    lines += answer.doubts
    for number, found in enumerate(answer.evidence, 1):
        lines.append(f'[{number}] {found.citation}: "{found.quote}"')
    if files:
        lines.append(f"Files made: {', '.join(map(str, files))}")
    return "\n".join(lines)

"""How an answer's explanation, doubts, citations and totals read on standard error."""

from gaia_agent.answer import Answer


def evidence_lines(answer: Answer) -> list[str]:
    """For a log, where Markdown is not rendered."""
    lines = []
    for number, found in enumerate(answer.evidence, 1):
        mark = f"[{number}] " if answer.is_markdown else ""
        quote = f': "{found.quote}"' if found.quote else ""
        lines.append(f"Evidence  {mark}{found.citation}{quote}")
    return lines


def remark_lines(answer: Answer) -> list[str]:
    lines = [f"Note  {doubt}" for doubt in answer.doubts]
    if answer.confidence_reason:
        lines.append(f"Confidence  {answer.confidence}. {answer.confidence_reason}")
    return lines + [f"File  {path}" for path in answer.files]


def totals_line(answer: Answer) -> str:
    usage = answer.usage
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    if usage.free_plan:
        cost = "free plan"
    if usage.paid_searches:
        cost += f" and {usage.paid_searches} of the paid searches"
    steps = "1 step" if answer.steps == 1 else f"{answer.steps} steps"
    tokens = f"{usage.input_tokens + usage.output_tokens:,} tokens"
    trust = f", {answer.confidence} confidence" if answer.confidence else ""
    line = f"{answer.status}: {steps}, {tokens}, {cost}, {usage.seconds:.1f} s{trust}"
    if not answer.conversation:
        return line
    if answer.status in ("cancelled", "out_of_quota"):
        return f"{line}; `gaia ask --conversation {answer.conversation}` goes on from the last step"
    return f"{line}; saved as {answer.conversation}"

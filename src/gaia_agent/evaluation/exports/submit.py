"""Sends a course run: first a plan that the user can check, then exactly that plan."""

import asyncio
import math
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.evaluation.scoring.score import hint_notes, unfinished_redo_notes
from gaia_agent.evaluation.storage.manifest import now
from gaia_agent.evaluation.storage.run import Run, incomplete_notice
from gaia_agent.settings import Settings
from gaia_agent.util.listing import listing


@dataclass(frozen=True)
class Submission:
    """`answers` are by task id, and `listed` is how many tasks the score is taken over."""

    run: Run
    username: str
    code_url: str
    answers: dict[str, str]
    listed: int
    warnings: list[str]

    @property
    def answered(self) -> int:
        """How many are real answers, and not `unknown` for a missing attachment."""
        results = (self.run.results[task_id] for task_id in self.answers)
        return sum(result.has_answer and result.answer is not None for result in results)

    @property
    def body(self) -> dict[str, Any]:
        answers = [{"task_id": k, "submitted_answer": v} for k, v in self.answers.items()]
        return {"username": self.username, "agent_code": self.code_url, "answers": answers}


@dataclass(frozen=True)
class Receipt:
    """`reply` is the API's own JSON. `summary` puts it in a sentence or two."""

    reply: dict[str, Any]
    summary: str

    @property
    def score(self) -> float | None:
        return score_in(self.reply)


def plan_submission(
    run: Run,
    settings: Settings,
    username: str,
    code_url: str | None = None,
    *,
    allow_partial: bool = False,
) -> Submission:
    if run.manifest.source.kind != "course":
        raise UsageError(
            f"{run.name} is a run of {run.manifest.source.name}, and only a course run can be "
            "submitted. Make one with gaia run course."
        )
    username = username.strip().removeprefix("@")
    if len(username.split()) != 1 or "/" in username or "@" in username:
        raise UsageError(f"{username!r} is not a user name. Give your Hugging Face user name.")
    code_url = _code_url(code_url, settings)
    answers, unknown, left = {}, [], []
    for task in run.listed:
        result = run.results.get(task.task_id)
        if result and result.status in ("attachment_missing", "not_found"):
            answers[task.task_id] = "unknown"
            unknown.append(task.task_id)
        elif result and result.has_answer:
            answers[task.task_id] = result.answer or ""
        else:
            left.append(task.task_id)
    if not answers:
        raise GaiaError(f"{run.name} has no answer to send. Repeat the gaia run command.")
    lacking = f"{len(left)} of {len(run.listed)} tasks failed or have no result ({listing(left)})"
    if left and not allow_partial:
        raise GaiaError(f"{lacking}. Finish them with gaia run course, or add --allow-partial.")
    warnings = [f"{lacking}; they count as wrong."] if left else []
    if unknown:
        warnings.append(
            f"Sent as unknown, for a missing file or as not found: {listing(unknown, 20)}."
        )
    warnings += [*unfinished_redo_notes(run), *hint_notes(run)]
    notes = incomplete_notice({"": run.damage})
    return Submission(run, username, code_url, answers, len(run.listed), notes + warnings)


def describe_standing(run: Run, settings: Settings) -> str:
    """How a partly answered course run stands against the certificate."""
    total, answered, percent = len(run.listed), len(run.answered), settings.course.pass_percent
    needed = math.ceil(total * percent / 100)
    text = (
        f"{answered} of {total} questions are answered, and {needed} right ones pass "
        f"({percent:g}%)."
    )
    if answered < needed:
        return f"{text} That takes at least {needed - answered} more."
    return f"{text} The course keeps your best score, so you can submit now and again later."


async def send_submission(submission: Submission, settings: Settings) -> Receipt:
    """The reply is added to the run's `submissions.jsonl`."""
    from gaia_agent.evaluation.sources.course import Course

    async with aclosing(Course(settings)) as course:
        reply = await course.submit(submission.body)
    receipt = summarise_reply(reply, submission.listed, settings)
    entry = {"at": now(), "sent": submission.body, "reply": reply}
    try:
        await asyncio.to_thread(submission.run.folder.submissions.append, entry, durably=True)
    except OSError as error:
        unsaved = f"The reply could not be saved in the run: {error.strerror}."
        return Receipt(reply, f"{receipt.summary} {unsaved}")
    return receipt


def default_code_url(settings: Settings) -> str | None:
    space = settings.course.space_id
    return settings.course.code_url or (
        space and f"https://huggingface.co/spaces/{space}/tree/main"
    )


def _code_url(given: str | None, settings: Settings) -> str:
    if not (url := (given or "").strip() or default_code_url(settings)):
        raise UsageError(
            "The course needs a public link to your code. Give --code-url, or set AGENT_CODE_URL "
            "or SPACE_ID."
        )
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.netloc or "@" in address.netloc:
        raise UsageError(
            "The code URL is not a public web address. Give one such as "
            "https://huggingface.co/spaces/you/agent/tree/main."
        )
    return url


def score_in(reply: dict[str, Any]) -> float | None:
    score = reply.get("score")
    return score if type(score) in (int, float) else None


def summarise_reply(reply: dict[str, Any], listed: int, settings: Settings) -> Receipt:
    if (percent := score_in(reply)) is None:
        return Receipt(reply, f"The course's reply holds no score, so it may not count: {reply}")
    needed = settings.course.pass_percent
    summary = (
        f"Score: {percent:g}% ({reply.get('correct_count', '?')} of {listed} right), which "
        f"{'reaches' if percent >= needed else 'is below'} the certificate's {needed:g}%. "
        f"{reply.get('message') or ''}"
    )
    return Receipt(reply, summary.strip())

"""Sends a course run: first a plan that the user can check, then exactly that plan."""

import asyncio
import math
from collections import Counter
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.evaluation.reports.views import review
from gaia_agent.evaluation.scoring.score import hint_notes, unfinished_redo_notes
from gaia_agent.evaluation.storage.manifest import now
from gaia_agent.evaluation.storage.run import Run, incomplete_notice
from gaia_agent.evaluation.storage.submissions import (
    PastSubmission,
    Receipt,
    make_receipt,
    past_submissions,
    replace_entry,
)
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
    states: Counter[str] = Counter()  # of those that are left
    for row in review(run):
        task_id = row.task.task_id
        if row.state == "no_file" or (row.result and row.result.status == "not_found"):
            answers[task_id] = "unknown"
            unknown.append(task_id)
        elif row.result and row.result.has_answer:
            answers[task_id] = row.result.answer or ""
        else:
            left.append(task_id)
            states[row.state] += 1
    if not answers:
        raise GaiaError(f"{run.name} has no answer to send. Repeat the gaia run command.")
    why = " and ".join(f"{count} {state}" for state, count in sorted(states.items()))
    lacking = f"{len(left)} of {len(run.listed)} tasks have no answer, {why} ({listing(left)})"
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
    """It is recorded in the run before it is sent, so that a kill leaves a trace of it."""
    from gaia_agent.evaluation.sources.course import Course, NotDelivered

    folder, at = submission.run.folder, now()
    past = await asyncio.to_thread(past_submissions, folder.path)
    entry = {"at": at, "sent": submission.body, "reply": None}
    with suppress(OSError):  # it is reported below, when the reply cannot be saved either
        await asyncio.to_thread(folder.submissions.append, entry, durably=True)
    try:
        async with aclosing(Course(settings)) as course:
            reply = await course.submit(submission.body)
    except NotDelivered:
        with suppress(OSError):
            replace_entry(folder, entry, None)
        raise
    sent = PastSubmission(at, submission.username, reply)
    receipt = make_receipt(sent, past, submission.listed, settings.course.pass_percent)
    try:
        await asyncio.to_thread(replace_entry, folder, entry, entry | {"reply": reply})
    except OSError as error:
        unsaved = f"The reply could not be saved in the run: {error.strerror}."
        return replace(receipt, summary=f"{receipt.summary} {unsaved}")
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

"""The record of what was sent to the course, and what its replies mean for the certificate."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaia_agent.evaluation.storage.folder import RunFolder
from gaia_agent.util.atomic import write_atomically
from gaia_agent.util.json_lines import json_line

MAY_HAVE_ARRIVED = (
    "The submission may have arrived all the same; sending it again is safe, as the course keeps "
    "your best score."
)


@dataclass(frozen=True)
class PastSubmission:
    """`reply` is None if none came. `cleared` names its run's folder, if that was set aside."""

    at: str
    username: str
    reply: dict[str, Any] | None
    cleared: str | None = None

    @property
    def score(self) -> float | None:
        score = (self.reply or {}).get("score")
        return score if type(score) in (int, float) else None


@dataclass(frozen=True)
class Receipt:
    """`reply` is the API's own JSON, and `summary` puts it in a sentence or two.

    `passed` goes by the user's best score, which is the one that the course keeps.
    """

    reply: dict[str, Any]
    summary: str
    score: float | None = None
    passed: bool = False


def past_submissions(folder: Path) -> list[PastSubmission]:
    """Those of a course folder and of the runs that were set aside from it, oldest first."""
    found, folder = [], folder.resolve()
    for path in [*sorted(folder.parent.glob(f"{glob.escape(folder.name)}.old-*")), folder]:
        cleared = None if path == folder else path.name
        for entry in RunFolder(path).submissions.read(dict)[0]:
            match entry:
                case {"at": str(at), "sent": {"username": str(name)}, "reply": dict() | None}:
                    found.append(PastSubmission(at, name, entry["reply"], cleared))
    return found


def best_submission(past: Sequence[PastSubmission], username: str) -> PastSubmission | None:
    own = (one for one in past if one.username.casefold() == username.casefold())
    scored = [one for one in own if one.score is not None]
    return max(scored, key=lambda one: one.score or 0.0, default=None)


def make_receipt(
    sent: PastSubmission, past: Sequence[PastSubmission], listed: int, needed: float
) -> Receipt:
    """`listed` is how many tasks the score is over, and `needed` the certificate's percentage."""
    if sent.reply is None:
        return Receipt({}, f"No reply came. {MAY_HAVE_ARRIVED}")
    reply, score = sent.reply, sent.score
    if score is None:
        return Receipt(reply, f"The course's reply holds no score, so it may not count: {reply}")
    record = best_submission(past, sent.username)
    best = max(score, record.score or 0.0) if record else score
    summary = f"Score: {score:g}% ({reply.get('correct_count', '?')} of {listed} right)"
    if best > score:
        summary += f". The one that counts is your best, {best:g}%"
    verb = "reaches" if best >= needed else "is below"
    summary += f", which {verb} the certificate's {needed:g}%. {reply.get('message') or ''}"
    return Receipt(reply, summary.strip(), score, best >= needed)


def replace_entry(folder: RunFolder, old: dict[str, Any], new: dict[str, Any] | None) -> None:
    """Replaces a line of `submissions.jsonl`, or with None removes it."""
    path = folder.submissions.path
    before, found, after = path.read_bytes().rpartition(json_line(old))
    line = json_line(new) if new else b""
    write_atomically(path, *((before, line, after) if found else (after, line)))

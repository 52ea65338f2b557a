"""A submission made in the web UI: its form and its sending."""

import os
from dataclasses import dataclass
from pathlib import Path

from gaia_agent.evaluation import Submission, send_submission
from gaia_agent.evaluation.storage.submissions import Receipt
from gaia_agent.settings import Settings
from gaia_agent.ui.background import ServerTask
from gaia_agent.util.state_files import read_state, write_state

_SAVED_FORM = "submit-form.json"


@dataclass(frozen=True)
class Form:
    username: str = ""
    code_url: str = ""
    allow_partial: bool = False


def save_form(runs: Path, form: Form) -> None:
    """Keeps the name and the link. Losing them costs only some typing."""
    path = runs / _SAVED_FORM
    if read_state(path) or not os.path.lexists(path):  # any other file of that name is the user's
        write_state(path, username=form.username, code_url=form.code_url)


def saved_form(runs: Path) -> Form:
    saved = read_state(runs / _SAVED_FORM)
    return Form(str(saved.get("username", "")), str(saved.get("code_url", "")))


class Sending(ServerTask):
    """The request to the course. A closed browser tab does not stop it or lose its reply."""

    def __init__(self, settings: Settings, plan: Submission) -> None:
        self.plan = plan
        self.receipt: Receipt | None = None
        super().__init__(settings)

    async def _run(self) -> None:
        self.receipt = await send_submission(self.plan, self.settings)

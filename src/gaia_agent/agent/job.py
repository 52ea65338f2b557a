"""A question with its attachments and options: the engine's input."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.output import OutputSchema
from gaia_agent.agent.saving.follow_ups import EarlierTurns
from gaia_agent.agent.saving.kept_interpreter import KeptInterpreter
from gaia_agent.common.cap import Cap
from gaia_agent.errors import UsageError
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.settings import Settings
from gaia_agent.settings.sections.agent import Effort
from gaia_agent.tools.addresses import Confirm
from gaia_agent.tools.context import ToolContext, Withholds, withhold_nothing


@dataclass(frozen=True)
class Job:
    """With a `folder`, each step is checkpointed there, and the job goes on where it stopped.

    With a `conversation`, the engine saves the question there, and sets `folder` and `earlier`.
    """

    question: str
    attachments: Sequence[Attachment] = ()
    effort: Effort | None = None
    folder: Path | None = None
    withholds: Withholds = withhold_nothing
    output: OutputSchema | None = None
    conversation: ConversationFolder | None = None
    earlier: EarlierTurns = field(default_factory=EarlierTurns)
    only_resumes: bool = False  # it is refused if the conversation's last question has ended
    request_id: str = ""  # saved with the question, so that a repeated request can be recognised
    out: Path | None = None  # where the files that the model makes are copied to
    is_public: bool = False  # its files are not confidential, as in a public benchmark
    files_only: bool = False  # it may use its attachments alone
    is_benchmark: bool = False  # it is scored, so its answer follows GAIA's rules
    confirm: Confirm | None = field(default=None, compare=False)  # None if nobody can be asked
    # A run's cost cap; reaching it ends the job as a resumable `out_of_quota`.
    shared_cap: Cap | None = None
    caller: ToolContext | None = field(default=None, compare=False)  # if another agent asks it
    kept: KeptInterpreter | None = None  # a chat's interpreter, with the earlier turns' variables

    @property
    def task(self) -> str:
        """What the solver is asked."""
        return f"{self.question}\n\n{self.output.request}" if self.output else self.question

    @property
    def is_in_a_run(self) -> bool:
        return self.folder is not None and self.conversation is None

    def has_files(self) -> bool:
        """Whether it, or an earlier turn of its conversation, has an attachment."""
        turns = self.conversation.turns() if self.conversation else []
        earlier = self.earlier.attachments or any(turn.attachments for turn in turns)
        return bool(self.attachments or earlier)

    def check(self, settings: Settings) -> None:
        if not isinstance(self.question, str):
            raise UsageError(f"The question must be text, not {type(self.question).__name__}.")
        if not self.question.strip():
            raise UsageError("The question is empty. Say what you want to know.")
        if self.effort not in (None, *get_args(Effort)):
            raise UsageError(
                f"effort is one of {', '.join(get_args(Effort))}, not {self.effort!r}."
            )
        for attachment in self.attachments:
            attachment.check(settings)

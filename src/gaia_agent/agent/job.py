"""One question as the engine takes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from gaia_agent.events import Recalled, Replied, ToolCall, ToolFinished
from gaia_agent.settings.agent import Effort
from gaia_agent.tools.context import Withholds


@dataclass(frozen=True)
class Attachment:
    """`name` is what the model knows the file by."""

    path: Path
    name: str


class Recording(Protocol):
    """Stands in for models, tools and recall in a replay. A `GaiaError` from it ends the question."""

    def recalled(self) -> Recalled | None: ...

    def reply(self, key: str, digest: str) -> Replied: ...

    def result(self, key: str, call: ToolCall) -> ToolFinished: ...


@dataclass(frozen=True)
class Job:
    """With a `folder`, each step is checkpointed there and the same job goes on where it stopped."""

    question: str
    attachments: Sequence[Attachment] = ()
    effort: Effort | None = None
    folder: Path | None = None
    withholds: Withholds = field(default=lambda url, text: False)
    recording: Recording | None = None

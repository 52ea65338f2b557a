"""The options that `gaia ask` and `gaia chat` share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaia_agent.cli.common import load_settings
from gaia_agent.errors import UsageError

if TYPE_CHECKING:
    from gaia_agent.history.folder import ConversationFolder
    from gaia_agent.settings import Settings


class Effort(StrEnum):
    quick = "quick"
    normal = "normal"
    thorough = "thorough"
    auto = "auto"


FilesOnly = Annotated[
    bool, typer.Option("--files-only", help="Use the attachments alone, and not the web.")
]
Conversation = Annotated[
    str | None, typer.Option(metavar="ID", help="The same as -c, for any conversation.")
]
NoSave = Annotated[bool, typer.Option("--no-save", help="Keep it out of the history.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Copy the files that the model made here.")
]
Model = Annotated[str | None, typer.Option(metavar="M", help="The solver, as provider:model.")]
EffortOption = Annotated[Effort | None, typer.Option(help="How much work to spend.")]


def load_asking_settings(config: Path | None, model: str | None, no_save: bool) -> "Settings":
    if model is not None and not model.strip():
        raise UsageError("--model names no model. Give provider:model, as in openai:gpt-5.")
    flags = {"models.roles.solver": model and [model.strip()]}
    return load_settings(config, flags | ({"history.save": False} if no_save else {}))


def find_earlier(
    settings: "Settings", conversation: str | None, follows_last: bool
) -> "ConversationFolder | None":
    """The conversation that `--conversation` or `-c` names."""
    from gaia_agent.history.store import ConversationStore

    if conversation is None and not follows_last:
        return None
    return ConversationStore.of(settings).find("last" if conversation is None else conversation)

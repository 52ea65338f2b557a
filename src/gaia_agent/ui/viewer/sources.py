"""Finds the file or the saved text that a citation, an attachment or a made file stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, TypeVar
from urllib.parse import quote

from gaia_agent.answer import Evidence
from gaia_agent.common.quotes import search_quote, without_markup
from gaia_agent.common.steps import Step, describe_event
from gaia_agent.common.workspace import Workspace
from gaia_agent.events import ToolFinished
from gaia_agent.history.folder import ConversationFolder
from gaia_agent.ui.conversation.turns import ShownTurn
from gaia_agent.ui.conversation.visitor_conversations import NotOnServer

T = TypeVar("T")
SourceKind = Literal["citations", "attachments", "files"]


@dataclass(frozen=True)
class Source:
    """`path` is None if it is no file, or if that version of the file is not kept."""

    url: str  # of its routes
    name: str
    path: Path | None
    download_name: str
    evidence: Evidence | None = None

    @property
    def is_gone(self) -> bool:
        was_a_file = self.evidence is None or self.evidence.file is not None
        return was_a_file and self.path is None


def find_source(turn: ShownTurn, kind: SourceKind, number: int) -> Source:
    url = f"{turn.url}/{kind}/{number}"
    if kind == "files":
        made = _pick(turn.made_files(), number)
        return Source(url, made.name, _if_kept(made.path), made.download_name)
    if kind == "attachments":
        attachment = _pick(turn.attachments, number)
        path = _if_kept(turn.conversation.attachment(turn.index, number - 1, attachment))
        if not path and not attachment.digest:
            path = _find_in_workspace(turn.conversation, attachment.name)
        return Source(url, attachment.name, path, PurePosixPath(attachment.name).name)
    evidence = _pick(turn.answer.evidence if turn.answer else [], number)
    name = evidence.file or evidence.source
    path = turn.conversation.stored_files().find(evidence.digest or "")
    return Source(url, name, path, PurePosixPath(name).name, evidence)


def find_cited_step(turn: ShownTurn, evidence: Evidence) -> Step | None:
    """The tool result in which the model read the quote, in this turn or an earlier one."""
    for index in range(turn.index, -1, -1):
        events = (
            turn.events() if index == turn.index else turn.conversation.turn(index).trace().read()
        )
        for event in events:
            if isinstance(event, ToolFinished) and _is_cited(event, evidence):
                return describe_event(event)
    return None


def step_picture_url(turn: ShownTurn, path: str) -> str:
    """Empty for a picture that was not saved with the turn."""
    root = turn.conversation.turn(turn.index).pictures.resolve()
    if not Path(path).is_relative_to(root):
        return ""
    return f"{turn.url}/pictures/{quote(Path(path).relative_to(root).as_posix())}"


def find_step_picture(turn: ShownTurn, name: str) -> Path:
    root = turn.conversation.turn(turn.index).pictures.resolve()
    path = (root / name.replace("\0", "")).resolve()
    if not path.is_relative_to(root):
        raise NotOnServer("That turn has no such picture.")
    return path


def _find_in_workspace(conversation: ConversationFolder, name: str) -> Path | None:
    """An attachment that was saved without a digest, if nothing has replaced or changed it."""
    turns = conversation.turns()
    names = [file.name for turn in turns for file in turn.attachments]
    names += [path.as_posix() for turn in turns if turn.answer for path in turn.answer.files]
    if names.count(name) > 1:
        return None
    for index in range(len(turns)):
        context = conversation.turn(index).context
        # Its names are those of regular files alone, so no link that code left is followed.
        if context.is_dir() and name in Workspace(context).names():
            return Workspace(context).root / name
    return None


def _is_cited(result: ToolFinished, evidence: Evidence) -> bool:
    if evidence.key:
        return result.key == evidence.key
    is_its_source = evidence.source in (result.source, result.call.name)
    return is_its_source and bool(search_quote(evidence.quote, without_markup(result.text)))


def _if_kept(path: Path) -> Path | None:
    return path if path.is_file() else None


def _pick(items: Sequence[T], number: int) -> T:
    if not 1 <= number <= len(items):
        raise NotOnServer("That turn has no such source. Open the conversation again.")
    return items[number - 1]

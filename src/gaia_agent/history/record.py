"""What `conversation.json` holds."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from gaia_agent.answer import Answer
from gaia_agent.settings.sections.agent import Effort


class SavedAttachment(BaseModel, frozen=True):
    name: str
    url: str = ""
    source: str | None = None  # None where it was not recorded
    folder: str = ""
    digest: str = ""  # its SHA-256, by which it is stored; empty where it was not recorded


class SavedQuestion(BaseModel, frozen=True):
    """`answer` is None while it runs, and after a kill. Its `files` are relative."""

    question: str
    attachments: list[SavedAttachment]
    effort: Effort
    output_schema: dict[str, Any] | None
    files_only: bool = False
    project: str | None = None  # the digest of the prompts, tools and skills; None if not recorded
    request_id: str = ""  # by which the web UI knows a request that is sent again
    run_name: str  # the agent run whose history and workspace a follow-up gets
    answer: Answer | None = None
    can_resume: bool = True


class ConversationRecord(BaseModel, frozen=True):
    format_version: Literal[1] = 1
    visitor: str | None  # a hash that stands for a visitor of the web UI
    updated: float
    disk_bytes: int | None  # None until the newest question has ended
    turns: list[SavedQuestion] = Field(min_length=1)

    def mentions(self, words: str) -> bool:
        """Whether each word is in a question, an answer, its reasoning or a file's name."""
        texts = []
        for turn in self.turns:
            texts += [turn.question, *(file.name for file in turn.attachments)]
            if answer := turn.answer:
                texts += [answer.answer or "", answer.reasoning, *map(str, answer.files)]
        text = "\n".join(texts).casefold()
        return all(word in text for word in words.casefold().split())

"""What the server keeps for one visitor between requests, and shows to nobody else."""

import asyncio
import hashlib
import time
from pathlib import Path

from gaia_agent.common.workspace import remove_folder
from gaia_agent.settings import Settings
from gaia_agent.ui.conversation.visitor_conversations import VisitorConversations


class VisitorSession:
    def __init__(self, folder: Path, visitor_key: str, settings: Settings) -> None:
        self.folder = folder
        self.conversations = VisitorConversations(folder, visitor_key, settings)
        self.shown_pictures: dict[str, Path] = {}
        self.seen = time.monotonic()

    @property
    def busy(self) -> bool:
        return self.conversations.running_id is not None

    def show_picture(self, path: str | Path) -> str:
        """Lets this visitor see a picture of a run, and returns its URL."""
        key = hashlib.sha256(str(path).encode(errors="replace")).hexdigest()[:32]
        self.shown_pictures[key] = Path(path)
        return f"pictures/{key}"


async def remove(folder: Path) -> None:
    await asyncio.to_thread(remove_folder, folder)

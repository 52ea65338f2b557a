"""Lists the files in a mail or a mailbox, without reading its text."""

from collections.abc import Iterator
from email.message import Message
from pathlib import Path

import olefile

from gaia_agent.readers.mail.mbox import split_messages
from gaia_agent.readers.mail.mime import file_name, mail_bytes, unwrap
from gaia_agent.readers.mail.outlook import to_mime


def list_attachments(path: Path) -> Iterator[tuple[str, bytes]]:
    """The name and content of each part, in attached messages too. The name may be empty."""
    if olefile.isOleFile(path):
        with olefile.OleFileIO(path) as ole:
            yield from _parts(to_mime(ole))
    else:
        for message in split_messages(mail_bytes(path)):
            yield from _parts(message)


def _parts(part: Message) -> Iterator[tuple[str, bytes]]:
    if part.is_multipart():
        for inner in part.get_payload():
            if isinstance(inner, Message):
                yield from _parts(unwrap(part, inner))
    elif isinstance(content := part.get_payload(decode=True), bytes):
        yield file_name(part), content

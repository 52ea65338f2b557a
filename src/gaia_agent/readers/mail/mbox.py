"""Mailboxes. A long one starts with a list of its messages."""

import re
from collections.abc import Iterator
from email.message import Message

from gaia_agent.readers import tables
from gaia_agent.readers.input_file import InputFile, Parsed, counted
from gaia_agent.readers.mail.mime import Mail, header, mail_bytes, parse_message

# Python's `mailbox` would also split at a line of the text that starts with "From ".
_SEPARATOR = re.compile(rb"^From [^\n]*\n(?=[!-9;-~]+:)", re.M)
_LISTED = ("date", "from", "subject")


def read(source: InputFile) -> Parsed:
    mail, rows = Mail(source), [["message", *_LISTED]]
    for number, message in enumerate(split_messages(mail_bytes(source.path)), 1):
        mail.add(message, f"message {number}")
        rows.append([str(number), *(header(message, name) for name in _LISTED)])
    return mail.to_parsed(f"{counted(len(rows) - 1, 'message')}\n{tables.table(rows)}")


def split_messages(mailbox: bytes) -> Iterator[Message]:
    for data in filter(bytes.strip, _SEPARATOR.split(mailbox)):
        yield parse_message(re.sub(rb"(?m)^>(>*From )", rb"\1", data))

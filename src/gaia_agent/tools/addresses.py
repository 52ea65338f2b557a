"""Which addresses the model may open once it holds private material.

An address that the model writes itself can carry that material to a stranger's server. One that
it was given whole, by the user, a search hit or a link, cannot.
"""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

from gaia_agent.common.workspace import Workspace, digest_of, open_content
from gaia_agent.util.json_lines import JsonLines

# Asks the user a question, and gives True for a yes.
Confirm = Callable[[str], Awaitable[bool]]
# Maps each `address_key` to the address as it was written.
Addresses = dict[str, str]

_FILE = "given.jsonl"
_LARGEST_SEARCHED = 50_000_000  # bytes of a file whose links count
# `_ADDRESS` allows | ' , and ; inside an address. `_PLAIN_ADDRESS` ends at them, as in a table.
_ADDRESS = re.compile(r"https?://[^\s<>\"`]{1,4000}", re.IGNORECASE)
_PLAIN_ADDRESS = re.compile(r"https?://[^\s<>\"`|',;]{1,4000}", re.IGNORECASE)
_BARE_ADDRESS = re.compile(
    r"(?<![\w.@/-])(?:[\w-]{1,63}\.){1,9}(?:[a-z]{2,24}|\d{1,3}(?=[:/]))(?:[:/?][^\s<>\"|,]{0,4000})?"
)
_ENDINGS = "|.,;:!?)]}'*_”’»"


@dataclass(frozen=True)
class GivenFile:
    """An attachment or a download. Its links count only while its content is unchanged."""

    workspace: Workspace
    name: str
    digest: str
    url: str


@dataclass
class AddressRule:
    """The addresses that one question may open. They are saved in the workspace for follow-ups.

    `said` is the user's own text: the questions and the instructions.
    """

    folder: Path
    said: str
    has_attachments: bool
    confirm: Confirm | None = None
    links: dict[str, Addresses] = field(default_factory=dict)  # of the files searched, by digest
    refused: set[str] = field(default_factory=set)
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def holds_private_material(self) -> bool:
        return self.has_attachments or any("private" in entry for _, entry in self._entries())

    def note_private(self, workspace: Workspace) -> None:
        if not self.holds_private_material:
            _note(workspace, {"private": True})

    def note_addresses(self, workspace: Workspace, text: str) -> None:
        """`text` must hold nothing that the model wrote, such as the echo of a query."""
        if found := addresses_in(text):
            _note(workspace, {"addresses": list(found.values())})

    def note_file(
        self, workspace: Workspace, name: str, content: bytes | BinaryIO, url: str
    ) -> None:
        with open_content(content) as file:
            if file.seek(0, os.SEEK_END) <= _LARGEST_SEARCHED:
                file.seek(0)
                _note(workspace, {"file": name, "digest": digest_of(file), "url": url})

    def given(self) -> Addresses:
        """The addresses given so far, without those in files that have not been searched yet."""
        found = addresses_in(self.said, is_users=True)
        for _, entry in self._entries():
            found |= {address_key(each): each for each in entry.get("addresses", ())}
        for links in list(self.links.values()):
            found |= links
        return found

    def unsearched_files(self) -> list[GivenFile]:
        """Newest first, since the model mostly follows a link of the page that it just read."""
        files = [
            GivenFile(Workspace(folder), entry["file"], entry["digest"], entry["url"])
            for folder, entry in self._entries()
            if "file" in entry and entry["digest"] not in self.links
        ]
        return files[::-1]

    def _entries(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        for path in self.folder.glob(f"*/private/{_FILE}"):
            for entry in JsonLines(path).read(dict)[0]:
                yield path.parents[1], entry


def _note(workspace: Workspace, entry: dict[str, Any]) -> None:
    JsonLines(workspace.private / _FILE).append({"format_version": 1} | entry)


def addresses_in(text: str, *, is_users: bool = False) -> Addresses:
    """The addresses in the text, in each way that they may end. A user may omit `https://`."""
    # In `[text](address)`, the text can itself be an address. JSON may escape a slash.
    for written, meant in (("](", " "), (")[", ") "), ("&amp;", "&"), ("\\/", "/")):
        text = text.replace(written, meant)
    found = _BARE_ADDRESS.findall(text) if is_users else []
    found += _ADDRESS.findall(text) + _PLAIN_ADDRESS.findall(text)
    forms = [each for written in dict.fromkeys(found) for each in _without_endings(written)]
    forms += [each.partition("#")[0] for each in forms]
    return {address_key(each): each for each in forms}


def _without_endings(written: str) -> Iterator[str]:
    """Punctuation at its end may be the sentence's, or the address's own."""
    for _ in range(6):
        yield written
        if written[-1] not in _ENDINGS:
            return
        written = written[:-1]


def address_key(url: str) -> str:
    """A normal form, which is equal for different spellings of one address."""
    scheme, _, rest = url.strip().partition("://")
    if scheme.lower() not in ("http", "https"):
        rest = url.strip()
    host, slash, path = rest.partition("/")
    return unquote(f"{host.lower()}{slash}{path}").removesuffix("/")

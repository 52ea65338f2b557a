"""Shows every part of a MIME message, attached messages included."""

import base64
import mimetypes
import re
from contextlib import suppress
from email import errors, message_from_bytes, policy
from email.header import decode_header
from email.message import Message
from pathlib import Path, PureWindowsPath

from gaia_agent.common.document import Part
from gaia_agent.common.private_files import describe_left_out, is_private
from gaia_agent.readers.html.markdown import html_to_markdown
from gaia_agent.readers.input_file import InputFile, Parsed, with_asides
from gaia_agent.tabular.encoding import decode

_HEADERS = ("from", "sender", "to", "cc", "bcc", "reply-to", "date", "subject")
_FOR_PROGRAMS = re.compile(r"content-(type|transfer)|mime-version|(x-\S*)?(dkim|arc)-")
_PREFERRED = {"text/html": 2, "multipart/related": 2, "multipart/mixed": 2, "text/plain": 1}
_PREFERRED |= {"text/rtf": 2}
_FOR_BROWSERS = ("css", "javascript")
_STOCK_PREAMBLE = re.compile(r"mime|multi-?part", re.I)
_CUT_OFF = "The mail ends in the middle of a part, so its end is missing."


class _RawHeaders(policy.Compat32):
    """Never raises on a malformed header, and keeps its bytes for `_decode_header_value`."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


def mail_bytes(path: Path) -> bytes:
    """A file's bytes, even if an editor has saved it as UTF-16 or with old line ends."""
    data = path.read_bytes()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", "replace").encode()
    return data.removeprefix(b"\xef\xbb\xbf") if b"\n" in data else data.replace(b"\r", b"\n")


def parse_message(data: bytes) -> Message:
    return message_from_bytes(data.lstrip(), policy=_RawHeaders())


def header(message: Message, name: str) -> str:
    return ", ".join(
        _decode_header_value(value) for key, value in message.raw_items() if key.lower() == name
    )


class Mail:
    """Gathers messages into one result. Their attachments become its members."""

    def __init__(self, source: InputFile) -> None:
        source.check_text_size(source.path.stat().st_size)
        self._source = source
        self._parts: list[Part] = []
        self._asides: dict[str, list[str]] = {"other versions": [], "other headers": []}
        self._notes: list[str] = []

    def add(self, message: Message, place: str = "") -> None:
        lines = [f"{name.title()}: {text}" for name in _HEADERS if (text := header(message, name))]
        other = [
            f"{key}: {_decode_header_value(value)}"
            for key, value in message.raw_items()
            if key.lower() not in _HEADERS and not _FOR_PROGRAMS.match(key.lower())
        ]
        self._set_aside("other headers", place, "\n".join(other))
        attached: list[Message] = []
        texts = ["\n".join(lines), self._body(message, place, attached)]
        self._parts.append(Part(place, "\n\n".join(filter(None, texts)) or "(An empty message.)"))
        for number, inner in enumerate(attached, 1):
            self.add(inner, f"{place}, attached message {number}".removeprefix(", "))

    def to_parsed(self, overview: str = "") -> Parsed:
        asides = [Part(place, "\n\n".join(texts)) for place, texts in self._asides.items()]
        return Parsed(with_asides(self._parts, asides), list(dict.fromkeys(self._notes)), overview)

    def _set_aside(self, kind: str, place: str, text: str) -> None:
        self._asides[kind] += [f"Of {place}:\n{text}" if place else text] if text else []

    def _body(self, part: Message, place: str, attached: list[Message]) -> str:
        if any(isinstance(d, errors.CloseBoundaryNotFoundDefect) for d in part.defects):
            self._notes.append(_CUT_OFF)
        if not part.is_multipart():
            return self._leaf(part)
        inner = [item for item in part.get_payload() if isinstance(item, Message)]
        if part.get_content_type() == "message/delivery-status":
            return "\n".join(
                f"{k}: {_decode_header_value(v)}" for block in inner for k, v in block.raw_items()
            )
        if part.get_content_maintype() == "message":
            attached += (unwrap(part, message) for message in inner)
            return " ".join(filter(None, [f"[attached message {len(attached)}]", file_name(part)]))
        texts = [self._body(item, place, attached) for item in inner]
        if part.get_content_subtype() == "alternative" and texts:
            texts = self._best_version(inner, texts, place)
        preamble = "" if _STOCK_PREAMBLE.search(part.preamble or "") else part.preamble
        around = [_text(text or "").strip() for text in (preamble, part.epilogue)]
        return "\n\n".join(filter(None, [around[0], *texts, around[1]]))

    def _best_version(self, versions: list[Message], texts: list[str], place: str) -> list[str]:
        """Another version of the text is set aside if it has words of its own."""
        ranks = [_PREFERRED.get(version.get_content_type(), 0) for version in versions]
        best = max(zip(map(bool, texts), ranks, texts, strict=True))[2]
        words = set(re.findall(r"[^\W_]+", best.lower()))
        for rank, text in zip(ranks, texts, strict=True):
            if rank and not words.issuperset(re.findall(r"[^\W_]+", text.lower())):
                self._set_aside("other versions", place, text)
        return [best, *(t for rank, t in zip(ranks, texts, strict=True) if not rank and t != best)]

    def _leaf(self, part: Message) -> str:
        content, name = part.get_payload(decode=True), file_name(part)
        if not isinstance(content, bytes) or not content.strip():
            return f"[attachment {name}, which is empty]" if name else ""
        if is_private(PureWindowsPath(name).name):
            self._notes.append(describe_left_out(self._source.name, [name]))
            return f"[attachment {name}, which is left out]"
        kind, subtype = part.get_content_maintype(), part.get_content_subtype()
        if not name and subtype == "rtf":
            return self._source.read_included("body.rtf", content)
        if not name and kind in ("text", "multipart") and subtype not in _FOR_BROWSERS:
            text = decode(content, part.get_content_charset()).text
            if subtype == "html":
                return html_to_markdown(text, found=self._source.tables)
            return text.strip()
        suffix = mimetypes.guess_extension(part.get_content_type()) or ".bin"
        if kind == "image" and not name:
            return self._source.picture(f"image{suffix}", content)
        saved = self._source.save_embedded(name or f"attachment{suffix}", content)
        if saved not in self._source.members and subtype not in _FOR_BROWSERS:
            self._source.members.append(saved)
        return f"[attachment {saved}]"


def unwrap(part: Message, message: Message) -> Message:
    """Some programs encode an attached message, which the standard forbids."""
    if header(part, "content-transfer-encoding").lower() == "base64" and not message.keys():
        with suppress(ValueError):
            return parse_message(base64.b64decode(str(message.get_payload())))
    return message


def file_name(part: Message) -> str:
    return _decode_header_value(part.get_filename() or "")


def _text(raw: str) -> str:
    """The parser keeps the bytes that are not ASCII as surrogates."""
    return raw if raw.isascii() else decode(raw.encode("utf-8", "surrogateescape")).text


def _decode_header_value(value: object) -> str:
    def word(found: re.Match[str]) -> str:
        with suppress(errors.HeaderParseError):
            return "".join(
                decode(data, charset).text if isinstance(data, bytes) else data
                for data, charset in decode_header(found[0])
            )
        return found[0]

    encoded = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
    return re.sub(rf"{encoded}(?: {encoded})*", word, " ".join(_text(str(value)).split()))
